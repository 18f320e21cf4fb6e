//! Background work that wakes the window when it has news, so that waiting costs no frames.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use eframe::egui::Context;
use runner::Stop;
use trace::Progress;

/// Asks for a frame from any thread, once there is a window.
#[derive(Clone, Debug, Default)]
pub struct Waker(Arc<OnceLock<Context>>);

impl Waker {
    pub fn attach(&self, context: &Context) {
        self.0.get_or_init(|| context.clone());
    }

    fn wake(&self) {
        if let Some(context) = self.0.get() {
            context.request_repaint();
        }
    }
}

/// A thread that ends in a result `R` or an error's text, and meanwhile gathers news `N`.
/// Dropping the job asks the thread to stop, and discards its result.
pub struct Job<R, N = ()> {
    context: Arc<JobContext<N>>,
    result: Arc<Mutex<Option<Result<R, String>>>>,
}

/// The thread's side of a [`Job`].
pub struct JobContext<N> {
    pub stop: Stop,
    /// For reading or scanning a trace. Stopping the job cancels that.
    pub progress: Progress,
    news: Mutex<N>,
    waker: Waker,
}

impl<N> JobContext<N> {
    /// Adds to the news, and wakes the window to show it.
    pub fn report(&self, add: impl FnOnce(&mut N)) {
        add(&mut self.unread());
        self.waker.wake();
    }

    pub fn unread(&self) -> MutexGuard<'_, N> {
        lock(&self.news)
    }
}

impl<R: Send + 'static, N: Default + Send + 'static> Job<R, N> {
    pub fn start(
        waker: &Waker,
        work: impl FnOnce(&JobContext<N>) -> Result<R, String> + Send + 'static,
    ) -> Self {
        let job = Job {
            context: Arc::new(JobContext {
                stop: Stop::default(),
                progress: Progress::default(),
                news: Mutex::default(),
                waker: waker.clone(),
            }),
            result: Arc::default(),
        };
        let (context, slot) = (job.context.clone(), job.result.clone());
        std::thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&context)));
            *lock(&slot) =
                Some(result.unwrap_or_else(|_| {
                    Err("a background job failed with an internal error".into())
                }));
            context.waker.wake();
        });
        job
    }

    /// The news since the last call and, once, the result. No news follows the result.
    pub fn poll(&self) -> (N, Option<Result<R, String>>) {
        let result = lock(&self.result).take();
        (std::mem::take(&mut *self.context.unread()), result)
    }
}

impl<R, N> Job<R, N> {
    pub fn stop(&self) {
        self.context.stop.request();
        self.context.progress.cancel();
    }

    /// The share of a trace that the job has read.
    pub fn fraction(&self) -> Option<f32> {
        self.context.progress.fraction()
    }

    pub fn is_stopping(&self) -> bool {
        self.context.stop.is_requested()
    }
}

impl<R, N> Drop for Job<R, N> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<R, N> fmt::Debug for Job<R, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

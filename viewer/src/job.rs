//! Background work that wakes the window when it has news, so that waiting costs no frames.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use eframe::egui::Context;
use runner::Stop;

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
/// Dropping the worker asks the thread to stop.
pub struct Worker<R, N = ()> {
    post: Arc<Post<N>>,
    result: Arc<Mutex<Option<Result<R, String>>>>,
}

/// The thread's side of a [`Worker`].
pub struct Post<N> {
    pub stop: Stop,
    news: Mutex<N>,
    waker: Waker,
}

impl<N> Post<N> {
    pub fn tell(&self, add: impl FnOnce(&mut N)) {
        add(&mut self.unread());
        self.waker.wake();
    }

    pub fn unread(&self) -> MutexGuard<'_, N> {
        lock(&self.news)
    }
}

impl<R: Send + 'static, N: Default + Send + 'static> Worker<R, N> {
    pub fn start(
        waker: &Waker,
        work: impl FnOnce(&Post<N>) -> Result<R, String> + Send + 'static,
    ) -> Self {
        let worker = Worker {
            post: Arc::new(Post {
                stop: Stop::default(),
                news: Mutex::default(),
                waker: waker.clone(),
            }),
            result: Arc::default(),
        };
        let (post, slot) = (worker.post.clone(), worker.result.clone());
        std::thread::spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| work(&post)));
            *lock(&slot) = Some(result.unwrap_or_else(|_| Err("internal error".into())));
            post.waker.wake();
        });
        worker
    }

    /// The news since the last call and, once, the result. No news follows the result.
    pub fn poll(&self) -> (N, Option<Result<R, String>>) {
        let result = lock(&self.result).take();
        (std::mem::take(&mut *self.post.unread()), result)
    }
}

impl<R, N> Worker<R, N> {
    pub fn stop(&self) {
        self.post.stop.request();
    }

    pub fn is_stopping(&self) -> bool {
        self.post.stop.is_requested()
    }
}

impl<R, N> Drop for Worker<R, N> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<R, N> fmt::Debug for Worker<R, N> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Worker").finish_non_exhaustive()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Reads a trace again whenever its file has grown.

pub(crate) mod growth;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use trace::{Progress, Trace};

use self::growth::Growth;
use crate::job::{Post, Waker, Worker};
use crate::{Notice, State, open};

const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// The pause after a reading, over the time that it took. The run gets the rest of the processor.
const PAUSE_FACTOR: u32 = 4;

/// A file's length and the time of its last change.
pub type Stamp = (u64, SystemTime);

/// `None` for a pipe, and for a file that is missing or still empty.
pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(|_| path != Path::new("-"))?;
    let stamp = (metadata.len(), metadata.modified().ok()?);
    (metadata.is_file() && metadata.len() > 0).then_some(stamp)
}

type Reading = (Arc<Trace>, Growth);

#[derive(Debug)]
pub struct Follow {
    worker: Worker<(), Option<Reading>>,
    is_writer_gone: Arc<AtomicBool>,
    progress: Progress,
    path: PathBuf,
    name: String,
    /// Selected once the trace is whole.
    step: Option<u64>,
    /// The last reading's warnings, so that dismissed ones do not come back.
    warnings: Vec<Notice>,
    /// The document on show is one of our readings.
    has_grown: bool,
}

impl Follow {
    /// `known` is the reading that is on show, and the file's stamp from before it.
    pub(crate) fn start(
        waker: &Waker,
        path: PathBuf,
        name: String,
        known: Option<(Arc<Trace>, Stamp)>,
        step: Option<u64>,
    ) -> Follow {
        let (is_writer_gone, progress) = (Arc::<AtomicBool>::default(), Progress::default());
        let (flag, shared) = (is_writer_gone.clone(), progress.clone());
        Follow {
            path: path.clone(),
            worker: Worker::start(waker, move |post| watch(&path, known, &flag, &shared, post)),
            is_writer_gone,
            progress,
            name,
            step,
            warnings: Vec::new(),
            has_grown: false,
        }
    }

    /// Reads the file one last time.
    pub(crate) fn end(&self) {
        self.is_writer_gone.store(true, Ordering::Relaxed);
    }

    pub fn is_ending(&self) -> bool {
        self.is_writer_gone.load(Ordering::Relaxed)
    }
}

impl Drop for Follow {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn watch(
    path: &Path,
    known: Option<(Arc<Trace>, Stamp)>,
    is_writer_gone: &AtomicBool,
    progress: &Progress,
    post: &Post<Option<Reading>>,
) -> Result<(), String> {
    let (mut latest, mut seen) = known.unzip();
    let mut due = Instant::now();
    while !post.stop.is_requested() {
        let is_last = is_writer_gone.load(Ordering::Relaxed);
        // A hidden window takes no readings, and each one must follow on from the one before.
        if post.unread().is_none() && (is_last || Instant::now() >= due) {
            let now = stamp(path);
            if now.is_some() && now != seen {
                let started = Instant::now();
                let trace = Arc::new(open::load(path, progress)?);
                let growth = latest.map_or(Growth::Replaced, |old| Growth::between(&old, &trace));
                post.tell(|news| *news = Some((trace.clone(), growth)));
                if trace.run.end.is_some() {
                    break;
                }
                (latest, seen) = (Some(trace), now);
                due = Instant::now() + started.elapsed() * PAUSE_FACTOR;
            }
            if is_last {
                break;
            }
        }
        std::thread::sleep(LOOK_INTERVAL);
    }
    Ok(())
}

pub(crate) fn stop(state: &mut State) {
    state.tools.follow = None;
    if let Some(document) = &state.document {
        state.notices = open::warnings(&document.trace, false);
    }
}

pub(crate) fn poll(state: &mut State) {
    let Some(mut follow) = state.tools.follow.take() else {
        return;
    };
    let (reading, result) = follow.worker.poll();
    if reading.is_none() && result.is_none() {
        state.tools.follow = Some(follow);
        return;
    }
    if let Some((trace, growth)) = reading {
        follow.has_grown = true;
        match &mut state.document {
            Some(document) if growth != Growth::Replaced => document.grow(trace, growth),
            _ => open::show(state, follow.name.clone(), trace, None),
        }
    }
    if let Some(document) = state.document.as_mut().filter(|_| follow.has_grown) {
        document.path = Some(follow.path.clone());
        let mut warnings = open::warnings(&document.trace, result.is_none());
        let is_new = |warning: &Notice| !follow.warnings.contains(warning);
        let kept = |warning: &Notice| is_new(warning) || state.notices.contains(warning);
        let shown: Vec<_> = warnings.iter().filter(|w| kept(w)).cloned().collect();
        std::mem::swap(&mut follow.warnings, &mut warnings);
        (state.notices).retain(|notice| !matches!(notice, Notice::Warning(_)));
        state.notices.extend(shown);
    }
    match result {
        None => state.tools.follow = Some(follow),
        Some(Ok(())) => open::select_number(state, follow.step),
        Some(Err(reason)) => state.fail(&reason),
    }
}

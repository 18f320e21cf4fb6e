//! Reads a trace again whenever its file has grown.

pub(crate) mod growth;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use figure::TreeStyle;
use trace::Trace;

use self::growth::Growth;
use crate::job::{Job, JobContext, Waker};
use crate::outbox::Outbox;
use crate::tree::go_to;
use crate::{Document, Notice, TreeMessage, open};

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
    job: Job<(), Option<Reading>>,
    is_writer_gone: Arc<AtomicBool>,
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
        let is_writer_gone = Arc::<AtomicBool>::default();
        let flag = is_writer_gone.clone();
        Follow {
            path: path.clone(),
            job: Job::start(waker, move |context| watch(&path, known, &flag, context)),
            is_writer_gone,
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

    /// A file with no end that has not grown may be that of a run that crashed.
    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    pub fn is_ending(&self) -> bool {
        self.is_writer_gone.load(Ordering::Relaxed)
    }

    /// Puts the latest reading on show. Returns whether following is over.
    pub(crate) fn poll(
        &mut self,
        document: &mut Option<Document>,
        style: &TreeStyle,
        notices: &mut Vec<Notice>,
        out: &mut Outbox,
    ) -> bool {
        let (reading, result) = self.job.poll();
        if reading.is_none() && result.is_none() {
            return false;
        }
        if let Some((trace, growth)) = reading {
            self.has_grown = true;
            match document {
                Some(document) if growth != Growth::Replaced => document.grow(trace, growth),
                _ => {
                    *document = Some(Document::new(self.name.clone(), trace, style.clone(), None));
                    (*notices, self.warnings) = Default::default();
                }
            }
        }
        if let Some(document) = document.as_mut().filter(|_| self.has_grown) {
            document.path = Some(self.path.clone());
            let warnings = open::warnings(&document.trace, result.is_none());
            let is_dismissed =
                |warning: &Notice| self.warnings.contains(warning) && !notices.contains(warning);
            let shown: Vec<_> = warnings
                .iter()
                .filter(|w| !is_dismissed(w))
                .cloned()
                .collect();
            notices.retain(|notice| !matches!(notice, Notice::Warning(_)));
            notices.extend(shown);
            self.warnings = warnings;
        }
        match (&result, self.step.zip(document.as_ref())) {
            (Some(Ok(())), Some((number, document))) => match document.trace.tree.step(number) {
                Some(step) => out.send(TreeMessage::Select(step)),
                None => out.fail(&go_to::no_such_step(&document.trace, number)),
            },
            (Some(Err(reason)), _) => out.fail(reason),
            _ => {}
        }
        result.is_some()
    }
}

fn watch(
    path: &Path,
    known: Option<(Arc<Trace>, Stamp)>,
    is_writer_gone: &AtomicBool,
    context: &JobContext<Option<Reading>>,
) -> Result<(), String> {
    let (mut latest, mut seen) = known.unzip();
    let mut due = Instant::now();
    while !context.stop.is_requested() {
        let is_last = is_writer_gone.load(Ordering::Relaxed);
        // A hidden window takes no readings, and each one must follow on from the one before.
        if context.unread().is_none() && (is_last || Instant::now() >= due) {
            let now = stamp(path);
            if now.is_some() && now != seen {
                let started = Instant::now();
                let trace = Arc::new(open::load(path, &context.progress)?);
                let growth = latest.map_or(Growth::Replaced, |old| Growth::between(&old, &trace));
                context.report(|news| *news = Some((trace.clone(), growth)));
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

//! Reads what is new in a trace whenever its file has grown.

pub(crate) mod growth;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use trace::{Exploration, Growth, Store};

use crate::job::{Job, JobContext, Waker};
use crate::open::reading::cannot_read;
use crate::outbox::Outbox;
use crate::tree::go_to;
use crate::{Document, Limits, Loaded, Notice, Settings, TreeMessage, open};

const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// The pause after a reading, over the time that it took. The run gets the rest of the processor.
pub(crate) const PAUSE_FACTOR: u32 = 4;

/// A file's length and the time of its last change.
pub type Stamp = (u64, SystemTime);

/// `None` for a pipe, and for a file that is missing or still empty.
pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok().filter(|_| path != Path::new("-"))?;
    let stamp = (metadata.len(), metadata.modified().ok()?);
    (metadata.is_file() && metadata.len() > 0).then_some(stamp)
}

#[derive(Debug)]
enum News {
    Grown(Store),
    /// The first reading, or another run has overwritten the file.
    Fresh(Loaded),
}

#[derive(Debug)]
pub struct Follow {
    job: Job<(), Option<News>>,
    /// How the job ended. It waits here until the document has caught up.
    result: Option<Result<(), String>>,
    is_writer_gone: Arc<AtomicBool>,
    path: PathBuf,
    name: String,
    /// Selected once the trace is whole.
    step: Option<u64>,
    /// The last reading's warnings, so that dismissed ones do not come back.
    warnings: Vec<Notice>,
    /// The document's id and its count of readings at that time.
    warned_of: Option<(u64, u64)>,
    /// The document on show is one of our readings.
    has_grown: bool,
}

impl Follow {
    /// `known` is the reading that is on show, and the file's stamp from before it.
    pub(crate) fn start(
        waker: &Waker,
        path: PathBuf,
        name: String,
        known: Option<(Store, Stamp)>,
        limits: Limits,
        step: Option<u64>,
    ) -> Follow {
        let is_writer_gone = Arc::<AtomicBool>::default();
        let flag = is_writer_gone.clone();
        Follow {
            path: path.clone(),
            job: Job::start(waker, move |context| {
                watch(&path, known, &limits, &flag, context)
            }),
            result: None,
            is_writer_gone,
            name,
            step,
            warnings: Vec::new(),
            warned_of: None,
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
        settings: &Settings,
        notices: &mut Vec<Notice>,
        out: &mut Outbox,
    ) -> bool {
        let (news, result) = self.job.poll();
        self.result = self.result.take().or(result);
        self.has_grown |= news.is_some();
        match (news, &mut *document) {
            (Some(News::Grown(file)), Some(document)) => document.grow(file),
            (Some(News::Fresh(loaded)), _) => {
                let (name, style) = (self.name.clone(), settings.style.clone());
                *document = Some(Document::new(name, loaded, style, None));
                (*notices, self.warnings) = Default::default();
            }
            _ => {}
        }
        let is_behind = document.as_ref().is_some_and(Document::is_catching_up);
        let result = self.result.take_if(|_| !is_behind);
        if let Some(document) = document.as_mut().filter(|_| self.has_grown) {
            let reading = Some((document.id, document.readings));
            if std::mem::replace(&mut self.warned_of, reading) != reading || result.is_some() {
                document.path = Some(self.path.clone());
                let warnings = open::warnings(&document.reading.summary, result.is_none());
                self.replace_warnings(warnings, notices);
            }
        }
        match (&result, self.step.zip(document.as_ref())) {
            (Some(Ok(())), Some((number, Document { reading, .. }))) => {
                match number < reading.summary.steps {
                    true => out.send(TreeMessage::SelectNumber(number)),
                    false => out.fail(&go_to::no_such_step(reading, number)),
                }
            }
            (Some(Err(reason)), _) => out.fail(reason),
            _ => {}
        }
        result.is_some()
    }

    fn replace_warnings(&mut self, warnings: Vec<Notice>, notices: &mut Vec<Notice>) {
        let is_dismissed =
            |warning: &Notice| self.warnings.contains(warning) && !notices.contains(warning);
        let shown = warnings.iter().filter(|warning| !is_dismissed(warning));
        let shown: Vec<_> = shown.cloned().collect();
        notices.retain(|notice| !matches!(notice, Notice::Warning(_)));
        notices.extend(shown);
        self.warnings = warnings;
    }
}

fn watch(
    path: &Path,
    known: Option<(Store, Stamp)>,
    limits: &Limits,
    is_writer_gone: &AtomicBool,
    context: &JobContext<Option<News>>,
) -> Result<(), String> {
    let (mut latest, mut seen) = known.unzip();
    let mut due = Instant::now();
    while !context.stop.is_requested() {
        let is_last = is_writer_gone.load(Ordering::Relaxed);
        // A hidden window takes no news, and a fresh start must not be lost to later growth.
        if context.unread().is_none() && (is_last || Instant::now() >= due) {
            let (now, started) = (stamp(path), Instant::now());
            if now.is_some() && now != seen {
                seen = now;
                if let Some(news) = read_on(path, latest.as_ref(), limits, context)? {
                    let file = latest.insert(match &news {
                        News::Grown(file) => file.clone(),
                        News::Fresh(loaded) => loaded.reading.file.clone(),
                    });
                    context.report(|unread| *unread = Some(news));
                    if file.summary().run.end.is_some() {
                        break;
                    }
                }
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

fn read_on(
    path: &Path,
    latest: Option<&Store>,
    limits: &Limits,
    JobContext { progress, .. }: &JobContext<Option<News>>,
) -> Result<Option<News>, String> {
    let growth = latest.map(|file| file.catch_up(progress)).transpose();
    Ok(match growth.map_err(|error| cannot_read(path, &error))? {
        Some(Growth::Unchanged) => None,
        Some(Growth::Grown(file)) => Some(News::Grown(file)),
        _ => Some(News::Fresh(Loaded::open(path, None, limits, progress)?)),
    })
}

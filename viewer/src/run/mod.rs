//! Runs GenMC on a program.

mod console;
mod folder;
mod form;
pub(crate) mod panel;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use runner::{Counts, Outcome, Update, Verdict};

pub use self::console::{CONSOLE_LINES, Console, Stream};
use self::folder::TraceFolder;
pub use self::form::{Form, is_compile_commands};
use crate::job::Job;
use crate::outbox::Outbox;
use crate::tools::Tool;
use crate::{Message, files};

/// How long closing the window waits for GenMC to end.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub enum RunMessage {
    Edit(Form),
    /// Runs the form's program, after stopping the run that is under way.
    Start,
    /// Puts a program in the form, runs it, and then goes to `step`.
    Open {
        files: Vec<PathBuf>,
        step: Option<u64>,
    },
    Stop,
}

#[derive(Debug, Default)]
pub struct Runs {
    pub form: Form,
    pub console: Console,
    pub counts: Option<Counts>,
    /// How the last run ended, in a sentence.
    pub ending: Option<String>,
    /// The last run's trace, which stays until the next run.
    pub recorded: Option<PathBuf>,
    running: Option<Running>,
    /// A run waits for the one before it to stop.
    is_queued: bool,
    /// To select when the next run is over.
    step: Option<u64>,
    /// Holds the trace.
    folder: Option<TraceFolder>,
}

#[derive(Debug)]
struct Running {
    job: Job<Outcome, (Console, Option<Counts>)>,
    output: PathBuf,
    name: String,
    is_followed: bool,
    /// Its trace is no longer wanted.
    is_abandoned: bool,
}

impl Runs {
    pub fn is_running(&self) -> bool {
        self.running.is_some() || self.is_queued
    }

    pub fn is_stopping(&self) -> bool {
        (self.running.as_ref()).is_some_and(|running| running.job.is_stopping())
    }

    pub(crate) fn abandon(&mut self) {
        self.is_queued = false;
        if let Some(running) = &mut self.running {
            running.is_abandoned = true;
            running.job.stop();
        }
    }

    pub(crate) fn update(&mut self, message: RunMessage, out: &mut Outbox) {
        match message {
            RunMessage::Edit(form) => self.form = form,
            RunMessage::Start => self.queue(None, out),
            RunMessage::Open { files, step } => {
                if self.form.take_files(files) {
                    self.queue(step, out);
                }
            }
            RunMessage::Stop => {
                self.is_queued = false;
                self.running.iter().for_each(|running| running.job.stop());
            }
        }
    }

    fn queue(&mut self, step: Option<u64>, out: &mut Outbox) {
        self.abandon();
        (self.is_queued, self.step) = (true, step);
        out.send(Message::MakeWayFor(Tool::Run));
    }

    pub(crate) fn poll(&mut self, out: &mut Outbox) {
        if let Some(running) = self.running.take() {
            self.listen(running, out);
        }
        if self.running.is_none()
            && std::mem::take(&mut self.is_queued)
            && let Err(reason) = self.start(out)
        {
            out.fail(&reason);
        }
    }

    fn start(&mut self, out: &Outbox) -> Result<(), String> {
        let folder = TraceFolder::new()
            .map_err(|error| format!("cannot make a folder for the trace: {error}"))?;
        let (job, build) = self.form.job(folder.path())?;
        self.recorded = None;
        (self.console, self.counts, self.ending) = Default::default();
        self.folder = Some(folder);
        self.running = Some(Running {
            output: job.output.clone(),
            name: files::name(&job.program),
            is_followed: false,
            is_abandoned: false,
            job: Job::start(&out.waker, move |context| {
                let mut on_update =
                    |update| context.report(|(console, counts)| take_in(update, console, counts));
                runner::run_with(&job, &build, &context.stop, &mut on_update)
                    .map_err(|error| error.to_string())
            }),
        });
        Ok(())
    }

    fn listen(&mut self, mut running: Running, out: &mut Outbox) {
        let ((printed, counts), result) = running.job.poll();
        self.console.dropped += printed.dropped;
        (printed.lines.into_iter()).for_each(|line| self.console.push(line));
        self.counts = counts.or(self.counts);
        let wrote_trace = matches!(&result, Some(Ok(outcome)) if outcome.wrote_trace);
        if (wrote_trace || counts.is_some()) && !running.is_followed && !running.is_abandoned {
            let (path, name) = (running.output.clone(), running.name.clone());
            out.send(Message::Follow {
                path,
                name,
                step: self.step,
            });
            running.is_followed = true;
        }
        let Some(result) = result else {
            self.running = Some(running);
            return;
        };
        if !running.is_abandoned {
            out.send(Message::FollowToEnd);
        }
        let is_stopped = running.job.is_stopping();
        let (ending, failure) = match result {
            Ok(outcome) => match outcome.verdict() {
                Verdict::Verified if wrote_trace => ("Finished".into(), None),
                Verdict::FoundError if wrote_trace => ("Found an error".into(), None),
                _ if is_stopped => ("Stopped".into(), None),
                _ if wrote_trace => {
                    let remark = outcome.remark("its trace".as_ref());
                    (remark.unwrap_or("Ended".into()), None)
                }
                _ => {
                    let failure = no_trace(&running.name, outcome.status, &self.console);
                    (
                        format!("Ended with status {}", outcome.status),
                        Some(failure),
                    )
                }
            },
            Err(reason) => {
                self.console.print(Stream::Note, &reason);
                ("Could not start".into(), Some(reason))
            }
        };
        self.ending = Some(ending);
        self.recorded = wrote_trace.then_some(running.output);
        if let Some(reason) = failure.filter(|_| !running.is_abandoned) {
            out.fail(&reason);
        }
    }
}

/// GenMC must not outlive the window.
impl Drop for Runs {
    fn drop(&mut self) {
        let Some(Running { job, .. }) = &self.running else {
            return;
        };
        job.stop();
        let deadline = Instant::now() + PATIENCE;
        while job.poll().1.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn take_in(update: Update, console: &mut Console, counts: &mut Option<Counts>) {
    match update {
        Update::Stdout(line) => console.print(Stream::Stdout, &String::from_utf8_lossy(&line)),
        Update::Stderr(line) => console.print(Stream::Stderr, &String::from_utf8_lossy(&line)),
        Update::Note(note) => console.print(Stream::Note, &note),
        Update::Progress(latest) => *counts = Some(latest),
    }
}

/// Quotes the first complaint, which is the compiler's if it has one.
fn no_trace(name: &str, status: i32, console: &Console) -> String {
    let mut lines = console.lines.iter().map(|(_, line)| line);
    let complaint = lines.find(|line| line.to_lowercase().contains("error"));
    let complaint = complaint
        .map(|line| format!(": {line}"))
        .unwrap_or_default();
    format!("GenMC ended with status {status} before it explored {name}{complaint}")
}

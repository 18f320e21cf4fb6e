//! Runs GenMC on a program.

pub(crate) mod panel;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use runner::{Counts, Outcome, Update};
use tempfile::TempDir;
use trace::printable;

use crate::job::Job;
use crate::outbox::Outbox;
use crate::tools::Tool;
use crate::{Message, files};

pub const MODELS: [&str; 5] = ["SC", "TSO", "RA", "RC11", "IMM"];
/// The console keeps the last lines.
pub const CONSOLE_LINES: usize = 100_000;
/// GenMC's status for a program with an error.
const FOUND_ERROR: i32 = 42;
const LINE_CHARACTERS: usize = 1000;
/// How long closing the window waits for GenMC to end.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn is_program(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["c", "cc", "cpp", "cxx", "ll"]
        .iter()
        .any(|&known| extension == known)
}

/// A run as it is typed. Lists are split into words as a shell would.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Form {
    pub program: String,
    /// One of [`MODELS`]; without it, GenMC's default or one among the arguments.
    pub model: Option<&'static str>,
    pub defines: String,
    pub include_dirs: String,
    pub arguments: String,
    pub genmc: String,
}

impl Form {
    fn job(&self, folder: &Path) -> Result<runner::Job, String> {
        let words = |text: &str, field: &str, flag: &str| {
            let words =
                shlex::split(text).ok_or(format!("a quote in the {field} is not closed"))?;
            let bare = words
                .iter()
                .map(|word| word.strip_prefix(flag).unwrap_or(word));
            let bare = bare.filter(|word| !word.is_empty()).map(String::from);
            Ok::<Vec<_>, String>(bare.collect())
        };
        if self.program.trim().is_empty() {
            return Err("name a program to run".into());
        }
        let include_dirs = words(&self.include_dirs, "include paths", "-I")?;
        let program = files::typed(&self.program);
        let name = program.file_name().unwrap_or("run".as_ref());
        Ok(runner::Job {
            output: folder.join(name).with_extension("gtrace"),
            program,
            model: self.model.map(str::to_lowercase),
            defines: words(&self.defines, "defines", "-D")?,
            include_dirs: include_dirs.iter().map(|dir| files::typed(dir)).collect(),
            genmc: (!self.genmc.trim().is_empty()).then(|| files::typed(&self.genmc)),
            genmc_args: words(&self.arguments, "arguments", "")?,
            ..runner::Job::default()
        })
    }
}

#[derive(Clone, Debug)]
pub enum RunMessage {
    Edit(Form),
    /// Runs the form's program, after stopping the run that is under way.
    Start,
    /// Puts a program in the form, runs it, and then goes to `step`.
    Open {
        path: PathBuf,
        step: Option<u64>,
    },
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// A remark of our own.
    Note,
}

#[derive(Debug, Default)]
pub struct Console {
    pub lines: VecDeque<(Stream, String)>,
    /// The earlier lines that were dropped.
    pub dropped: u64,
}

impl Console {
    fn print(&mut self, stream: Stream, text: &str) {
        for line in text.lines() {
            let line = printable(&line.replace('\t', "    ")).into_owned();
            self.push((stream, figure::text::one_line(&line, LINE_CHARACTERS)));
        }
    }

    fn push(&mut self, line: (Stream, String)) {
        if self.lines.len() == CONSOLE_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back(line);
    }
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
    folder: Option<TempDir>,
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
            RunMessage::Open { path, step } => {
                self.form.program = path.to_string_lossy().into();
                self.queue(step, out);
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
        let folder = TempDir::with_prefix("genmc-trace-")
            .map_err(|error| format!("cannot make a folder for the trace: {error}"))?;
        let job = self.form.job(folder.path())?;
        self.recorded = None;
        (self.console, self.counts, self.ending) = Default::default();
        self.folder = Some(folder);
        self.running = Some(Running {
            output: job.output.clone(),
            name: files::name(&job.program),
            is_followed: false,
            is_abandoned: false,
            job: Job::start(&out.waker, move |context| {
                let mut hear =
                    |update| context.report(|(console, counts)| note(update, console, counts));
                runner::run(&job, &context.stop, &mut hear).map_err(|error| error.to_string())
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
            Ok(Outcome { status: 0, .. }) if wrote_trace => ("Finished".into(), None),
            Ok(Outcome {
                status: FOUND_ERROR,
                ..
            }) if wrote_trace => ("Found an error".into(), None),
            Ok(_) if is_stopped => ("Stopped".into(), None),
            Ok(Outcome { status, .. }) => {
                let failure =
                    (!wrote_trace).then(|| no_trace(&running.name, status, &self.console));
                (format!("Ended with status {status}"), failure)
            }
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

fn note(update: Update, console: &mut Console, counts: &mut Option<Counts>) {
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

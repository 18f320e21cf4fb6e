//! Runs GenMC or ISP on a program.

pub(crate) mod banner;
mod console;
mod folder;
mod form;
pub(crate) mod panel;
mod trial;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use runner::{Counts, Ending, Update, Verdict};
use trace::printable;

pub use self::console::{CONSOLE_LINES, Console, Stream};
use self::folder::TraceFolder;
pub use self::form::{Form, IspForm, is_compile_commands};
use self::trial::Recipe;
pub use self::trial::Trial;
use crate::job::Job;
use crate::outbox::Outbox;
use crate::tools::Tool;
use crate::{Document, Message, files};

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
    /// Runs the program of the trace on show with a fix. Asks first if the trace came from a file.
    TryFix(Box<Trial>),
    /// Takes the form, which repeats that file's command line, and then tries the fix.
    TryFixWith(Box<(Form, Trial)>),
    /// Shows the run in which the last fix that was tried had been found.
    UndoFix,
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
    queued: Option<Recipe>,
    /// The file of the last trace that a run put on show, and how that was made.
    shown: Option<(PathBuf, Recipe)>,
    /// Holds the trace.
    folder: Option<TraceFolder>,
}

#[derive(Debug)]
struct Running {
    job: Job<Ending, (Console, Option<Counts>)>,
    recipe: Recipe,
    output: PathBuf,
    name: String,
    is_followed: bool,
    /// Its trace is no longer wanted.
    is_abandoned: bool,
}

impl Runs {
    pub fn is_running(&self) -> bool {
        self.running.is_some() || self.queued.is_some()
    }

    pub fn is_stopping(&self) -> bool {
        (self.running.as_ref()).is_some_and(|running| running.job.is_stopping())
    }

    /// The fixes in the run that is under way, or else in the one that is on show.
    pub fn trials(&self, document: Option<&Document>) -> &[Trial] {
        let running = self.running.as_ref().filter(|it| !it.is_abandoned);
        let recipe = (self.queued.as_ref().or(running.map(|it| &it.recipe)))
            .or_else(|| self.recipe_of(document?));
        recipe.map_or(&[], |recipe| &recipe.trials)
    }

    fn recipe_of(&self, document: &Document) -> Option<&Recipe> {
        let (path, recipe) = self.shown.as_ref()?;
        (document.path.as_ref() == Some(path)).then_some(recipe)
    }

    /// A file that is read anew may be of another run by now, unless it is our own.
    pub(crate) fn forget_other_files(&mut self) {
        (self.shown).take_if(|(path, _)| Some(&*path) != self.recorded.as_ref());
    }

    pub(crate) fn abandon(&mut self) {
        self.queued = None;
        if let Some(running) = &mut self.running {
            running.is_abandoned = true;
            running.job.stop();
        }
    }

    pub(crate) fn update(
        &mut self,
        message: RunMessage,
        document: Option<&Document>,
        out: &mut Outbox,
    ) {
        match message {
            RunMessage::Edit(form) => self.form = form,
            RunMessage::Start => self.queue(Recipe::new(self.form.clone(), None), out),
            RunMessage::Open { files, step } => {
                if self.form.take_files(files) {
                    self.queue(Recipe::new(self.form.clone(), step), out);
                }
            }
            RunMessage::Stop => {
                self.queued = None;
                self.running.iter().for_each(|running| running.job.stop());
            }
            RunMessage::TryFix(trial) => {
                if let Some(document) = document {
                    // The finding's step may have been loaded only since the click.
                    let loaded = document.loaded();
                    self.try_fix(Trial { loaded, ..*trial }, document, out);
                }
            }
            RunMessage::TryFixWith(both) => {
                self.form = both.0.clone();
                self.queue(Recipe::new(both.0, None).with(both.1), out);
            }
            RunMessage::UndoFix => self.undo_fix(out),
        }
    }

    fn try_fix(&mut self, trial: Trial, document: &Document, out: &mut Outbox) {
        let known = (self.recipe_of(document).cloned())
            .or_else(|| Recipe::of_litmus_trace(&document.trace));
        if let Some(recipe) = known {
            return self.queue(recipe.with(trial), out);
        }
        match self.form.repeating(&document.trace) {
            // Compiler flags can run any code, and a trace may come from anyone.
            Ok(form) => {
                let command =
                    printable(&format!("{} {}", form.arguments, form.program)).into_owned();
                let question = format!(
                    "The trial runs GenMC with the arguments that this trace names:\n\n{command}"
                );
                out.ask(
                    question,
                    "Run it",
                    RunMessage::TryFixWith(Box::new((form, trial))),
                );
            }
            Err(reason) => out.fail(&reason),
        }
    }

    fn undo_fix(&mut self, out: &mut Outbox) {
        let Some((path, recipe)) = &mut self.shown else {
            return;
        };
        let Some(undone) = recipe.trials.pop() else {
            return;
        };
        // The earlier trace is only in memory by now, but its path still tells which run it is.
        *path = undone.path.clone().unwrap_or_default();
        self.recorded = None;
        out.send(Message::MakeWayFor(Tool::Run));
        out.send(Message::ShowAgain(Box::new(undone)));
    }

    fn queue(&mut self, recipe: Recipe, out: &mut Outbox) {
        self.abandon();
        self.queued = Some(recipe);
        out.send(Message::MakeWayFor(Tool::Run));
    }

    pub(crate) fn poll(&mut self, out: &mut Outbox) {
        if let Some(running) = self.running.take() {
            self.listen(running, out);
        }
        if self.running.is_none()
            && let Some(recipe) = self.queued.take()
            && let Err(reason) = self.start(recipe, out)
        {
            out.fail(&reason);
        }
    }

    fn start(&mut self, recipe: Recipe, out: &Outbox) -> Result<(), String> {
        let folder = TraceFolder::new()
            .map_err(|error| format!("cannot make a folder for the trace: {error}"))?;
        let (job, build) = recipe.job(folder.path())?;
        self.recorded = None;
        (self.console, self.counts, self.ending) = Default::default();
        self.folder = Some(folder);
        self.running = Some(Running {
            recipe: recipe.clone(),
            output: job.output.clone(),
            name: files::name(&job.program),
            is_followed: false,
            is_abandoned: false,
            job: Job::start(&out.waker, move |context| {
                let mut on_update =
                    |update| context.report(|(console, counts)| take_in(update, console, counts));
                (recipe.run(&(job, build), &context.stop, &mut on_update))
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
                step: running.recipe.step,
            });
            running.is_followed = true;
            self.shown = Some((running.output.clone(), running.recipe.clone()));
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
            Ok(outcome) => match outcome.verdict {
                Verdict::Verified if wrote_trace => ("Finished".into(), None),
                Verdict::FoundError if wrote_trace => ("Found an error".into(), None),
                _ if is_stopped => ("Stopped".into(), None),
                _ if wrote_trace => {
                    let remark = outcome.remark("its trace".as_ref());
                    (remark.unwrap_or("Ended".into()), None)
                }
                _ => {
                    let failure = no_trace(&running, &outcome, &self.console);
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
fn no_trace(running: &Running, ending: &Ending, console: &Console) -> String {
    let mut lines = console.lines.iter().map(|(_, line)| line);
    let complaint = lines.find(|line| line.to_lowercase().contains("error"));
    let complaint = complaint
        .map(|line| format!(": {line}"))
        .unwrap_or_default();
    let (form, name, status) = (&running.recipe.form, &running.name, ending.status);
    match &ending.mishap {
        Some(mishap) if form.uses_isp => format!("ISP did not explore {name}: {mishap}{complaint}"),
        _ => format!("GenMC ended with status {status} before it explored {name}{complaint}"),
    }
}

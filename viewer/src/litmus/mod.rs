//! The litmus test that is being edited, explored anew after each change.

pub(crate) mod panel;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use litmus::read;
use runner::{Counts, Example, LitmusError, LitmusRun, Model, SyntaxError};

use crate::job::Job;
use crate::outbox::Outbox;
use crate::tools::Tool;
use crate::{Message, files};

const UNTITLED: &str = "test.litmus";

#[derive(Clone, Debug)]
pub enum LitmusMessage {
    /// Puts another test in the editor, after asking if that would lose edits.
    Offer(Test),
    /// Does not ask.
    Replace(Test),
    Edit(String),
    SetModel(Model),
    Explore,
    Stop,
    SetSavePath(String),
    /// Asks before it overwrites anything but the test as it was opened.
    Save,
    Overwrite(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Test {
    path: PathBuf,
    text: String,
    /// To select when it has been explored.
    step: Option<u64>,
}

impl Test {
    pub(crate) fn read(path: PathBuf, step: Option<u64>) -> Result<Test, String> {
        let text =
            read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(Test { path, text, step })
    }
}

impl From<&Example> for Test {
    fn from(example: &Example) -> Test {
        Test {
            path: example.file.into(),
            text: example.text.into(),
            step: None,
        }
    }
}

#[derive(Debug, Default)]
pub struct LitmusEditor {
    pub text: String,
    pub model: Model,
    /// As it is typed.
    pub save_path: String,
    pub error: Option<SyntaxError>,
    /// As herd prints it.
    pub verdict: Option<String>,
    pub notes: Vec<String>,
    /// Of the exploration that is under way.
    pub counts: Counts,
    /// The test as it was opened or last saved.
    saved: Option<Test>,
    job: Option<Job<Result<LitmusRun, SyntaxError>, Option<Counts>>>,
}

impl LitmusEditor {
    pub fn is_edited(&self) -> bool {
        self.text != self.saved.as_ref().map_or("", |saved| &saved.text)
    }

    pub fn is_exploring(&self) -> bool {
        self.job.is_some()
    }

    pub fn name(&self) -> String {
        files::name(self.path())
    }

    fn path(&self) -> &Path {
        (self.saved.as_ref()).map_or(Path::new(UNTITLED), |saved| &saved.path)
    }

    pub(crate) fn abandon(&mut self) {
        self.job = None;
    }

    pub(crate) fn update(&mut self, message: LitmusMessage, out: &mut Outbox) {
        match message {
            LitmusMessage::Offer(test) if self.is_edited() => {
                self.ask_to_discard(LitmusMessage::Replace(test).into(), out);
            }
            LitmusMessage::Offer(test) | LitmusMessage::Replace(test) => {
                (self.text, self.verdict) = (test.text.clone(), None);
                self.save_path = test.path.to_string_lossy().into();
                self.saved = Some(test);
                out.send(Message::ShowTool(Tool::Litmus));
                self.explore(out);
            }
            LitmusMessage::Edit(text) => {
                self.text = text;
                self.explore(out);
            }
            LitmusMessage::SetModel(model) => {
                self.model = model;
                self.explore(out);
            }
            LitmusMessage::Explore => self.explore(out),
            LitmusMessage::Stop => self.job.iter().for_each(Job::stop),
            LitmusMessage::SetSavePath(path) => self.save_path = path,
            LitmusMessage::Save => {
                let path = match self.save_path.trim() {
                    "" => UNTITLED.into(),
                    typed => files::typed(typed),
                };
                let is_as_opened = |saved: &Test| {
                    saved.path == path && read(&path).is_ok_and(|text| text == saved.text)
                };
                if path.exists() && !self.saved.as_ref().is_some_and(is_as_opened) {
                    out.ask_to_overwrite(&path, LitmusMessage::Overwrite(path.clone()));
                } else {
                    self.save(path, out);
                }
            }
            LitmusMessage::Overwrite(path) => self.save(path, out),
        }
    }

    pub(crate) fn ask_to_discard(&self, then: Message, out: &mut Outbox) {
        let name = self.name();
        // The editor is where the edits can be saved.
        out.send(Message::ShowTool(Tool::Litmus));
        out.ask(
            format!("Your edits to {name} are not saved."),
            "Discard edits",
            then,
        );
    }

    fn save(&mut self, path: PathBuf, out: &mut Outbox) {
        let text = self.text.clone();
        if let Err(reason) = files::write(&path, |file| file.write_all(text.as_bytes())) {
            return out.fail(&reason);
        }
        out.tell_saved(&path);
        let step = None;
        self.saved = Some(Test { path, text, step });
    }

    fn explore(&mut self, out: &mut Outbox) {
        if self.text.is_empty() && self.saved.is_none() {
            return;
        }
        out.send(Message::MakeWayFor(Tool::Litmus));
        let file = self.path().to_string_lossy().into_owned();
        let (text, model) = (self.text.clone(), self.model);
        self.counts = Counts::default();
        self.job = Some(Job::start(&out.waker, move |context| {
            let mut progress = |counts| context.report(|news| *news = Some(counts));
            match runner::explore_litmus(&file, &text, model, &context.stop, &mut progress) {
                Ok(run) => Ok(Ok(run)),
                Err(LitmusError::Syntax(error)) => Ok(Err(error)),
                Err(error) => Err(error.to_string()),
            }
        }));
    }

    pub(crate) fn poll(&mut self, out: &mut Outbox) {
        let Some((counts, result)) = self.job.as_ref().map(Job::poll) else {
            return;
        };
        if let Some(counts) = counts {
            // This exploration is taking a while, so stop showing the earlier text's result.
            (self.counts, self.error, self.verdict) = (counts, None, None);
            self.notes.clear();
        }
        let Some(result) = result else {
            return;
        };
        (self.job, self.error, self.verdict) = (None, None, None);
        self.notes.clear();
        let step = self.saved.as_mut().and_then(|saved| saved.step.take());
        match result {
            Ok(Ok(run)) => {
                (self.verdict, self.notes) = (run.verdict, run.notes);
                let (name, loaded) = (self.name(), Arc::new(run.trace).into());
                out.send(Message::Show { name, loaded, step });
            }
            Ok(Err(error)) => {
                // A mistake in mid-typing needs no banner, but one in a file does.
                if !self.is_edited() {
                    out.fail(&format!("{}:{error}", self.path().display()));
                }
                self.error = Some(error);
            }
            Err(reason) => out.fail(&reason),
        }
    }
}

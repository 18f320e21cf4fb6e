//! The litmus test that is being edited, explored anew after each change.

pub(crate) mod panel;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use litmus::limits::MAX_BYTES;
use runner::{Counts, Example, LitmusError, LitmusRun, Model, SyntaxError};

use crate::job::Worker;
use crate::task::Task;
use crate::tools::Tool;
use crate::{Message, Notice, State, files, open};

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
pub struct Editor {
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
    worker: Option<Worker<Result<LitmusRun, SyntaxError>, Option<Counts>>>,
}

impl Editor {
    pub fn is_edited(&self) -> bool {
        self.text != self.saved.as_ref().map_or("", |saved| &saved.text)
    }

    pub fn is_exploring(&self) -> bool {
        self.worker.is_some()
    }

    pub fn name(&self) -> String {
        files::name(self.path())
    }

    fn path(&self) -> &Path {
        (self.saved.as_ref()).map_or(Path::new(UNTITLED), |saved| &saved.path)
    }

    pub(crate) fn abandon(&mut self) {
        self.worker = None;
    }
}

pub(crate) fn open(state: &mut State, path: PathBuf, step: Option<u64>) {
    state.show_tool(Tool::Litmus);
    let description = format!("Loading {}", files::name(&path));
    state.task = Some(Task::start(description, move |_| {
        Some(match read(&path) {
            Ok(text) => LitmusMessage::Offer(Test { path, text, step }).into(),
            Err(error) => Message::Fail(format!("cannot read {}: {error}", path.display())),
        })
    }));
}

fn read(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path)?;
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        let limit = format!("a test has at most {} KiB", MAX_BYTES >> 10);
        return Err(std::io::Error::other(limit));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub(crate) fn update(state: &mut State, message: LitmusMessage) {
    let editor = &mut state.tools.litmus;
    match message {
        LitmusMessage::Offer(test) if editor.is_edited() => {
            ask_to_discard(state, LitmusMessage::Replace(test).into());
        }
        LitmusMessage::Offer(test) | LitmusMessage::Replace(test) => {
            (editor.text, editor.verdict) = (test.text.clone(), None);
            editor.save_path = test.path.to_string_lossy().into();
            editor.saved = Some(test);
            if state.tool_on_show().is_none() {
                state.show_tool(Tool::Litmus);
            }
            explore(state);
        }
        LitmusMessage::Edit(text) => {
            editor.text = text;
            explore(state);
        }
        LitmusMessage::SetModel(model) => {
            editor.model = model;
            explore(state);
        }
        LitmusMessage::Explore => explore(state),
        LitmusMessage::Stop => editor.worker.iter().for_each(Worker::stop),
        LitmusMessage::SetSavePath(path) => editor.save_path = path,
        LitmusMessage::Save => {
            let path = match editor.save_path.trim() {
                "" => UNTITLED.into(),
                typed => files::typed(typed),
            };
            let is_as_opened = |saved: &Test| {
                saved.path == path && read(&path).is_ok_and(|text| text == saved.text)
            };
            if path.exists() && !editor.saved.as_ref().is_some_and(is_as_opened) {
                state.ask_to_overwrite(&path, LitmusMessage::Overwrite(path.clone()).into());
            } else {
                save(state, path);
            }
        }
        LitmusMessage::Overwrite(path) => save(state, path),
    }
}

pub(crate) fn ask_to_discard(state: &mut State, then: Message) {
    let name = state.tools.litmus.name();
    // The editor is where they can be saved.
    state.show_tool(Tool::Litmus);
    state.ask(
        format!("Your edits to {name} are not saved."),
        "Discard edits",
        then,
    );
}

fn save(state: &mut State, path: PathBuf) {
    let text = state.tools.litmus.text.clone();
    if let Err(reason) = files::write(&path, |out| out.write_all(text.as_bytes())) {
        return state.fail(&reason);
    }
    state.tell_saved(&path);
    let step = None;
    state.tools.litmus.saved = Some(Test { path, text, step });
}

fn explore(state: &mut State) {
    let editor = &state.tools.litmus;
    if editor.text.is_empty() && editor.saved.is_none() {
        return;
    }
    open::make_way(state);
    let editor = &mut state.tools.litmus;
    let file = editor.path().to_string_lossy().into_owned();
    let (text, model) = (editor.text.clone(), editor.model);
    editor.counts = Counts::default();
    editor.worker = Some(Worker::start(&state.waker, move |post| {
        let mut progress = |counts| post.tell(|news| *news = Some(counts));
        match runner::explore_litmus(&file, &text, model, &post.stop, &mut progress) {
            Ok(run) => Ok(Ok(run)),
            Err(LitmusError::Syntax(error)) => Ok(Err(error)),
            Err(error) => Err(error.to_string()),
        }
    }));
}

pub(crate) fn poll(state: &mut State) {
    let editor = &mut state.tools.litmus;
    let Some((counts, result)) = editor.worker.as_ref().map(Worker::poll) else {
        return;
    };
    if let Some(counts) = counts {
        // What is on show is about an earlier text, and its successor is taking a while.
        (editor.counts, editor.error, editor.verdict) = (counts, None, None);
        editor.notes.clear();
    }
    let Some(result) = result else {
        return;
    };
    (editor.worker, editor.error, editor.verdict) = (None, None, None);
    editor.notes.clear();
    let step = editor.saved.as_mut().and_then(|saved| saved.step.take());
    match result {
        Ok(Ok(run)) => {
            (editor.verdict, editor.notes) = (run.verdict, run.notes);
            let name = editor.name();
            open::show(state, name, Arc::new(run.trace), step);
        }
        Ok(Err(error)) => {
            // A mistake in mid-typing needs no banner, but one in a file does.
            let place = format!("{}:{error}", editor.path().display());
            let banner = (!editor.is_edited()).then(|| Notice::error(&place));
            editor.error = Some(error);
            state.notices.extend(banner);
        }
        Err(reason) => state.fail(&reason),
    }
}

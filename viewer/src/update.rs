//! Applies messages to the state.

use std::path::PathBuf;
use std::sync::Arc;

use figure::text::grouped;
use trace::{Trace, printable};

use crate::debugger;
use crate::document::Document;
use crate::message::{Message, Panel, TreeMessage};
use crate::state::{Notice, State};
use crate::task::Task;

pub fn update(state: &mut State, message: Message) {
    apply(state, message);
    debugger::after_update(state);
}

fn apply(state: &mut State, message: Message) {
    match message {
        Message::Debugger(message) => debugger::update(state, message),
        Message::Open { path, step } => open(state, path, step),
        Message::Browse => state.task = Some(Task::start("Choosing a file".into(), |_| browse())),
        Message::Show { name, trace, step } => show(state, name, trace, step),
        Message::GoTo(text) => go_to(state, &text),
        Message::Cancel => state.task = None,
        Message::Fail(reason) => state.notices.push(Notice::Error(reason)),
        Message::Dismiss => state.notices.clear(),
        Message::Toggle(panel) => state.settings.show(panel, !state.settings.shows(panel)),
        Message::SetTheme(theme) => state.settings.theme = theme,
        Message::SetMargin(margin) => restyle(state, |style| style.margin = margin),
        Message::SetTextSize(size) => restyle(state, |style| style.text_size = size),
        Message::ToggleWholeGraphs => restyle(state, |style| style.graph.excerpt ^= true),
        Message::Tree(message) => {
            if !matches!(message, TreeMessage::Camera(_)) {
                state
                    .notices
                    .retain(|notice| !matches!(notice, Notice::Hint(_)));
            }
            if let Some(document) = &mut state.document {
                state
                    .notices
                    .extend(document.apply(message).err().map(Notice::Hint));
            }
        }
        Message::Inspector(message) => {
            if let Some(Document {
                trace, inspector, ..
            }) = &mut state.document
            {
                inspector.apply(&trace.tree, message);
            }
        }
    }
}

fn open(state: &mut State, path: PathBuf, step: Option<u64>) {
    state.settings.show(Panel::Open, false);
    clear_answers(state);
    let name = printable(
        &path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy(),
    )
    .into_owned();
    state.task = Some(Task::start(format!("Loading {name}"), move |progress| {
        Some(match trace::load(&path, progress) {
            Ok(trace) => Message::Show {
                name,
                trace: Arc::new(trace),
                step,
            },
            Err(error) => {
                Message::Fail(printable(&format!("cannot read {}: {error}", path.display())).into())
            }
        })
    }));
}

fn browse() -> Option<Message> {
    let dialog = rfd::FileDialog::new().set_title("Open a trace");
    let dialog = dialog
        .add_filter("Traces and text logs", &["gtrace", "log", "txt"])
        .add_filter("All files", &["*"]);
    dialog
        .pick_file()
        .map(|path| Message::Open { path, step: None })
}

fn show(state: &mut State, name: String, trace: Arc<Trace>, step: Option<u64>) {
    let sample = trace
        .run
        .sample
        .then(|| "this is one execution sampled during estimation, not an exploration".into());
    let warnings = trace
        .warnings
        .iter()
        .map(ToString::to_string)
        .chain(trace.run.why_unfinished())
        .chain(sample);
    state.notices = warnings.map(Notice::Warning).collect();
    let first_selection = match step.map(|number| (number, trace.tree.step(number))) {
        Some((number, None)) => {
            state
                .notices
                .push(Notice::Error(no_such_step(&trace, number)));
            None
        }
        Some((_, step)) => step,
        None => None,
    };
    state.document = Some(Document::new(
        name,
        trace,
        state.settings.style.clone(),
        first_selection,
    ));
}

fn go_to(state: &mut State, text: &str) {
    clear_answers(state);
    let Some(trace) = state
        .document
        .as_ref()
        .map(|document| document.trace.clone())
    else {
        return;
    };
    let digits = text
        .trim()
        .trim_start_matches("Hash:")
        .trim_start_matches('#')
        .trim()
        .replace([',', '_'], "");
    let parsed = digits
        .strip_prefix("0x")
        .map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    let Ok(number) = parsed else {
        return state.notices.push(Notice::Hint(format!(
            "`{}` is neither a step number nor a hash",
            printable(text.trim())
        )));
    };
    match trace.tree.step(number) {
        Some(step) => update(state, TreeMessage::Select(step).into()),
        None if u32::try_from(number).is_ok() => state
            .notices
            .push(Notice::Hint(no_such_step(&trace, number))),
        None => {
            state.task = Some(Task::start(
                format!("Looking for the hash {number}"),
                move |_| {
                    let missing = || Message::Fail(format!("no graph has the hash {number}"));
                    Some(
                        trace
                            .tree
                            .find_hash(number)
                            .map_or_else(missing, |step| TreeMessage::Select(step).into()),
                    )
                },
            ));
        }
    }
}

fn no_such_step(trace: &Trace, number: u64) -> String {
    format!(
        "there is no step {}: the last is {}",
        grouped(number),
        grouped(trace.tree.step_count() as u64 - 1)
    )
}

/// Keeps only the warnings about the trace that is on show.
fn clear_answers(state: &mut State) {
    state
        .notices
        .retain(|notice| matches!(notice, Notice::Warning(_)));
}

fn restyle(state: &mut State, change: impl FnOnce(&mut figure::TreeStyle)) {
    change(&mut state.settings.style);
    if let Some(document) = &mut state.document {
        document.restyle(state.settings.style.clone());
    }
}

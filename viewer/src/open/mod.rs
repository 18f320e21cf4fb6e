//! From a path to a document: a trace is loaded, a program is run, a litmus test is explored.

pub(crate) mod panel;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use figure::text::grouped;
use trace::{Progress, Trace, Warning};

use crate::follow::{self, Follow, Stamp};
use crate::litmus::{LitmusMessage, Test};
use crate::questions::{NamedTrace, QuestionMessage};
use crate::run::{self, RunMessage};
use crate::tools::Tool;
use crate::{Document, Message, Notice, Panel, Purpose, State, files};

pub fn open(state: &mut State, path: PathBuf, step: Option<u64>) {
    state.settings.show(Panel::Open, false);
    state.clear_answers();
    let description = format!("Loading {}", files::name(&path));
    if runner::is_litmus(&path) {
        state.show_tool(Tool::Litmus);
        state.start_task(description, move |_| {
            Ok(Some(LitmusMessage::Offer(Test::read(path, step)?).into()))
        });
    } else if run::is_program(&path) {
        state.show_tool(Tool::Run);
        state.outbox.send(RunMessage::Open { path, step });
    } else {
        state.start_task(description, move |context| {
            let stamp = follow::stamp(&path);
            let trace = Arc::new(load(&path, &context.progress)?);
            Ok(Some(Message::Loaded {
                path,
                stamp,
                trace,
                step,
            }))
        });
    }
}

pub fn compare(state: &mut State, path: PathBuf) {
    state.clear_answers();
    let name = files::name(&path);
    state.start_task(format!("Loading {name}"), move |context| {
        let trace = Arc::new(load(&path, &context.progress)?);
        Ok(Some(
            QuestionMessage::CompareWith(NamedTrace { name, trace }).into(),
        ))
    });
}

pub fn load(path: &Path, progress: &Progress) -> Result<Trace, String> {
    trace::load(path, progress).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

pub fn browse(purpose: Purpose) -> Option<Message> {
    let (traces, programs) = (
        ["gtrace", "log", "txt"],
        ["litmus", "c", "cc", "cpp", "cxx", "ll"],
    );
    let dialog = rfd::FileDialog::new();
    let dialog = match purpose {
        Purpose::Open => {
            dialog.add_filter("Traces and programs", &[&traces[..], &programs].concat())
        }
        Purpose::Compare => dialog.add_filter("Traces and text logs", &traces),
    };
    let path = dialog.add_filter("All files", &["*"]).pick_file()?;
    Some(match purpose {
        Purpose::Open => Message::Open { path, step: None },
        Purpose::Compare => Message::Compare(path),
    })
}

/// Gives up all that would replace the document, and what was said about earlier attempts.
pub fn make_way(state: &mut State, for_tool: Option<Tool>) {
    (state.task, state.follow) = (None, None);
    if for_tool != Some(Tool::Litmus) {
        state.litmus.abandon();
    }
    if for_tool != Some(Tool::Run) {
        state.run.abandon();
    }
    state.clear_answers();
}

/// Shows a file, and follows it if it has no end yet.
pub fn show_file(
    state: &mut State,
    path: PathBuf,
    stamp: Option<Stamp>,
    trace: Arc<Trace>,
    step: Option<u64>,
) {
    make_way(state, None);
    let name = files::name(&path);
    show(state, name.clone(), trace.clone(), step);
    if let Some(document) = &mut state.document {
        document.path = Some(path.clone());
    }
    if let Some(stamp) = stamp.filter(|_| trace.warnings.iter().any(is_cut)) {
        let known = Some((trace, stamp));
        state.follow = Some(Follow::start(&state.outbox.waker, path, name, known, None));
    }
}

pub fn show(state: &mut State, name: String, trace: Arc<Trace>, step: Option<u64>) {
    state.notices = warnings(&trace, false);
    let selected = step.and_then(|number| trace.tree.step(number));
    if let Some(number) = step.filter(|_| selected.is_none()) {
        state.fail(&no_such_step(&trace, number));
    }
    let style = state.settings.style.clone();
    state.document = Some(Document::new(name, trace, style, selected));
}

pub fn warnings(trace: &Trace, is_growing: bool) -> Vec<Notice> {
    remarks(trace, is_growing)
        .into_iter()
        .map(Notice::Warning)
        .collect()
}

/// What a reader of the trace should know. One that grows is bound to lack its end.
pub fn remarks(trace: &Trace, is_growing: bool) -> Vec<String> {
    let sample = "this is one execution sampled during estimation, not an exploration";
    let warnings = trace.warnings.iter();
    (warnings.filter(|warning| !(is_growing && is_cut(warning))))
        .map(ToString::to_string)
        .chain(trace.run.why_unfinished())
        .chain(trace.run.sample.then(|| sample.into()))
        .collect()
}

fn is_cut(warning: &Warning) -> bool {
    matches!(warning, Warning::Cut { .. })
}

pub fn no_such_step(trace: &Trace, number: u64) -> String {
    format!(
        "there is no step {}: the last is {}",
        grouped(number),
        grouped(trace.tree.step_count() as u64 - 1)
    )
}

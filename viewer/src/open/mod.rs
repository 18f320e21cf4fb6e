//! From a path to a document: a trace is loaded, a program is run, a litmus test is explored.

pub(crate) mod panel;
pub(crate) mod reading;
pub(crate) mod showing;

use std::path::{Path, PathBuf};

use trace::{Summary, Warning};

use self::reading::{Limits, Loaded};
use crate::follow;
use crate::litmus::{LitmusMessage, Test};
use crate::outbox::Outbox;
use crate::questions::{NamedTrace, QuestionMessage};
use crate::run::{RunMessage, is_compile_commands};
use crate::task::Task;
use crate::tools::Tool;
use crate::{Message, Notice, Purpose, files};

/// Returns the task that reads the file, unless it is a program.
pub fn open(path: PathBuf, step: Option<u64>, limits: Limits, out: &mut Outbox) -> Option<Task> {
    let description = format!("Loading {}", files::name(&path));
    if runner::is_litmus(&path) {
        out.send(Message::ShowTool(Tool::Litmus));
        Some(Task::start(description, out, move |_| {
            Ok(Some(LitmusMessage::Offer(Test::read(path, step)?).into()))
        }))
    } else if is_part_of_program(&path) {
        open_several(vec![path], step, out);
        None
    } else {
        Some(Task::start(description, out, move |context| {
            let stamp = follow::stamp(&path);
            let loaded = Loaded::open(&path, step, &limits, &context.progress)?;
            Ok(Some(Message::Loaded {
                path,
                stamp,
                loaded,
                step,
            }))
        }))
    }
}

pub fn open_several(files: Vec<PathBuf>, step: Option<u64>, out: &mut Outbox) {
    if let Some(other) = files.iter().find(|file| !is_part_of_program(file)) {
        let name = files::name(other);
        return out.fail(&format!(
            "only the files of one program open together, and {name} is none"
        ));
    }
    out.send(Message::ShowTool(Tool::Run));
    out.send(RunMessage::Open { files, step });
}

fn is_part_of_program(file: &Path) -> bool {
    (runner::is_program(file) && !runner::is_litmus(file)) || is_compile_commands(file)
}

/// The message that opens the files that were dropped or chosen, if there are any.
pub fn message_for(mut files: Vec<PathBuf>) -> Option<Message> {
    let step = None;
    match files.len() {
        0 | 1 => files.pop().map(|path| Message::Open { path, step }),
        _ => Some(Message::OpenSeveral { files, step }),
    }
}

pub fn compare(path: PathBuf, limits: Limits, out: &Outbox) -> Task {
    let name = files::name(&path);
    Task::start(format!("Loading {name}"), out, move |context| {
        let loaded = Loaded::open(&path, None, &limits, &context.progress)?;
        Ok(Some(
            QuestionMessage::CompareWith(NamedTrace { name, loaded }).into(),
        ))
    })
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
    let dialog = dialog.add_filter("All files", &["*"]);
    match purpose {
        Purpose::Open => message_for(dialog.pick_files()?),
        Purpose::Compare => dialog.pick_file().map(Message::Compare),
    }
}

pub fn warnings(summary: &Summary, is_growing: bool) -> Vec<Notice> {
    remarks(summary, is_growing)
        .into_iter()
        .map(Notice::Warning)
        .collect()
}

/// What a reader of the trace should know. One that grows is bound to lack its end.
pub fn remarks(summary: &Summary, is_growing: bool) -> Vec<String> {
    let warnings = summary.warnings.iter();
    (warnings.filter(|warning| !(is_growing && is_cut(warning))))
        .map(ToString::to_string)
        .chain(summary.run.why_unfinished())
        .chain(summary.run.sampling().map(trace::Sampling::caveat))
        .collect()
}

pub fn is_cut(warning: &Warning) -> bool {
    matches!(warning, Warning::Cut { .. })
}

//! Applies messages to the state.

use trace::printable;

use crate::findings::FindingsMessage;
use crate::open::{self, no_such_step};
use crate::source::SourceMessage;
use crate::stepping::SteppingMessage;
use crate::task::Task;
use crate::tools::Tool;
use crate::{Debugger, Document, Message, Notice, Panel, State, TreeMessage};
use crate::{debugger, export, follow, litmus, questions, run};

pub fn update(state: &mut State, message: Message) {
    apply(state, message);
    debugger::after_update(state);
}

fn apply(state: &mut State, message: Message) {
    if matches!(
        message,
        Message::Findings(
            FindingsMessage::Pick(_) | FindingsMessage::Next(_) | FindingsMessage::PickMark(_)
        ) | Message::Source(SourceMessage::PickLine(_))
            | Message::Stepping(SteppingMessage::Step(_))
    ) {
        state.settings.show(Panel::Inspector, true);
    }
    match message {
        Message::Findings(message) => debug(state, message, Debugger::update_findings),
        Message::Source(message) => debug(state, message, Debugger::update_source),
        Message::Stepping(message) => debug(state, message, Debugger::update_stepping),
        Message::Litmus(message) => litmus::update(state, message),
        Message::Run(message) => run::update(state, message),
        Message::Question(message) => questions::update(state, message),
        Message::Export(message) => export::update(state, message),
        Message::Open { path, step } => open::open(state, path, step),
        Message::Browse(purpose) => {
            let browse = move |_: &_| open::browse(purpose);
            state.task = Some(Task::start("Choosing a file".into(), browse));
        }
        Message::Loaded {
            path,
            stamp,
            trace,
            step,
        } => open::show_file(state, path, stamp, trace, step),
        Message::Show { name, trace, step } => {
            open::make_way(state);
            open::show(state, name, trace, step);
        }
        Message::StopFollowing => follow::stop(state),
        Message::GoTo(text) => go_to(state, &text),
        Message::Cancel => state.task = None,
        Message::Fail(reason) => state.fail(&reason),
        Message::Dismiss => state.notices.clear(),
        Message::Confirm(is_confirmed) => {
            if let Some(confirmation) = state.confirmation.take().filter(|_| is_confirmed) {
                apply(state, confirmation.then);
            }
        }
        Message::Close if state.tools.litmus.is_edited() => {
            litmus::ask_to_discard(state, Message::Quit)
        }
        Message::Close | Message::Quit => state.is_quitting = true,
        Message::ShowTool(tool) => state.show_tool(tool),
        Message::Toggle(Panel::Tools) if state.tools.tool.is_none() => {
            state.show_tool(if state.document.is_some() {
                Tool::Profile
            } else {
                Tool::Litmus
            });
        }
        Message::Toggle(panel) => state.settings.show(panel, !state.settings.shows(panel)),
        Message::SetTheme(theme) => state.settings.theme = theme,
        Message::SetMargin(margin) => restyle(state, |style| style.margin = margin),
        Message::SetTextSize(size) => restyle(state, |style| style.text_size = size),
        Message::ToggleWholeGraphs => restyle(state, |style| style.graph.excerpt ^= true),
        Message::Tree(message) => {
            if !matches!(message, TreeMessage::Camera(_)) {
                state.clear_hints();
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

fn debug<M>(
    state: &mut State,
    message: M,
    update: fn(&mut Debugger, &mut Document, M) -> Result<(), Notice>,
) {
    state.clear_hints();
    if let Some(document) = &mut state.document {
        state.debugger.is_stale = true;
        (state.notices).extend(update(&mut state.debugger, document, message).err());
    }
}

fn go_to(state: &mut State, text: &str) {
    state.clear_answers();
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

fn restyle(state: &mut State, change: impl FnOnce(&mut figure::TreeStyle)) {
    change(&mut state.settings.style);
    if let Some(document) = &mut state.document {
        document.restyle(state.settings.style.clone());
    }
}

//! Applies messages to the state.

use std::sync::Arc;

use trace::{StepId, Trace, printable};

use crate::findings::FindingsMessage;
use crate::follow::{Follow, growth};
use crate::open::{self, no_such_step};
use crate::source::SourceMessage;
use crate::stepping::SteppingMessage;
use crate::tools::Tool;
use crate::{Debugger, Document, Message, Notice, Panel, State, TreeMessage};

pub fn update(state: &mut State, message: Message) {
    apply(state, message);
    catch_up(state);
}

/// Takes in what the background jobs have done.
pub(crate) fn poll(state: &mut State) {
    if let Some(result) = state.task.as_ref().and_then(|task| task.job.poll().1)
        && let Some(task) = state.task.take()
        && (task.document.is_none()
            || task.document == state.document.as_ref().map(|document| document.id))
        && let Some(message) = result.unwrap_or_else(|reason| Some(Notice::error(&reason).into()))
    {
        update(state, message);
    }
    state.litmus.poll(&mut state.outbox);
    state.run.poll(&mut state.outbox);
    state.export.poll(&mut state.outbox);
    let (document, style) = (&mut state.document, &state.settings.style);
    (state.follow)
        .take_if(|follow| follow.poll(document, style, &mut state.notices, &mut state.outbox));
    catch_up(state);
    let tool = state.tool_on_show();
    (state.questions).poll(state.document.as_ref(), tool, &state.outbox.waker);
}

/// Applies what the tools have sent, and leaves the state ready to be drawn.
fn catch_up(state: &mut State) {
    while !state.outbox.messages.is_empty() {
        for message in std::mem::take(&mut state.outbox.messages) {
            apply(state, message);
        }
    }
    if let Some(document) = &mut state.document {
        (state.debugger).catch_up(document, &mut state.notices, &state.outbox.waker);
    }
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
        Message::Litmus(message) => state.litmus.update(message, &mut state.outbox),
        Message::Run(message) => state.run.update(message, &mut state.outbox),
        Message::Question(message) => {
            let document = state.document.as_ref();
            (state.questions).update(message, document, &mut state.outbox);
        }
        Message::Export(message) => {
            state.settings.show(Panel::Export, false);
            state.clear_answers();
            if let Some(document) = &state.document {
                state.export.update(message, document, &mut state.outbox);
            }
        }
        Message::Open { path, step } => open::open(state, path, step),
        Message::Compare(path) => open::compare(state, path),
        Message::Browse(purpose) => {
            state.start_task("Choosing a file".into(), move |_| Ok(open::browse(purpose)));
        }
        Message::Loaded {
            path,
            stamp,
            trace,
            step,
        } => open::show_file(state, path, stamp, trace, step),
        Message::Show { name, trace, step } => open::show(state, name, trace, step),
        Message::MakeWayFor(tool) => open::make_way(state, Some(tool)),
        Message::Follow { path, name, step } => {
            state.follow = Some(Follow::start(&state.outbox.waker, path, name, None, step));
        }
        Message::FollowToEnd => state.follow.iter().for_each(Follow::end),
        Message::StopFollowing => {
            if let Some((_, document)) = state.follow.take().zip(state.document.as_ref()) {
                state.notices = open::warnings(&document.trace, false);
            }
        }
        Message::GoToStepOf(trace, step) => go_to_step_of(state, &trace, step),
        Message::GoTo(text) => go_to(state, &text),
        Message::Cancel => state.task = None,
        Message::Notify(notice) => {
            state.clear_hints();
            state.notices.push(notice);
        }
        Message::Ask(confirmation) => state.confirmation = Some(confirmation),
        Message::Dismiss => state.notices.clear(),
        Message::Confirm(is_confirmed) => {
            if let Some(confirmation) = state.confirmation.take().filter(|_| is_confirmed) {
                apply(state, *confirmation.then);
            }
        }
        Message::Close if state.litmus.is_edited() => {
            (state.litmus).ask_to_discard(Message::Quit, &mut state.outbox)
        }
        Message::Close | Message::Quit => state.is_quitting = true,
        Message::ShowTool(tool) => state.show_tool(tool),
        Message::Toggle(Panel::Tools) if state.tool.is_none() => {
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
        Some(step) => apply(state, TreeMessage::Select(step).into()),
        None if u32::try_from(number).is_ok() => state
            .notices
            .push(Notice::Hint(no_such_step(&trace, number))),
        None => {
            let document = state.document.as_ref().map(|document| document.id);
            let task = state.start_task(format!("Looking for the hash {number}"), move |_| {
                let step = trace.tree.find_hash(number);
                let step = step.ok_or_else(|| format!("no graph has the hash {number}"))?;
                Ok(Some(Message::GoToStepOf(trace, step)))
            });
            task.document = document;
        }
    }
}

fn go_to_step_of(state: &mut State, earlier: &Arc<Trace>, step: StepId) {
    let Some(Document { trace, .. }) = &state.document else {
        return;
    };
    let step = match Arc::ptr_eq(earlier, trace) {
        true => Some(step),
        false => growth::same_step(&earlier.tree, &trace.tree, step),
    };
    match step {
        Some(step) => apply(state, TreeMessage::Select(step).into()),
        None => (state.notices).push(Notice::hint("that step has moved; try again")),
    }
}

fn restyle(state: &mut State, change: impl FnOnce(&mut figure::TreeStyle)) {
    change(&mut state.settings.style);
    if let Some(document) = &mut state.document {
        document.restyle(state.settings.style.clone());
    }
}

//! Applies messages to the state.

use crate::findings::FindingsMessage;
use crate::follow::Follow;
use crate::open::showing::{make_way, reopen_if_index_is_stale, show, show_file};
use crate::source::{self, SourceMessage};
use crate::stepping::SteppingMessage;
use crate::task::Task;
use crate::tools::Tool;
use crate::tree::go_to;
use crate::tree::loading::Errand;
use crate::{
    Arrangement, Debugger, Direction, Document, Message, Move, Notice, Panel, Sought, State,
    TreeMessage, open,
};

pub fn update(state: &mut State, message: Message) {
    apply(state, message);
    catch_up(state);
}

/// Takes in what the background jobs have done.
pub(crate) fn poll(state: &mut State) {
    (state.task).take_if(|task| task.poll(state.document.as_ref(), &mut state.outbox));
    // A file that has just been loaded stops the other jobs, whose news must not follow it.
    catch_up(state);
    take_in_steps(state);
    state.litmus.poll(&mut state.outbox);
    state.run.poll(&mut state.outbox);
    state.export.poll(&mut state.outbox);
    let (document, settings) = (&mut state.document, &state.settings);
    (state.follow)
        .take_if(|follow| follow.poll(document, settings, &mut state.notices, &mut state.outbox));
    catch_up(state);
    let tool = state.tool_on_show();
    let is_growing = state.follow.as_ref().is_some_and(Follow::has_grown);
    (state.questions).poll(
        state.document.as_ref(),
        tool,
        is_growing,
        &state.outbox.waker,
    );
    reopen_if_index_is_stale(state);
    tell_of_failed_exports(state);
}

/// Opening a changed file again clears all errors, so those of the exports that it broke wait for that.
fn tell_of_failed_exports(state: &mut State) {
    let is_stale = (state.document.as_ref()).is_some_and(Document::must_be_reopened);
    if !(is_stale && state.task.is_some()) {
        for reason in std::mem::take(&mut state.export.failures) {
            state.clear_hints();
            state.fail(&reason);
        }
    }
}

/// This is the only place where steps get new ids, so those in a frame's messages hold.
fn take_in_steps(state: &mut State) {
    let Some(document) = &mut state.document else {
        return;
    };
    match document.poll(&state.outbox.waker) {
        Ok(waiting) => {
            state.debugger.follow(document);
            waiting
                .into_iter()
                .for_each(|message| apply(state, message));
        }
        // Opening the file again either helps or says what is wrong with it.
        Err(_) if document.must_be_reopened() => document.has_tried_reopening = false,
        Err(reason) => state.fail(&reason),
    }
}

/// Applies what the features have sent, and leaves the state ready to be drawn.
fn catch_up(state: &mut State) {
    loop {
        for message in std::mem::take(&mut state.outbox.messages) {
            apply(state, message);
        }
        if let Some(document) = &mut state.document {
            let is_growing = state.follow.as_ref().is_some_and(Follow::has_grown);
            let out = &mut state.outbox;
            state.wrappers.apply_to(document, is_growing, out);
            state.debugger.catch_up(document, is_growing, out);
            document.start_loading(&out.waker);
        }
        if state.outbox.messages.is_empty() {
            break;
        }
    }
    if state.selected_step().is_none() {
        state.arrangement = Arrangement::Tree;
    }
}

fn apply(state: &mut State, message: Message) {
    if let Some(document) = &mut state.document
        && let Some(number) = state.debugger.findings.step_needed_by(&message, document)
        && document.trace.tree.step(number).is_none()
    {
        return document.set_errand(Some(Errand::Path(number, message)));
    }
    if matches!(
        message,
        Message::Findings(
            FindingsMessage::Pick(_)
                | FindingsMessage::Next(_)
                | FindingsMessage::PickMark(_)
                | FindingsMessage::PickFix { .. }
        ) | Message::Source(SourceMessage::PickLine(_))
            | Message::Stepping(SteppingMessage::Step(_))
    ) {
        state.settings.show(Panel::Inspector, true);
    }
    match message {
        Message::Findings(message) => debug(state, message, Debugger::update_findings),
        Message::Source(message) => {
            debug(state, message, Debugger::update_source);
            let sought = state.debugger.source.sought.take();
            if let Some((line, document)) = sought.zip(state.document.as_ref()) {
                state.task = Some(source::search::scan_for(line, document, &state.outbox));
            }
        }
        Message::Stepping(message) => debug(state, message, Debugger::update_stepping),
        Message::Stack(message) => debug(state, message, Debugger::update_stack),
        Message::Wrappers(message) => state.wrappers.update(message),
        Message::Litmus(message) => state.litmus.update(message, &mut state.outbox),
        Message::Run(message) => {
            state
                .run
                .update(message, state.document.as_ref(), &mut state.outbox)
        }
        Message::Question(message) => {
            let document = state.document.as_ref();
            (state.questions).update(message, document, &mut state.outbox);
        }
        Message::Export(message) => {
            state.settings.show(Panel::Export, false);
            state.clear_errors_and_hints();
            if let Some(document) = &state.document {
                state.export.update(message, document, &mut state.outbox);
            }
        }
        Message::Open { path, step } => {
            state.settings.show(Panel::Open, false);
            state.clear_errors_and_hints();
            state.task = open::open(path, step, state.settings.limits.clone(), &mut state.outbox);
        }
        Message::OpenSeveral { files, step } => {
            state.clear_errors_and_hints();
            open::open_several(files, step, &mut state.outbox);
        }
        Message::Compare(path) => {
            state.clear_errors_and_hints();
            state.task = Some(open::compare(
                path,
                state.settings.limits.clone(),
                &state.outbox,
            ));
        }
        Message::Browse(purpose) => {
            let browse = move |_: &_| Ok(open::browse(purpose));
            state.task = Some(Task::start("Choosing a file".into(), &state.outbox, browse));
        }
        Message::Loaded {
            path,
            stamp,
            loaded,
            step,
        } => show_file(state, path, stamp, loaded, step),
        Message::Show { name, loaded, step } => show(state, name, loaded, step),
        Message::ShowAgain(trial) => {
            show(state, trial.name, trial.loaded, Some(trial.finding.step));
            if let Some(document) = &mut state.document {
                document.path = trial.path;
            }
            if state.tool_on_show() != Some(Tool::Litmus) {
                state.arrangement = Arrangement::Execution;
            }
        }
        Message::MakeWayFor(tool) => make_way(state, Some(tool)),
        Message::Follow { path, name, step } => {
            let (waker, limits) = (&state.outbox.waker, state.settings.limits.clone());
            state.follow = Some(Follow::start(waker, path, name, None, limits, step));
        }
        Message::FollowToEnd => state.follow.iter().for_each(Follow::end),
        Message::StopFollowing => {
            if let Some((_, document)) = state.follow.take().zip(state.document.as_ref()) {
                state.notices = open::warnings(&document.reading.summary, false);
            }
        }
        Message::GoToStepOf(reading, step) => {
            if let Some(document) = &state.document
                && let Some(search) = go_to::step_of(reading, step, document, &mut state.outbox)
            {
                state.task = Some(search);
            }
        }
        Message::GoTo(text) => {
            state.clear_errors_and_hints();
            if let Some(document) = &state.document
                && let Some(search) = go_to::typed(&text, document, &mut state.outbox)
            {
                state.task = Some(search);
            }
        }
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
        Message::Toggle(Panel::Tools) if state.tool_on_show().is_none() => {
            let first = (state.document.as_ref()).map_or(Tool::Litmus, |_| Tool::Profile);
            state.show_tool(state.tool.unwrap_or(first));
        }
        Message::Arrange(arrangement) => arrange(state, arrangement),
        Message::ShowFailure => {
            // One who has asked for another tool is not after the failure.
            if matches!(state.tool_on_show(), None | Some(Tool::Run)) {
                apply(state, FindingsMessage::Pick(0).into());
                state.arrangement = Arrangement::Execution;
            }
        }
        Message::ShowOnlyExecution => {
            if matches!(state.tool_on_show(), None | Some(Tool::Run)) {
                let only = Move::Execution(Sought::Complete, Direction::Next);
                apply(state, TreeMessage::Move(only).into());
                state.arrangement = Arrangement::Execution;
                state.debugger.source.is_wanted = true;
            }
        }
        Message::ResetLayout => {
            state.settings.reopen_panels();
            state.debugger.source.user_choice = None;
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
            if let Some(document) = &mut state.document {
                document.inspector.update(message);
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

/// With no step selected, the execution to show is that of the open finding.
fn arrange(state: &mut State, arrangement: Arrangement) {
    if arrangement == Arrangement::Execution && state.selected_step().is_none() {
        let message = match state.debugger.findings.open {
            Some(finding) => FindingsMessage::Pick(finding).into(),
            None => Notice::hint("select a step first, to see its execution").into(),
        };
        apply(state, message);
    }
    // If the source opened at the first click on an event, the picture would move from under it.
    state.debugger.source.is_wanted |= arrangement == Arrangement::Execution;
    state.arrangement = arrangement;
}

fn restyle(state: &mut State, change: impl FnOnce(&mut figure::TreeStyle)) {
    change(&mut state.settings.style);
    if let Some(document) = &mut state.document {
        document.restyle(state.settings.style.clone());
    }
}

//! Puts a run that has been read in place of the one on show.

use std::path::PathBuf;

use crate::follow::{self, Follow, Stamp};
use crate::tools::Tool;
use crate::tree::go_to;
use crate::{Document, Loaded, Notice, State, files, open};

/// Gives up all that would replace the document, and what was said about earlier attempts.
pub fn make_way(state: &mut State, for_tool: Option<Tool>) {
    (state.task, state.follow) = (None, None);
    if for_tool != Some(Tool::Litmus) {
        state.litmus.abandon();
    }
    if for_tool != Some(Tool::Run) {
        state.run.abandon();
    }
    state.clear_errors_and_hints();
}

/// Shows a file, and follows it if it has no end yet.
pub fn show_file(
    state: &mut State,
    path: PathBuf,
    stamp: Option<Stamp>,
    loaded: Loaded,
    step: Option<u64>,
) {
    make_way(state, None);
    state.run.forget_other_files();
    let name = files::name(&path);
    let reading = loaded.reading.clone();
    let is_again = |old: &Document| old.must_be_reopened() && old.path.as_ref() == Some(&path);
    let is_again = state.document.as_ref().is_some_and(is_again);
    // It is no mistake of the user's if the selected step has gone with the damage.
    let step = step.filter(|&number| !is_again || number < reading.summary.steps);
    show(state, name.clone(), loaded, step);
    if is_again {
        let text = "the file has changed or is damaged, so it was opened again";
        state.notices.push(Notice::Warning(text.into()));
    }
    if let Some(document) = &mut state.document {
        (document.path, document.stamp) = (Some(path.clone()), stamp);
    }
    if let Some(stamp) = stamp.filter(|_| reading.summary.warnings.iter().any(open::is_cut)) {
        let (known, waker) = (Some((reading.file.clone(), stamp)), &state.outbox.waker);
        let limits = reading.limits.clone();
        state.follow = Some(Follow::start(waker, path, name, known, limits, None));
    }
}

pub fn show(state: &mut State, name: String, loaded: Loaded, step: Option<u64>) {
    let summary = &loaded.reading.summary;
    state.notices = open::warnings(summary, false);
    if let Some(number) = step.filter(|&number| number >= summary.steps) {
        state.fail(&go_to::no_such_step(&loaded.reading, number));
    }
    let style = state.settings.style.clone();
    state.document = Some(Document::new(name, loaded, style, step));
}

/// Whichever read has noticed it, the file is opened again, and the read's error is taken back.
pub fn reopen_if_index_is_stale(state: &mut State) {
    if let Some(document) = &mut state.document
        && document.must_be_reopened()
        && state.task.is_none()
        && !std::mem::replace(&mut document.has_tried_reopening, true)
        && let Some(path) = document.path.clone()
    {
        let (step, mut limits) = (document.wanted_number(), state.settings.limits.clone());
        // A run that has overwritten the file has brought an index of its own.
        limits.store.use_index &= follow::stamp(&path) != document.stamp;
        state.clear_errors_and_hints();
        state.task = open::open(path, step, limits, &mut state.outbox);
    }
}

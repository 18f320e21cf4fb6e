//! Files that grow, are damaged, or change under the window.

use std::fs;
use std::io::Write;

use genmc_trace_viewer::export::{Content, ExportMessage, Request};
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::{Control, Limits, Notice, State, TreeMessage};
use trace::StepId;

use super::{PARALLEL, action, dice, file_of, findings, generated_bytes, opened, sight, tiny};
use crate::session::Session;
use crate::tools::{in_project, until};

/// Grows a file in several parts under two windows, and acts in both after each.
fn assert_same_while_growing(bytes: &[u8]) {
    let mut parts = bytes.chunks(bytes.len().div_ceil(4));
    let mut file = file_of(parts.next().unwrap());
    let mut states = [Limits::default(), tiny()].map(|limits| opened(file.path(), limits));
    let mut throw = dice(5);
    for part in parts {
        let (kind, dice) = (throw() % 3, throw());
        file.write_all(part).unwrap();
        let steps = trace::load(file.path(), &Default::default())
            .unwrap()
            .tree
            .step_count();
        for state in &mut states {
            until(state, State::poll, |state| {
                state.document().reading.summary.steps == steps as u64
            });
            state.finish_tasks();
            state.send(action(state, kind, dice));
        }
        let [theirs, ours] = states.each_ref().map(sight);
        assert_eq!(
            (ours.selected, ours.choices),
            (theirs.selected, theirs.choices)
        );
        let [theirs, ours] = states.each_ref().map(|it| it.document().trace.tree.total());
        assert_eq!(ours, theirs);
    }
    for state in &mut states {
        until(state, State::poll, |state| state.follow.is_none());
        state.send(TreeMessage::Reset);
        state.send(TreeMessage::Use(Control::ExpandBelow, StepId::ROOT));
    }
    let [whole, partial] = &states;
    assert_eq!(sight(partial), sight(whole));
    assert_eq!(findings(partial), findings(whole));
}

#[test]
fn a_growing_file_is_followed_alike() {
    assert_same_while_growing(&generated_bytes(20_000));
    assert_same_while_growing(&fs::read(in_project(PARALLEL)).unwrap());
}

#[test]
fn damage_that_the_index_does_not_know_of_leads_to_a_scan_and_a_warning() {
    let mut bytes = generated_bytes(50_000);
    let file = file_of(&bytes);
    let mut state = opened(file.path(), tiny());
    // A file as small as this is checked whole as it opens, so the damage has to come later.
    let third = bytes.len() / 3;
    bytes[third..][..8].fill(0x55);
    fs::write(file.path(), bytes).unwrap();
    state.send(FindingsMessage::RestartScan);
    let survivor = trace::load(file.path(), &Default::default()).unwrap();
    let steps = state.document().reading.summary.steps;
    assert!(steps < 50_000 && steps == survivor.tree.step_count() as u64);
    let notices = &state.notices[..];
    assert!(
        matches!(notices, [Notice::Warning(_), Notice::Warning(_)]),
        "{notices:?}"
    );
}

#[test]
fn a_file_that_another_run_has_overwritten_is_opened_again_at_the_step_that_was_wanted() {
    let file = file_of(&generated_bytes(50_000));
    let mut state = opened(file.path(), tiny());
    fs::write(file.path(), generated_bytes(30_000)).unwrap();
    state.send(TreeMessage::SelectNumber(12_345));
    let document = state.document();
    assert_eq!(document.reading.summary.steps, 30_000);
    assert_eq!(document.selected_number(), Some(12_345));
    assert!(!document.reading.store.was_scanned());
    assert!(matches!(&state.notices[..], [Notice::Warning(text)] if text.contains("has changed")));
}

#[test]
fn a_file_that_is_emptied_under_the_window_gives_one_error_until_it_is_written_again() {
    let file = file_of(&generated_bytes(50_000));
    let mut state = opened(file.path(), tiny());
    let before = sight(&state).boxes;
    file.as_file().set_len(0).unwrap();
    // The second read fails after the attempt to open the file again, as the first does by chance.
    for _ in 0..2 {
        state.send(TreeMessage::SelectNumber(12_345));
        let notices = &state.notices[..];
        assert!(
            matches!(notices, [Notice::Error(text)] if text.contains("cannot read")),
            "{notices:?}"
        );
        assert_eq!(sight(&state).boxes, before);
    }
    fs::write(file.path(), generated_bytes(30_000)).unwrap();
    state.send(TreeMessage::SelectNumber(12_345));
    assert_eq!(state.document().reading.summary.steps, 30_000);
    assert_eq!(state.document().selected_number(), Some(12_345));
}

#[test]
fn an_export_that_a_changed_file_breaks_is_reported_after_the_file_is_opened_again() {
    let file = file_of(&generated_bytes(50_000));
    let mut state = opened(file.path(), tiny());
    fs::write(file.path(), generated_bytes(30_000)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.jsonl");
    state.send(ExportMessage::Write(Request {
        content: Content::JsonLines,
        path: path.clone(),
        options: Default::default(),
    }));
    assert_eq!(state.document().reading.summary.steps, 30_000);
    assert!(!path.exists());
    let notices = &state.notices[..];
    assert!(
        matches!(notices, [Notice::Warning(_), Notice::Error(text)] if text.contains("cannot write")),
        "{notices:?}"
    );
}

use std::fs;
use std::io::Write;

use egui_kittest::kittest::Queryable;
use figure::point;
use genmc_trace_viewer::camera::Motion;
use genmc_trace_viewer::{Control, Notice, State, TreeMessage};
use tempfile::NamedTempFile;
use trace::{Cursor, StepId};

use super::{choose, in_project, opening, steps, until};
use crate::generated::generated;
use crate::session::{Session, Window, assert_near, example_path, window};

fn one_worker() -> Vec<u8> {
    let mut bytes = Vec::new();
    trace::file::save_restarting_every(500, &generated(5000, 0), &mut bytes).unwrap();
    bytes
}

fn following(start: &[u8]) -> (NamedTempFile, State) {
    let (mut file, mut state) = (NamedTempFile::new().unwrap(), State::default());
    file.write_all(start).unwrap();
    state.send(opening(file.path()));
    (file, state)
}

fn hash(state: &State, step: StepId) -> u64 {
    Cursor::default()
        .seek(&state.document().trace.tree, step)
        .hash_of_all_events()
}

/// Selects `step`, hides its graph, and checks that the rest of the file disturbs nothing.
fn assert_undisturbed(
    (mut file, mut state): (NamedTempFile, State),
    step: StepId,
    rest: &[u8],
) -> StepId {
    state.send(TreeMessage::Select(step));
    state.send(TreeMessage::Use(Control::HideGraph, step));
    state.send(TreeMessage::Camera(Motion::ZoomTo(0.9)));
    state.send(TreeMessage::Camera(Motion::Pan(point(13.0, 7.0))));
    let (id, place, graph) = (state.document().id, state.place(step), hash(&state, step));

    file.write_all(rest).unwrap();
    until(&mut state, State::poll, |state| state.follow.is_none());
    let document = state.document();
    assert!(document.trace.run.is_finished());
    let selected = document.selected.unwrap();
    assert_eq!(
        (document.id, document.camera.zoom, hash(&state, selected)),
        (id, 0.9, graph)
    );
    assert_eq!(document.inspector.cursor.step(), selected);
    assert!(document.selected_box().unwrap().is_hidden);
    assert_near(state.place(selected).left_center(), place.left_center());
    assert_eq!(state.notices, []);
    selected
}

#[test]
fn growth_keeps_the_folding_the_selection_and_the_camera() {
    let bytes = one_worker();
    let (start, rest) = bytes.split_at(bytes.len() / 2);
    assert_eq!(
        assert_undisturbed(following(start), StepId(700), rest),
        StepId(700)
    );
}

#[test]
fn so_it_does_where_several_workers_renumber_the_steps() {
    let bytes = fs::read(in_project(
        "tests/fixtures/questions/stack-3-parallel.gtrace",
    ))
    .unwrap();
    let whole = trace::Trace::read(trace::Input::from_reader(&bytes[..]))
        .unwrap()
        .tree;
    // The shortest start of the file whose last step hangs from the root and is renumbered later.
    let found = (1..20)
        .map(|part| bytes.len() * part / 20)
        .find_map(|length| {
            let (file, state) = following(&bytes[..length]);
            let tree = &state.document.as_ref()?.trace.tree;
            let last = tree
                .children(StepId::ROOT)
                .next()
                .map(|first| StepId(tree.subtree(first).end - 1))?;
            let is_rooted = tree.delta(StepId(1)).kind != trace::StepKind::Whole;
            let is_moved =
                hash(&state, last) != Cursor::default().seek(&whole, last).hash_of_all_events();
            (is_rooted && is_moved).then_some(((file, state), last, length))
        });
    let (following, step, length) = found.unwrap();
    assert_ne!(assert_undisturbed(following, step, &bytes[length..]), step);
}

#[test]
fn growth_wakes_the_window_and_nothing_else_does() {
    let bytes = one_worker();
    let third = bytes.len() / 3;
    let (mut file, state) = following(&bytes[..third]);
    let mut window = window(state);
    let before = steps(&window.state().state);
    window.get_by_label_contains("cut short");
    window.step();
    assert!(!window.ctx.has_requested_repaint());

    file.write_all(&bytes[third..2 * third]).unwrap();
    until(
        &mut window,
        |_| {},
        |window| window.ctx.has_requested_repaint(),
    );
    until(&mut window, Window::step, |window| {
        steps(&window.state().state) > before
    });
    window.get_by_label_contains("Following the file");
    assert!(window.query_by_label_contains("cut short").is_none());

    choose(&mut window, "Stop following");
    let state = &window.state().state;
    assert!(state.follow.is_none());
    assert!(matches!(&state.notices[..], [Notice::Warning(text)] if text.contains("cut short")));
}

#[test]
fn a_file_that_another_run_overwrites_opens_afresh() {
    let bytes = one_worker();
    let (file, mut state) = following(&bytes[..bytes.len() / 2]);
    state.send(TreeMessage::Select(StepId(700)));
    fs::write(file.path(), fs::read(example_path("lb")).unwrap()).unwrap();
    until(&mut state, State::poll, |state| state.follow.is_none());
    assert_eq!((state.document().selected, state.boxes().len()), (None, 9));
}

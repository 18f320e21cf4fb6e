//! Folding and moving about.

use std::fs;
use std::path::Path;

use genmc_trace_viewer::{Direction, Limits, Move, State, TreeMessage, update};
use trace::StepId;

use super::{
    PARALLEL, Sight, action, dice, file_of, findings, generated_bytes, opened, sight, tiny,
};
use crate::generated::generated;
use crate::session::{Session, assert_near};
use crate::tools::{in_project, until};

fn assert_same_session(path: &Path, seed: u64) {
    let (mut whole, mut partial) = (opened(path, Limits::default()), opened(path, tiny()));
    assert!(whole.document().trace.tree.unloaded_parts().is_empty());
    assert!(partial.document().reading.is_large());
    assert_eq!(findings(&partial), findings(&whole));
    assert_eq!(sight(&partial), sight(&whole));
    let mut throw = dice(seed);
    for turn in 0..40 {
        let (kind, dice) = (throw(), throw());
        let message = action(&whole, kind, dice);
        whole.send(message.clone());
        partial.send(action(&partial, kind, dice));
        let context = format!("{}, seed {seed}, turn {turn}: {message:?}", path.display());
        let (ours, theirs) = (sight(&partial), sight(&whole));
        let steps = |sight: &Sight| Vec::from_iter(sight.boxes.iter().map(|it| it.steps.clone()));
        assert_eq!(steps(&ours), steps(&theirs), "{context}");
        assert_eq!(ours, theirs, "{context}");
    }
}

#[test]
fn any_session_shows_the_same_boxes_numbers_and_selection() {
    let file = file_of(&generated_bytes(20_000));
    (1..=4).for_each(|seed| assert_same_session(file.path(), seed));
}

#[test]
fn so_it_does_for_several_workers_and_for_recorded_findings() {
    (1..=3).for_each(|seed| assert_same_session(&in_project(PARALLEL), seed));
    let fixtures = fs::read_dir(in_project("tests/fixtures/findings")).unwrap();
    let mut paths: Vec<_> = fixtures.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "gtrace"));
    paths.sort();
    assert!(paths.len() >= 5);
    for path in paths.iter().step_by(4) {
        assert_same_session(path, 7);
    }
}

#[test]
fn what_is_being_loaded_is_shown_as_such_and_nothing_jumps_when_it_comes() {
    let file = file_of(&generated_bytes(20_000));
    let mut state = opened(file.path(), tiny());
    update(&mut state, TreeMessage::SelectNumber(7777).into());
    let document = state.document();
    assert_ne!(document.selected_number(), Some(7777));
    let loading: Vec<_> = document.loading_nodes().collect();
    let numbers = document.trace.tree.numbers(loading[0].summarised.clone());
    assert!(loading.len() == 1 && numbers.contains(&7777));

    let place = |state: &State| {
        state
            .place(state.document().selected.unwrap())
            .left_center()
    };
    until(&mut state, State::poll, |state| {
        state.document().selected_number() == Some(7777)
    });
    assert!(state.document().layout.nodes.iter().any(|it| it.is_awaited));
    let before = place(&state);
    state.finish_tasks();
    assert_eq!(state.document().loading_nodes().count(), 0);
    assert_near(place(&state), before);
}

#[test]
fn steps_that_are_no_longer_on_show_are_dropped() {
    let file = file_of(&generated_bytes(50_000));
    let limits = Limits {
        loaded_steps: 1500,
        whole_placeholder: 300,
        ..tiny()
    };
    let (mut whole, mut partial) = (
        opened(file.path(), Limits::default()),
        opened(file.path(), limits),
    );
    for number in (0..50_000).step_by(1100) {
        for state in [&mut whole, &mut partial] {
            state.send(TreeMessage::Reset);
            state.send(TreeMessage::SelectNumber(number));
        }
        assert_eq!(sight(&partial), sight(&whole));
        assert!(partial.document().trace.tree.step_count() <= 1500);
    }
}

#[test]
fn a_step_with_very_many_children_is_not_loaded_to_its_end() {
    let mut builder = trace::TreeBuilder::default();
    let one = generated(2, 0).tree;
    let delta = (builder.tables).import_delta(one.tables(), one.delta_id(StepId(1)));
    for _ in 0..5000 {
        let step = builder.push(StepId::ROOT, delta).unwrap();
        builder.set_leaf(step, trace::End::Complete);
    }
    let run = trace::Run::from_origin(trace::Origin::Recorded);
    let mut bytes = Vec::new();
    trace::file::save(
        &trace::Trace::new(builder.finish().unwrap(), run),
        &mut bytes,
    )
    .unwrap();
    let file = file_of(&bytes);
    let mut state = opened(file.path(), tiny());
    state.send(TreeMessage::SelectNumber(3000));
    for (direction, expected) in [(Direction::Previous, 2999), (Direction::Next, 3000)] {
        state.send(TreeMessage::Move(Move::Sibling(direction)));
        assert_eq!(state.document().selected_number(), Some(expected));
        assert!(state.document().selected_box().is_some());
    }
    let shown = sight(&state).boxes.into_iter();
    let sizes = shown.map(|it| it.summary.map_or(1, |(steps, _)| steps.end - steps.start));
    assert_eq!(sizes.sum::<u64>(), 5001);
    assert!(state.document().trace.tree.step_count() < 500);
}

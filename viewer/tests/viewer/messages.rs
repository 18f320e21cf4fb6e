//! `update`, with no window.

use std::sync::Arc;

use figure::point;
use genmc_trace_viewer::camera::Motion;
use genmc_trace_viewer::{
    Control, Direction, Message, Move, Notice, Sought, State, TreeMessage, update,
};
use trace::{Cursor, End, StepId};

use crate::generated::generated;
use crate::session::{Session, assert_near, example, showing};

fn go(state: &mut State, to: Move) -> StepId {
    state.send(TreeMessage::Move(to));
    state.document().selected.unwrap()
}

#[test]
fn a_large_trace_opens_small_with_its_error_in_sight() {
    let state = showing(generated(200_000, 0));
    assert!(state.boxes().len() < 80);
    let error = state.place(StepId(199_999));
    assert!(state.document().camera.area.encloses(error));
    assert!(state.document().camera.zoom > 0.5);
}

#[test]
fn the_clicked_box_stays_where_it_is() {
    let mut state = showing(generated(5000, 0));
    for step in state.boxes() {
        for control in [Control::ChildConnector, Control::ParentConnector]
            .into_iter()
            .flat_map(|control| [control; 2])
        {
            let before = state.place(step);
            state.send(TreeMessage::Use(control, step));
            assert_near(state.place(step).min, before.min);
        }
        for control in [Control::HideGraph, Control::HideSubtreeGraphs]
            .into_iter()
            .flat_map(|control| [control; 2])
        {
            let buttons = |state: &State| point(state.place(step).max.x, state.place(step).min.y);
            let before = buttons(&state);
            state.send(TreeMessage::Use(control, step));
            assert_near(buttons(&state), before);
        }
    }
}

#[test]
fn looking_around_lays_nothing_out() {
    let mut state = example("lb");
    for motion in [
        Motion::Pan(point(30.0, 5.0)),
        Motion::ZoomBy(0.5),
        Motion::Fit,
    ] {
        state.send(TreeMessage::Camera(motion));
    }
    state.send(TreeMessage::Select(StepId(3)));
    assert_eq!(state.document().layouts, 0);
}

#[test]
fn a_pan_of_a_hundredth_of_a_pixel_is_exact_at_the_far_end() {
    let mut state = showing(generated(100_000, 0));
    state.send(TreeMessage::Select(StepId(99_999)));
    state.send(TreeMessage::Camera(Motion::ZoomTo(8.0)));
    // Further than any box of ten million could be.
    state.send(TreeMessage::Camera(Motion::Pan(point(0.0, -3e10))));
    let far = state.document().camera.center;
    let shown = |state: &State| state.document().camera.to_screen().point(far);
    for _ in 0..100 {
        let before = shown(&state);
        state.send(TreeMessage::Camera(Motion::Pan(point(0.0, 0.01))));
        assert_near(shown(&state), before + point(0.0, 0.01));
    }
}

#[test]
fn next_visits_each_execution_once_and_wraps_around() {
    let mut state = showing(generated(600, 0));
    let trace = state.document().trace.clone();
    let ending = |end| {
        trace
            .tree
            .steps()
            .filter(|&step| trace.tree.end(step) == Some(end) && step.0 != 599)
            .collect::<Vec<_>>()
    };
    let complete = ending(End::Complete);
    for &step in complete.iter().chain(&complete[..1]) {
        assert_eq!(
            go(
                &mut state,
                Move::Execution(Sought::Complete, Direction::Next)
            ),
            step
        );
        assert!(state.document().camera.area.overlaps(state.place(step)));
    }
    assert_eq!(
        go(
            &mut state,
            Move::Execution(Sought::Complete, Direction::Previous)
        ),
        *complete.last().unwrap()
    );
    assert_eq!(
        go(
            &mut state,
            Move::Execution(Sought::Failing, Direction::Previous)
        ),
        StepId(599)
    );
    assert_eq!(
        go(
            &mut state,
            Move::Execution(Sought::Blocked, Direction::Next)
        ),
        ending(End::Blocked)[0]
    );
}

#[test]
fn asking_for_what_is_not_there_gets_an_answer_until_the_next_action() {
    let mut state = example("lb");
    state.send(TreeMessage::Move(Move::Execution(
        Sought::Blocked,
        Direction::Next,
    )));
    assert_eq!(
        state.notices,
        [Notice::Hint("no execution is blocked".into())]
    );
    go(&mut state, Move::Root);
    assert_eq!(state.notices, []);
}

#[test]
fn going_to_a_child_opens_a_collapsed_box_and_the_parent_leads_back() {
    let mut state = example("lb");
    state.send(TreeMessage::Use(Control::ChildConnector, StepId::ROOT));
    let root = go(&mut state, Move::Root);
    assert!(go(&mut state, Move::Child) > root);
    assert_eq!(state.boxes().len(), 9);
    assert_eq!(go(&mut state, Move::Parent), root);
    assert_eq!(go(&mut state, Move::Parent), root);
}

#[test]
fn going_to_a_step_outside_the_chosen_subtree_shows_the_tree_again() {
    let mut state = example("lb");
    let boxes = state.boxes();
    state.send(TreeMessage::Use(Control::ParentConnector, boxes[5]));
    state.send(TreeMessage::Select(boxes[3]));
    assert_eq!(state.boxes(), boxes);
}

#[test]
fn go_to_takes_numbers_and_hashes_as_people_type_them() {
    let mut state = showing(generated(5000, 0));
    let hash = Cursor::default()
        .seek(&state.document().trace.tree, StepId(9))
        .hash();
    let inputs = [
        (" 1,234 ".into(), 1234),
        ("#77".into(), 77),
        (format!("Hash: {hash}"), 9),
        ("0".into(), 0),
        (format!("{hash:#x}"), 9),
    ];
    for (text, step) in inputs {
        state.send(Message::GoTo(text));
        assert_eq!(state.document().selected, Some(StepId(step)));
    }
    for (text, answer) in [
        (
            "5000",
            Notice::Hint("there is no step 5,000: the last is 4,999".into()),
        ),
        (
            "-1",
            Notice::Hint("`-1` is neither a step number nor a hash".into()),
        ),
        (
            "99999999999",
            Notice::Hint("there is no step 99,999,999,999: the last is 4,999".into()),
        ),
        (
            "999999999999999",
            Notice::Error("no graph has the hash 999999999999999".into()),
        ),
    ] {
        state.send(Message::GoTo(text.into()));
        assert_eq!(state.notices, [answer]);
    }
}

#[test]
fn the_selection_keeps_its_box_through_every_mode() {
    let mut state = showing(generated(5000, 0));
    state.send(TreeMessage::Select(StepId(2500)));
    for switch in [TreeMessage::ToggleCompact, TreeMessage::ToggleBookkeeping].repeat(2) {
        let before = state.place(StepId(2500)).left_center();
        state.send(switch);
        assert_near(state.place(StepId(2500)).left_center(), before);
    }
}

#[test]
fn the_inspector_holds_all_of_1600_events_and_shows_the_newest() {
    let mut state = showing(generated(2000, 1700));
    state.send(TreeMessage::Select(StepId(1600)));
    let (inspector, tree) = (&state.document().inspector, &state.document().trace.tree);
    let diagram = inspector.arranged.as_ref().unwrap();
    assert_eq!(diagram.events().count(), 1600);
    assert!(
        inspector
            .camera
            .sight()
            .encloses(diagram.rect_of(tree.delta(StepId(1600)).event).unwrap())
    );
    assert!(inspector.camera.zoom > 0.5);
}

#[test]
fn a_hash_that_is_found_in_a_tree_that_has_been_replaced_selects_nothing() {
    let trace = Arc::new(generated(5000, 0));
    let found = Cursor::default().seek(&trace.tree, StepId(4000)).hash();
    let small = example("lb").document().trace.clone();
    for hash in [found, u64::MAX / 3] {
        let mut state = State::default();
        let show = |trace: &Arc<trace::Trace>| Message::Show {
            name: "test".into(),
            loaded: Arc::clone(trace).into(),
            step: None,
        };
        // Results are only taken in when the state is polled, which `send` does and `update` does not.
        for message in [show(&trace), Message::GoTo(hash.to_string()), show(&small)] {
            update(&mut state, message);
        }
        assert!(state.task.is_some());
        state.finish_tasks();
        assert_eq!(
            (state.document().selected, &state.notices[..]),
            (None, &[][..])
        );
    }
}

//! The window on logs of ISP.

use std::path::Path;

use egui_kittest::kittest::Queryable;
use figure::Relation;
use genmc_trace_viewer::inspector::MOST_CALLS;
use genmc_trace_viewer::stepping::{Order, SteppingMessage};
use genmc_trace_viewer::{Arrangement, Direction, InspectorMessage, Message, State};
use trace::Pos;

use crate::session::{Session, click, showing, window};
use crate::support::{
    arrows, click_containing, click_event, debugger, execution, legend, next_complete,
};

fn opened(name: &str) -> State {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../tests/{name}.log"));
    let mut state = State::default();
    state.send(Message::Open { path, step: None });
    state
}

fn call(rank: u32, index: u32) -> Pos {
    Pos::new(rank, index)
}

/// The first interleaving of overtake.c: rank 1's wildcard `Irecv` takes rank 0's `Isend`.
fn overtake() -> State {
    let mut state = opened("programs/mpi/overtake");
    state.send(Message::GoTo("0".into()));
    next_complete(&mut state);
    state
}

#[test]
fn a_deadlock_opens_on_who_waits_and_speaks_of_ranks() {
    let mut window = window(opened("fixtures/isp/deadlock"));
    assert_eq!(arrows(&window, Relation::Rf), [(call(2, 0), call(0, 0))]);
    for words in ["match", "another match", "matches-before", "waits for"] {
        assert!(legend(&window).contains(&words), "{words}");
    }
    window.get_by_label("Interleaving");
    window.get_by_label("Ranks to step through");
    click(&mut window, "Arrows");
    window.get_by_label("Matches-before across ranks");
    assert!(window.query_by_label("co").is_none() && window.query_by_label("fr").is_none());
    click(&mut window, "Filter");
    window.get_by_label("rank 2");
    assert!(window.query_by_label_contains("Atomics").is_none());
}

#[test]
fn a_wildcard_links_to_the_interleaving_of_its_other_match() {
    let mut window = window(opened("fixtures/isp/deadlock"));
    click_event(&mut window, call(0, 0));
    assert_eq!(execution(&window.state().state).partners, [call(2, 0)]);
    window.get_by_label("interleaving 2 of 2, call 1 of 6");
    click_containing(&mut window, "rank 1: Send at deadlock.c:14, step");
    window.get_by_label_contains("interleaving 1 of 2");
    let execution = execution(&window.state().state);
    assert_eq!(execution.event, Some(call(0, 0)));
    assert_eq!(execution.partners, [call(1, 0)]);
}

#[test]
fn both_sides_of_a_match_or_a_collective_are_shown_in_their_sources() {
    let mut window = window(opened("fixtures/isp/collectives"));
    assert_eq!(window.state().state.arrangement, Arrangement::Execution);
    let lines = |window: &_| {
        let source = &debugger(window).source;
        (source.line, source.sides.as_ref().map(|it| it.line.line))
    };
    click_event(&mut window, call(0, 3));
    assert_eq!(lines(&window), (Some(18), Some(16)));
    window.get_by_label_contains("Partner's line 16: MPI_Send");
    click_containing(&mut window, "rank 2: Send to 0, tag 5");
    assert_eq!(lines(&window), (Some(16), Some(18)));

    click_event(&mut window, call(1, 0));
    let members = [0, 2, 3].map(|rank| call(rank, 0));
    assert_eq!(execution(&window.state().state).partners, members);
    click(&mut window, "R3");
    window.get_by_label("rank 3: Bcast · collectives.c:11");
    click(&mut window, "rank 2: Bcast at collectives.c:11");
    assert_eq!(debugger(&window).event(), Some(call(2, 0)));
}

#[test]
fn the_shading_follows_matches_before_and_not_program_order() {
    let mut state = overtake();
    state.send(SteppingMessage::SelectEvent(Some(call(1, 0))));
    let selected = execution(&state);
    assert!(!selected.after.contains(&call(1, 1)), "the barrier");
    assert!(selected.after.contains(&call(1, 2)), "the wait");
    assert_eq!(selected.waits, [call(1, 2)]);

    // Rank 0 makes its send before the barrier, and rank 2 after it.
    state.send(SteppingMessage::SelectEvent(Some(call(1, 1))));
    let inspector = &state.document().inspector;
    let place = |event| inspector.arranged.as_ref().unwrap().rect_of(event).unwrap();
    let after = &inspector.legend[0];
    assert!(after.scene.texts().eq(["matches after"]));
    let is_shaded = |event| after.places.iter().any(|band| band.encloses(place(event)));
    assert!(is_shaded(call(2, 1)) && is_shaded(call(1, 2)) && !is_shaded(call(0, 0)));

    state.send(InspectorMessage::ToggleOverlay(Relation::Hb));
    assert!(arrows(&state, Relation::Hb).contains(&(call(0, 0), call(1, 2))));
}

#[test]
fn stepping_goes_in_program_order_or_in_order_of_issue_and_can_keep_to_a_rank() {
    for (order, lock, expected) in [
        (Order::Program, None, [(0, 0), (1, 0), (2, 0), (0, 1)]),
        (Order::Addition, None, [(0, 1), (1, 1), (2, 0), (0, 2)]),
        (Order::Program, Some(1), [(1, 0), (1, 1), (1, 2), (1, 3)]),
        (Order::Addition, Some(1), [(1, 1), (1, 0), (1, 2), (1, 3)]),
    ] {
        let mut state = overtake();
        state.send(SteppingMessage::SetOrder(order));
        state.send(SteppingMessage::Lock(lock));
        for (rank, index) in expected {
            state.send(SteppingMessage::Step(Direction::Next));
            assert_eq!(state.debugger.event(), Some(call(rank, index)), "{order:?}");
        }
    }
}

#[test]
fn a_long_interleaving_is_drawn_a_stretch_at_a_time_and_stepped_through_whole() {
    let last = MOST_CALLS as u32;
    let mut log = String::from("2\n");
    for (rank, index) in (0..2).flat_map(|rank| (0..=last).map(move |index| (rank, index))) {
        let (time, next) = (2 * index + rank + 1, index + 1);
        let call = match index == last {
            true => "Finalize { }".into(),
            false => format!("Barrier 0_0:1: {{ {next} }}"),
        };
        log += &format!("1 {rank} {index} {time} {time} {call} {{ }} Match: -1 -1 File: 3 a.c 1\n");
    }
    let input = trace::Input::from_reader(log.as_bytes());
    let mut state = showing(trace::Trace::read(input).unwrap());
    let shown = |state: &State| {
        let arranged = state.document().inspector.arranged.as_ref().unwrap();
        assert!(arranged.events().count() <= MOST_CALLS + 1);
        [call(0, 0), call(1, last - 1)].map(|event| arranged.has_label(event))
    };
    assert_eq!(shown(&state), [true, false]);
    state.send(SteppingMessage::StepToEnd(Direction::Next));
    assert_eq!(state.debugger.event(), Some(call(1, last)));
    assert_eq!(shown(&state), [false, true]);
}

#[test]
fn a_warning_that_several_ranks_share_is_told_once() {
    let mut state = opened("fixtures/isp/leak");
    state.send(Message::GoTo("3".into()));
    let window = window(state);
    window.get_by_label_contains("Warning: Leaked communicator (2 times).");
    window.get_by_label_contains("Leaked communicator at leak.c:11");
}

//! Stepping through an execution.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use figure::Relation;
use genmc_trace_viewer::stepping::{Order, SteppingMessage};
use genmc_trace_viewer::{Direction, InspectorMessage, State};
use trace::{Kind, Pos};

use crate::session::{Session, click, example, press, window};
use crate::support::{
    click_containing, debugger, execution, fixture, hint, legend, next_complete, with_rf,
};

const READ: Pos = Pos::new(1, 1);
const WRITE: Pos = Pos::new(2, 2);

/// Thread 1 reads from a write that was added after it. Main's events are hidden.
fn revisited() -> State {
    let mut state = with_rf(example("lb"), WRITE, READ);
    state.send(InspectorMessage::ToggleThread(0));
    state
}

/// The events at which stepping stops, from one end to the other.
fn walk(state: &mut State, direction: Direction) -> Vec<(u32, u32)> {
    state.send(SteppingMessage::SelectEvent(None));
    let mut stops = Vec::new();
    loop {
        state.send(SteppingMessage::Step(direction));
        let Pos { thread, index } = state.debugger.event().unwrap();
        if stops.last() == Some(&(thread, index)) {
            return stops;
        }
        stops.push((thread, index));
    }
}

#[test]
fn the_two_orders_differ_on_a_revisited_read() {
    let mut state = revisited();
    assert_eq!(
        walk(&mut state, Direction::Next),
        [(2, 1), (2, 2), (1, 1), (1, 2)]
    );
    assert_eq!(
        walk(&mut state, Direction::Previous),
        [(1, 2), (1, 1), (2, 2), (2, 1)]
    );
    state.send(SteppingMessage::SetOrder(Order::Addition));
    assert_eq!(
        walk(&mut state, Direction::Next),
        [(1, 1), (2, 1), (2, 2), (1, 2)]
    );
}

#[test]
fn locked_stepping_stops_in_one_thread_while_the_others_keep_up() {
    let mut state = revisited();
    state.send(SteppingMessage::Lock(Some(1)));
    assert_eq!(walk(&mut state, Direction::Previous), [(1, 2), (1, 1)]);
    assert!(execution(&state).has_run(WRITE) && !execution(&state).has_run(Pos::new(1, 2)));
    assert_eq!(execution(&state).latest_events[&1], READ);
    let line = state.debugger.source.line.unwrap();
    assert_eq!(state.debugger.source.margins[&line].threads, [1]);
}

#[test]
fn an_arrow_appears_when_both_of_its_ends_have_run() {
    let mut state = revisited();
    let has_rf = |state: &State| {
        let mut shapes = state.document().inspector.drawing.scene.shapes.iter();
        shapes.any(|shape| matches!(shape, figure::Shape::Line { stroke, .. } if stroke.ink == Relation::Rf.stroke().ink))
    };
    for expected in [false, false, true] {
        state.send(SteppingMessage::Step(Direction::Next));
        assert_eq!(has_rf(&state), expected);
    }
}

#[test]
fn stepping_needs_a_step_and_survives_the_empty_graph() {
    let mut state = example("lb");
    state.send(SteppingMessage::Step(Direction::Next));
    assert!(hint(&state).starts_with("select a step"));
    state.send(genmc_trace_viewer::TreeMessage::Select(trace::StepId::ROOT));
    state.send(SteppingMessage::Step(Direction::Next));
    state.send(SteppingMessage::SelectEvent(Some(READ)));
    assert_eq!(state.debugger.event(), None);
}

#[test]
fn buttons_menus_and_keys_step() {
    let mut window = window(revisited());
    window.get_by_label(&execution(&window.state().state).sentence.replace('`', ""));
    for (button, event) in [
        ("Last", (1, 2)),
        ("First", (2, 1)),
        ("Forward", (2, 2)),
        ("Forward", (1, 1)),
        ("Back", (2, 2)),
    ] {
        click(&mut window, button);
        assert_eq!(debugger(&window).event(), Some(Pos::new(event.0, event.1)));
    }
    window.get_by_label_contains("T2 at lb.c:");
    press(&mut window, Key::Period);
    click_containing(&mut window, "(2, 2): W");
    assert_eq!(
        debugger(&window).event(),
        Some(WRITE),
        "the link to the read's write"
    );

    press(&mut window, Key::L);
    press(&mut window, Key::Period);
    assert_eq!(
        debugger(&window).event(),
        Some(WRITE),
        "the thread has no more"
    );
    click(&mut window, "Threads to step through");
    click(&mut window, "Only T1");
    click(&mut window, "Order of stepping");
    click(&mut window, "Order added");
    press(&mut window, Key::Comma);
    assert_eq!(debugger(&window).event(), Some(READ));

    press(&mut window, Key::Escape);
    assert!(debugger(&window).event().is_none() && window.document().selected.is_some());
    press(&mut window, Key::Escape);
    assert!(window.document().selected.is_none());
}

#[test]
fn the_members_of_a_barrier_round_are_shown_together() {
    let mut state = fixture("barrier");
    next_complete(&mut state);
    let graph = execution(&state).graph(&state.document().trace.tree);
    let arrival = |thread| {
        graph
            .thread(thread)
            .find(|event| event.kind == Kind::BarrierArriveWrite)
            .unwrap()
            .pos
    };
    let (first, second) = (arrival(1), arrival(2));
    state.send(SteppingMessage::SelectEvent(Some(first)));
    let mut window = window(state);
    assert!(legend(&window).contains(&"same barrier round"));
    window.get_by_label("Barrier round, 2 of 2 threads");
    click_containing(&mut window, &format!("{second}: "));
    assert_eq!(debugger(&window).event(), Some(second));
}

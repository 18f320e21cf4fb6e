//! Traces to debug, and short ways to ask where the debugger stands.

use std::path::Path;

use egui_kittest::kittest::Queryable;
use figure::Relation;
use genmc_trace_viewer::paint::to_pos;
use genmc_trace_viewer::stepping::Execution;
use genmc_trace_viewer::{Debugger, Direction, Move, Notice, Sought, State, TreeMessage};
use runner::Model;
use trace::{Pos, Trace};

use crate::session::{Session, Window, click_at, showing};

pub fn fixture(name: &str) -> State {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("../tests/fixtures/findings/{name}.gtrace"));
    showing(trace::load(&path, &Default::default()).unwrap())
}

pub fn litmus(name: &str, model: Model) -> Trace {
    let file = format!("{}/../examples/{name}.litmus", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&file).unwrap();
    runner::explore_litmus(&file, &text, model, &Default::default(), &mut |_| {})
        .unwrap()
        .trace
}

pub fn next_complete(state: &mut State) {
    state.send(TreeMessage::Move(Move::Execution(
        Sought::Complete,
        Direction::Next,
    )));
}

/// Selects the first complete execution that has an rf edge from `write` to `read`.
pub fn with_rf(mut state: State, write: Pos, read: Pos) -> State {
    for _ in 0..state.document().trace.tree.total().complete {
        next_complete(&mut state);
        let graph = execution(&state).graph(&state.document().trace.tree);
        if graph.get(read).and_then(|read| read.rf()) == Some(write) {
            return state;
        }
    }
    panic!("{read} never reads from {write}");
}

pub fn execution(state: &State) -> &Execution {
    state.debugger.execution.as_ref().unwrap()
}

pub fn debugger(window: &Window) -> &Debugger {
    &window.state().state.debugger
}

pub fn hint(state: &State) -> &str {
    match &state.notices[..] {
        [Notice::Hint(hint)] => hint,
        notices => panic!("{notices:?}"),
    }
}

pub fn arrows(session: &impl Session, wanted: Relation) -> Vec<(Pos, Pos)> {
    let arrows = session
        .document()
        .inspector
        .arranged
        .as_ref()
        .unwrap()
        .arrows();
    let wanted = arrows.iter().filter(|&&(relation, ..)| relation == wanted);
    wanted.map(|&(_, from, to)| (from, to)).collect()
}

pub fn legend(window: &Window) -> Vec<&str> {
    window.state().panels.legend.entries.words().collect()
}

/// A trace of the library in examples/sync, opened as a file.
pub fn sync_example(name: &str) -> State {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(format!("../tests/fixtures/stacks/{name}.gtrace"));
    let mut state = State::default();
    state.send(genmc_trace_viewer::Message::Open { path, step: None });
    state
}

pub fn click_event(window: &mut Window, event: Pos) {
    let inspector = &window.document().inspector;
    let rect = inspector.arranged.as_ref().unwrap().rect_of(event).unwrap();
    let at = to_pos(inspector.camera.to_screen().point(rect.center()));
    click_at(window, at);
}

pub fn click_containing(window: &mut Window, text: &str) {
    window.get_by_label_contains(text).click();
    window.remove_cursor();
    window.run();
}

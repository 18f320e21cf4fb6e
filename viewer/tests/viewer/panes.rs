//! The panes, their two arrangements, and the toolbar.

use eframe::egui::{Key, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::tools::Tool;
use genmc_trace_viewer::{Arrangement, Message, Pane, Remembered, State, TreeMessage};
use trace::StepId;

use crate::session::{
    Session, Window, click, close, example, example_path, press, showing, tab, window,
};
use crate::support::{hint, litmus};

fn opened(name: &str, step: Option<u64>) -> State {
    let (mut state, path) = (State::default(), example_path(name));
    state.send(Message::Open { path, step });
    state
}

fn drag(window: &mut Window, from: Pos2, to: Pos2) {
    window.hover_at(from);
    window.drag_at(from);
    for share in [0.3, 0.6, 1.0] {
        window.hover_at(from.lerp(to, share));
        window.run_steps(2);
    }
    window.drop_at(to);
    window.run();
}

fn graph(window: &Window) -> Rect {
    window.get_by_label("Picture of the execution").rect()
}

#[test]
fn a_failure_opens_on_its_execution_and_escape_leads_to_the_tree() {
    for name in ["stack-bug", "deadlock"] {
        let mut window = window(opened(name, None));
        let finding =
            trace::StepId(window.state().state.debugger.marked_finding().unwrap().step as u32);
        assert_eq!(window.document().selected, Some(finding));
        assert!(
            window
                .query_by_label("Overview of the whole tree")
                .is_none()
        );
        close(&mut window, "Findings");
        close(&mut window, "Source");
        assert!(graph(&window).width() > 1880.0);

        press(&mut window, Key::Escape);
        assert_eq!(window.document().selected, Some(finding));
        assert!(
            window
                .document()
                .camera
                .area
                .overlaps(window.place(finding))
        );
        press(&mut window, Key::Z);
        assert!(graph(&window).width() > 1880.0);
    }
}

#[test]
fn all_else_opens_on_the_tree() {
    let mut with_tool = State::default();
    with_tool.send(Message::ShowTool(Tool::Profile));
    let (path, step) = (example_path("stack-bug"), None);
    with_tool.send(Message::Open { path, step });
    for state in [opened("mp", None), opened("stack-bug", Some(3)), with_tool] {
        assert_eq!(state.arrangement, Arrangement::Tree);
    }
    let mut state = opened("stack-bug", None);
    let path = example_path("mp");
    state.send(Message::Open { path, step });
    state.send(Message::Arrange(Arrangement::Execution));
    assert_eq!(state.arrangement, Arrangement::Tree);
    assert!(hint(&state).starts_with("select a step"));
}

#[test]
fn a_layout_is_resized_rearranged_closed_remembered_and_reset() {
    let start = || window(opened("stack-bug", None));
    let mut window = start();
    let first = (graph(&window), tab(&window, "Source"));
    let border = Pos2::new(tab(&window, "Inspector").min.x - 0.5, 400.0);
    drag(&mut window, border, border - vec2(200.0, 0.0));
    assert!((graph(&window).width() - first.0.width() - 200.0).abs() < 3.0);
    let beside = tab(&window, "Details").right_center() + vec2(20.0, 0.0);
    drag(&mut window, first.1.left_center() + vec2(15.0, 0.0), beside);
    assert_eq!(tab(&window, "Source").min.y, tab(&window, "Details").min.y);
    close(&mut window, "Call stack");
    assert!(window.state_mut().take_layout_change());

    let saved = serde_json::to_string(&Remembered::of(window.state())).unwrap();
    let mut next = start();
    Remembered::restore(serde_json::from_str(&saved).unwrap(), next.state_mut());
    next.run();
    assert_eq!(graph(&next), graph(&window));
    assert_eq!(tab(&next, "Source"), tab(&window, "Source"));
    assert!(!Pane::Stack.is_visible(&next.state().state));

    click(&mut next, "View");
    click(&mut next, "Reset the layout");
    click(&mut next, "View");
    assert_eq!((graph(&next), tab(&next, "Source")), first);
    assert!(Pane::Stack.is_visible(&next.state().state));
}

#[test]
fn with_every_pane_closed_the_menu_brings_one_back() {
    let mut window = window(example("lb"));
    close(&mut window, "Tree");
    window.get_by_label_contains("Every pane is closed");
    assert!(window.state().is_settled());
    click(&mut window, "View");
    click(&mut window, "Tree pane");
    assert!(window.document().camera.area.width() > 1900.0);
}

#[test]
fn the_fullest_toolbar_is_one_line_at_1280() {
    let mut state = showing(litmus("sb", runner::Model::Tso));
    state.run.form.program = "program.c".into();
    state.run.ending = Some("Finished".into());
    state.send(TreeMessage::Select(StepId(1)));
    let mut window = window(state);
    window.set_size(vec2(1280.0, 800.0));
    window.run();
    let [first, last] = ["Open…", "Help"].map(|label| window.get_by_label(label).rect());
    window.get_by_label("Run again");
    assert_eq!(first.min.y, last.min.y);
    assert!(last.max.x < 1240.0, "room for a count of findings: {last}");
}

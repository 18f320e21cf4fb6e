//! The inspector and its switches.

use egui_kittest::kittest::Queryable;
use figure::Relation;
use genmc_trace_viewer::TreeMessage;
use genmc_trace_viewer::paint::to_pos;
use trace::StepId;

use crate::generated::generated;
use crate::session::{Session, Window, click, click_at, close, example, selected, showing, window};

#[test]
fn a_click_on_a_box_opens_the_inspector_with_its_switches() {
    let mut window = window(example("two-writers"));
    let leaf = window.place(window.boxes()[4]).center();
    click_at(&mut window, to_pos(leaf));
    assert_eq!(selected(&window), 4);
    assert!(
        window
            .document()
            .camera
            .area
            .encloses(window.place(window.boxes()[4]))
    );

    let shapes = |window: &Window| window.document().inspector.drawing.scene.shapes.len();
    let whole = shapes(&window);
    let graph = window
        .document()
        .inspector
        .cursor
        .graph(&window.document().trace.tree);
    let thread = figure::heading(graph, 1);
    click(&mut window, "Show");
    for switch in ["po", "co", &thread, "Bookkeeping events"] {
        click(&mut window, switch);
        assert_eq!(shapes(&window) > whole, switch == "Bookkeeping events");
        assert_ne!(shapes(&window), whole);
        click(&mut window, switch);
        assert_eq!(shapes(&window), whole);
    }
    close(&mut window, "Inspector: step");
    assert_eq!(window.document().selected, None);
}

#[test]
fn the_inspector_fits_a_long_graph_and_hides_its_rf() {
    let mut window = window(showing(generated(400, 300)));
    window.send(TreeMessage::Select(StepId(300)));
    let has_rf = |window: &Window| {
        let diagram = window.document().inspector.diagram.as_ref().unwrap();
        diagram
            .arrows
            .iter()
            .any(|&(relation, ..)| relation == Relation::Rf)
    };
    assert!(has_rf(&window));
    let arrows = |window: &Window| {
        window
            .document()
            .inspector
            .diagram
            .as_ref()
            .unwrap()
            .arrows
            .len()
    };
    assert!(arrows(&window) < 297);
    click(&mut window, "Show");
    click(&mut window, "Far arrows");
    // Every event has one, but the first write to each of three locations.
    assert_eq!(arrows(&window), 297);
    click(&mut window, "rf");
    assert!(!has_rf(&window));
    let is_whole = |window: &Window| {
        window
            .document()
            .inspector
            .camera
            .sight()
            .encloses(window.document().inspector.drawing.scene.bounds())
    };
    assert!(!is_whole(&window));
    click(&mut window, "Fit graph");
    assert!(is_whole(&window));
}

#[test]
fn pointing_at_an_event_gives_its_line_and_its_source() {
    let mut window = window(example("lb"));
    window.send(TreeMessage::Select(window.boxes()[3]));
    let inspector = &window.document().inspector;
    let read = inspector
        .diagram
        .as_ref()
        .unwrap()
        .rect_of(trace::Pos::new(2, 1))
        .unwrap();
    window.hover_at(to_pos(inspector.camera.to_screen().point(read.center())));
    window.run_steps(6);
    window.get_by_label("(2, 1): Racq (x, 1) [(1, 2)]");
    window.get_by_label_contains("lb.c:16 second");
    window.get_by_label("Double-click to go to (1, 2)");
}

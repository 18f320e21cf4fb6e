//! The inspector and its switches.

use egui_kittest::kittest::Queryable;
use figure::Relation;
use genmc_trace_viewer::camera::Motion;
use genmc_trace_viewer::inspector::READABLE_ZOOM;
use genmc_trace_viewer::paint::to_pos;
use genmc_trace_viewer::{InspectorMessage, TreeMessage};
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
    for (menu, switch) in [
        ("Arrows", "po"),
        ("Arrows", "co"),
        ("Filter", &thread),
        ("Filter", "Bookkeeping events"),
    ] {
        click(&mut window, menu);
        click(&mut window, switch);
        assert_eq!(shapes(&window) > whole, switch == "Bookkeeping events");
        assert_ne!(shapes(&window), whole);
        click(&mut window, switch);
        assert_eq!(shapes(&window), whole);
        click(&mut window, menu);
    }
    close(&mut window, "Inspector: step");
    assert_eq!(window.document().selected, None);
}

#[test]
fn the_inspector_keeps_a_long_graph_legible_and_hides_its_rf() {
    let mut window = window(showing(generated(400, 300)));
    window.send(TreeMessage::Select(StepId(300)));
    let has_rf = |window: &Window| {
        let diagram = window.document().inspector.arranged.as_ref().unwrap();
        diagram
            .arrows()
            .iter()
            .any(|&(relation, ..)| relation == Relation::Rf)
    };
    assert!(has_rf(&window));
    let arrows = |window: &Window| {
        window
            .document()
            .inspector
            .arranged
            .as_ref()
            .unwrap()
            .arrows()
            .len()
    };
    assert!(arrows(&window) < 297);
    click(&mut window, "Arrows");
    click(&mut window, "Far arrows");
    // Every event has one, but the first write to each of three locations.
    assert_eq!(arrows(&window), 297);
    click(&mut window, "rf");
    assert!(!has_rf(&window));
    let framed = window.document().inspector.camera;
    window.send(InspectorMessage::Camera(Motion::ZoomTo(0.05)));
    click(&mut window, "Fit graph");
    assert_eq!(window.document().inspector.camera, framed);
    assert!(framed.zoom >= READABLE_ZOOM);
}

#[test]
fn pointing_at_an_event_gives_its_line_and_its_source() {
    let mut window = window(example("lb"));
    window.send(TreeMessage::Select(window.boxes()[3]));
    let inspector = &window.document().inspector;
    let read = inspector
        .arranged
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

//! Every control, used as a person would use it.

use eframe::egui::{self, Event, Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use figure::{Relation, Theme, point};
use genmc_trace_viewer::TreeMessage;
use genmc_trace_viewer::paint::{from_vec, to_pos};
use trace::{End, StepId};

use crate::generated::generated;
use crate::session::{Session, Window, assert_near, click_at, example, showing, window};

fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.remove_cursor();
    window.run();
}

fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    window.run();
}

fn hidden_graphs(window: &Window) -> usize {
    window
        .document()
        .layout
        .nodes
        .iter()
        .filter(|node| node.is_hidden)
        .count()
}

/// The index of the selected box.
fn selected(window: &Window) -> usize {
    let first = window.document().selected_box().unwrap().span.first;
    window
        .boxes()
        .iter()
        .position(|&step| step == first)
        .unwrap()
}

#[test]
fn child_connectors_remember_nested_collapses() {
    let mut window = window(example("lb"));
    let boxes = window.boxes();
    click(
        &mut window,
        &format!("Collapse the descendants (step {})", boxes[5]),
    );
    assert_eq!(window.boxes(), boxes[..6]);
    click(
        &mut window,
        &format!("Collapse the descendants (step {})", boxes[2]),
    );
    assert_eq!(window.boxes(), boxes[..3]);
    click(
        &mut window,
        &format!("Expand the descendants (step {})", boxes[2]),
    );
    assert_eq!(window.boxes(), boxes[..6]);

    let summary = window.place(boxes[5]).right_center() + point(40.0, 0.0);
    click_at(&mut window, to_pos(summary));
    assert_eq!(window.boxes(), boxes);
}

#[test]
fn shift_on_a_child_connector_expands_far() {
    let mut window = window(showing(generated(3000, 0)));
    window.send(TreeMessage::Select(StepId::ROOT));
    window
        .get_by_label("Collapse the descendants (step 0)")
        .click_modifiers(Modifiers::SHIFT);
    window.run();
    assert!(
        window
            .document()
            .layout
            .nodes
            .iter()
            .all(|node| !node.is_collapsed())
    );
    click(&mut window, "Reset");
    assert!(window.boxes().len() < 60);
}

#[test]
fn the_parent_connector_hides_all_but_its_subtree() {
    let mut window = window(example("lb"));
    let boxes = window.boxes();
    click(
        &mut window,
        &format!("Show only this subtree (step {})", boxes[5]),
    );
    assert_eq!(window.boxes(), boxes[5..]);
    click(
        &mut window,
        &format!("Show the rest of the tree (step {})", boxes[5]),
    );
    assert_eq!(window.boxes(), boxes);
}

#[test]
fn graphs_hide_one_by_one_or_by_subtree() {
    let mut window = window(example("lb"));
    let boxes = window.boxes();
    let height = window.place(boxes[3]).height();
    click(&mut window, &format!("Hide this graph (step {})", boxes[3]));
    assert_eq!(hidden_graphs(&window), 1);
    assert!(window.place(boxes[3]).height() < height / 3.0);
    click(
        &mut window,
        &format!("Hide the graphs of this subtree (step {})", boxes[5]),
    );
    assert_eq!(hidden_graphs(&window), 5);
    click(
        &mut window,
        &format!("Show the graphs of this subtree (step {})", boxes[5]),
    );
    assert_eq!(hidden_graphs(&window), 1);
    click(
        &mut window,
        &format!("Hide the graphs of this subtree (step {})", boxes[5]),
    );
    click(&mut window, &format!("Show this graph (step {})", boxes[7]));
    assert_eq!(hidden_graphs(&window), 4);
}

#[test]
fn compact_and_bookkeeping_change_what_a_box_is() {
    let mut window = window(example("lb"));
    assert_eq!(window.boxes().len(), 9);
    click(&mut window, "Compact");
    assert_eq!(window.boxes().len(), 5);
    click(&mut window, "Compact");
    click(&mut window, "Bookkeeping");
    assert_eq!(
        window.boxes().len(),
        window.document().trace.tree.step_count()
    );
}

#[test]
fn dragging_pans_and_the_wheel_zooms_about_the_pointer() {
    let mut window = window(example("lb"));
    let before = window.place(StepId::ROOT).min;
    let start = egui::pos2(300.0, 100.0);
    window.hover_at(start);
    window.drag_at(start);
    window.hover_at(start + vec2(80.0, 30.0));
    window.drop_at(start + vec2(80.0, 30.0));
    window.run();
    assert_near(window.place(StepId::ROOT).min, before + point(80.0, 30.0));

    let under = |window: &Window| {
        window
            .document()
            .camera
            .to_screen()
            .inverse()
            .point(from_vec(start.to_vec2()))
    };
    let (before, zoom) = (under(&window), window.document().camera.zoom);
    window.hover_at(start);
    window.event(Event::MouseWheel {
        unit: egui::MouseWheelUnit::Line,
        delta: vec2(0.0, 3.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Wheel,
        modifiers: Modifiers::NONE,
    });
    window.run();
    assert!(window.document().camera.zoom > 1.2 * zoom);
    assert_near(under(&window), before);
}

#[test]
fn the_zoom_buttons_zoom() {
    let mut window = window(example("lb"));
    let zoom = |window: &Window| window.document().camera.zoom;
    let shown = format!("{:.0}%", zoom(&window) * 100.0);
    for (button, expected) in [
        (shown.as_str(), 1.0),
        ("+", 1.25),
        ("+", 1.5625),
        ("−", 1.25),
    ] {
        click(&mut window, button);
        assert!((zoom(&window) - expected).abs() < 1e-9);
    }
    click(&mut window, "Fit");
    assert!(
        window
            .document()
            .camera
            .sight()
            .encloses(window.document().layout.bounds())
    );
}

#[test]
fn the_view_menu_sets_theme_panels_margin_text_size_and_zoom() {
    let mut window = window(example("lb"));
    click(&mut window, "View");
    click(&mut window, "Dark theme");
    assert_eq!(window.state().state.settings.theme, Theme::Dark);
    assert_eq!(window.ctx.theme(), egui::Theme::Dark);
    for (switch, panel) in [
        ("Overview", "Overview of the whole tree"),
        ("Legend", "Key to the picture"),
    ] {
        assert!(window.query_by_label(panel).is_some());
        click(&mut window, switch);
        assert!(window.query_by_label(panel).is_none());
    }
    click(&mut window, "Inspector");
    window.send(TreeMessage::Select(StepId(1)));
    assert!(window.query_by_label("Graph").is_none());

    let mut slide = |label, measure: fn(&Window) -> f64| {
        let before = measure(&window);
        window.get_by_role_and_label(Role::Slider, label).click();
        window.run();
        measure(&window) / before
    };
    assert!(
        slide("Margin", |window| window
            .document()
            .layout
            .bounds()
            .height())
            > 1.1
    );
    assert!(
        slide("Text size", |window| window.document().layout.nodes[0]
            .rect
            .width())
            > 1.3
    );
    assert!(slide("Zoom", |window| window.document().camera.zoom) < 0.6);
}

#[test]
fn boxes_show_excerpts_of_large_graphs_unless_whole_ones_are_asked_for() {
    let mut window = window(showing(generated(400, 200)));
    let labels = |window: &Window| {
        let scene = window.document().scene(&window.document().layout.nodes[0]);
        scene
            .texts()
            .filter(|text| text.starts_with(['R', 'W']))
            .count()
    };
    assert!((4..16).contains(&labels(&window)));
    click(&mut window, "View");
    click(&mut window, "Whole graphs in boxes");
    assert_eq!(labels(&window), 201);
}

#[test]
fn the_smallest_window_has_room_for_every_control_and_the_tree() {
    let mut window = window(example("stack"));
    window.set_size(vec2(640.0, 400.0));
    window.run();
    for label in [
        "Next complete",
        "Next failing",
        "Go to step or hash",
        "Help",
    ] {
        let rect = window.get_by_label(label).rect();
        assert!(
            rect.max.x <= 640.0 && rect.height() < 30.0,
            "{label} is at {rect}"
        );
    }
    assert!(window.document().camera.area.height() > 150.0);
}

#[test]
fn help_counts_the_graphs_and_lists_the_keys() {
    let mut window = window(example("lb"));
    click(&mut window, "Help");
    window.get_by_label("Graphs: 9 laid out, 9 drawn");
    window.get_by_label_contains("Frames a second");
    window.get_by_label("Next failing execution");
    press(&mut window, Key::F1);
    assert!(window.query_by_label("Next failing execution").is_none());
}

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

    let shapes = |window: &Window| window.document().inspector.scene.shapes.len();
    let whole = shapes(&window);
    let graph = window
        .document()
        .inspector
        .cursor
        .graph(&window.document().trace.tree);
    let thread = figure::heading(graph, 1);
    for switch in ["po", "co", &thread, "Bookkeeping events"] {
        click(&mut window, switch);
        assert_eq!(shapes(&window) > whole, switch == "Bookkeeping events");
        assert_ne!(shapes(&window), whole);
        click(&mut window, switch);
        assert_eq!(shapes(&window), whole);
    }
    click(&mut window, "Close");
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
            .encloses(window.document().inspector.scene.bounds())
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
    window.get_by_label_contains("lb.c:");
    window.get_by_label("Double-click to go to (1, 2)");
}

#[test]
fn the_overview_jumps_to_the_part_that_was_clicked() {
    let mut window = window(showing(generated(50_000, 0)));
    let strip = window.get_by_label("Overview of the whole tree").rect();
    click_at(&mut window, strip.lerp_inside([0.3, 0.95]));
    let step = window.document().selected.unwrap();
    assert!(step.0.abs_diff(15_000) < 100);
    assert!(window.document().camera.area.overlaps(window.place(step)));
}

#[test]
fn buttons_and_keys_find_executions() {
    let mut window = window(showing(generated(2000, 0)));
    let end = |window: &Window| {
        window
            .document()
            .trace
            .tree
            .end(window.document().selected.unwrap())
    };
    for (button, key, expected) in [
        ("Next complete", Key::C, End::Complete),
        ("Next blocked", Key::B, End::Blocked),
    ] {
        click(&mut window, button);
        let first = window.document().selected;
        assert_eq!(end(&window), Some(expected));
        press(&mut window, key);
        assert!(window.document().selected > first && end(&window) == Some(expected));
        window.key_press_modifiers(Modifiers::SHIFT, key);
        window.run();
        assert_eq!(window.document().selected, first);
    }
    click(&mut window, "Next failing");
    assert_eq!(window.document().selected, Some(StepId(1999)));
    press(&mut window, Key::Escape);
    press(&mut window, Key::E);
    assert_eq!(window.document().selected, Some(StepId(1999)));
}

#[test]
fn keys_walk_and_fold_the_tree() {
    let mut window = window(example("lb"));
    let (right, left) = (Key::ArrowRight, Key::ArrowLeft);
    let walk = [
        (right, 0),
        (right, 1),
        (right, 2),
        (right, 3),
        (Key::ArrowDown, 5),
        (Key::ArrowUp, 3),
        (left, 2),
    ];
    for (key, expected) in walk {
        press(&mut window, key);
        assert_eq!(selected(&window), expected);
    }
    for (key, boxes) in [
        (Key::Space, 3),
        (Key::X, 9),
        (Key::S, 7),
        (Key::S, 9),
        (Key::M, 5),
        (Key::H, 5),
        (Key::Home, 5),
    ] {
        press(&mut window, key);
        assert_eq!(window.boxes().len(), boxes);
    }
    assert_eq!((hidden_graphs(&window), selected(&window)), (1, 0));
    press(&mut window, Key::Num0);
    press(&mut window, Key::Plus);
    assert_eq!(window.document().camera.zoom, 1.25);
    press(&mut window, Key::F);
    assert!(
        window
            .document()
            .camera
            .sight()
            .encloses(window.document().layout.bounds())
    );
}

#[test]
fn g_goes_to_a_typed_step_and_typing_is_no_command() {
    let mut window = window(showing(generated(2000, 0)));
    press(&mut window, Key::G);
    press(&mut window, Key::E);
    assert_eq!(window.document().selected, None);
    window.get_by_label("Go to step or hash").type_text("1234");
    press(&mut window, Key::Enter);
    window.get_by_label("Step 1,234");
}

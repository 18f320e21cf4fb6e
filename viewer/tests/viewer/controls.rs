//! The controls on boxes and in the toolbar, used as a person would use it.

use eframe::egui::{self, Event, Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use figure::{Theme, point};
use genmc_trace_viewer::TreeMessage;
use genmc_trace_viewer::paint::{from_vec, to_pos};
use trace::StepId;

use crate::generated::generated;
use crate::session::{
    Session, Window, assert_near, click, click_at, example, hidden_graphs, is_fitted, press,
    showing, window,
};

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
    click(&mut window, "Boxes");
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
    click(&mut window, "Boxes");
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
    assert!(is_fitted(&window));
}

#[test]
fn the_menus_set_theme_panels_margin_text_size_and_zoom() {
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
    click(&mut window, "Inspector pane");
    window.send(TreeMessage::Select(StepId(1)));
    assert!(window.query_by_label("Picture of the execution").is_none());

    click(&mut window, "View");
    click(&mut window, "Boxes");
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
    click(&mut window, "Boxes");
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
    assert!(window.document().camera.area.height() > 100.0);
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

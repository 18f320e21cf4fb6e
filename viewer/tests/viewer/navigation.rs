//! Getting around with the overview, the toolbar and the keys.

use eframe::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use trace::{End, StepId};

use crate::generated::generated;
use crate::session::{
    Session, Window, click, click_at, example, hidden_graphs, is_fitted, press, selected, showing,
    window,
};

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
    assert!(is_fitted(&window));
}

#[test]
fn g_goes_to_a_typed_step_and_typing_is_no_command() {
    let mut window = window(showing(generated(2000, 0)));
    press(&mut window, Key::G);
    press(&mut window, Key::E);
    assert_eq!(window.document().selected, None);
    window.get_by_label("Go to step or hash").type_text("1234");
    press(&mut window, Key::Enter);
    window.get_by_label("Inspector: step 1,234");
}

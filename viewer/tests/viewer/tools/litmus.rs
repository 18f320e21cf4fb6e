use std::fs;

use eframe::egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::kittest::Queryable;
use genmc_trace_viewer::litmus::LitmusMessage;
use genmc_trace_viewer::{Message, State, update};
use runner::EXAMPLES;

use super::{choose, errors, fill, in_project, opening, steps, until};
use crate::session::{Session, Window, example_path, wait, window};

fn with_example(name: &str) -> Window {
    let mut window = window(State::default());
    choose(&mut window, name);
    window
}

fn text(window: &Window) -> String {
    window.state().state.litmus.text.clone()
}

/// Has 12! executions.
fn exploding() -> String {
    let threads = (0..12).map(|n| format!("P{n}(atomic_int *x) {{ atomic_store(x, {n}); }}\n"));
    format!("C big\n{{}}\n{}exists (x=0)\n", threads.collect::<String>())
}

#[test]
fn the_empty_window_offers_every_example() {
    for example in EXAMPLES {
        let window = with_example(example.name);
        assert_eq!(window.document().name, example.file);
        assert!(window.document().trace.tree.total().complete > 1);
    }
}

#[test]
fn a_model_or_an_edit_gives_a_new_tree_and_verdict() {
    let mut window = with_example("SB");
    window.get_by_label("Observation SB Sometimes 1 3");
    choose(&mut window, "SC");
    window.get_by_label("Observation SB Never 0 3");
    assert_eq!(window.document().trace.tree.total().complete, 3);

    choose(&mut window, "RC11");
    choose(&mut window, "Examples");
    choose(&mut window, "MP");
    window.get_by_label("Observation MP Never 0 3");
    let relaxed = text(&window).replace("order_acquire", "order_relaxed");
    fill(&mut window, "Litmus test", &relaxed);
    window.get_by_label("Observation MP Sometimes 1 3");

    window.send(opening(example_path("lb")));
    choose(&mut window, "Explore");
    assert_eq!(window.document().name, "mp.litmus");
}

#[test]
fn a_mistake_keeps_the_tree_and_leads_the_cursor_to_its_place() {
    let mut window = with_example("MP");
    let (id, good) = (window.document().id, text(&window));
    let bad = "C t\n{}\nP0(int *x) {\n  /* é */ @*x = 1;\n}\n";
    fill(&mut window, "Litmus test", bad);
    assert_eq!(window.document().id, id);
    window.get_by_label_contains("Line 4, column 11:").click();
    wait(&mut window);
    window.key_press(Key::Delete);
    wait(&mut window);
    assert_eq!(text(&window), bad.replace('@', ""));
    fill(&mut window, "Litmus test", &good);
    assert!(window.query_by_label_contains("column").is_none());
}

#[test]
fn a_file_opens_however_it_was_saved_and_a_bad_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut state) = (folder.path().join("t.litmus"), State::default());
    let clean = fs::read_to_string(in_project("examples/mp.litmus")).unwrap();
    fs::write(&path, format!("\u{feff}{}", clean.replace('\n', "\r\n"))).unwrap();
    state.send(Message::Open {
        path: path.clone(),
        step: Some(3),
    });
    assert_eq!(state.litmus.text, clean);
    assert_eq!(state.document().selected, Some(trace::StepId(3)));

    fs::write(&path, " ".repeat(70_000)).unwrap();
    state.send(opening(&path));
    assert!(errors(&state).contains("at most 64 KiB"));
    fs::write(&path, "C t\n{}\nP0(int *x) { @ }").unwrap();
    state.send(opening(&path));
    assert!(
        errors(&state).contains("t.litmus:3:14: "),
        "{}",
        errors(&state)
    );
}

#[test]
fn a_test_that_explodes_can_be_stopped() {
    let mut window = with_example("MP");
    update(
        &mut window.state_mut().state,
        LitmusMessage::Edit(exploding()).into(),
    );
    until(&mut window, Window::step, |window| {
        window.state().state.litmus.counts.steps > 100
    });
    choose(&mut window, "Stop");
    window.get_by_label_contains("so there is no verdict");
    assert!(steps(&window.state().state) > 100);
}

#[test]
fn edits_are_not_lost_to_another_test_or_to_closing() {
    let mut window = with_example("MP");
    let edited = text(&window) + "\n";
    fill(&mut window, "Litmus test", &edited);
    window.get_by_label("Not saved");
    window.send(opening(in_project("examples/sb.litmus")));
    choose(&mut window, "Go back");
    assert_eq!(text(&window), edited);

    let viewport = window.input_mut().viewports.entry(ViewportId::ROOT);
    viewport.or_default().events.push(ViewportEvent::Close);
    window.step();
    let commands = &window.output().viewport_output[&ViewportId::ROOT].commands;
    assert!(commands.contains(&ViewportCommand::CancelClose));
    window.run();
    choose(&mut window, "Go back");
    assert!(!window.state().state.is_quitting);

    window.send(opening(in_project("examples/sb.litmus")));
    choose(&mut window, "Discard edits");
    assert_eq!(window.document().name, "sb.litmus");
    let state = &mut window.state_mut().state;
    state.send(Message::Close);
    assert!(state.is_quitting);
}

#[test]
fn saving_asks_before_it_overwrites_what_it_has_not_seen() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut window) = (folder.path().join("mine.litmus"), with_example("MP"));
    let on_disk = || fs::read_to_string(&path).unwrap();
    fill(&mut window, "Save as", path.to_str().unwrap());
    choose(&mut window, "Save");
    assert_eq!(on_disk(), text(&window));

    let edited = text(&window) + "\n";
    fill(&mut window, "Litmus test", &edited);
    window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    wait(&mut window);
    assert_eq!(on_disk(), edited);
    assert!(window.query_by_label("Not saved").is_none());

    fs::write(&path, "changed elsewhere").unwrap();
    choose(&mut window, "Save");
    assert_eq!(on_disk(), "changed elsewhere");
    choose(&mut window, "Overwrite");
    assert_eq!(on_disk(), edited);
}

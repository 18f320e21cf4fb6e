//! What the tests share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use figure::Rect;
use genmc_trace_viewer::{App, Document, Message, State, update};
use trace::{StepId, Trace};

pub fn example_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/traces/{name}.gtrace"))
}

pub fn example(name: &str) -> State {
    showing(trace::load(&example_path(name), &Default::default()).unwrap())
}

pub fn showing(trace: Trace) -> State {
    let mut state = State::default();
    state.send(Message::Show {
        name: "test".into(),
        loaded: Arc::new(trace).into(),
        step: None,
    });
    state
}

pub trait Session {
    /// Also waits for the work that the message starts.
    fn send(&mut self, message: impl Into<Message>);
    fn document(&self) -> &Document;

    /// The first step of each box.
    fn boxes(&self) -> Vec<StepId> {
        self.document()
            .layout
            .nodes
            .iter()
            .map(|node| node.span.first)
            .collect()
    }

    /// Where the box of a step is in the window.
    fn place(&self, step: StepId) -> Rect {
        let document = self.document();
        document
            .camera
            .to_screen()
            .rect(document.layout.box_of(step).unwrap().rect)
    }
}

impl Session for State {
    fn send(&mut self, message: impl Into<Message>) {
        update(self, message.into());
        self.finish_tasks();
    }

    fn document(&self) -> &Document {
        self.document.as_ref().unwrap()
    }
}

pub type Window = Harness<'static, App>;

impl Session for Window {
    fn send(&mut self, message: impl Into<Message>) {
        self.state_mut().state.send(message);
        self.run();
    }

    fn document(&self) -> &Document {
        self.state().state.document()
    }
}

/// `run` panics if the window goes on repainting, so every use also shows that it comes to rest.
pub fn window(state: State) -> Window {
    let builder = Harness::builder()
        .with_size([1920.0, 1080.0])
        .with_max_steps(40);
    let mut window = builder.build_ui_state(
        |ui: &mut egui::Ui, app: &mut App| app.ui(ui),
        App::new(state),
    );
    window.run();
    window
}

/// Lets the work in the background end, and shows what came of it.
pub fn wait(window: &mut Window) {
    window.step();
    window.state_mut().state.finish_tasks();
    window.run();
}

pub fn click_at(window: &mut Window, pos: Pos2) {
    window.hover_at(pos);
    for pressed in [true, false] {
        window.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
    window.remove_cursor();
    window.run();
}

pub fn assert_near(a: figure::Point, b: figure::Point) {
    assert!((a - b).length() < 1e-3, "{a:?} is not {b:?}");
}

pub fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.remove_cursor();
    window.run();
}

/// The tab whose title starts so.
pub fn tab(window: &Window, title: &str) -> egui::Rect {
    let is_tab = |node: &egui_kittest::Node| {
        let label = node.accesskit_node().label();
        label.is_some_and(|label| label.starts_with(title))
    };
    let mut tabs = window.query_all_by_label_contains(title).filter(is_tab);
    tabs.next().expect(title).rect()
}

/// Clicks the cross on a pane's tab.
pub fn close(window: &mut Window, title: &str) {
    let tab = tab(window, title);
    let mut crosses = window.query_all_by_label("Close").map(|cross| cross.rect());
    let cross = crosses.find(|&cross| tab.contains_rect(cross)).unwrap();
    drop(crosses);
    click_at(window, cross.center());
}

pub fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    window.run();
}

pub fn hidden_graphs(window: &Window) -> usize {
    window
        .document()
        .layout
        .nodes
        .iter()
        .filter(|node| node.is_hidden)
        .count()
}

/// The index of the selected box.
pub fn selected(window: &Window) -> usize {
    let first = window.document().selected_box().unwrap().span.first;
    window
        .boxes()
        .iter()
        .position(|&step| step == first)
        .unwrap()
}

pub fn is_fitted(window: &Window) -> bool {
    let document = window.document();
    document.camera.sight().encloses(document.layout.bounds())
}

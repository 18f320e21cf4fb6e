//! From a finding to its cause: findings, source lines, stepping and overlays.

use eframe::egui::Ui;

use crate::panels::View;

#[derive(Debug, Default)]
pub struct State {}

impl State {
    /// Whether work in the background is pending, so that frames must keep coming.
    pub fn is_busy(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
pub enum Message {}

impl From<Message> for crate::Message {
    fn from(message: Message) -> crate::Message {
        crate::Message::Debugger(message)
    }
}

pub(crate) fn update(_state: &mut crate::State, message: Message) {
    match message {}
}

/// Runs after every message and before every frame. Returns nothing, so it must leave the state
/// ready to be drawn. A trace that grows keeps its `Document::id`, but its `Document::trace` is a
/// new `Arc` in which steps may have other numbers.
pub(crate) fn after_update(_state: &mut crate::State) {}

/// What the panels keep between frames: caches and half-typed text.
#[derive(Default)]
pub struct Panels {}

impl Panels {
    pub(crate) fn toolbar(&mut self, _ui: &mut Ui, _view: &mut View) {}

    /// Runs before the inspector and the canvas are laid out.
    pub(crate) fn panels(&mut self, _ui: &mut Ui, _view: &mut View) {}
}

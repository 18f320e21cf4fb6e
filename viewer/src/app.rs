//! One frame: keys and panels send messages, which are then applied.

use std::time::Duration;

use eframe::egui::{Ui, ViewportCommand};

use crate::source::SourceMessage;
use crate::window::{Panels, keys};
use crate::{Message, Panel, State, open, update};

/// How often the progress of a task is drawn.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(30);
/// Likewise for a scan, from which frames take the processor.
const SCAN_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct App {
    pub state: State,
    pub panels: Panels,
    was_changed: bool,
}

impl App {
    pub fn new(state: State) -> App {
        App {
            state,
            ..App::default()
        }
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        self.state.outbox.waker.attach(ui.ctx());
        self.state.poll();
        let mut messages = Vec::new();
        if self.state.confirmation.is_none() && !self.state.settings.shows(Panel::Export) {
            keys::handle(ui.ctx(), &self.state, &mut messages);
        }
        let is_closing = ui.input(|input| input.viewport().close_requested());
        messages.extend(
            is_closing
                .then_some(Message::Close)
                .filter(|_| !self.state.is_quitting),
        );
        let dropped = ui.input(|input| {
            let files = input.raw.dropped_files.iter();
            files.map(|file| file.path().to_owned()).collect()
        });
        messages.extend(open::message_for(dropped));
        self.panels.show(ui, &self.state, &mut messages);

        self.was_changed = !messages.is_empty();
        for message in messages {
            if matches!(message, Message::ResetLayout) {
                self.panels.reset_layout();
            }
            self.panels.is_layout_edited |= matches!(
                message,
                Message::Toggle(_) | Message::Source(SourceMessage::Toggle)
            );
            update(&mut self.state, message);
        }
        match (is_closing, self.state.is_quitting) {
            (true, false) => ui.ctx().send_viewport_cmd(ViewportCommand::CancelClose),
            (false, true) => ui.ctx().send_viewport_cmd(ViewportCommand::Close),
            _ => {}
        }
        if self.was_changed {
            ui.ctx().request_repaint();
        } else if self.state.task.is_some() {
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
        } else if self.state.is_scanning() {
            ui.ctx().request_repaint_after(SCAN_INTERVAL);
        }
    }

    /// Whether a pane has been moved, resized, opened or closed since the last call.
    pub fn take_layout_change(&mut self) -> bool {
        std::mem::take(&mut self.panels.is_layout_edited)
    }

    /// Whether the last frame showed all that there is to show.
    pub fn is_settled(&self) -> bool {
        !self.was_changed && !self.state.is_busy() && self.panels.contents.canvas.is_complete
    }
}

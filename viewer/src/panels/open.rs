//! Asks for a file. A path can always be typed, since not every desktop has a file dialog.

use eframe::egui::{Id, Key, Margin, Modal, RichText, TextEdit, Ui, vec2};

use super::View;
use crate::message::{Message, Panel};

const FORM_WIDTH: f32 = 520.0;

#[derive(Default)]
pub struct OpenForm {
    path: String,
}

impl OpenForm {
    pub fn show_welcome(&mut self, ui: &mut Ui, view: &mut View) {
        if view.state.task.is_some() || view.state.settings.shows(Panel::Open) {
            return;
        }
        ui.add_space(ui.available_height() * 0.3);
        ui.vertical_centered(|ui| {
            ui.label(RichText::new("genmc-trace").size(30.0));
            ui.add_space(6.0);
            ui.weak("Drop a trace or a text log here, or open one.");
            ui.add_space(14.0);
            ui.allocate_ui(vec2(FORM_WIDTH, 30.0), |ui| self.form(ui, view, false));
        });
    }

    pub fn show_dialog(&mut self, ui: &Ui, view: &mut View) {
        let modal = Modal::new(Id::unique("open")).show(ui.ctx(), |ui| {
            ui.set_width(FORM_WIDTH);
            ui.heading("Open a trace or a text log");
            ui.add_space(6.0);
            self.form(ui, view, true);
        });
        if modal.should_close() {
            view.send(Message::Toggle(Panel::Open));
        }
    }

    fn form(&mut self, ui: &mut Ui, view: &mut View, takes_focus: bool) {
        ui.horizontal(|ui| {
            ui.visuals_mut().extreme_bg_color = view.color(figure::Ink::Subtree);
            let field = TextEdit::singleline(&mut self.path)
                .hint_text("Path")
                .margin(Margin::symmetric(6, 3));
            let field = ui
                .add(field.desired_width(FORM_WIDTH - 160.0))
                .accessible_name("Path");
            let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            if (ui.button("Open").clicked() || is_entered) && !self.path.trim().is_empty() {
                view.send(Message::Open {
                    path: self.path.trim().into(),
                    step: None,
                });
            } else if takes_focus && ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            view.button(
                ui,
                "Browse…",
                "Choose a file with the desktop's dialog",
                Message::Browse,
            );
        });
    }
}

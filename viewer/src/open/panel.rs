//! Asks for a file. A path can always be typed, since not every desktop has a file dialog.

use eframe::egui::{Id, Key, Margin, Modal, RichText, TextEdit, Ui, vec2};

use crate::tools::Tool;
use crate::widgets::View;
use crate::{Message, Panel, Purpose, files, litmus};

const FORM_WIDTH: f32 = 520.0;
const EXAMPLES_WIDTH: f32 = 470.0;

#[derive(Default)]
pub struct OpenForm {
    path: String,
}

impl OpenForm {
    pub fn show_welcome(&mut self, ui: &mut Ui, view: &mut View) {
        if view.state.is_busy() || view.state.settings.shows(Panel::Open) {
            return;
        }
        ui.add_space((ui.available_height() - 220.0).max(0.0) * 0.4);
        ui.vertical_centered(|ui| {
            ui.label(RichText::new("genmc-trace").size(30.0));
            ui.add_space(6.0);
            ui.weak("Drop a trace, a C or C++ program or a litmus test here, or open one.");
            ui.add_space(14.0);
            ui.allocate_ui(vec2(FORM_WIDTH, 30.0), |ui| self.form(ui, view, false));
            if view.state.tool_on_show().is_some() {
                return;
            }
            ui.add_space(18.0);
            ui.weak("Or explore a classic litmus test, which needs no GenMC.");
            ui.add_space(6.0);
            ui.allocate_ui(vec2(EXAMPLES_WIDTH, 30.0), |ui| {
                ui.horizontal_wrapped(|ui| litmus::panel::examples(ui, view));
            });
            ui.add_space(18.0);
            let tip = "Choose a model, defines and include paths first";
            view.button(ui, "Run a program…", tip, Message::ShowTool(Tool::Run));
        });
    }

    pub fn show_dialog(&mut self, ui: &Ui, view: &mut View) {
        let modal = Modal::new(Id::unique("open")).show(ui.ctx(), |ui| {
            ui.set_width(FORM_WIDTH);
            ui.heading("Open a trace, a program or a litmus test");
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
                    path: files::typed(&self.path),
                    step: None,
                });
            } else if takes_focus && ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            view.button(
                ui,
                "Browse…",
                "Choose a file with the desktop's dialog",
                Message::Browse(Purpose::Open),
            );
        });
    }
}

//! The bar along the top. It fits 1280 points; each pane has its own controls.

use eframe::egui::{Button, Key, Margin, TextEdit, Ui};
use figure::Theme;
use figure::text::counted;
use trace::printable;

use super::{Pane, keys};
use crate::run::RunMessage;
use crate::widgets::{View, is_entered, options_menu};
use crate::{Arrangement, Document, Message, Move, Panel, Sought, TreeMessage};

const FIELD_WIDTH: f32 = 140.0;

#[derive(Default)]
pub struct Toolbar {
    go_to: String,
}

impl Toolbar {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        ui.spacing_mut().item_spacing.x = 6.0;
        ui.horizontal_wrapped(|ui| {
            let tip = "Open a trace, a program or a litmus test (O)";
            view.button(ui, "Open…", tip, Message::Toggle(Panel::Open));
            if state.document.is_some() {
                let tip = "Save a figure, a report, JSON Lines or the trace";
                view.button(ui, "Export…", tip, Message::Toggle(Panel::Export));
            }
            options_menu(ui, "View", |ui| view_menu(ui, view));
            ui.separator();
            pane_switches(ui, view);
            if let Some(document) = &state.document {
                ui.separator();
                next_buttons(ui, view, document);
                self.go_to_field(ui, view);
            }
            let has_program = !state.run.form.program.is_empty();
            if has_program && state.run.ending.is_some() && !Pane::Tools.is_visible(state) {
                ui.separator();
                let tip = "Compile and explore the program as it is now";
                view.button(ui, "Run again", tip, RunMessage::Start);
            }
            ui.separator();
            let (is_on, tip) = (
                state.settings.shows(Panel::Help),
                "Keys, controls and the frame rate (?)",
            );
            view.switch(ui, is_on, "Help", tip, Message::Toggle(Panel::Help));
        });
    }

    fn go_to_field(&mut self, ui: &mut Ui, view: &mut View) {
        // A text field shrinks where a button would move to the next line.
        if ui.available_size_before_wrap().x < FIELD_WIDTH {
            ui.end_row();
        }
        let field = TextEdit::singleline(&mut self.go_to)
            .hint_text("Go to step or hash")
            .desired_width(FIELD_WIDTH)
            .margin(Margin::symmetric(6, 3));
        let field = ui.add(field).accessible_name("Go to step or hash");
        if is_entered(ui, &field) && !self.go_to.trim().is_empty() {
            view.send(Message::GoTo(std::mem::take(&mut self.go_to)));
        } else if !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(Key::G)) {
            field.request_focus();
        }
    }
}

fn pane_switches(ui: &mut Ui, view: &mut View) {
    let state = view.state;
    let findings = match state.debugger.findings.faults() {
        0 => "Findings".into(),
        count => format!("Findings ({count})"),
    };
    for (pane, label, tip) in [
        (Pane::Findings, &*findings, "What went wrong, and why (D)"),
        (
            Pane::Source,
            "Source",
            "The program, linked with its events (P)",
        ),
        (
            Pane::Tools,
            "Tools",
            "The litmus editor, running a program, profile, outcomes, find and diff",
        ),
    ] {
        if state.document.is_some() || pane == Pane::Tools {
            let switch = ui.selectable_label(pane.is_visible(state), label);
            let switch = switch.accessible_name(format!("Toggle {label}"));
            if switch.on_hover_text(view.say(tip)).clicked() {
                view.send(pane.toggle());
            }
        }
    }
    if state.document.is_none() {
        return;
    }
    ui.separator();
    for (arrangement, label, tip) in [
        (
            Arrangement::Tree,
            "Exploration",
            "The tree of all executions, and the tools (Z)",
        ),
        (
            Arrangement::Execution,
            "Execution",
            "One execution, in the whole window (Z)",
        ),
    ] {
        let is_on = state.arrangement == arrangement;
        view.switch(
            ui,
            is_on,
            &view.say(label),
            tip,
            Message::Arrange(arrangement),
        );
    }
}

fn next_buttons(ui: &mut Ui, view: &mut View, document: &Document) {
    let (total, condition) = (
        document.trace.tree.total(),
        &document.trace.run.header.condition,
    );
    ui.weak("Next");
    for (sought, count, word, key) in [
        (Sought::Complete, total.complete, "complete", 'C'),
        (Sought::Blocked, total.blocked, "blocked", 'B'),
        (Sought::Failing, total.failing, "failing", 'E'),
        (Sought::Witness, total.witnesses, "satisfying", 'V'),
    ] {
        let executions = counted(count, &view.say(&format!("{word} execution")));
        let mut tip = format!("Go to the next of {executions} ({key}); with Shift, the previous");
        if sought == Sought::Witness {
            if condition.is_empty() {
                continue;
            }
            tip = format!("{}\n{tip}", printable(condition));
        }
        let button = ui.add_enabled(count > 0, Button::new(word));
        let button = button.accessible_name(format!("Next {word}"));
        if (button.on_hover_text(&tip).on_disabled_hover_text(&tip)).clicked() {
            let direction = keys::direction(ui.input(|input| input.modifiers));
            view.send(TreeMessage::Move(Move::Execution(sought, direction)));
        }
    }
}

fn view_menu(ui: &mut Ui, view: &mut View) {
    let (state, settings) = (view.state, &view.state.settings);
    for pane in Pane::ALL {
        let label = format!("{} pane", pane.name());
        view.checkbox(ui, pane.is_open(state), &label, pane.toggle());
    }
    for (panel, label) in [(Panel::Overview, "Overview"), (Panel::Legend, "Legend")] {
        view.checkbox(ui, settings.shows(panel), label, Message::Toggle(panel));
    }
    let tip = "Put every pane back in its first place";
    view.button(ui, "Reset the layout", tip, Message::ResetLayout);
    ui.separator();
    let is_dark = settings.theme == Theme::Dark;
    let other = if is_dark { Theme::Light } else { Theme::Dark };
    view.checkbox(ui, is_dark, "Dark theme", Message::SetTheme(other));
}

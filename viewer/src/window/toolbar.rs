//! The bar along the top.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, Key, Margin, PopupCloseBehavior, Slider, SliderClamping, TextEdit, Ui};
use figure::Theme;
use figure::text::counted;
use trace::printable;

use super::keys;
use crate::camera::{MAX_ZOOM, Motion};
use crate::findings::FindingsMessage;
use crate::source::SourceMessage;
use crate::widgets::View;
use crate::{Direction, Document, Message, Move, Panel, Sought, TreeMessage};

const FIELD_WIDTH: f32 = 160.0;

#[derive(Default)]
pub struct Toolbar {
    go_to: String,
}

impl Toolbar {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let state = view.state;
        ui.horizontal_wrapped(|ui| {
            view.button(
                ui,
                "Open…",
                "Open a trace, a program or a litmus test (O)",
                Message::Toggle(Panel::Open),
            );
            if state.document.is_some() {
                let tip = "Save a figure, JSON Lines or the trace";
                view.button(ui, "Export…", tip, Message::Toggle(Panel::Export));
            }
            view.switch(
                ui,
                state.tool_on_show().is_some(),
                "Tools",
                "The litmus editor, running GenMC, profile, outcomes, find and diff",
                Message::Toggle(Panel::Tools),
            );
            let stays_open =
                MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            MenuButton::new("View")
                .config(stays_open)
                .ui(ui, |ui| view_menu(ui, view));
            if let Some(document) = &state.document {
                ui.separator();
                folding(ui, view, document);
                ui.separator();
                zoom(ui, view, document);
                ui.separator();
                self.navigation(ui, view, document);
            }
            debugging(ui, view);
            ui.separator();
            view.switch(
                ui,
                state.settings.shows(Panel::Help),
                "Help",
                "Keys, controls and the frame rate (?)",
                Message::Toggle(Panel::Help),
            );
        });
    }

    fn navigation(&mut self, ui: &mut Ui, view: &mut View, document: &Document) {
        let total = document.trace.tree.total();
        for (sought, count, word, key) in [
            (Sought::Complete, total.complete, "complete", 'C'),
            (Sought::Blocked, total.blocked, "blocked", 'B'),
            (Sought::Failing, total.failing, "failing", 'E'),
        ] {
            let direction = if ui.input(|input| input.modifiers.shift) {
                Direction::Previous
            } else {
                Direction::Next
            };
            let tip = format!("Go to the next {word} execution ({key}); with Shift, the previous");
            if ui
                .add_enabled(count > 0, Button::new(format!("Next {word}")))
                .on_hover_text(tip)
                .clicked()
            {
                view.send(TreeMessage::Move(Move::Execution(sought, direction)));
            }
        }
        // A text field shrinks where a button would move to the next line.
        if ui.available_size_before_wrap().x < FIELD_WIDTH {
            ui.end_row();
        }
        let field = TextEdit::singleline(&mut self.go_to)
            .hint_text("Go to step or hash")
            .desired_width(FIELD_WIDTH)
            .margin(Margin::symmetric(6, 3));
        let field = ui.add(field).accessible_name("Go to step or hash");
        if field.lost_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
            && !self.go_to.trim().is_empty()
        {
            view.send(Message::GoTo(std::mem::take(&mut self.go_to)));
        } else if !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(Key::G)) {
            field.request_focus();
        }
    }
}

fn debugging(ui: &mut Ui, view: &mut View) {
    let (debugger, Some(document)) = (&view.state.debugger, &view.state.document) else {
        return;
    };
    let condition = &document.trace.run.header.condition;
    if !condition.is_empty() {
        let count = document.trace.tree.total().witnesses;
        let tip = format!(
            "{}: {} (V)",
            printable(condition),
            counted(count, "satisfying execution")
        );
        let button = ui.add_enabled(count > 0, Button::new("Next satisfying"));
        if button
            .on_hover_text(&tip)
            .on_disabled_hover_text(&tip)
            .clicked()
        {
            let direction = keys::direction(ui.input(|input| input.modifiers));
            view.send(TreeMessage::Move(Move::Execution(
                Sought::Witness,
                direction,
            )));
        }
    }
    ui.separator();
    let label = match debugger.findings.faults() {
        0 => "Findings".into(),
        count => format!("Findings ({count})"),
    };
    let tip = "What went wrong, and why (D)";
    view.switch(
        ui,
        debugger.findings.is_shown,
        &label,
        tip,
        FindingsMessage::Toggle,
    );
    let tip = "The program, linked with its events (P)";
    view.switch(
        ui,
        debugger.source.is_shown(),
        "Source",
        tip,
        SourceMessage::Toggle,
    );
}

fn folding(ui: &mut Ui, view: &mut View, document: &Document) {
    view.checkbox(
        ui,
        document.folding.compact,
        "Compact",
        TreeMessage::ToggleCompact,
    );
    view.checkbox(
        ui,
        document.folding.bookkeeping,
        "Bookkeeping",
        TreeMessage::ToggleBookkeeping,
    );
    view.button(
        ui,
        "Reset",
        "Fold the tree as it was when it was opened",
        TreeMessage::Reset,
    );
}

fn zoom(ui: &mut Ui, view: &mut View, document: &Document) {
    let percent = document.camera.zoom * 100.0;
    let digits = if percent < 1.0 { 2 } else { 0 };
    view.button(
        ui,
        "−",
        "Zoom out (−)",
        TreeMessage::Camera(Motion::ZoomBy(0.8)),
    );
    let button = Button::new(format!("{percent:.digits$}%")).min_size([56.0, 0.0].into());
    if ui.add(button).on_hover_text("Zoom to 100% (0)").clicked() {
        view.send(TreeMessage::Camera(Motion::ZoomTo(1.0)));
    }
    view.button(
        ui,
        "+",
        "Zoom in (+)",
        TreeMessage::Camera(Motion::ZoomBy(1.25)),
    );
    view.button(
        ui,
        "Fit",
        "Show all boxes (F)",
        TreeMessage::Camera(Motion::Fit),
    );
}

fn view_menu(ui: &mut Ui, view: &mut View) {
    let settings = &view.state.settings;
    let is_dark = settings.theme == Theme::Dark;
    view.checkbox(
        ui,
        is_dark,
        "Dark theme",
        Message::SetTheme(if is_dark { Theme::Light } else { Theme::Dark }),
    );
    for (panel, label) in [
        (Panel::Overview, "Overview"),
        (Panel::Legend, "Legend"),
        (Panel::Inspector, "Inspector"),
    ] {
        view.checkbox(ui, settings.shows(panel), label, Message::Toggle(panel));
    }
    ui.separator();
    view.checkbox(
        ui,
        !settings.style.graph.excerpt,
        "Whole graphs in boxes",
        Message::ToggleWholeGraphs,
    );
    let (mut margin, mut text_size) = (settings.style.margin, settings.style.text_size);
    if ui
        .add(
            Slider::new(&mut margin, 4.0..=120.0)
                .integer()
                .text("Margin"),
        )
        .changed()
    {
        view.send(Message::SetMargin(margin));
    }
    if ui
        .add(
            Slider::new(&mut text_size, 8.0..=32.0)
                .integer()
                .text("Text size"),
        )
        .changed()
    {
        view.send(Message::SetTextSize(text_size));
    }
    if let Some(document) = &view.state.document {
        let mut percent = document.camera.zoom * 100.0;
        let slider = Slider::new(&mut percent, 1.0..=MAX_ZOOM * 100.0)
            .logarithmic(true)
            .clamping(SliderClamping::Edits);
        if ui
            .add(slider.max_decimals(0).suffix("%").text("Zoom"))
            .changed()
        {
            view.send(TreeMessage::Camera(Motion::ZoomTo(percent / 100.0)));
        }
    }
}

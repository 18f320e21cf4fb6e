//! The parts of the window. They read the state and send messages; they keep only caches and
//! half-typed text.

mod canvas;
mod controls;
mod gestures;
mod help;
mod icicle;
mod inspector;
mod notices;
mod open;
mod overview;
mod status;
mod style;
mod toolbar;
mod workbench;

use eframe::egui::{self, CentralPanel, Frame, Margin, Ui};
use figure::{Ink, Theme};

use crate::message::{Message, Panel};
use crate::paint::{Brush, Glyphs, color};
use crate::state::State;

/// In less height than this, the tree needs it all.
const ROOM_FOR_OVERVIEW: f32 = 300.0;

/// What every panel gets.
pub struct View<'a> {
    pub state: &'a State,
    pub theme: Theme,
    glyphs: &'a mut Glyphs,
    out: &'a mut Vec<Message>,
}

impl View<'_> {
    pub fn send(&mut self, message: impl Into<Message>) {
        self.out.push(message.into());
    }

    pub fn color(&self, ink: Ink) -> egui::Color32 {
        color(self.theme, ink)
    }

    pub fn brush(&mut self, ui: &Ui, area: egui::Rect) -> Brush<'_> {
        Brush::new(ui, area, self.theme, self.glyphs)
    }

    /// A button that is either on or off.
    pub fn switch(
        &mut self,
        ui: &mut Ui,
        is_on: bool,
        label: &str,
        tip: &str,
        message: impl Into<Message>,
    ) {
        if ui
            .selectable_label(is_on, label)
            .on_hover_text(tip)
            .clicked()
        {
            self.send(message);
        }
    }

    pub fn button(&mut self, ui: &mut Ui, label: &str, tip: &str, message: impl Into<Message>) {
        if ui.button(label).on_hover_text(tip).clicked() {
            self.send(message);
        }
    }

    pub fn checkbox(
        &mut self,
        ui: &mut Ui,
        mut is_on: bool,
        label: &str,
        message: impl Into<Message>,
    ) {
        if ui.checkbox(&mut is_on, label).changed() {
            self.send(message);
        }
    }
}

/// Takes up `size` for a picture that is painted by hand.
pub(crate) fn picture(
    ui: &mut Ui,
    size: egui::Vec2,
    sense: egui::Sense,
    name: &str,
) -> egui::Response {
    let response = ui.allocate_response(size, sense);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    response
}

#[derive(Default)]
pub struct Panels {
    pub canvas: canvas::Canvas,
    pub help: help::Help,
    pub debugger: crate::debugger::Panels,
    toolbar: toolbar::Toolbar,
    overview: overview::Overview,
    open: open::OpenForm,
    tools: workbench::Tools,
    /// The edition of the document that the canvas has drawn.
    edition: u64,
    glyphs: Option<Glyphs>,
    applied_theme: Option<Theme>,
}

impl Panels {
    pub(crate) fn show(&mut self, ui: &mut Ui, state: &State, out: &mut Vec<Message>) {
        let (settings, theme) = (&state.settings, state.settings.theme);
        if self.applied_theme.replace(theme) != Some(theme) {
            style::apply(ui, theme);
        }
        let glyphs = self.glyphs.get_or_insert_with(|| Glyphs::new(ui.ctx()));
        glyphs.begin_frame(ui.ctx());
        let view = &mut View {
            state,
            theme,
            glyphs,
            out,
        };
        let bar = Frame::new()
            .fill(view.color(Ink::Paper))
            .inner_margin(Margin::symmetric(10, 6));
        let side = bar.inner_margin(10);

        egui::Panel::top("toolbar")
            .frame(bar)
            .show(ui, |ui| self.toolbar.show(ui, view, &mut self.debugger));
        notices::show(ui, view);
        if let Some(document) = &state.document {
            if std::mem::replace(&mut self.edition, document.edition) != document.edition {
                self.canvas = canvas::Canvas::default();
            }
            egui::Panel::bottom("status")
                .frame(bar)
                .show(ui, |ui| status::show(ui, view, document));
            if settings.shows(Panel::Overview) && ui.available_height() >= ROOM_FOR_OVERVIEW {
                egui::Panel::bottom("overview")
                    .frame(bar)
                    .show(ui, |ui| self.overview.show(ui, view, document));
            }
        }
        // Above the tools, the inspector would have no room for its graph.
        let has_tools = state.tool_on_show().is_some();
        if has_tools {
            show_inspector(ui, view, side);
            self.tools.show(ui, view, bar);
        }
        if settings.shows(Panel::Help) {
            let panel = egui::Panel::left("help")
                .frame(side)
                .resizable(false)
                .exact_size(320.0);
            panel.show(ui, |ui| {
                self.help.show(ui, view, self.canvas.boxes_in_sight)
            });
        }
        self.debugger.panels(ui, view);
        if !has_tools {
            show_inspector(ui, view, side);
        }
        CentralPanel::no_frame()
            .frame(Frame::new().fill(view.color(Ink::Canvas)))
            .show(ui, |ui| match &state.document {
                Some(document) => self.canvas.show(ui, view, document),
                None => {
                    self.canvas.is_complete = true;
                    self.open.show_welcome(ui, view);
                }
            });
        if settings.shows(Panel::Open) {
            self.open.show_dialog(ui, view);
        }
        self.tools.dialogs(ui, view);
    }
}

fn show_inspector(ui: &mut Ui, view: &mut View, frame: Frame) {
    let state = view.state;
    if let Some(document) = &state.document
        && let Some(step) = document.selected
        && state.settings.shows(Panel::Inspector)
    {
        let room = ui.available_width();
        egui::Panel::right("inspector")
            .frame(frame)
            .default_size(room * 0.38)
            .size_range(240.0..=(room - 120.0).max(240.0))
            .show(ui, |ui| inspector::show(ui, view, document, step));
    }
}

//! Arranges the features' panels. Panels read the state and send messages; they keep only caches
//! and half-typed text.

mod help;
pub(crate) mod keys;
mod status;
mod toolbar;

use eframe::egui::{self, CentralPanel, Frame, Margin, Ui};
use figure::{Ink, Theme};

use crate::paint::Glyphs;
use crate::tree::panel::Canvas;
use crate::widgets::{View, style};
use crate::{
    Message, Panel, State, export, findings, inspector, notices, open, source, tools, tree,
};

/// In less height than this, the tree needs it all.
const ROOM_FOR_OVERVIEW: f32 = 300.0;

#[derive(Default)]
pub struct Panels {
    pub canvas: Canvas,
    pub help: help::Help,
    source: source::panel::Pane,
    export: export::panel::ExportForm,
    toolbar: toolbar::Toolbar,
    overview: tree::overview::Overview,
    open: open::panel::OpenForm,
    tools: tools::panel::Tabs,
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
            .show(ui, |ui| self.toolbar.show(ui, view));
        notices::panel::show(ui, view);
        if let Some(document) = &state.document {
            if std::mem::replace(&mut self.edition, document.edition) != document.edition {
                self.canvas = Canvas::default();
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
        findings_and_source(&mut self.source, ui, view);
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
        self.export.show(ui, view);
        notices::panel::confirmation(ui, view);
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
            .show(ui, |ui| inspector::panel::show(ui, view, document, step));
    }
}

fn findings_and_source(source: &mut source::panel::Pane, ui: &mut Ui, view: &mut View) {
    let (debugger, Some(document)) = (&view.state.debugger, &view.state.document) else {
        return;
    };
    let (has_findings, has_source) = (debugger.findings.is_shown, debugger.source.is_shown());
    if !has_findings && !has_source {
        return;
    }
    let room = ui.available_width();
    let frame = Frame::new()
        .fill(view.color(Ink::Paper))
        .inner_margin(Margin::same(10));
    let panel = egui::Panel::left("debugger")
        .frame(frame)
        .default_size(ui.ctx().content_rect().width() * 0.3);
    panel
        .size_range(200.0..=(room * 0.6).max(200.0))
        .show(ui, |ui| {
            ui.take_available_space();
            if has_findings {
                let share = if has_source { 0.5 } else { 1.0 };
                findings::panel::show(ui, view, ui.available_height() * share);
            }
            if has_findings && has_source {
                ui.separator();
            }
            if has_source {
                source.show(ui, view, document);
            }
        });
}

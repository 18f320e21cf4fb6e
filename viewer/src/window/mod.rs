//! Arranges the features' panels. Panels read the state and send messages; they keep only caches,
//! half-typed text and their places.

mod help;
pub(crate) mod keys;
pub(crate) mod legend;
mod panes;
mod remembered;
mod status;
mod tiles;
mod toolbar;

use eframe::egui::{self, CentralPanel, Frame, Margin, Ui};
use figure::{Ink, Theme};

pub use self::panes::Pane;
use self::panes::PaneLayout;
pub use self::remembered::Remembered;
use crate::paint::Glyphs;
use crate::tree::panel::Canvas;
use crate::widgets::{View, style};
use crate::{Message, Panel, State, export, notices, run, tree};

/// In less height than this, the tree needs it all.
const ROOM_FOR_OVERVIEW: f32 = 300.0;

#[derive(Default)]
pub struct Panels {
    pub help: help::Help,
    pub legend: legend::Legend,
    pub contents: tiles::PaneContents,
    pub(crate) layout: PaneLayout,
    /// The user has moved or resized a pane since this was last reset.
    pub(crate) is_layout_edited: bool,
    export: export::panel::ExportForm,
    toolbar: toolbar::Toolbar,
    overview: tree::overview::Overview,
    /// The [`Document::readings`](crate::Document::readings) that the canvas has drawn.
    readings: u64,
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
            legend: (settings.shows(Panel::Legend) && legend::is_due(ui))
                .then(|| legend::LegendEntries::new(state.vocabulary())),
            glyphs,
            out,
        };
        let bar = Frame::new()
            .fill(view.color(Ink::Paper))
            .inner_margin(Margin::symmetric(10, 6));

        egui::Panel::top("toolbar")
            .frame(bar)
            .show(ui, |ui| self.toolbar.show(ui, view));
        notices::panel::show(ui, view);
        run::banner::show(ui, view);
        if let Some(document) = &state.document {
            if std::mem::replace(&mut self.readings, document.readings) != document.readings {
                self.contents.canvas = Canvas::default();
            }
            egui::Panel::bottom("status").frame(bar).show(ui, |ui| {
                status::show(ui, view, document);
                if settings.shows(Panel::Legend) {
                    self.legend.show(ui, view);
                }
            });
            if settings.shows(Panel::Overview)
                && Pane::Tree.is_visible(state)
                && ui.available_height() >= ROOM_FOR_OVERVIEW
            {
                egui::Panel::bottom("overview")
                    .frame(bar)
                    .show(ui, |ui| self.overview.show(ui, view, document));
            }
        }
        if settings.shows(Panel::Help) {
            let boxes_in_sight = self.contents.canvas.boxes_in_sight;
            egui::Panel::left("help")
                .frame(bar.inner_margin(10))
                .resizable(false)
                .exact_size(320.0)
                .show(ui, |ui| self.help.show(ui, view, boxes_in_sight));
        }
        CentralPanel::no_frame()
            .frame(Frame::new().fill(view.color(Ink::Canvas)))
            .show(ui, |ui| {
                self.is_layout_edited |=
                    tiles::show(ui, view, &mut self.layout, &mut self.contents);
            });
        if let Some(entries) = view.legend.take().filter(|new| *new != self.legend.entries) {
            self.legend.entries = entries;
            ui.ctx().request_repaint();
        }
        if settings.shows(Panel::Open) {
            self.contents.open.show_dialog(ui, view);
        }
        self.export.show(ui, view);
        notices::panel::confirmation(ui, view);
    }

    pub(crate) fn reset_layout(&mut self) {
        (self.layout, self.is_layout_edited) = (PaneLayout::default(), true);
    }
}

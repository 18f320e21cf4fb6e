//! The export dialog.

use std::path::Path;

use eframe::egui::{Button, Id, Modal, RadioButton, Ui};
use export::{Format, Options};

use super::{Content, ExportMessage, Request};
use crate::widgets::{View, field, is_entered};
use crate::{Document, Message, Panel, files};

const WIDTH: f32 = 460.0;
const CONTENTS: [(Content, &str); 6] = [
    (Content::Graph, "The selected graph"),
    (Content::Subtree, "Its subtree"),
    (Content::VisibleTree, "The visible tree"),
    (Content::Report, "A report of the findings, as HTML"),
    (Content::JsonLines, "Steps and events as JSON Lines"),
    (Content::Trace, "The trace"),
];
const FORMATS: [(Format, &str); 5] = [
    (Format::Svg, "SVG"),
    (Format::Png, "PNG"),
    (Format::Tikz, "TikZ"),
    (Format::Tex, "TikZ document"),
    (Format::Dot, "DOT"),
];

#[derive(Default)]
pub struct ExportForm {
    /// `None` while the dialog is closed.
    content: Option<Content>,
    path: String,
    /// The document that the path was first suggested for.
    path_for: Option<u64>,
    options: Options,
}

impl ExportForm {
    pub fn show(&mut self, ui: &Ui, view: &mut View) {
        let state = view.state;
        let is_open = state.settings.shows(Panel::Export);
        let Some(document) = state.document.as_ref().filter(|_| is_open) else {
            self.content = None;
            return;
        };
        if self.path_for.replace(document.id) != Some(document.id) {
            self.path.clone_from(&document.name);
        }
        let content = self.content.unwrap_or_else(|| {
            self.choose(
                document
                    .selected
                    .map_or(Content::VisibleTree, |_| Content::Graph),
            )
        });
        let modal = Modal::new(Id::unique("export")).show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            self.form(ui, view, document, content);
        });
        if modal.should_close() {
            view.send(Message::Toggle(Panel::Export));
        }
    }

    fn form(&mut self, ui: &mut Ui, view: &mut View, document: &Document, chosen: Content) {
        ui.heading("Export");
        for (content, label) in CONTENTS {
            let is_possible = document.selected.is_some() || !content.needs_selection();
            let radio = ui.add_enabled(is_possible, RadioButton::new(content == chosen, label));
            if radio
                .on_disabled_hover_text("Select a step first")
                .clicked()
            {
                self.choose(content);
            }
        }
        ui.separator();
        ui.add_enabled_ui(chosen.is_figure(), |ui| {
            ui.horizontal(|ui| {
                for (format, label) in FORMATS {
                    if ui
                        .selectable_label(self.format() == Some(format), label)
                        .clicked()
                    {
                        self.set_extension(format.extension());
                    }
                }
            });
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.options.legend, "With the legend");
                ui.checkbox(&mut self.options.transparent, "Transparent");
            });
        });
        ui.separator();
        let path = field(ui, &mut self.path, "Export to", "a file", WIDTH - 12.0);
        let is_complete =
            !self.path.trim().is_empty() && (self.format().is_some() || !chosen.is_figure());
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            let write = ui.add_enabled(is_complete, Button::new("Write"));
            let write = write.on_disabled_hover_text("Name a file, and choose a format");
            if write.clicked() || (is_complete && is_entered(ui, &path)) {
                view.send(ExportMessage::Write(Request {
                    content: chosen,
                    path: files::typed(&self.path),
                    options: Options {
                        theme: view.theme,
                        ..self.options
                    },
                }));
            }
            view.button(
                ui,
                "Go back",
                "Write nothing (Esc)",
                Message::Toggle(Panel::Export),
            );
        });
    }

    fn format(&self) -> Option<Format> {
        Format::from_path(Path::new(self.path.trim())).ok()
    }

    fn choose(&mut self, content: Content) -> Content {
        self.set_extension(match content {
            Content::Report => "html",
            Content::JsonLines => "jsonl",
            Content::Trace => "gtrace",
            _ => self.format().unwrap_or(Format::Svg).extension(),
        });
        *self.content.insert(content)
    }

    fn set_extension(&mut self, extension: &str) {
        let path = Path::new(self.path.trim()).with_extension(extension);
        self.path = path.to_string_lossy().into();
    }
}

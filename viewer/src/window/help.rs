//! The panel with the frame rate, the number of graphs, and how to use the window.

use std::collections::VecDeque;

use eframe::egui::{Grid, RichText, ScrollArea, Ui};
use figure::text::grouped;

use super::keys::BINDINGS;
use crate::widgets::View;

const POINTER: &[(&str, &str)] = &[
    ("Drag", "Pan"),
    ("Wheel", "Zoom about the pointer"),
    ("Box", "Select and inspect it"),
    ("Right", "The connector collapses; Shift expands far"),
    ("Left", "The connector shows only this subtree"),
    ("Corner", "Hide this graph, or the subtree's"),
    ("Event", "In the inspector: shade its past and future"),
    ("Gap", "In the inspector: show its events"),
    ("Tab", "Drag it to move its pane"),
    ("Line", "In the source: select its next event"),
    ("Strip", "Go to that part of the tree"),
];

#[derive(Default)]
pub struct Help {
    /// What the last frame cost, painting included.
    pub cpu_seconds: Option<f32>,
    /// When the frames of the last second began.
    frames: VecDeque<f64>,
}

impl Help {
    pub fn show(&mut self, ui: &mut Ui, view: &View, boxes_in_sight: usize) {
        let now = ui.input(|input| input.time);
        self.frames.retain(|&began| now - began < 1.0);
        self.frames.push_back(now);
        let cost = self.cpu_seconds.map_or_else(String::new, |seconds| {
            format!(", {:.1} ms each", seconds * 1e3)
        });
        let boxes = view
            .state
            .document
            .as_ref()
            .map_or(0, |document| document.layout.nodes.len());
        ui.spacing_mut().interact_size.y = 16.0;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.heading("Drawing");
            ui.label(format!("Frames a second: {}{cost}", self.frames.len()));
            ui.label(format!(
                "Graphs: {} laid out, {} drawn",
                grouped(boxes as u64),
                grouped(boxes_in_sight as u64)
            ));
            ui.weak("No frame is drawn while nothing changes.");
            table(ui, view, "Pointer", POINTER.iter().copied());
            table(
                ui,
                view,
                "Keys",
                BINDINGS.iter().map(|binding| (binding.shown, binding.help)),
            );
        });
    }
}

fn table<'a>(
    ui: &mut Ui,
    view: &View,
    title: &str,
    rows: impl Iterator<Item = (&'a str, &'a str)>,
) {
    ui.add_space(10.0);
    ui.heading(title);
    Grid::new(title).num_columns(2).show(ui, |ui| {
        for (what, help) in rows {
            ui.label(RichText::new(view.say(what)).monospace());
            ui.add(eframe::egui::Label::new(view.say(help)).wrap());
            ui.end_row();
        }
    });
}

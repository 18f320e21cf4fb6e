//! The panel of tools below the tree, and the dialogs that go with them.

mod dialogs;
mod diff;
mod litmus;
mod questions;
mod run;
mod table;

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{
    self, Frame, Galley, Key, Margin, Response, RichText, Sides, Stroke, TextEdit, TextStyle, Ui,
};
use figure::text::{counted, grouped};
use figure::{Ink, Theme};

pub use self::litmus::examples;
use super::View;
use crate::message::{Message, Panel};
use crate::paint::color;
use crate::workbench::Tool;

const TABS: [(Tool, &str, &str); 6] = [
    (
        Tool::Litmus,
        "Litmus",
        "Edit a litmus test, and explore it without GenMC",
    ),
    (Tool::Run, "Run", "Run GenMC on a program"),
    (
        Tool::Profile,
        "Profile",
        "The lines and variables that make the run big",
    ),
    (
        Tool::Outcomes,
        "Outcomes",
        "The distinct results of the complete executions",
    ),
    (Tool::Find, "Find", "The executions that fit a query"),
    (
        Tool::Diff,
        "Diff",
        "The executions that only one of two runs has",
    ),
];

#[derive(Default)]
pub struct Tools {
    diff: diff::DiffTab,
    export: dialogs::ExportForm,
}

impl Tools {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, frame: Frame) {
        let Some(tool) = view.state.tool_on_show() else {
            return;
        };
        let room = ui.available_height();
        let panel = egui::Panel::bottom("tools")
            .frame(frame)
            .resizable(true)
            .default_size((room * 0.42).min(326.0))
            .size_range(120.0..=(room - 60.0).max(120.0));
        panel.show(ui, |ui| {
            ui.take_available_space();
            tabs(ui, view, tool);
            ui.separator();
            ui.push_id(tool, |ui| match tool {
                Tool::Litmus => litmus::show(ui, view),
                Tool::Run => run::show(ui, view),
                _ if view.state.document.is_none() => {
                    ui.weak("Open a trace, run a program or pick a litmus test first.");
                }
                Tool::Diff => self.diff.show(ui, view),
                _ => questions::show(ui, view, tool),
            });
        });
    }

    pub fn dialogs(&mut self, ui: &Ui, view: &mut View) {
        self.export.show(ui, view);
        dialogs::confirmation(ui, view);
    }
}

fn tabs(ui: &mut Ui, view: &mut View, on_show: Tool) {
    let is_closed = Sides::new().show(
        ui,
        |ui| {
            for (tool, label, tip) in TABS {
                view.switch(ui, tool == on_show, label, tip, Message::ShowTool(tool));
            }
        },
        |ui| ui.button("Close tools").clicked(),
    );
    if is_closed.1 {
        view.send(Message::Toggle(Panel::Tools));
    }
}

/// A line to type in. Its name is for screen readers and tests.
fn field(ui: &mut Ui, text: &mut String, name: &str, hint: &str, width: f32) -> Response {
    let edit = TextEdit::singleline(text)
        .id_salt(name)
        .hint_text(hint)
        .font(TextStyle::Monospace)
        .margin(Margin::symmetric(6, 4))
        .desired_width(width);
    ui.add(edit).accessible_name(name)
}

fn is_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
}

fn tinted(view: &View, text: &str, ink: Ink) -> RichText {
    RichText::new(trace::printable(text)).color(view.color(ink))
}

/// Lays out monospace text without wrapping, with the bytes of `mistake` marked.
fn marked(ui: &Ui, theme: Theme, text: &str, mistake: Option<Range<usize>>) -> Arc<Galley> {
    let plain = TextFormat::simple(
        TextStyle::Monospace.resolve(ui.style()),
        color(theme, Ink::Text),
    );
    let wrong = TextFormat {
        background: color(theme, Ink::ErrorTint),
        underline: Stroke::new(2.0, color(theme, Ink::Error)),
        ..plain.clone()
    };
    // The text may have been edited since the mistake was found.
    let mistake = mistake.filter(|span| text.get(span.clone()).is_some());
    let Range { start, end } = mistake.unwrap_or(text.len()..text.len());
    let mut job = LayoutJob::default();
    job.append(&text[..start], 0.0, plain.clone());
    if start < end {
        job.append(&text[start..end], 0.0, wrong);
        job.append(&text[end..], 0.0, plain);
    } else if end < text.len() {
        job.append(&text[end..], 0.0, plain);
    }
    ui.fonts_mut(|fonts| fonts.layout_job(job))
}

fn progress(counts: runner::Counts) -> String {
    let (complete, blocked) = (grouped(counts.complete), grouped(counts.blocked));
    format!(
        "{}, {complete} complete, {blocked} blocked",
        counted(counts.steps, "step")
    )
}

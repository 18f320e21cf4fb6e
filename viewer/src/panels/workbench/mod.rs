//! The panel of tools below the tree, and the dialogs that go with them.

mod dialogs;
mod diff;
mod litmus;
mod questions;
mod run;
mod table;

use eframe::egui::{self, Frame, Key, Margin, Response, RichText, Sides, TextEdit, TextStyle, Ui};
use figure::Ink;
use figure::text::{counted, grouped};

pub use self::litmus::examples;
use super::View;
use crate::message::{Message, Panel};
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

/// The right half of a tab. It keeps its share when the inspector opens.
fn right_half(ui: &Ui, name: &str) -> egui::Panel {
    let frame = Frame::new().inner_margin(Margin {
        left: 10,
        ..Margin::ZERO
    });
    egui::Panel::right(name)
        .frame(frame)
        .resizable(false)
        .exact_size(ui.available_width() / 2.0)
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

fn progress(counts: runner::Counts) -> String {
    let (complete, blocked) = (grouped(counts.complete), grouped(counts.blocked));
    format!(
        "{}, {complete} complete, {blocked} blocked",
        counted(counts.steps, "step")
    )
}

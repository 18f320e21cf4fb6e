//! The panel of tools below the tree.

use eframe::egui::{self, Frame, Sides, Ui};

use super::Tool;
use crate::questions::diff_panel::DiffTab;
use crate::widgets::View;
use crate::{Message, Panel, litmus, questions, run};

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
pub struct Tabs {
    diff: DiffTab,
}

impl Tabs {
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
                Tool::Litmus => litmus::panel::show(ui, view),
                Tool::Run => run::panel::show(ui, view),
                _ if view.state.document.is_none() => {
                    ui.weak("Open a trace, run a program or pick a litmus test first.");
                }
                Tool::Diff => self.diff.show(ui, view),
                _ => questions::panel::show(ui, view, tool),
            });
        });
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

//! The pane that holds the tool on show.

use eframe::egui::Ui;

use super::Tool;
use crate::questions::diff_panel::DiffTab;
use crate::widgets::View;
use crate::{Message, litmus, questions, run};

const TABS: [(Tool, &str, &str); 6] = [
    (
        Tool::Litmus,
        "Litmus",
        "Edit a litmus test, and explore it without GenMC",
    ),
    (Tool::Run, "Run", "Run GenMC or ISP on a program"),
    (
        Tool::Profile,
        "Profile",
        "The calls, lines and variables that make the run big",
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
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let Some(tool) = view.state.tool_on_show() else {
            return;
        };
        ui.push_id(tool, |ui| match tool {
            Tool::Litmus => litmus::panel::show(ui, view),
            Tool::Run => run::panel::show(ui, view),
            _ if view.state.document.is_none() => {
                ui.weak("Open a trace, run a program or pick a litmus test first.");
            }
            Tool::Diff => self.diff.show(ui, view),
            _ => questions::panel::show(ui, view, tool),
        });
    }
}

pub fn choices(ui: &mut Ui, view: &mut View) {
    let on_show = view.state.tool_on_show();
    for (tool, label, tip) in TABS {
        let is_on = Some(tool) == on_show;
        view.switch(ui, is_on, label, tip, Message::ShowTool(tool));
    }
}

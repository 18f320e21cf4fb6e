//! The inspector's controls.

use eframe::egui::Ui;

use super::{InspectorMessage, OVERLAYS};
use crate::Document;
use crate::camera::Motion;
use crate::stepping::SteppingMessage;
use crate::widgets::{View, options_menu};

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    options_menu(ui, "Show", |ui| switches(ui, view, document));
    let fit = InspectorMessage::Camera(Motion::Fit);
    view.button(ui, "Fit graph", "Show the whole graph", fit);
}

fn switches(ui: &mut Ui, view: &mut View, document: &Document) {
    let style = &document.inspector.style;
    ui.horizontal_wrapped(|ui| {
        view.checkbox(ui, style.po, "po", InspectorMessage::TogglePo);
        view.checkbox(ui, style.rf, "rf", InspectorMessage::ToggleRf);
        view.checkbox(ui, style.co, "co", InspectorMessage::ToggleCo);
        for (relation, name) in OVERLAYS {
            let is_on = view.state.debugger.overlays.contains(&relation);
            view.checkbox(ui, is_on, name, SteppingMessage::ToggleOverlay(relation));
        }
        if document
            .inspector
            .diagram
            .as_ref()
            .is_some_and(|diagram| diagram.is_crowded)
        {
            view.checkbox(
                ui,
                style.far_arrows,
                "Far arrows",
                InspectorMessage::ToggleFarArrows,
            );
        }
        view.checkbox(
            ui,
            style.bookkeeping,
            "Bookkeeping events",
            InspectorMessage::ToggleBookkeeping,
        );
    });
    let graph = document.inspector.cursor.graph(&document.trace.tree);
    ui.horizontal_wrapped(|ui| {
        for thread in graph.threads() {
            let is_shown = !style.hidden_threads.contains(&thread);
            view.checkbox(
                ui,
                is_shown,
                &figure::heading(graph, thread),
                InspectorMessage::ToggleThread(thread),
            );
        }
    });
}

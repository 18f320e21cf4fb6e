//! The bar along the bottom: what the trace holds.

use eframe::egui::{RichText, TextWrapMode, Ui};
use figure::text::counted;
use figure::{Ink, Outcome};
use trace::printable;

use crate::widgets::View;
use crate::{Document, Message, findings};

pub fn show(ui: &mut Ui, view: &mut View, document: &Document) {
    let (tree, run) = (&document.trace.tree, &document.trace.run);
    ui.spacing_mut().interact_size.y = 16.0;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 16.0;
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ui.monospace(&document.name);
        if !run.header.model.is_empty() {
            ui.monospace(printable(&run.header.model));
        }
        ui.monospace(counted(document.reading.summary.steps, "step"));
        for (outcome, count) in Outcome::counts(tree.total()) {
            ui.label(
                RichText::new(outcome.counted(count))
                    .monospace()
                    .color(view.color(outcome.ink())),
            );
        }
        if !run.has_ends() {
            ui.weak("A text log does not say how executions ended.");
        }
        if !run.has_tree() {
            ui.weak("A flat list of executions, with no tree.");
        }
        findings::panel::scan_status(ui, view);
        let state = view.state;
        if state.run.is_running() || state.litmus.is_exploring() {
            if view.state.tool_on_show().is_none() {
                ui.weak("A run is under way; Tools can stop it.");
            }
        } else if (state.follow.as_ref()).is_some_and(|follow| !follow.is_ending()) {
            ui.weak("Following the file, which has no end yet.");
            if ui.link("Stop following").clicked() {
                view.send(Message::StopFollowing);
            }
        }
        // What is being loaded may be out of sight.
        if document.loading_nodes().next().is_some() {
            ui.colored_label(view.color(Ink::Selection), "Loading steps…");
        }
    });
}

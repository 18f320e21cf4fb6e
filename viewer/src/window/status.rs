//! The bar along the bottom: what the trace holds, and the legend.

use eframe::egui::{RichText, Sense, TextWrapMode, Ui, vec2};
use figure::text::counted;
use figure::{Outcome, Transform};
use trace::printable;

use crate::paint::from_vec;
use crate::widgets::{View, picture};
use crate::{Document, Message, Panel};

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
        ui.monospace(counted(tree.step_count() as u64, "step"));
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
    });
    if view.state.settings.shows(Panel::Legend) {
        let legend = figure::legend(ui.available_width().into());
        let size = vec2(
            ui.available_width(),
            legend.bounds().max.y.ceil() as f32 + 1.0,
        );
        let area = picture(ui, size, Sense::hover(), "Key to the picture").rect;
        let mut brush = view.brush(ui, area);
        brush.scene(&legend, Transform::shift(from_vec(area.min.to_vec2())));
        brush.finish(ui);
    }
}

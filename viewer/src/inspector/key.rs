//! The key to the debugger's marks, along the bottom of the inspector's graph.

use eframe::egui::{self, Ui};
use figure::{Ink, Transform, point};

use crate::paint::from_rect;
use crate::widgets::View;

const LINE_PITCH: f64 = 18.0;

pub fn show(ui: &Ui, view: &mut View, area: egui::Rect) {
    let (key, within) = (&view.state.debugger.key, from_rect(area));
    let mut brush = view.brush(ui, area);
    let mut at = point(within.min.x + 1.0, within.max.y - LINE_PITCH / 2.0);
    for entry in key {
        let bounds = entry.bounds();
        if at.x + bounds.max.x > within.max.x {
            at = point(within.min.x + 1.0, at.y - LINE_PITCH);
        }
        let placement = Transform::shift(at);
        brush.block(placement.rect(bounds.expand(2.0)), Ink::Paper);
        brush.scene(entry, placement);
        at.x += bounds.max.x + 12.0;
    }
    brush.finish(ui);
}

//! The strip that shows the whole tree. A click goes there.

use std::ops::Range;

use eframe::egui::{CursorIcon, Sense, Ui, vec2};
use figure::text::{counted, grouped};
use figure::{Ink, Outcome, Rect, Stroke, point};
use trace::StepId;

use super::icicle::Icicle;
use super::{Document, TreeMessage};
use crate::paint::{from_rect, from_vec};
use crate::widgets::{View, picture};

const ICICLE_HEIGHT: f64 = 40.0;
const ENDS_HEIGHT: f64 = 7.0;
const MAX_LEVELS: usize = 10;

#[derive(Default)]
pub struct Overview {
    /// With the document, its reading and the width that it was made for.
    icicle: Option<((u64, u64, usize), Icicle)>,
}

impl Overview {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, document: &Document) {
        let tree = &document.trace.tree;
        let size = vec2(
            ui.available_width(),
            (ICICLE_HEIGHT + ENDS_HEIGHT + 1.0) as f32,
        );
        let response = picture(ui, size, Sense::CLICK, "Overview of the whole tree");
        let area = from_rect(response.rect);
        let key = (
            document.id,
            document.readings,
            (area.width() as usize).max(1),
        );
        self.icicle.take_if(|(made_for, _)| *made_for != key);
        let (_, icicle) = self
            .icicle
            .get_or_insert_with(|| (key, Icicle::new(tree, key.2, MAX_LEVELS)));

        let x_of = |step: u32| {
            (area.min.x + area.width() * f64::from(step) / tree.step_count() as f64).round()
        };
        let band = |steps: &Range<u32>, top: f64, bottom: f64| Rect {
            min: point(x_of(steps.start), area.min.y + top),
            max: point(
                (x_of(steps.end) - 1.0).max(x_of(steps.start) + 1.0),
                area.min.y + bottom,
            ),
        };
        let pitch = (ICICLE_HEIGHT / icicle.levels as f64).floor();
        let colors = [Ink::Extension, Ink::Revisit]
            .map(|ink| view.color(Ink::Paper).lerp_to_gamma(view.color(ink), 0.38));
        let mut brush = view.brush(ui, response.rect.expand(4.0));
        for branch in &icicle.branches {
            let top = branch.level as f64 * pitch;
            brush.tinted_block(
                band(&branch.steps, top, top + pitch - 1.0),
                colors[usize::from(branch.is_revisit)],
            );
        }
        for (column, outcome, share) in &icicle.ends {
            let corner = point(
                area.min.x + *column as f64,
                area.max.y - ENDS_HEIGHT * share.end,
            );
            brush.block(
                Rect::new(corner, point(1.0, ENDS_HEIGHT * (share.end - share.start))),
                outcome.ink(),
            );
        }
        for (step, report) in tree.reports() {
            let outcome = Outcome::of_report(report);
            let x =
                ((x_of(step.0) + x_of(step.0 + 1)) / 2.0).clamp(area.min.x + 2.0, area.max.x - 2.0);
            brush.text(
                point(x - 5.0, area.max.y - ENDS_HEIGHT - 9.0),
                &outcome.sign().to_string(),
                17.0,
                outcome.ink(),
            );
        }
        if let Some(step) = document.selected {
            let subtree = band(&tree.subtree(step), 0.0, area.height()).expand(1.0);
            brush.rect(subtree, 0.0, None, Some(Stroke::solid(Ink::Selection, 2.0)));
        }
        brush.finish(ui);

        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
            return;
        };
        let at = from_vec(pointer.to_vec2()) - area.min;
        let under = ((at.x / area.width() * tree.step_count() as f64) as u32)
            .min(tree.step_count() as u32 - 1);
        let branch = icicle.branches.iter().find(|branch| {
            branch.level == (at.y / pitch) as usize && branch.steps.contains(&under)
        });
        // A report's sign is far wider than its step, so a click near it means the report.
        let mut reported = tree
            .reports()
            .iter()
            .map(|&(step, _)| step)
            .filter(|_| at.y > ICICLE_HEIGHT - 16.0);
        let step = reported.rfind(|step| (x_of(step.0) - area.min.x - at.x).abs() < 6.0);
        let step = step.unwrap_or(StepId(branch.map_or(under, |branch| branch.steps.start)));
        let tip = format!(
            "Step {}, with {} in its subtree",
            grouped(step.0.into()),
            counted(tree.subtree(step).len() as u64, "step")
        );
        if response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text_at_pointer(tip)
            .clicked()
        {
            view.send(TreeMessage::Select(step));
        }
    }
}

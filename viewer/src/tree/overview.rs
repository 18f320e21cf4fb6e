//! The strip that shows the whole tree. A click goes there.

use std::ops::Range;

use eframe::egui::{CursorIcon, Sense, Ui, vec2};
use figure::text::{counted, grouped};
use figure::{Ink, Outcome, Rect, Stroke, point};

use super::icicle::{Ending, Icicle, endings};
use super::{Document, TreeMessage};
use crate::paint::{from_rect, from_vec};
use crate::widgets::{View, picture};

const ICICLE_HEIGHT: f64 = 40.0;
const ENDS_HEIGHT: f64 = 7.0;
const MAX_LEVELS: usize = 10;

#[derive(Default)]
pub struct Overview {
    /// With the document, its layout and the width that it was made for.
    icicle: Option<((u64, u64, usize), Icicle)>,
    /// With the document, its reading and the width.
    endings: Option<((u64, u64, usize), Vec<Ending>)>,
}

impl Overview {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, document: &Document) {
        let (tree, summary) = (&document.trace.tree, &document.reading.summary);
        let size = vec2(
            ui.available_width(),
            (ICICLE_HEIGHT + ENDS_HEIGHT + 1.0) as f32,
        );
        let response = picture(ui, size, Sense::CLICK, "Overview of the whole tree");
        let area = from_rect(response.rect);
        let columns = (area.width() as usize).max(1);
        let key = (document.id, document.layouts, columns);
        self.icicle.take_if(|(made_for, _)| *made_for != key);
        let (_, icicle) =
            (self.icicle).get_or_insert_with(|| (key, Icicle::new(tree, columns, MAX_LEVELS)));
        let key = (document.id, document.readings, columns);
        self.endings.take_if(|(made_for, _)| *made_for != key);
        let (_, endings) = (self.endings).get_or_insert_with(|| (key, endings(document, columns)));

        let steps = summary.steps;
        let x_of = |number: u64| (area.min.x + area.width() * number as f64 / steps as f64).round();
        let band = |steps: &Range<u64>, top: f64, bottom: f64| Rect {
            min: point(x_of(steps.start), area.min.y + top),
            max: point(
                (x_of(steps.end) - 1.0).max(x_of(steps.start) + 1.0),
                area.min.y + bottom,
            ),
        };
        let pitch = (ICICLE_HEIGHT / icicle.levels as f64).floor();
        let colors = [Ink::Extension, Ink::Revisit]
            .map(|ink| view.color(Ink::Paper).lerp_to_gamma(view.color(ink), 0.38));
        let unloaded = view.color(Ink::Subtree);
        let mut brush = view.brush(ui, response.rect.expand(4.0));
        for branch in &icicle.branches {
            let top = branch.level as f64 * pitch;
            let color = branch
                .is_revisit
                .map(|is_revisit| colors[usize::from(is_revisit)]);
            brush.tinted_block(
                band(&branch.numbers, top, top + pitch - 1.0),
                color.unwrap_or(unloaded),
            );
        }
        for (column, outcome, share) in &*endings {
            let corner = point(
                area.min.x + *column as f64,
                area.max.y - ENDS_HEIGHT * share.end,
            );
            brush.block(
                Rect::new(corner, point(1.0, ENDS_HEIGHT * (share.end - share.start))),
                outcome.ink(),
            );
        }
        for &(step, ref report) in &summary.reports {
            let outcome = Outcome::of_report(report);
            let x = ((x_of(step) + x_of(step + 1)) / 2.0).clamp(area.min.x + 2.0, area.max.x - 2.0);
            brush.text(
                point(x - 5.0, area.max.y - ENDS_HEIGHT - 9.0),
                &outcome.sign().to_string(),
                17.0,
                outcome.ink(),
            );
        }
        if let Some(step) = document.selected {
            let subtree = band(&tree.numbers(tree.subtree(step)), 0.0, area.height()).expand(1.0);
            brush.rect(subtree, 0.0, None, Some(Stroke::solid(Ink::Selection, 2.0)));
        }
        brush.finish(ui);

        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
            return;
        };
        let at = from_vec(pointer.to_vec2()) - area.min;
        let under = ((at.x / area.width() * steps as f64) as u64).min(steps - 1);
        let branch = icicle.branches.iter().find(|branch| {
            let is_here =
                branch.level == (at.y / pitch) as usize && branch.numbers.contains(&under);
            is_here && branch.is_revisit.is_some()
        });
        // A report's sign is far wider than its step, so a click near it means the report.
        let reported = summary.reports.iter().map(|&(number, _)| number);
        let mut reported = reported.filter(|_| at.y > ICICLE_HEIGHT - 16.0);
        let number = reported.rfind(|&number| (x_of(number) - area.min.x - at.x).abs() < 6.0);
        let number = number.unwrap_or(branch.map_or(under, |branch| branch.numbers.start));
        let mut tip = format!("Step {}", grouped(number));
        if let Some(step) = tree.step(number) {
            let below = counted(tree.numbers(tree.subtree(step)).end - number, "step");
            tip += &format!(", with {below} in its subtree");
        }
        if response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text_at_pointer(tip)
            .clicked()
        {
            view.send(TreeMessage::SelectNumber(number));
        }
    }
}

//! The grey tag that stands for a collapsed subtree.

use std::ops::Range;

use trace::Tree;

use crate::geometry::{Point, Rect, point};
use crate::outcome::Outcome;
use crate::scene::{Scene, Shape};
use crate::text;
use crate::theme::Ink;

/// The font size of summaries. It is large, since they matter most when zoomed out.
const SUMMARY: f64 = 17.0;
const LINE_PITCH: f64 = 22.0;
/// The wedge that stands for a subtree, and the space after it.
const WEDGE: f64 = 40.0;

/// The size of a range of steps that is not shown, and how its leaves ended.
pub struct Summary(Vec<(String, Ink)>);

impl Summary {
    pub fn new(tree: &Tree, steps: Range<u32>) -> Summary {
        let Range { start, end } = tree.numbers(steps.clone());
        let size = (text::counted(end - start, "step"), Ink::Text);
        let tally = tree.tally(steps);
        let witnesses = (tally.witnesses > 0).then_some((Outcome::Witness, tally.witnesses));
        let ends = Outcome::counts(tally)
            .chain(witnesses)
            .map(|(outcome, count)| (outcome.counted(count), outcome.ink()));
        Summary(std::iter::once(size).chain(ends).collect())
    }

    pub fn size(&self) -> Point {
        let width = self
            .0
            .iter()
            .map(|(line, _)| text::width(line, SUMMARY))
            .fold(0.0, f64::max);
        point(
            WEDGE + width + 10.0,
            (self.0.len() as f64 * LINE_PITCH + 12.0).max(30.0),
        )
    }

    /// `apex` is the middle of its left side.
    pub fn draw(self, apex: Point, scene: &mut Scene) {
        let size = self.size();
        let body = Rect::new(
            apex + point(WEDGE - 6.0, -size.y / 2.0),
            point(size.x - WEDGE + 6.0, size.y),
        );
        let base = |y: f64| point(body.min.x + 1.5, y);
        scene.shapes.push(Shape::Triangle {
            corners: [apex, base(body.min.y + 0.6), base(body.max.y - 0.6)],
            fill: Ink::Subtree,
        });
        scene.rect(body, 4.0, Some(Ink::Subtree), None);
        let top = apex.y - (self.0.len() - 1) as f64 * LINE_PITCH / 2.0;
        for (rank, (line, ink)) in self.0.into_iter().enumerate() {
            scene.text(
                point(apex.x + WEDGE, top + rank as f64 * LINE_PITCH),
                line,
                SUMMARY,
                ink,
            );
        }
    }
}

//! What stands between and after boxes: edges, their captions, and summaries of collapsed subtrees.

use std::ops::Range;

use trace::{Link, Name, StepId, StepKind, Tree, printable};

use crate::geometry::{Point, Rect, point};
use crate::outcome::Outcome;
use crate::scene::{Scene, Shape, Stroke};
use crate::text::{self, CAPTION};
use crate::theme::Ink;

/// The font size of summaries. It is large, since they matter most when zoomed out.
const SUMMARY: f64 = 17.0;
const LINE_PITCH: f64 = 22.0;
/// The wedge that stands for a subtree, and the space after it.
const WEDGE: f64 = 40.0;
/// From a caption's right end to its box.
const CAPTION_GAP: f64 = 15.0;
pub const CAPTION_HEIGHT: f64 = 34.0;

pub fn edge_stroke(is_revisit: bool) -> Stroke {
    if is_revisit {
        Stroke::dashed(Ink::Revisit, 1.8)
    } else {
        Stroke::solid(Ink::Extension, 1.8)
    }
}

/// A revisit's kind and its events, such as `backward revisit` and `rf (2, 2) → (1, 1)`.
pub fn revisit_caption(tree: &Tree, step: StepId) -> Option<[String; 2]> {
    let delta = tree.delta(step);
    let (kind, relation) = match delta.kind {
        StepKind::Extension | StepKind::Whole => return None,
        StepKind::ForwardRead => ("forward revisit", "rf"),
        StepKind::ForwardWrite => ("forward revisit", "co"),
        StepKind::OtherRevisit if delta.kind_name != Name::EMPTY => {
            (tree.tables().name(delta.kind_name), "rf")
        }
        kind => (kind.name(), "rf"),
    };
    let events = match delta.cause {
        Link::None => delta.event.to_string(),
        cause => format!("{relation} {cause} → {}", delta.event),
    };
    Some([text::one_line(&printable(kind), 28), events])
}

pub fn caption_width(tree: &Tree, step: StepId) -> f64 {
    let lines = revisit_caption(tree, step).into_iter().flatten();
    lines
        .map(|line| text::width(&line, CAPTION) + CAPTION_GAP)
        .fold(0.0, f64::max)
}

/// Writes above and below the edge that arrives at `tip`.
pub fn draw_caption(tree: &Tree, step: StepId, tip: Point, scene: &mut Scene) {
    for (line, y) in revisit_caption(tree, step)
        .into_iter()
        .flatten()
        .zip([-10.0, 10.5])
    {
        scene.text(
            tip + point(-CAPTION_GAP - text::width(&line, CAPTION), y),
            line,
            CAPTION,
            Ink::Revisit,
        );
    }
}

/// The size of a range of steps that is not shown, and how its leaves ended.
pub struct Summary(Vec<(String, Ink)>);

impl Summary {
    pub fn new(tree: &Tree, steps: Range<u32>) -> Summary {
        let size = (text::counted(steps.len() as u64, "step"), Ink::Text);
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

//! The edges between boxes, and the captions of revisits.

use trace::{Link, Name, StepId, StepKind, Tree, printable};

use crate::geometry::{Point, point};
use crate::scene::{Scene, Stroke};
use crate::text::{self, CAPTION};
use crate::theme::Ink;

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
        StepKind::OtherRevisit if delta.kind_name != Name::EMPTY => (
            tree.tables().name(delta.kind_name),
            tree.tables().vocabulary().link,
        ),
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

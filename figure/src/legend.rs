//! The key to a figure.

use trace::End;

use crate::execution::{CONFLICT, TileKind};
use crate::geometry::{Rect, Transform, point};
use crate::graph::arrows::Relation;
use crate::graph::changes::EventChange;
use crate::graph::diagram::PO;
use crate::graph::rows::EventFrame;
use crate::outcome::Outcome;
use crate::scene::{Scene, Shape, Stroke};
use crate::text::CAPTION;
use crate::theme::Ink;
use crate::tree::edges::edge_stroke;

const SAMPLE_WIDTH: f64 = 24.0;
const LINE_PITCH: f64 = 20.0;
const ENTRY_SPACING: f64 = 15.0;

#[derive(Clone, Copy)]
enum Sample {
    Arrow(Stroke),
    Event(EventFrame),
    Tile(TileKind),
    Sign(Outcome),
}

/// Every kind of arrow, mark and outcome that a tree can have, in lines of at most `width`.
pub fn legend(width: f64) -> Scene {
    let entries = tree_samples().map(|(sample, words)| sample.entry(words));
    wrap_legend(entries, width)
}

/// An entry for each kind of arrow, mark and outcome that is among `shapes`. Each has the middle
/// of its left end at the origin.
pub fn legend_entries<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Vec<Scene> {
    let samples = tree_samples().chain(execution_samples());
    let mut samples: Vec<_> = samples.map(|entry| (entry, false)).collect();
    for shape in shapes {
        for ((sample, _), is_shown) in &mut samples {
            *is_shown = *is_shown || sample.explains(shape);
        }
    }
    (samples.into_iter().filter(|&(_, is_shown)| is_shown))
        .map(|((sample, words), _)| sample.entry(words))
        .collect()
}

/// Sets entries side by side, in lines of at most `width`.
pub fn wrap_legend(entries: impl IntoIterator<Item = Scene>, width: f64) -> Scene {
    let (mut scene, mut at) = (Scene::default(), point(0.0, LINE_PITCH / 2.0));
    for entry in entries {
        let entry_width = entry.bounds().max.x;
        if at.x > 0.0 && at.x + entry_width > width {
            at = point(0.0, at.y + LINE_PITCH);
        }
        scene.append(entry, Transform::shift(at));
        at.x += entry_width + ENTRY_SPACING;
    }
    scene
}

fn tree_samples() -> impl Iterator<Item = (Sample, &'static str)> {
    let changed = |change| Sample::Event(EventFrame::of(Some(change), None, false));
    let reported = Sample::Event(EventFrame::of(None, Some(Outcome::Error), false));
    let samples = [
        (Sample::Arrow(edge_stroke(false)), "extension"),
        (Sample::Arrow(edge_stroke(true)), "revisit"),
        (Sample::Arrow(PO), "po"),
        (Sample::Arrow(Relation::Rf.stroke()), "rf"),
        (Sample::Arrow(Relation::Co.stroke()), "co"),
        (changed(EventChange::Added), "new"),
        (changed(EventChange::Repointed), "re-pointed"),
        (changed(EventChange::Deleted), "deleted"),
        (reported, "reported"),
    ];
    let ends = [
        End::Complete,
        End::Blocked,
        End::Moot,
        End::Inconsistent,
        End::Superseded,
    ];
    let outcomes = (ends.map(Outcome::Ended).into_iter()).chain([Outcome::Warning, Outcome::Error]);
    let signs = outcomes.map(|outcome| (Sample::Sign(outcome), outcome.word()));
    samples.into_iter().chain(signs)
}

fn execution_samples() -> [(Sample, &'static str); 9] {
    let arrow = |relation: Relation| Sample::Arrow(relation.stroke());
    [
        (arrow(Relation::WeakRf), "rf that does not synchronise"),
        (arrow(Relation::Fr), "fr: read before this write"),
        (arrow(Relation::Sw), "sw"),
        (arrow(Relation::Hb), "hb"),
        (Sample::Arrow(CONFLICT), "conflict"),
        (Sample::Tile(TileKind::Failure), "goes wrong"),
        (Sample::Tile(TileKind::TooWeak), "too weak"),
        (Sample::Tile(TileKind::Fix), "fix"),
        (Sample::Tile(TileKind::Gap), "left out"),
    ]
}

impl Sample {
    fn explains(self, shape: &Shape) -> bool {
        match (self, shape) {
            // A stroke's width only stresses it.
            (Sample::Arrow(own), Shape::Line { stroke, .. }) => {
                own.ink == stroke.ink && own.dash.is_some() == stroke.dash.is_some()
            }
            (Sample::Event(frame), Shape::Text { text, .. }) => text.chars().eq(frame.sign()),
            (Sample::Tile(kind), &Shape::Rect { fill, stroke, .. }) => {
                kind.paint() == (fill, stroke)
            }
            (Sample::Sign(outcome), Shape::Text { text, ink, .. }) => {
                *ink == outcome.ink() && text.starts_with(outcome.sign())
            }
            _ => false,
        }
    }

    fn entry(self, words: &str) -> Scene {
        let (mut scene, left) = (Scene::default(), point(0.0, 0.0));
        let small_box = Rect::new(point(8.0, -7.0), point(16.0, 14.0));
        let mut width = SAMPLE_WIDTH;
        match self {
            Sample::Arrow(stroke) => scene.arrow(vec![left, point(width, 0.0)], stroke),
            Sample::Event(frame) => frame.draw(small_box, &mut scene),
            Sample::Tile(kind) => kind.draw(small_box, &mut scene),
            Sample::Sign(outcome) => {
                scene.text(left, outcome.sign(), CAPTION, outcome.ink());
                width = 7.0;
            }
        }
        scene.text(point(width + 5.0, 0.0), words, CAPTION, Ink::Muted);
        scene
    }
}

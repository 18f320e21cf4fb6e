//! The key to a figure.

use trace::{End, Vocabulary};

use crate::execution::{CONFLICT, TileKind, WAITS_FOR};
use crate::geometry::{Rect, Transform, point};
use crate::graph::arrows::Relation;
use crate::graph::changes::EventChange;
use crate::graph::diagram::PO;
use crate::graph::rows::EventFrame;
use crate::graph::ties::{GROUP, Tie, UNORDERED};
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
    /// Without a head.
    Line(Stroke),
    Frame(Stroke),
    Event(EventFrame),
    Tile(TileKind),
    Sign(Outcome),
}

/// Every kind of arrow, mark and outcome that a tree can have, in lines of at most `width`.
pub fn legend(width: f64) -> Scene {
    legend_in(&Vocabulary::SHARED_MEMORY, width)
}

/// [`legend`] for the trees of any explorer.
pub fn legend_in(vocabulary: &Vocabulary, width: f64) -> Scene {
    let samples = tree_samples(vocabulary).into_iter();
    wrap_legend(samples.map(|(sample, words)| sample.entry(words)), width)
}

/// An entry for each kind of arrow, mark and outcome that is among `shapes`. Each has the middle
/// of its left end at the origin.
pub fn legend_entries<'a>(
    vocabulary: &Vocabulary,
    shapes: impl IntoIterator<Item = &'a Shape>,
) -> Vec<Scene> {
    let samples = tree_samples(vocabulary)
        .into_iter()
        .chain(execution_samples(vocabulary));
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

fn tree_samples(vocabulary: &Vocabulary) -> Vec<(Sample, &'static str)> {
    let changed = |change| Sample::Event(EventFrame::of(Some(change), None, false));
    let reported = Sample::Event(EventFrame::of(None, Some(Outcome::Error), false));
    let (extension, revisit) = (edge_stroke(false), edge_stroke(true));
    let link = (Sample::Arrow(Relation::Rf.stroke()), vocabulary.link);
    let mut ends = vec![End::Complete, End::Blocked];
    let mut samples = if vocabulary.has_memory {
        ends.extend([End::Moot, End::Inconsistent, End::Superseded]);
        vec![
            (Sample::Arrow(extension), "extension"),
            (Sample::Arrow(revisit), "revisit"),
            (Sample::Arrow(PO), "po"),
            link,
            (Sample::Arrow(Relation::Co.stroke()), "co"),
            (changed(EventChange::Added), "new"),
            (changed(EventChange::Repointed), "re-pointed"),
            (changed(EventChange::Deleted), "deleted"),
        ]
    } else {
        vec![
            (Sample::Arrow(extension), "next step"),
            link,
            (Sample::Arrow(revisit), "another match"),
            (Sample::Arrow(Tie::Order.stroke()), vocabulary.order),
            (Sample::Line(UNORDERED), "program order only"),
            (Sample::Arrow(Tie::Request.stroke()), "request to its wait"),
            (changed(EventChange::Added), "new"),
        ]
    };
    samples.push((reported, "reported"));
    let outcomes = (ends.into_iter().map(Outcome::Ended)).chain([Outcome::Warning, Outcome::Error]);
    samples.extend(outcomes.map(|outcome| (Sample::Sign(outcome), outcome.word())));
    samples
}

fn execution_samples(vocabulary: &Vocabulary) -> Vec<(Sample, &'static str)> {
    let arrow = |relation: Relation| Sample::Arrow(relation.stroke());
    let mut samples = if vocabulary.has_memory {
        vec![
            (arrow(Relation::WeakRf), "rf that does not synchronise"),
            (arrow(Relation::Fr), "fr: read before this write"),
            (arrow(Relation::Sw), "sw"),
            (arrow(Relation::Hb), "hb"),
            (Sample::Arrow(CONFLICT), "conflict"),
        ]
    } else {
        vec![
            (Sample::Frame(GROUP), "one collective"),
            (arrow(Relation::Hb), "ordered through a match"),
            (Sample::Arrow(WAITS_FOR), "waits for"),
            (Sample::Arrow(CONFLICT), "conflict"),
        ]
    };
    samples.extend([
        (Sample::Tile(TileKind::Failure), "goes wrong"),
        (Sample::Tile(TileKind::TooWeak), "too weak"),
        (Sample::Tile(TileKind::Fix), "fix"),
        (Sample::Tile(TileKind::Gap), "left out"),
    ]);
    samples
}

impl Sample {
    fn explains(self, shape: &Shape) -> bool {
        match (self, shape) {
            // A stroke's width only stresses it.
            (Sample::Arrow(own) | Sample::Line(own), Shape::Line { stroke, .. }) => {
                own.ink == stroke.ink && own.dash.is_some() == stroke.dash.is_some()
            }
            (Sample::Frame(own), Shape::Rect { stroke, .. }) => *stroke == Some(own),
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
            Sample::Line(stroke) => scene.line(vec![left, point(width, 0.0)], stroke),
            Sample::Frame(stroke) => scene.rect(small_box, 5.0, None, Some(stroke)),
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

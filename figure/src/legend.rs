//! The key to a figure.

use trace::End;

use crate::geometry::{Point, Rect, point};
use crate::graph::arrows::Relation;
use crate::graph::changes::EventChange;
use crate::graph::rows::EventFrame;
use crate::outcome::Outcome;
use crate::scene::{Scene, Stroke};
use crate::text::{self, CAPTION};
use crate::theme::Ink;
use crate::tree::edges::edge_stroke;

const SAMPLE_WIDTH: f64 = 24.0;
const LINE_PITCH: f64 = 20.0;

enum Sample {
    Arrow(Stroke),
    Event(EventFrame),
    Sign(Outcome),
}

/// Every kind of arrow, mark and outcome, in lines of at most `width`.
pub fn legend(width: f64) -> Scene {
    let marked = |mark| Sample::Event(EventFrame::of(Some(mark), None, false));
    let samples = [
        (Sample::Arrow(edge_stroke(false)), "extension"),
        (Sample::Arrow(edge_stroke(true)), "revisit"),
        (Sample::Arrow(Stroke::solid(Ink::Po, 1.0)), "po"),
        (Sample::Arrow(Relation::Rf.stroke()), "rf"),
        (Sample::Arrow(Relation::Co.stroke()), "co"),
        (marked(EventChange::Added), "new"),
        (marked(EventChange::Repointed), "re-pointed"),
        (marked(EventChange::Deleted), "deleted"),
        (
            Sample::Event(EventFrame::of(None, Some(Outcome::Error), false)),
            "reported",
        ),
    ];
    let ends = [
        End::Complete,
        End::Blocked,
        End::Moot,
        End::Inconsistent,
        End::Superseded,
    ]
    .map(Outcome::Ended);
    let signs = ends
        .into_iter()
        .chain([Outcome::Warning, Outcome::Error])
        .map(|outcome| (Sample::Sign(outcome), outcome.word()));

    let mut scene = Scene::default();
    let mut at = point(0.0, LINE_PITCH / 2.0);
    for (sample, word) in samples.into_iter().chain(signs) {
        let sample_width = if matches!(sample, Sample::Sign(_)) {
            7.0
        } else {
            SAMPLE_WIDTH
        };
        let entry_width = sample_width + 5.0 + text::width(word, CAPTION);
        if at.x > 0.0 && at.x + entry_width > width {
            at = point(0.0, at.y + LINE_PITCH);
        }
        sample.draw(at, &mut scene);
        scene.text(
            at + point(sample_width + 5.0, 0.0),
            word,
            CAPTION,
            Ink::Muted,
        );
        at.x += entry_width + 15.0;
    }
    scene
}

impl Sample {
    fn draw(self, left: Point, scene: &mut Scene) {
        match self {
            Sample::Arrow(stroke) => {
                scene.arrow(vec![left, left + point(SAMPLE_WIDTH, 0.0)], stroke)
            }
            Sample::Event(frame) => {
                frame.draw(Rect::new(left + point(8.0, -7.0), point(16.0, 14.0)), scene)
            }
            Sample::Sign(outcome) => scene.text(left, outcome.sign(), CAPTION, outcome.ink()),
        }
    }
}

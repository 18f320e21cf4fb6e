//! Draws the inspector's picture with the debugger's shading, rings and badges.

use std::collections::BTreeMap;

use analysis::findings::{Explanation, FindingKind};
use figure::text::{self, CAPTION};
use figure::{Drawing, Ink, Point, Rect, Scene, Stroke, Transform, point};
use rustc_hash::FxHashSet;
use trace::{Pos, Tree, Vocabulary};

use super::Arranged;
use crate::stepping::Execution;

/// A fill and an outline around one or more events.
type Outline = (Option<Ink>, Stroke);

const BEFORE: Outline = (Some(Ink::ExtensionTint), Stroke::solid(Ink::Extension, 0.8));
const AFTER: Outline = (Some(Ink::BlockedTint), Stroke::dashed(Ink::Blocked, 1.0));
const SELECTED: Outline = (None, Stroke::solid(Ink::Selection, 2.5));
const SAME_LINE: Outline = (None, Stroke::dashed(Ink::Selection, 1.2));
const WRITE: Outline = (None, Stroke::solid(Ink::Rf, 2.0));
const REQUEST: Outline = (None, Stroke::solid(Ink::Co, 2.0));
const ROUND: Outline = (None, Stroke::dashed(Ink::Sw, 2.0));
const BADGE_TEXT: f64 = 10.5;
const SAMPLE: Point = point(22.0, 12.0);

/// The colours of a finding's text, and of what is behind that.
pub fn inks(kind: FindingKind) -> (Ink, Ink) {
    match kind {
        FindingKind::Error | FindingKind::Deadlock => (Ink::Error, Ink::ErrorTint),
        FindingKind::Blocked => (Ink::Muted, Ink::Event),
        _ => (Ink::Blocked, Ink::BlockedTint),
    }
}

/// Explains one kind of mark.
#[derive(Debug)]
pub struct LegendEntry {
    pub scene: Scene,
    /// Where the picture has such marks.
    pub places: Vec<Rect>,
}

pub fn annotated(
    tree: &Tree,
    arranged: &Arranged,
    execution: &Execution,
    finding: Option<&Explanation>,
) -> (Drawing, Vec<LegendEntry>) {
    let vocabulary = tree.tables().vocabulary();
    let mut annotator = Annotator {
        vocabulary,
        places: arranged.events().collect(),
        drawing: Drawing::default(),
        legend: Vec::new(),
    };
    if !execution.is_stepping {
        let rows = arranged.rows();
        let before = vocabulary.order.replace('-', " ");
        let after = before.replace("before", "after");
        annotator.shade(&rows, &execution.before, BEFORE, &before);
        annotator.shade(&rows, &execution.after, AFTER, &after);
    }
    let graph = arranged.drawing_so_far(tree, |event| execution.has_run(event));
    annotator.drawing.append(graph, Transform::IDENTITY);
    annotator.ring_event(tree, execution);
    annotator.mark_latest_events(execution);
    if let Some(finding) = finding {
        annotator.number_marks(finding);
    }
    annotator.mark_choices(execution);
    (annotator.drawing, annotator.legend)
}

struct Annotator {
    vocabulary: &'static Vocabulary,
    places: BTreeMap<Pos, Rect>,
    drawing: Drawing,
    legend: Vec<LegendEntry>,
}

impl Annotator {
    /// Adds an entry to the legend, for a sample to be drawn into.
    fn explain(&mut self, words: &str, places: Vec<Rect>) -> &mut Scene {
        let scene = Scene::default();
        let scene = &mut self.legend.push_mut(LegendEntry { scene, places }).scene;
        scene.text(point(SAMPLE.x + 5.0, 0.0), words, CAPTION, Ink::Muted);
        scene
    }

    fn frame(&mut self, rects: Vec<Rect>, (fill, stroke): Outline, words: &str) {
        if !rects.is_empty() && !words.is_empty() {
            let sample = Rect::new(point(0.0, -SAMPLE.y / 2.0), SAMPLE);
            self.explain(words, rects.clone())
                .rect(sample, 3.0, fill, Some(stroke));
        }
        for rect in rects {
            self.drawing.scene.rect(rect, 7.0, fill, Some(stroke));
        }
    }

    /// A band for each run of a thread's rows; as hb takes in po, that is one for each thread. It
    /// covers a gap only if all of that is in it.
    fn shade(
        &mut self,
        rows: &[(Vec<Pos>, Rect)],
        shaded: &FxHashSet<Pos>,
        frame: Outline,
        words: &str,
    ) {
        let (mut bands, mut growing) = (Vec::<Rect>::new(), BTreeMap::<u32, usize>::new());
        for (events, rect) in rows {
            let Some(first) = events.first() else {
                continue;
            };
            if events.iter().any(|event| event.thread != first.thread) {
                continue;
            } else if events.iter().all(|event| shaded.contains(event)) {
                let band = *growing.entry(first.thread).or_insert(bands.len());
                bands.extend((band == bands.len()).then_some(*rect));
                bands[band] = bands[band].union(*rect);
            } else {
                growing.remove(&first.thread);
            }
        }
        // A heading stands just above the first row.
        let widened = |band: &Rect| Rect {
            min: band.min - point(6.0, 3.0),
            max: band.max + point(6.0, 5.0),
        };
        self.frame(bands.iter().map(widened).collect(), frame, words);
    }

    fn ring(&mut self, events: impl IntoIterator<Item = Pos>, frame: Outline, words: &str) {
        let rects = events
            .into_iter()
            .filter_map(|event| self.places.get(&event));
        self.frame(rects.map(|rect| rect.expand(2.5)).collect(), frame, words);
    }

    fn ring_event(&mut self, tree: &Tree, execution: &Execution) {
        let graph = execution.graph(tree);
        let Some(event) = execution.event.and_then(|event| graph.get(event)) else {
            return;
        };
        if let Some(round) = &execution.round {
            self.ring(round.arrivals.iter().copied(), ROUND, "same barrier round");
        } else {
            let is_alone = execution.is_stepping || !event.source.is_known();
            let others = graph.events().filter(|other| {
                !is_alone
                    && other.source == event.source
                    && other.pos != event.pos
                    && !execution.partners.contains(&other.pos)
            });
            self.ring(others.map(|other| other.pos), SAME_LINE, "same line");
            self.ring(event.rf(), WRITE, "its write");
            self.ring(execution.partners.iter().copied(), WRITE, "its partners");
            let waiting = execution.requests.iter().chain(&execution.waits);
            self.ring(waiting.copied(), REQUEST, "its requests or waits");
        }
        self.ring([event.pos], SELECTED, "");
    }

    /// At the last event that is shown of those that each thread has run.
    fn mark_latest_events(&mut self, execution: &Execution) {
        let pointer = |scene: &mut Scene, at| scene.centered_text(at, '▶', 15.0, Ink::Selection);
        let places = execution
            .latest_events
            .iter()
            .filter_map(|(&thread, &latest)| {
                let mut past = self.places.range(Pos::new(thread, 0)..=latest);
                past.next_back().map(|(_, &rect)| rect)
            });
        let places: Vec<Rect> = places.collect();
        for rect in &places {
            pointer(
                &mut self.drawing.scene,
                rect.left_center() - point(9.0, 0.0),
            );
        }
        let words = text::reworded(self.vocabulary, "a thread stands here");
        pointer(self.explain(&words, places), point(SAMPLE.x - 5.0, 0.0));
    }

    fn mark_choices(&mut self, execution: &Execution) {
        let (inks, mut places) = ((Ink::Revisit, Ink::RevisitTint), Vec::new());
        for (&read, choices) in &execution.choices {
            if let Some(&rect) = self.places.get(&read).filter(|_| execution.has_run(read)) {
                let corner = point(rect.max.x - 26.0, rect.min.y - 2.0);
                let count = format!("⇄{}", choices.len());
                badge(&mut self.drawing.scene, corner, &count, inks);
                places.push(rect);
            }
        }
        badge(
            self.explain("other choices", places),
            point(SAMPLE.x - 7.0, 0.0),
            "⇄",
            inks,
        );
    }

    fn number_marks(&mut self, finding: &Explanation) {
        let mut numbers = BTreeMap::<Pos, Vec<String>>::new();
        for (index, mark) in finding.marks.iter().enumerate() {
            if let Some(event) = mark.event {
                numbers
                    .entry(event)
                    .or_default()
                    .push((index + 1).to_string());
            }
        }
        let (ink, _) = inks(finding.kind);
        for (event, numbers) in numbers {
            if let Some(rect) = self.places.get(&event) {
                self.drawing
                    .scene
                    .rect(*rect, 5.0, None, Some(Stroke::solid(ink, 1.3)));
                badge(
                    &mut self.drawing.scene,
                    rect.min - point(1.0, 2.0),
                    &numbers.join(","),
                    (Ink::Paper, ink),
                );
            }
        }
    }
}

fn badge(scene: &mut Scene, center: Point, label: &str, (ink, fill): (Ink, Ink)) {
    let size = point(text::width(label, BADGE_TEXT) + 7.0, 13.0);
    scene.rect(Rect::around(center, size), 6.5, Some(fill), None);
    scene.centered_text(center, label, BADGE_TEXT, ink);
}

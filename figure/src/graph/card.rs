//! The box around a graph: its steps above, and below it what was reported and how it ended.

use trace::{Cursor, Pos, Tree};

use super::arrows::Overlay;
use super::diagram::Diagram;
use super::rows::Row;
use super::style::GraphStyle;
use crate::drawing::{Drawing, Subject};
use crate::geometry::{Point, Rect, Transform, point};
use crate::outcome::Outcome;
use crate::scene::{Scene, Stroke};
use crate::span::Span;
use crate::text::{self, CAPTION};
use crate::theme::Ink;

pub const HEADER_HEIGHT: f64 = 24.0;
const PADDING: f64 = 11.0;
/// Left free at the top right, for a window's buttons.
const BUTTON_ROOM: f64 = 46.0;
const NOTE_PITCH: f64 = 23.0;
const NOTE_INSET: f64 = 4.0;

/// A band along the bottom.
#[derive(Clone, Debug)]
struct Note {
    text: String,
    inks: (Ink, Ink),
}

/// Its top left corner is the origin.
#[derive(Clone, Debug)]
pub struct Card {
    /// `None` if the graph is hidden.
    pub diagram: Option<Diagram>,
    pub size: Point,
    title: String,
    notes: Vec<Note>,
    outcome: Option<Outcome>,
}

impl Card {
    pub fn new(tree: &Tree, cursor: &mut Cursor, span: Span, style: &GraphStyle) -> Card {
        Card::with_overlay(tree, cursor, span, style, &Overlay::default())
    }

    pub(crate) fn with_overlay(
        tree: &Tree,
        cursor: &mut Cursor,
        span: Span,
        style: &GraphStyle,
        overlay: &Overlay,
    ) -> Card {
        let diagram = Diagram::with_overlay(tree, cursor, span, style, overlay);
        let (title, notes) = (title(tree, span), notes(tree, span));
        let widths = notes.iter().map(|note| text::width(&note.text, CAPTION));
        let width = widths
            .fold(diagram.size().x, f64::max)
            .max(text::width(&title, CAPTION) + BUTTON_ROOM - PADDING);
        let footer = if notes.is_empty() {
            0.0
        } else {
            notes.len() as f64 * NOTE_PITCH + 1.0
        };
        let size = point(
            width + 2.0 * PADDING,
            HEADER_HEIGHT + diagram.size().y + PADDING + footer,
        );
        Card {
            diagram: Some(diagram),
            size,
            title,
            notes,
            outcome: Outcome::of_span(tree, span),
        }
    }

    /// The smallest box: its steps, and the sign of its outcome.
    pub fn without_graph(tree: &Tree, span: Span) -> Card {
        let outcome = Outcome::of_span(tree, span);
        let title = outcome.map_or_else(
            || title(tree, span),
            |outcome| format!("{} {}", outcome.sign(), title(tree, span)),
        );
        let size = point(
            PADDING + text::width(&title, CAPTION) + BUTTON_ROOM + 6.0,
            HEADER_HEIGHT,
        );
        Card {
            diagram: None,
            size,
            title,
            notes: Vec::new(),
            outcome,
        }
    }

    pub(crate) fn show_as_reported(&mut self, event: Pos, outcome: Outcome) {
        let columns = self
            .diagram
            .iter_mut()
            .flat_map(|diagram| &mut diagram.columns);
        for row in columns.flat_map(|column| &mut column.rows) {
            if let Row::Event { pos, reported, .. } = row
                && *pos == event
            {
                reported.get_or_insert(outcome);
            }
        }
    }

    /// Takes the diagram's coordinates to the card's.
    pub fn diagram_placement(&self) -> Transform {
        let width = self
            .diagram
            .as_ref()
            .map_or(0.0, |diagram| diagram.size().x);
        Transform::shift(point((self.size.x - width) / 2.0, HEADER_HEIGHT))
    }

    pub fn scene(&self, tree: &Tree) -> Scene {
        self.drawing(tree).scene
    }

    /// The box is its first node.
    pub fn drawing(&self, tree: &Tree) -> Drawing {
        let mut drawing = Drawing::default();
        let border = match self.outcome {
            Some(Outcome::Error) => Stroke::solid(Ink::Error, 2.2),
            Some(Outcome::Witness) => Stroke::solid(Ink::Complete, 3.0),
            Some(outcome) => Stroke::solid(outcome.ink(), 1.3),
            None => Stroke::solid(Ink::Border, 1.0),
        };
        let outline = Rect::new(Point::default(), self.size);
        drawing.node(Subject::Other, |scene| {
            scene.rect(outline, 8.0, Some(Ink::Paper), Some(border))
        });
        let ink = self
            .outcome
            .filter(|_| self.diagram.is_none())
            .map_or(Ink::Muted, Outcome::ink);
        drawing.scene.text(
            point(PADDING, HEADER_HEIGHT / 2.0),
            &self.title,
            CAPTION,
            ink,
        );
        if let Some(diagram) = &self.diagram {
            drawing.append(
                diagram.drawing_so_far(tree, |_| true),
                self.diagram_placement(),
            );
        }
        let scene = &mut drawing.scene;
        for (rank, note) in self.notes.iter().rev().enumerate() {
            let top = self.size.y - 1.0 - (rank + 1) as f64 * NOTE_PITCH;
            let band = Rect::new(
                point(NOTE_INSET, top),
                point(self.size.x - 2.0 * NOTE_INSET, NOTE_PITCH - 3.0),
            );
            scene.rect(band, 5.0, Some(note.inks.1), None);
            scene.centered_text(band.center(), &note.text, CAPTION, note.inks.0);
        }
        drawing
    }
}

fn title(tree: &Tree, span: Span) -> String {
    let (first, last) = (tree.number(span.first), tree.number(span.last));
    if first == last {
        format!("#{first}")
    } else {
        format!("#{first}–{last}")
    }
}

fn notes(tree: &Tree, span: Span) -> Vec<Note> {
    let note = |outcome: Outcome, words: &str| Note {
        text: format!("{} {}", outcome.sign(), text::one_line(words, 48)),
        inks: outcome.inks(),
    };
    let mut notes = Vec::new();
    let extensions = span
        .steps()
        .map(|step| tree.delta(step))
        .filter(|delta| delta.kind == trace::StepKind::Extension);
    let mut in_place = extensions.flat_map(|delta| delta.in_place(tree.tables()));
    if let Some(read) = in_place.next() {
        let more = if in_place.next().is_some() {
            ", …"
        } else {
            ""
        };
        notes.push(Note {
            text: format!("◆ in-place revisit of {read}{more}"),
            inks: (Ink::Revisit, Ink::RevisitTint),
        });
    }
    notes.extend(
        tree.reports_at(span.first)
            .map(|report| note(Outcome::of_report(report), &report.kind)),
    );
    // GenMC may count a failing execution as complete, but that is not how it ended.
    if let Some(leaf) = tree
        .leaf(span.last)
        .filter(|_| !tree.is_failing(span.first))
    {
        let remark = if leaf.halted { ", halted" } else { "" };
        notes.push(note(
            Outcome::Ended(leaf.end),
            &format!("{}{remark}", leaf.end.name()),
        ));
    }
    if tree.leaf(span.last).is_some_and(|leaf| leaf.witness) {
        notes.push(Note {
            inks: (Ink::Paper, Ink::Complete),
            ..note(Outcome::Witness, "satisfies the condition")
        });
    }
    notes
}

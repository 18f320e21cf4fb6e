//! A row's words set in a box.

use super::rows::RowText;
use super::tile_kind::TileKind;
use super::view::Item;
use crate::drawing::{Drawing, Subject};
use crate::geometry::{Point, Rect, Transform, point};
use crate::graph::routing::ROW_HEIGHT;
use crate::scene::Scene;
use crate::text::{self, CAPTION, LABEL};
use crate::theme::Ink;

pub const PADDING: f64 = 6.0;
/// From one label of a read-modify-write to the other.
pub const LABEL_PITCH: f64 = 16.0;
const GAP_HEIGHT: f64 = 16.0;
const DETAIL_PITCH: f64 = 14.0;
const INDEX_SIZE: f64 = 10.0;
const FIX_SIZE: f64 = 12.0;
/// A mark's words get this many lines, and a line of source half as many.
const NOTE_LINES: usize = 4;

/// Lines of text, one below the other. Its top left corner is the origin.
#[derive(Clone, Debug, Default)]
pub struct TextBlock {
    pub scene: Scene,
    pub size: Point,
}

impl TextBlock {
    /// A row's labels, each after its event's index.
    pub fn labels(row: &RowText, width: f64) -> TextBlock {
        let mut block = TextBlock::default();
        let digits = row.events().map(|(event, _)| event.index.to_string().len());
        let digits = digits.max().unwrap_or(0);
        let indent = digits as f64 * INDEX_SIZE * text::ADVANCE + 5.0;
        let fits = |(_, words): &(_, String)| indent + text::width(words, LABEL) <= width;
        let (size, ink, height) = match row.kind {
            TileKind::Gap => (CAPTION, Ink::Muted, GAP_HEIGHT),
            TileKind::Fix => (FIX_SIZE, Ink::Complete, ROW_HEIGHT),
            _ if row.labels.iter().all(fits) => (LABEL, Ink::Text, ROW_HEIGHT),
            _ => (CAPTION, Ink::Text, ROW_HEIGHT),
        };
        for (rank, (item, words)) in row.labels.iter().enumerate() {
            let mut at = point(0.0, height / 2.0 + rank as f64 * LABEL_PITCH);
            if let Some(Item::Event(event)) = item {
                let index = format!("{:>digits$}", event.index);
                block.add(at, index, INDEX_SIZE, Ink::Muted);
                at.x += indent;
            }
            let words = text::one_line(words, text::fitting(width - at.x, size));
            block.add(at, words, size, ink);
            block.size.y = at.y + height / 2.0;
        }
        block
    }

    pub fn add(&mut self, at: Point, words: String, size: f64, ink: Ink) {
        self.size.x = self.size.x.max(at.x + text::width(&words, size));
        self.scene.text(at, words, size, ink);
    }

    pub fn add_lines(&mut self, words: &str, ink: Ink, width: f64, lines: usize) {
        for line in text::wrapped(words, CAPTION, width, lines) {
            self.add(point(0.0, self.size.y + 4.0), line, CAPTION, ink);
            self.size.y += DETAIL_PITCH;
        }
    }

    pub fn add_source(&mut self, row: &RowText, width: f64) {
        if let Some(source) = &row.source {
            self.add_lines(source, Ink::Text, width, NOTE_LINES / 2);
        }
    }

    /// Adds what the finding says, and the fix.
    pub fn add_remarks(&mut self, row: &RowText, width: f64) {
        for note in &row.notes {
            self.add_lines(note, row.kind.ink(), width, NOTE_LINES);
        }
        for fix in &row.fixes {
            let words = format!("fix: {fix}");
            let size = point(text::width(&words, FIX_SIZE) + 2.0 * PADDING, 18.0);
            let band = Rect::new(point(0.0, self.size.y), size);
            TileKind::Fix.draw(band, &mut self.scene);
            let at = band.left_center() + point(PADDING, 0.0);
            self.add(at, words, FIX_SIZE, Ink::Complete);
            self.size = point(self.size.x.max(size.x), band.max.y + 5.0);
        }
    }
}

/// Draws a row's box around `text`, and returns its node.
pub fn draw_tile(row: &RowText, rect: Rect, text: Scene, drawing: &mut Drawing) -> usize {
    let subject = match row.labels[0].0 {
        Some(Item::Event(event)) => Subject::Event(event),
        _ => Subject::Other,
    };
    drawing.node(subject, |scene| {
        row.kind.draw(rect, scene);
        scene.append(text, Transform::shift(rect.min + point(PADDING, 0.0)));
    })
}

/// A badge with the numbers of a row's marks, if it has any.
pub fn draw_numbers(row: &RowText, center: Point, scene: &mut Scene) {
    if !row.numbers.is_empty() {
        let numbers: Vec<_> = row.numbers.iter().map(usize::to_string).collect();
        badge(center, &numbers.join(","), row.kind.ink(), scene);
    }
}

pub fn badge_rect(center: Point, words: &str) -> Rect {
    Rect::around(center, point(text::width(words, INDEX_SIZE) + 7.0, 13.0))
}

/// A few characters on a small patch of `fill`.
pub fn badge(center: Point, words: &str, fill: Ink, scene: &mut Scene) {
    scene.rect(badge_rect(center, words), 6.5, Some(fill), None);
    scene.centered_text(center, words, INDEX_SIZE, Ink::Paper);
}

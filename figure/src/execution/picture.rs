//! An arranged execution: its shapes, and what lies where.

use trace::Pos;

use super::arrows::Arrow;
use super::rows::RowText;
use super::tile::{LABEL_PITCH, TextBlock, draw_tile};
use super::view::Item;
use crate::drawing::{Drawing, Subject};
use crate::geometry::{Point, Rect, Transform, point};
use crate::graph::arrows::Relation;
use crate::graph::routing::ROW_HEIGHT;
use crate::scene::{Scene, Shape};
use crate::text::CAPTION;
use crate::theme::Ink;

/// Above the first row.
const HEADING_HEIGHT: f64 = 26.0;
/// A title, a remark and a legend wrap at the picture's width, or at this if that is less.
pub const LEAST_TEXT_WIDTH: f64 = 480.0;

#[derive(Clone, Debug)]
struct Placed {
    item: Item,
    node: usize,
    rect: Rect,
    /// Where pointing means this item. In a list, that is its whole line.
    reach: Rect,
}

/// Its top left corner is the origin.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub(super) drawing: Drawing,
    pub(super) is_stretch: bool,
    size: Point,
    items: Vec<Placed>,
    headings: Vec<(String, f64)>,
    arrows: Vec<(Relation, Pos, Pos)>,
}

impl Picture {
    pub fn size(&self) -> Point {
        self.size
    }

    /// Whether events are left out since they are past [`most_rows`](super::ExecutionView::most_rows).
    pub fn is_stretch(&self) -> bool {
        self.is_stretch
    }

    pub fn drawing(&self) -> Drawing {
        self.drawing.clone()
    }

    /// The rows of which no event has run yet are faint, and so are their arrows.
    pub fn drawing_so_far(&self, has_run: impl Fn(Pos) -> bool) -> Drawing {
        let mut drawing = self.drawing();
        let mut is_faint = vec![false; drawing.nodes.len()];
        // A read-modify-write has two items, and its read decides.
        for placed in self.items.iter().rev() {
            is_faint[placed.node] = !placed.item.events().iter().any(|&event| has_run(event));
        }
        let nodes = (drawing.nodes.iter().zip(&is_faint)).filter(|(_, is_faint)| **is_faint);
        let edges = (drawing.edges.iter()).filter(|edge| is_faint[edge.from] || is_faint[edge.to]);
        let shapes = nodes.map(|(node, _)| node.shapes.clone());
        for shapes in shapes.chain(edges.map(|edge| edge.line..edge.line + 2)) {
            drawing.scene.shapes[shapes]
                .iter_mut()
                .for_each(Shape::fade);
        }
        drawing
    }

    /// Every event, gap and folded call, with its place.
    pub fn items(&self) -> impl Iterator<Item = (&Item, Rect)> {
        self.items.iter().map(|placed| (&placed.item, placed.rect))
    }

    /// The events that have a label of their own, with their places.
    pub fn events(&self) -> impl Iterator<Item = (Pos, Rect)> + '_ {
        self.items().filter_map(|(item, rect)| match item {
            Item::Event(event) => Some((*event, rect)),
            _ => None,
        })
    }

    /// Where an event is, or the gap or call that holds it.
    pub fn rect_of(&self, event: Pos) -> Option<Rect> {
        let mut items = self.items();
        items.find_map(|(item, rect)| item.events().contains(&event).then_some(rect))
    }

    pub fn item_at(&self, at: Point) -> Option<&Item> {
        let placed = self.items.iter().rfind(|placed| placed.reach.contains(at));
        placed.map(|placed| &placed.item)
    }

    /// Each column's heading, and how far right its middle is.
    pub fn headings(&self) -> impl Iterator<Item = (&str, f64)> {
        self.headings.iter().map(|(name, x)| (name.as_str(), *x))
    }

    /// The arrows besides po and conflicts.
    pub fn arrows(&self) -> &[(Relation, Pos, Pos)] {
        &self.arrows
    }

    /// Returns its node.
    pub(super) fn add_heading(&mut self, name: String, x: f64) -> usize {
        let at = point(x, CAPTION / 2.0 - HEADING_HEIGHT);
        let draw = |scene: &mut Scene| scene.centered_text(at, &name, CAPTION, Ink::Text);
        let node = self.drawing.node(Subject::Other, draw);
        self.headings.push((name, x));
        node
    }

    /// Returns its node.
    pub(super) fn add_row(&mut self, row: &RowText, rect: Rect, reach: Rect, text: Scene) -> usize {
        let node = draw_tile(row, rect, text, &mut self.drawing);
        // The read of a read-modify-write has the first line, and its write all below.
        let border = rect.min.y + (ROW_HEIGHT + LABEL_PITCH) / 2.0;
        for (rank, (item, _)) in row.labels.iter().enumerate() {
            let own_part = |mut whole: Rect| {
                match (rank, row.labels.len()) {
                    (_, 1) => {}
                    (0, _) => whole.max.y = border,
                    _ => whole.min.y = border,
                }
                whole
            };
            self.items.extend(item.clone().map(|item| Placed {
                item,
                node,
                rect: own_part(rect),
                reach: own_part(reach),
            }));
        }
        node
    }

    /// Writes the remarks below all else, and moves the top left corner to the origin.
    pub(super) fn finished(mut self, arrows: &[Arrow], remarks: &[String]) -> Picture {
        let (bounds, mut block) = (self.drawing.scene.bounds(), TextBlock::default());
        for remark in remarks {
            block.add_lines(remark, Ink::Muted, bounds.width().max(LEAST_TEXT_WIDTH), 3);
        }
        let below = Transform::shift(point(bounds.min.x, bounds.max.y + 12.0));
        self.drawing.scene.append(block.scene, below);

        let bounds = self.drawing.scene.bounds();
        let (to_origin, mut drawing) = (Transform::shift(bounds.min * -1.0), Drawing::default());
        drawing.append(self.drawing, to_origin);
        for Placed { rect, reach, .. } in &mut self.items {
            (*rect, *reach) = (to_origin.rect(*rect), to_origin.rect(*reach));
        }
        (self.headings.iter_mut()).for_each(|(_, x)| *x += to_origin.offset.x);
        let related = |arrow: &Arrow| Some((arrow.kind.relation()?, arrow.from, arrow.to));
        Picture {
            drawing,
            size: bounds.size(),
            arrows: arrows.iter().filter_map(related).collect(),
            ..self
        }
    }
}

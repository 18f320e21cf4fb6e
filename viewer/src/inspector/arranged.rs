//! The two ways in which `figure` lays an execution out, behind one face.

use figure::{Diagram, Drawing, Item, Picture, Point, Rect, Relation, Row};
use trace::{EventId, Graph, Pos, Tree};

#[derive(Clone, Debug)]
pub enum Arranged {
    Changes(Diagram),
    Events(Picture),
}

impl Arranged {
    pub fn size(&self) -> Point {
        match self {
            Arranged::Changes(diagram) => diagram.size(),
            Arranged::Events(picture) => picture.size(),
        }
    }

    /// The events that have a label of their own, with their places.
    pub fn events(&self) -> Box<dyn Iterator<Item = (Pos, Rect)> + '_> {
        match self {
            Arranged::Changes(diagram) => Box::new(diagram.events()),
            Arranged::Events(picture) => Box::new(picture.events()),
        }
    }

    /// Every label, gap and folded call: its events, and its place.
    pub fn rows(&self) -> Vec<(Vec<Pos>, Rect)> {
        match self {
            Arranged::Changes(_) => (self.events().map(|(at, rect)| (vec![at], rect))).collect(),
            Arranged::Events(picture) => {
                let items = picture.items();
                (items.map(|(item, rect)| (item.events().to_vec(), rect))).collect()
            }
        }
    }

    pub fn is_stretch(&self) -> bool {
        matches!(self, Arranged::Events(picture) if picture.is_stretch())
    }

    /// Where stepping stops. A stretch moves along, so its gaps count too.
    pub fn stops(&self) -> Vec<Pos> {
        match self.is_stretch() {
            true => self.rows().into_iter().flat_map(|row| row.0).collect(),
            false => self.events().map(|(event, _)| event).collect(),
        }
    }

    pub fn has_label(&self, event: Pos) -> bool {
        self.events().any(|(shown, _)| shown == event)
    }

    /// Where an event is, or the gap or call that holds it.
    pub fn rect_of(&self, event: Pos) -> Option<Rect> {
        match self {
            Arranged::Changes(diagram) => diagram.rect_of(event),
            Arranged::Events(picture) => picture.rect_of(event),
        }
    }

    /// The arrows besides po.
    pub fn arrows(&self) -> &[(Relation, Pos, Pos)] {
        match self {
            Arranged::Changes(diagram) => &diagram.arrows,
            Arranged::Events(picture) => picture.arrows(),
        }
    }

    /// Each column's heading, and how far right its middle is.
    pub fn headings(&self) -> Vec<(&str, f64)> {
        match self {
            Arranged::Changes(diagram) => diagram.headings().collect(),
            Arranged::Events(picture) => picture.headings().collect(),
        }
    }

    pub fn drawing_so_far(&self, tree: &Tree, has_run: impl Fn(Pos) -> bool) -> Drawing {
        match self {
            Arranged::Changes(diagram) => diagram.drawing_so_far(tree, has_run),
            Arranged::Events(picture) => picture.drawing_so_far(has_run),
        }
    }

    /// The event at a point, which may be one that the step deleted from `graph`.
    pub fn event_at(&self, graph: Graph, at: Point) -> Option<(EventId, Rect)> {
        match self {
            Arranged::Changes(diagram) => diagram.rows().find_map(|(row, rect)| match row {
                Row::Event { id, .. } if rect.contains(at) => Some((*id, rect)),
                _ => None,
            }),
            Arranged::Events(picture) => match picture.item_at(at)? {
                &Item::Event(event) => graph.id_at(event).zip(picture.rect_of(event)),
                _ => None,
            },
        }
    }

    /// The gap or the folded call at a point.
    pub fn fold_at(&self, at: Point) -> Option<(&Item, Rect)> {
        let Arranged::Events(picture) = self else {
            return None;
        };
        let item = picture.item_at(at);
        let item = item.filter(|item| !matches!(item, Item::Event(_)))?;
        Some((item, picture.rect_of(*item.events().first()?)?))
    }

    /// The place of the step's report, or else of its change.
    pub(super) fn news(&self) -> Option<Rect> {
        let Arranged::Changes(diagram) = self else {
            return None;
        };
        let interest = |row: &Row| match row {
            Row::Event { reported, mark, .. } => {
                (reported.is_some(), mark.is_some() && !row.is_ghost())
            }
            Row::Gap { .. } => (false, false),
        };
        let rows = diagram.rows();
        rows.max_by_key(|(row, _)| interest(row))
            .map(|(_, rect)| rect)
    }
}

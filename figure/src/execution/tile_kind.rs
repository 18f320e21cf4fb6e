//! The kinds of box in a picture, and their colours.

use crate::geometry::Rect;
use crate::scene::{Scene, Stroke};
use crate::theme::Ink;

/// For one event, a later kind overrules an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum TileKind {
    #[default]
    Event,
    Gap,
    Call,
    /// An event of the focus that is not at fault.
    Involved,
    TooWeak,
    Failure,
    Fix,
}

impl TileKind {
    /// Its fill and its outline.
    pub fn paint(self) -> (Option<Ink>, Option<Stroke>) {
        let (fill, stroke) = match self {
            TileKind::Event => return (Some(Ink::Event), None),
            TileKind::Gap => (Ink::Canvas, Stroke::dashed(Ink::Border, 1.0)),
            TileKind::Call => (Ink::Subtree, Stroke::solid(Ink::Border, 1.0)),
            TileKind::Involved => (Ink::Paper, Stroke::solid(Ink::Po, 1.2)),
            TileKind::TooWeak => (Ink::BlockedTint, Stroke::solid(Ink::Blocked, 1.6)),
            TileKind::Failure => (Ink::ErrorTint, Stroke::solid(Ink::Error, 1.6)),
            TileKind::Fix => (Ink::CompleteTint, Stroke::solid(Ink::Complete, 1.8)),
        };
        (Some(fill), Some(stroke))
    }

    pub fn draw(self, rect: Rect, scene: &mut Scene) {
        let (fill, stroke) = self.paint();
        scene.rect(rect, 5.0, fill, stroke);
    }

    /// The colour of its number and of what the finding says about it.
    pub fn ink(self) -> Ink {
        match self {
            TileKind::Event | TileKind::Gap | TileKind::Call | TileKind::Involved => Ink::Muted,
            TileKind::TooWeak => Ink::Blocked,
            TileKind::Failure => Ink::Error,
            TileKind::Fix => Ink::Complete,
        }
    }
}

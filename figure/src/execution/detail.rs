//! How much a picture says, so that a long chain still fits the window.

use super::tile_kind::TileKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Full,
    /// Only the events at fault have their source and their callers.
    Brief,
    /// Rows also stand closer, and only the events at fault have the finding's words.
    Tight,
    /// The minor events of the focus also fold into gaps.
    Least,
}

impl Detail {
    /// From the most to the least.
    pub const ALL: [Detail; 4] = [Detail::Full, Detail::Brief, Detail::Tight, Detail::Least];

    /// Whether a row of this kind has its source and its callers.
    pub fn shows_context(self, kind: TileKind) -> bool {
        kind > TileKind::Involved || (kind == TileKind::Involved && self == Detail::Full)
    }

    pub fn shows_notes(self, kind: TileKind) -> bool {
        kind > TileKind::Involved || self < Detail::Tight
    }

    pub fn is_tight(self) -> bool {
        self >= Detail::Tight
    }
}

//! Sets of events, and relations over them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

/// An event's number. Each thread has a range of them, in program order.
pub type Id = usize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Set(u128);

impl Set {
    pub const EMPTY: Self = Self(0);

    pub fn of(id: Id) -> Self {
        Self(1 << id)
    }

    /// The range must end below the last possible event.
    pub fn range(ids: Range<Id>) -> Self {
        Self((1 << ids.end) - (1 << ids.start))
    }

    pub fn has(self, id: Id) -> bool {
        self.0 >> id & 1 == 1
    }

    pub fn iter(mut self) -> impl Iterator<Item = Id> {
        std::iter::from_fn(move || {
            let id = (self.0 != 0).then(|| self.0.trailing_zeros() as Id)?;
            self.0 &= self.0 - 1;
            Some(id)
        })
    }

    pub fn filter(self, keep: impl Fn(Id) -> bool) -> Self {
        self.iter().filter(|&id| keep(id)).collect()
    }

    /// Composition. A relation is a function from an event to those that come before it.
    pub fn before(self, relation: impl Fn(Id) -> Self) -> Self {
        self.iter().fold(Self::EMPTY, |all, id| all | relation(id))
    }
}

impl FromIterator<Id> for Set {
    fn from_iter<I: IntoIterator<Item = Id>>(ids: I) -> Self {
        Self(ids.into_iter().fold(0, |bits, id| bits | 1 << id))
    }
}

impl From<Option<Id>> for Set {
    fn from(id: Option<Id>) -> Self {
        id.map_or(Self::EMPTY, Self::of)
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Set {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Set {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

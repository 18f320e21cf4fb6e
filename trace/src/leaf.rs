//! How leaves ended, one by one and in sum.

use crate::End;
use std::ops::{Add, Sub};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    pub end: End,
    /// An error, here or in another worker, stopped the execution midway. GenMC counts it all the same.
    pub halted: bool,
    /// The execution satisfies a litmus test's condition.
    pub witness: bool,
}

impl From<End> for Leaf {
    fn from(end: End) -> Self {
        Self {
            end,
            halted: false,
            witness: false,
        }
    }
}

impl Leaf {
    /// As in trace.proto; never 0.
    pub(crate) fn pack(self) -> u8 {
        self.end as u8 | u8::from(self.halted) << 3 | u8::from(self.witness) << 4
    }

    #[inline]
    pub(crate) fn unpack(byte: u8) -> Option<Self> {
        let end = End::from_repr(byte & 7)?;
        Some(Self {
            end,
            halted: byte & 8 != 0,
            witness: byte & 16 != 0,
        })
    }
}

/// Counts of leaves. `complete` and `blocked` are those that GenMC prints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub complete: u64,
    pub blocked: u64,
    pub moot: u64,
    pub inconsistent: u64,
    pub superseded: u64,
    /// Steps with an error report, which may be counted above as well.
    pub failing: u64,
    /// Complete executions that satisfy a litmus test's condition.
    pub witnesses: u64,
}

impl Tally {
    #[inline]
    pub fn count(&mut self, leaf: Leaf) {
        self.witnesses += u64::from(leaf.witness);
        *self.counter(leaf.end) += 1;
    }

    #[inline]
    fn counter(&mut self, end: End) -> &mut u64 {
        match end {
            End::Complete => &mut self.complete,
            End::Blocked => &mut self.blocked,
            End::Moot => &mut self.moot,
            End::Inconsistent => &mut self.inconsistent,
            End::Superseded => &mut self.superseded,
        }
    }

    pub(crate) fn of(mut self, end: End) -> u64 {
        *self.counter(end)
    }

    /// Counts a column of [packed](Leaf::pack) leaves, in which other steps are 0.
    pub(crate) fn of_packed(leaves: &[u8]) -> Self {
        // A pass for each count, with sums of one byte, lets the compiler take 16 steps at a time.
        let count = |mask: u8, wanted: u8| {
            let in_part = |part: &[u8]| {
                part.iter()
                    .map(|byte| u8::from(byte & mask == wanted))
                    .sum::<u8>()
            };
            leaves
                .chunks(128)
                .map(|part| u64::from(in_part(part)))
                .sum()
        };
        let ended = |end| count(7, end as u8);
        Self {
            complete: ended(End::Complete),
            blocked: ended(End::Blocked),
            moot: ended(End::Moot),
            inconsistent: ended(End::Inconsistent),
            superseded: ended(End::Superseded),
            failing: 0,
            witnesses: count(16, 16),
        }
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        Self {
            complete: operation(self.complete, other.complete),
            blocked: operation(self.blocked, other.blocked),
            moot: operation(self.moot, other.moot),
            inconsistent: operation(self.inconsistent, other.inconsistent),
            superseded: operation(self.superseded, other.superseded),
            failing: operation(self.failing, other.failing),
            witnesses: operation(self.witnesses, other.witnesses),
        }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::add)
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, u64::sub)
    }
}

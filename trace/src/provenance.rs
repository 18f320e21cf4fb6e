//! What is known of the code that made an event.

use crate::{Ordering, StackId};

/// Kept beside each event in a [`Tables`](crate::Tables).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Provenance {
    pub stack: StackId,
    /// For the read of a compare-exchange, the order that the source gives for its failure.
    pub failure_ordering: Option<Ordering>,
    pub spin_loop: SpinLoop,
    /// Whether that loop starts from a value that was read before it, and hands each iteration's
    /// value to the next. An iteration that sees a new value is then not like the one after it.
    pub loop_carries_value: bool,
    /// For [`Tables::operation`](crate::Tables::operation): an index from 1, or 0 for none.
    pub(crate) operation: u32,
}

impl From<StackId> for Provenance {
    fn from(stack: StackId) -> Self {
        Self {
            stack,
            ..Self::default()
        }
    }
}

/// The innermost loop around an event that GenMC cuts short, by blocking the thread, when an
/// iteration changes nothing. The loop may be in any frame of the event's stack.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SpinLoop {
    /// The trace does not say.
    #[default]
    Unknown,
    Outside,
    Inside {
        /// From 1. Each inlined copy of a loop has its own.
        id: u32,
        /// 1, and one more for each such loop around it.
        depth: u32,
    },
}

impl SpinLoop {
    /// From the numbers that files and hosts use, where id 0 stands for no loop.
    pub fn from_numbers(id: u32, depth: u32) -> Self {
        match id {
            0 => Self::Outside,
            _ => Self::Inside { id, depth },
        }
    }

    pub(crate) fn numbers(self) -> Option<(u32, u32)> {
        match self {
            Self::Unknown => None,
            Self::Outside => Some((0, 0)),
            Self::Inside { id, depth } => Some((id, depth)),
        }
    }
}

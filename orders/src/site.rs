//! The operations of a program, and what can be changed about each.

use analysis::findings::ChangeKind;
use std::path::{Path, PathBuf};
use trace::Kind;
use trace::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Absolute and without links, since each file of a program may spell a header's path otherwise.
    pub file: PathBuf,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OperationKind {
    Load,
    Store,
    /// An exchange, a fetch-and-add or the like.
    Update,
    CompareExchange,
    Fence,
    /// It has no order, but a fence can go beside it.
    PlainLoad,
    PlainStore,
}

impl OperationKind {
    /// Locks and the like have none, as their orders are not the program's to choose.
    pub(crate) fn of(kind: Kind, order: Ordering) -> Option<Self> {
        Some(match kind {
            Kind::Read if order == Ordering::NotAtomic => Self::PlainLoad,
            Kind::Write if order == Ordering::NotAtomic => Self::PlainStore,
            Kind::Read => Self::Load,
            Kind::Write => Self::Store,
            Kind::RmwRead | Kind::RmwWrite => Self::Update,
            Kind::CasRead | Kind::CasWrite => Self::CompareExchange,
            Kind::Fence => Self::Fence,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Store => "store",
            Self::Update => "read-modify-write",
            Self::CompareExchange => "compare-exchange",
            Self::Fence => "fence",
            Self::PlainLoad => "plain load",
            Self::PlainStore => "plain store",
        }
    }

    pub(crate) fn is_atomic(self) -> bool {
        !matches!(self, Self::PlainLoad | Self::PlainStore)
    }

    pub(crate) fn legal_orders(self) -> &'static [Ordering] {
        match self {
            Self::Load => &[Relaxed, Acquire, SeqCst],
            Self::Store => &[Relaxed, Release, SeqCst],
            _ => &[Relaxed, Acquire, Release, AcqRel, SeqCst],
        }
    }
}

/// An access or a fence, as one site performs it. Another call of the same wrapper is another one.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Operation {
    /// The site, and then each frame in the wrappers that it calls.
    pub path: Vec<Place>,
    pub kind: OperationKind,
}

impl Operation {
    pub fn site(&self) -> &Place {
        &self.path[0]
    }
}

/// One order that a search chooses: an operation's own, or that of a fence beside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    /// Its number in the catalogue.
    pub operation: usize,
    pub part: ChangeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OperationOrders {
    /// For a compare-exchange, the order for success.
    pub order: Ordering,
    /// Only a compare-exchange has one.
    pub failure: Option<Ordering>,
}

/// All that a trial changes about one operation.
#[derive(Debug, Clone)]
pub struct Edit {
    pub operation: Operation,
    pub written: OperationOrders,
    pub wanted: OperationOrders,
    pub fence_before: Option<Ordering>,
    pub fence_after: Option<Ordering>,
}

/// What is left of an order for an operation that only reads.
pub fn for_reading(order: Ordering) -> Ordering {
    match order {
        Release => Relaxed,
        AcqRel => Acquire,
        other => other,
    }
}

/// A file that is gone keeps its path.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// From the working folder, if the file is below it.
pub fn shown(file: &Path) -> String {
    let relative = file.strip_prefix(resolved(Path::new(".")));
    relative.unwrap_or(file).to_string_lossy().into()
}

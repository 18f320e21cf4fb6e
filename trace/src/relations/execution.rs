//! What the memory models need to know of a graph.
//!
//! The models are written once, over this trait. The litmus explorer implements it with bit sets
//! that it extends event by event, and [`Relations`](super::Relations) with vector clocks.

use super::Views;
use crate::{Kind, Ordering};

/// A set of events that holds, with each event, the earlier ones of its thread.
pub trait Prefix: Clone + Default {
    fn join(&mut self, other: &Self);
}

/// An execution graph whose events are numbered. A thread's numbers rise in program order.
pub trait Execution {
    type Prefix: Prefix;

    fn events(&self) -> impl Iterator<Item = usize>;

    /// Greater than every event's number.
    fn number_limit(&self) -> usize;

    fn kind(&self, event: usize) -> Kind;

    /// A fence that is [`Ordering::NotAtomic`] only keeps a place: it counts as no event.
    fn ordering(&self, event: usize) -> Ordering;

    /// Whether both are accesses, and to one location.
    fn share_location(&self, first: usize, second: usize) -> bool;

    /// The event just before this one in its thread.
    fn previous(&self, event: usize) -> Option<usize>;

    fn share_thread(&self, first: usize, second: usize) -> bool;

    /// A read's write, the creation of a thread that starts, or the end that a join waited for.
    fn source(&self, event: usize) -> Option<usize>;

    /// What a write directly overwrites: its predecessor in coherence, and the reads of that.
    fn overwritten(&self, write: usize) -> impl Iterator<Item = usize>;

    /// Adds an event to a prefix.
    fn extended(&self, prefix: &Self::Prefix, event: usize) -> Self::Prefix;

    /// The result of [`MemoryModel::views`](crate::MemoryModel::views) for this event.
    fn views(&self, event: usize) -> &Views<Self::Prefix>;

    /// Events of other threads that happen before this one. It may leave out those that come
    /// before another of them in po, or that happen before the previous event too.
    fn newly_before(&self, event: usize) -> impl Iterator<Item = usize>;

    /// Accesses to the same location that happen before this one: at least each thread's latest.
    fn accesses_before(&self, access: usize) -> impl Iterator<Item = usize>;

    /// The write that a read reads, unless that is the initial value.
    fn rf(&self, event: usize) -> Option<usize> {
        self.source(event).filter(|_| self.kind(event).is_read())
    }

    /// The read half of a read-modify-write.
    fn rmw_read(&self, write: usize) -> Option<usize> {
        let read = self.previous(write);
        read.filter(|&read| self.kind(write).is_rmw_write() && self.kind(read).is_read())
    }

    fn is_atomic(&self, event: usize) -> bool {
        self.ordering(event) != Ordering::NotAtomic
    }

    /// A fence that is not there, or a relaxed one, for which a compiler emits nothing.
    fn is_placeholder(&self, event: usize) -> bool {
        self.kind(event) == Kind::Fence && self.ordering(event) <= Ordering::Relaxed
    }

    /// Whether these race unless one happens before the other.
    fn conflict(&self, first: usize, second: usize) -> bool {
        first != second
            && self.share_location(first, second)
            && (self.kind(first).is_write() || self.kind(second).is_write())
            && !(self.is_atomic(first) && self.is_atomic(second))
    }
}

//! Happens-before, for every model: hb = (po ∪ sw ∪ creation ∪ join)⁺.
//!
//! Under SC and TSO, sw is rf. Otherwise it is that of RC11, with the release sequences of C++20:
//! `[release]; ([fence]; po)?; [atomic]; (rf; rmw)*; rf; [atomic]; (po; [fence])?; [acquire]`.
//! Locks and barriers are accesses like any other.

use super::{Execution, Prefix};
use crate::{Kind, MemoryModel, Ordering};

/// What one event knows of the others. It follows from the views of the event's predecessors.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Views<P> {
    /// What happens before the event, beside its own thread's earlier events.
    pub before: P,
    /// The thread's latest release fence, and what happens before it.
    pub(super) fenced: P,
    /// What an acquire fence would add here.
    acquirable: P,
    /// What a write hands to a reader that acquires.
    pub(super) released: P,
}

impl MemoryModel {
    /// Whether every rf edge synchronises, whatever its orderings.
    pub fn synchronises_every_read(self) -> bool {
        matches!(self, Self::Sc | Self::Tso)
    }

    pub(super) fn releases(self, write: Ordering) -> bool {
        self.synchronises_every_read() || write.releases()
    }

    pub(super) fn acquires(self, read: Ordering) -> bool {
        self.synchronises_every_read() || read.acquires()
    }

    /// GenMC lets the creation of a thread act as a release fence, but not under ARMv8.
    pub(super) fn is_release_fence(self, kind: Kind, ordering: Ordering) -> bool {
        match kind {
            Kind::ThreadCreate => self != Self::Arm8,
            kind => kind == Kind::Fence && ordering.releases(),
        }
    }

    /// Likewise a join as an acquire fence. Every fence of ARMv8 acquires.
    pub(super) fn is_acquire_fence(self, kind: Kind, ordering: Ordering) -> bool {
        match kind {
            Kind::ThreadJoin => self != Self::Arm8,
            Kind::Fence => ordering.acquires() || (self == Self::Arm8 && ordering.releases()),
            _ => false,
        }
    }

    /// Whether fences synchronise through an access. A processor knows no plain ones.
    pub(super) fn links_fences(self, access: Ordering) -> bool {
        access != Ordering::NotAtomic || self == Self::Arm8
    }

    /// `known` gives the views of the event's predecessors in po and rf.
    #[inline]
    pub fn views<'a, G: Execution<Prefix: 'a>>(
        self,
        graph: &G,
        event: usize,
        known: impl Fn(usize) -> &'a Views<G::Prefix>,
    ) -> Views<G::Prefix> {
        let (kind, ordering) = (graph.kind(event), graph.ordering(event));
        let previous = graph.previous(event).map(&known);
        let mut own = previous.cloned().unwrap_or_default();
        own.released = G::Prefix::default();
        match graph.source(event) {
            Some(source) if !kind.is_read() => {
                let ended = graph.extended(&known(source).before, source);
                own.before.join(&ended);
            }
            Some(write) if self.acquires(ordering) => own.before.join(&known(write).released),
            Some(write) if self.links_fences(ordering) => {
                own.acquirable.join(&known(write).released)
            }
            _ => {}
        }
        if self.is_acquire_fence(kind, ordering) {
            own.before.join(&own.acquirable);
        }
        if self.is_release_fence(kind, ordering) {
            own.fenced = graph.extended(&own.before, event);
        }
        if kind.is_write() {
            if self.releases(ordering) {
                own.released = graph.extended(&own.before, event);
            } else if self.links_fences(ordering) {
                own.released = own.fenced.clone();
            }
            if let Some(continued) = graph.rmw_read(event).and_then(|read| graph.rf(read)) {
                own.released.join(&known(continued).released);
            }
        }
        own
    }
}

//! Whether a model allows a graph, and whether the graph has a race.

use super::{Execution, Relations, breaks_atomicity};
use crate::{Link, Pos};
use rustc_hash::FxHashSet;

/// Why a model forbids a graph.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation {
    /// po and rf form a cycle, so a value comes out of thin air.
    ThinAir,
    /// Another write comes between the halves of the read-modify-write that has this write.
    Atomicity(Pos),
    /// `earlier` happens before `later`, but has written or seen a newer value of their location.
    Coherence { earlier: Pos, later: Pos },
    /// See [`MemoryModel::forbidden_cycle`](crate::MemoryModel::forbidden_cycle).
    Cycle(Vec<Pos>),
}

impl Relations {
    /// Why the model forbids this graph, if it does. An access without rf or co constrains nothing.
    pub fn violation(&self) -> Option<Violation> {
        if !self.model.tracks_dependencies() && self.order().broken_cycles > 0 {
            return Some(Violation::ThinAir);
        }
        let is_placed = |at: usize| self.events[at].link != Link::None;
        let is_whole = |at: usize| is_placed(at) && self.rmw_read(at).is_some_and(is_placed);
        let is_split = |&at: &usize| is_whole(at) && breaks_atomicity(self, at);
        let atomicity = self.events().find(is_split).map(|at| self.pos(at));
        (atomicity.map(Violation::Atomicity))
            .or_else(|| self.incoherence())
            .or_else(|| {
                let cycle = self.model.forbidden_cycle(self)?.into_iter();
                Some(Violation::Cycle(cycle.map(|at| self.pos(at)).collect()))
            })
    }

    /// The first in causal order, since later ones may only follow from it.
    fn incoherence(&self) -> Option<Violation> {
        let ranks = &self.locations().ranks;
        self.order().events.iter().find_map(|&later| {
            let rank = ranks[later]?;
            let earlier = self
                .accesses_before(later)
                .find(|&at| ranks[at] > Some(rank))?;
            let (earlier, later) = (self.pos(earlier), self.pos(later));
            Some(Violation::Coherence { earlier, later })
        })
    }

    /// The other threads' accesses to the same location that happens-before does not order with this one.
    pub fn concurrent_accesses(&self, access: Pos) -> Vec<Pos> {
        let at = self.index(access).into_iter();
        let concurrent = at.flat_map(|at| self.concurrent(at));
        concurrent.map(|other| self.pos(other)).collect()
    }

    fn concurrent(&self, at: usize) -> impl Iterator<Item = usize> {
        let threads = self.locations().threads_at(at);
        let others = threads.filter(move |thread| !self.share_thread(thread[0], at));
        others.flat_map(move |thread| {
            let not_before = self.split_before(thread, at).1.iter().copied();
            not_before.take_while(move |&other| !self.precedes(self.pos(at), other))
        })
    }

    /// Two accesses that race, if any do. The first is plain.
    pub fn race(&self) -> Option<(Pos, Pos)> {
        // Starting from every plain read would compare all the readers of a constant with each other.
        let location = |at: usize| self.events[at].location;
        let is_atomic_write = |&at: &usize| self.kind(at).is_write() && self.is_atomic(at);
        let atomic: FxHashSet<_> = self
            .events()
            .filter(is_atomic_write)
            .map(location)
            .collect();
        let is_suspect = |&at: &usize| {
            !self.is_atomic(at) && (self.kind(at).is_write() || atomic.contains(&location(at)))
        };
        self.events().filter(is_suspect).find_map(|plain| {
            let other = self
                .concurrent(plain)
                .find(|&at| self.conflict(plain, at))?;
            Some((self.pos(plain), self.pos(other)))
        })
    }
}

//! Applies the memory models of [`trace::relations`] to the explorer's graphs.

use crate::graph::Graph;
use crate::set::{Id, Set};
use trace::relations::{Execution, Prefix, Views, breaks_atomicity};
use trace::{Kind, MemoryModel, Ordering};

impl Prefix for Set {
    fn join(&mut self, other: &Self) {
        *self |= *other;
    }
}

impl Execution for Graph {
    type Prefix = Set;

    fn events(&self) -> impl Iterator<Item = Id> {
        self.all.iter()
    }

    fn number_limit(&self) -> usize {
        crate::limits::MAX_EVENTS
    }

    fn kind(&self, event: Id) -> Kind {
        self[event].access.kind
    }

    fn ordering(&self, event: Id) -> Ordering {
        self[event].ordering
    }

    fn share_location(&self, first: Id, second: Id) -> bool {
        let location = self[first].access.location;
        location.is_some() && location == self[second].access.location
    }

    fn previous(&self, event: Id) -> Option<Id> {
        self[event].access.previous()
    }

    fn share_thread(&self, first: Id, second: Id) -> bool {
        self[first].access.pos.thread == self[second].access.pos.thread
    }

    fn source(&self, event: Id) -> Option<Id> {
        self[event].rf
    }

    fn overwritten(&self, write: Id) -> impl Iterator<Item = Id> {
        let access = &self[write].access;
        let overwritten = access.kind.is_write().then(|| {
            let older = self.co_predecessor(write);
            Set::from(older) | (self.reads(access.location)).filter(|read| self[read].rf == older)
        });
        overwritten.unwrap_or_default().iter()
    }

    fn extended(&self, prefix: &Set, event: Id) -> Set {
        *prefix | self[event].access.po() | Set::of(event)
    }

    fn views(&self, event: Id) -> &Views<Set> {
        &self[event].views
    }

    fn newly_before(&self, event: Id) -> impl Iterator<Item = Id> {
        (self[event].hb - Set::of(event) - self.seen_by(&self[event].access)).iter()
    }

    fn accesses_before(&self, access: Id) -> impl Iterator<Item = Id> {
        let before = (self[access].hb - Set::of(access)).iter();
        before.filter(move |&other| self.share_location(other, access))
    }
}

/// TruSt offers only coherent choices and never closes a cycle in po ∪ rf. That leaves atomicity,
/// and the model's own axiom.
pub fn allows(model: MemoryModel, graph: &Graph) -> bool {
    !graph.co.iter().any(|&write| breaks_atomicity(graph, write))
        && model.forbidden_cycle(graph).is_none()
}

/// The pairs of accesses that race. The first of a pair was added later.
pub fn races(graph: &Graph) -> impl Iterator<Item = (Id, Id)> {
    let plain = graph.all.filter(|id| !graph.is_atomic(id));
    plain.iter().flat_map(move |one| {
        let not_before = graph.all - graph[one].hb;
        let racing = not_before.filter(|id| graph.conflict(one, id) && !graph[id].hb.has(one));
        racing.iter().map(move |other| {
            if graph[one].stamp > graph[other].stamp {
                (one, other)
            } else {
                (other, one)
            }
        })
    })
}

/// The writes that an acquire read reads, or the atomic reads before an acquire fence.
fn acquired_writes(graph: &Graph, id: Id) -> Set {
    let event = &graph[id];
    let reads = match event.access.kind {
        Kind::Fence => event.access.po().filter(|read| graph.is_atomic(read)),
        _ => Set::of(id),
    };
    reads.before(|read| graph[read].rf.into())
}

/// A relaxed write that something acquires from, and that would synchronise with it before C++20,
/// because a release write to its location comes earlier in its thread.
pub fn lapsed_release_sequence(graph: &Graph) -> Option<Id> {
    let acquirers = graph.all.filter(|id| graph[id].ordering.acquires());
    acquirers.iter().find_map(|acquirer| {
        let sources = acquired_writes(graph, acquirer).iter();
        let continued = |&write: &Id| {
            let is_rmw = graph[write].access.kind.is_rmw_write();
            is_rmw.then(|| graph[write - 1].rf)?
        };
        let mut sequence = sources.flat_map(|write| std::iter::successors(Some(write), continued));
        sequence.find(|&write| {
            let access = &graph[write].access;
            let unseen = access.po() - graph[acquirer].hb;
            let is_head = |id: Id| unseen.has(id) && graph[id].ordering.releases();
            graph.is_atomic(write) && graph.writes(access.location).any(is_head)
        })
    })
}

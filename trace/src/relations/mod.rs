//! The memory models, and the relations that they derive from a graph.
//!
//! `synchronisation.rs` defines happens-before and `axioms.rs` consistency, both for any
//! [`Execution`]. [`Relations`] is the one for a trace's graphs, and answers questions about them.
//! A graph of operations has its own order, in `precedence.rs`, which takes the place of hb.
//! A malformed graph, with dangling or cyclic edges, gives some answer and no panic.

mod axioms;
mod chain;
mod compat;
mod consistency;
mod execution;
mod hb;
mod locations;
mod order;
mod precedence;
mod switches;
mod synchronisation;

pub use axioms::breaks_atomicity;
pub use chain::{Edge, EdgeKind};
pub use compat::Model;
pub use consistency::Violation;
pub use execution::{Execution, Prefix};
pub use synchronisation::Views;

use crate::{Event, Graph, Kind, Link, MemoryModel, Name, Ordering, Pos};
use hb::Clock;
use locations::Locations;
use precedence::Precedence;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// A copy of a graph with its edges resolved. Building it is linear; the rest is computed on first use.
#[derive(Debug, Clone)]
pub struct Relations {
    model: MemoryModel,
    /// By position. The other columns, and all `usize`s here, are indices into this one.
    events: Vec<Event>,
    /// A read's write, the creation of a thread's first event, or the end that a join waited for.
    sources: Vec<Option<usize>>,
    /// The write that comes next in coherence after a write, or after the one that a read reads.
    overwriters: Vec<Option<usize>>,
    precedence: Option<Precedence>,
    order: OnceLock<order::Order>,
    locations: OnceLock<Locations>,
    views: OnceLock<Vec<Views<Clock>>>,
}

impl Relations {
    pub fn of(graph: Graph, model: MemoryModel) -> Self {
        let mut relations = Self::of_events(graph.events().copied().collect(), model);
        if !graph.tables().vocabulary().has_program_order {
            relations.precedence = Some(Precedence::of(graph, |pos| relations.index(pos)));
        }
        relations
    }

    /// For a graph that no trace holds, such as a part of one.
    pub fn of_events(mut events: Vec<Event>, model: MemoryModel) -> Self {
        events.sort_by_key(|event| event.pos);
        let index = |pos| events.binary_search_by_key(&pos, |event| event.pos).ok();
        let mut creations = FxHashMap::default();
        let mut successors = FxHashMap::<(Name, Link), usize>::default();
        for (at, event) in events.iter().enumerate() {
            if event.kind == Kind::ThreadCreate {
                creations.extend(event.child().map(|child| (child, at)));
            } else if event.kind.is_write() && event.link != Link::None {
                successors.insert((event.location, event.link), at);
            }
        }
        let last_of = |thread| {
            let end = events.partition_point(|event| event.pos.thread <= thread);
            (end.checked_sub(1)).filter(|&last| events[last].pos.thread == thread)
        };
        let source = |event: &Event| match event.kind {
            Kind::ThreadStart => creations.get(&event.pos.thread).copied(),
            Kind::ThreadJoin => last_of(event.child()?),
            _ => index(event.rf()?),
        };
        let overwriter = |event: &Event| {
            let write = match event.kind {
                kind if kind.is_read() => event.link,
                kind if kind.is_write() => Link::Event(event.pos),
                _ => return None,
            };
            successors.get(&(event.location, write)).copied()
        };
        Self {
            model,
            sources: events.iter().map(source).collect(),
            overwriters: events.iter().map(overwriter).collect(),
            events,
            precedence: None,
            order: OnceLock::new(),
            locations: OnceLock::new(),
            views: OnceLock::new(),
        }
    }

    /// Gives an event another ordering. Only happens-before has to be computed again.
    pub fn set_ordering(&mut self, event: Pos, ordering: Ordering) {
        if let Some(at) = self.index(event) {
            self.events[at].ordering = ordering;
            self.views.take();
        }
    }

    /// Each read with the write that overwrites what it read; fr is these edges followed by co.
    /// The edge from a read-modify-write to its own write is left out.
    pub fn fr_edges(&self) -> Vec<(Pos, Pos)> {
        let edge = |read| Some((self.pos(read), self.pos(self.fr(read)?)));
        (0..self.events.len()).filter_map(edge).collect()
    }

    /// The writes that are later in coherence than this write, or than the one that this read reads.
    pub fn newer_writes(&self, access: Pos) -> impl Iterator<Item = Pos> + '_ {
        let first = self.index(access).and_then(|at| self.overwriters[at]);
        std::iter::successors(first, |&write| self.overwriters[write])
            .take(self.events.len())
            .map(|write| self.pos(write))
    }

    /// These events and all that lead to them over po, rf, creation and join, by position. They
    /// form an execution that the program can reach, whatever else happened.
    pub fn causes(&self, events: impl IntoIterator<Item = Pos>) -> Vec<Pos> {
        let mut pending: Vec<_> = events.into_iter().filter_map(|e| self.index(e)).collect();
        if let Some(precedence) = &self.precedence {
            return self.positions(precedence.causes(pending));
        }
        let mut is_cause = vec![false; self.events.len()];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_cause[at], true) {
                pending.extend(self.previous(at).into_iter().chain(self.sources[at]));
            }
        }
        let causes = self.events().filter(|&at| is_cause[at]);
        causes.map(|at| self.pos(at)).collect()
    }

    /// The direct edges of the order of a graph of operations, within threads and across them.
    /// Other graphs have none here: their order is made of po and [`sw_edges`](Self::sw_edges).
    pub fn order_edges(&self) -> Vec<(Pos, Pos)> {
        let edges = self.precedence.iter().flat_map(Precedence::direct_edges);
        (edges.map(|(from, to)| (self.pos(from), self.pos(to)))).collect()
    }

    /// An event's number as an [`Execution`].
    pub fn index(&self, pos: Pos) -> Option<usize> {
        self.events
            .binary_search_by_key(&pos, |event| event.pos)
            .ok()
    }

    /// The position of the event with this number.
    pub fn pos(&self, at: usize) -> Pos {
        self.events[at].pos
    }

    fn positions(&self, events: Vec<usize>) -> Vec<Pos> {
        events.into_iter().map(|at| self.pos(at)).collect()
    }

    fn next(&self, at: usize) -> Option<usize> {
        Some(at + 1).filter(|&after| after < self.events.len() && self.previous(after).is_some())
    }

    fn fr(&self, at: usize) -> Option<usize> {
        self.overwriters[at]
            .filter(|&write| self.events[at].kind.is_read() && self.rmw_read(write) != Some(at))
    }
}

impl Execution for Relations {
    type Prefix = Clock;

    fn events(&self) -> impl Iterator<Item = usize> {
        0..self.events.len()
    }

    fn number_limit(&self) -> usize {
        self.events.len()
    }

    fn kind(&self, event: usize) -> Kind {
        self.events[event].kind
    }

    fn ordering(&self, event: usize) -> Ordering {
        self.events[event].ordering
    }

    fn share_location(&self, first: usize, second: usize) -> bool {
        let (first, second) = (&self.events[first], &self.events[second]);
        first.location == second.location && first.kind.is_access() && second.kind.is_access()
    }

    fn previous(&self, event: usize) -> Option<usize> {
        (event.checked_sub(1)).filter(|&before| self.share_thread(before, event))
    }

    fn share_thread(&self, first: usize, second: usize) -> bool {
        self.pos(first).thread == self.pos(second).thread
    }

    fn source(&self, event: usize) -> Option<usize> {
        self.sources[event]
    }

    fn overwritten(&self, write: usize) -> impl Iterator<Item = usize> {
        self.locations().overwritten[write].iter().copied()
    }

    fn extended(&self, prefix: &Clock, event: usize) -> Clock {
        prefix.with(self.pos(event))
    }

    fn views(&self, event: usize) -> &Views<Clock> {
        &self.all_views()[event]
    }

    fn newly_before(&self, event: usize) -> impl Iterator<Item = usize> {
        let earlier = self.previous(event).map(|at| &self.views(at).before);
        (self.views(event).before.advances(earlier))
            .filter(move |pos| pos.thread != self.pos(event).thread)
            .filter_map(|pos| self.index(pos))
    }

    fn accesses_before(&self, access: usize) -> impl Iterator<Item = usize> {
        (self.locations().threads_at(access))
            .filter_map(move |thread| self.split_before(thread, access).0.last().copied())
    }
}

//! Happens-before of a whole graph, as vector clocks.

use super::{Execution, Prefix, Relations, Views};
use crate::Pos;
use std::sync::Arc;

/// For each thread, one more than its greatest index. Events share a clock until it changes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Clock(Arc<[u32]>);

impl Clock {
    pub(super) fn get(&self, thread: usize) -> u32 {
        self.0.get(thread).copied().unwrap_or(0)
    }

    fn contains(&self, pos: Pos) -> bool {
        pos.index < self.get(pos.thread as usize)
    }

    fn covers(&self, other: &Self) -> bool {
        let mut entries = other.0.iter().enumerate();
        entries.all(|(thread, &entry)| entry <= self.get(thread))
    }

    /// The last event of each thread of which this holds more than `earlier` does.
    pub(super) fn advances<'a>(&'a self, earlier: Option<&'a Self>) -> impl Iterator<Item = Pos> {
        let is_same = earlier.is_some_and(|earlier| Arc::ptr_eq(&self.0, &earlier.0));
        let entries = if is_same { &[] } else { &self.0[..] };
        let known = move |thread: u32| earlier.map_or(0, |earlier| earlier.get(thread as usize));
        ((0..).zip(entries))
            .filter(move |&(thread, &entry)| entry > known(thread))
            .map(|(thread, &entry)| Pos::new(thread, entry - 1))
    }

    pub(super) fn with(&self, pos: Pos) -> Self {
        let own = pos.thread as usize;
        let entry = |at| self.get(at).max(if at == own { pos.index + 1 } else { 0 });
        Self((0..self.0.len().max(own + 1)).map(entry).collect())
    }
}

impl Prefix for Clock {
    fn join(&mut self, other: &Self) {
        if other.covers(self) {
            *self = other.clone();
        } else if !self.covers(other) {
            let threads = 0..self.0.len().max(other.0.len());
            self.0 = threads.map(|at| self.get(at).max(other.get(at))).collect();
        }
    }
}

impl Relations {
    /// Strict: no event happens before itself. For operations, each call searches the graph.
    pub fn happens_before(&self, first: Pos, second: Pos) -> bool {
        if self.precedence.is_some() {
            return self.before(second).contains(&first);
        }
        let both = self.index(first).and(self.index(second));
        both.is_some_and(|second| self.precedes(first, second))
    }

    /// The events that happen before this one, by position.
    pub fn before(&self, event: Pos) -> Vec<Pos> {
        let at = self.index(event);
        if let Some(precedence) = &self.precedence {
            return self.positions(precedence.before(at));
        }
        let all = self.events.iter().map(|event| event.pos);
        all.filter(|&pos| at.is_some_and(|at| self.precedes(pos, at)))
            .collect()
    }

    /// The events that this one happens before, by position.
    pub fn after(&self, event: Pos) -> Vec<Pos> {
        if let Some(precedence) = &self.precedence {
            return self.positions(precedence.after(self.index(event)));
        }
        let exists = self.index(event).is_some();
        let later = (0..self.events.len()).filter(|&at| exists && self.precedes(event, at));
        later.map(|at| self.pos(at)).collect()
    }

    /// The greatest index in `thread` that is this event or happens before it.
    pub fn clock(&self, event: Pos, thread: u32) -> Option<u32> {
        let before = &self.all_views()[self.index(event)?].before;
        let own = (thread == event.thread).then_some(event.index);
        own.or(before.get(thread as usize).checked_sub(1))
    }

    /// The edges between threads that make up hb together with po: from a release, a fence, a
    /// creation or a thread's end, to an acquire, a fence, a start or a join. An edge is left out
    /// if its thread had learnt of the source before.
    pub fn sw_edges(&self) -> Vec<(Pos, Pos)> {
        let mut edges = Vec::new();
        let mut next_fence = None;
        for (at, event) in self.events.iter().enumerate().rev() {
            next_fence = next_fence.filter(|_| self.next(at).is_some());
            if let Some(write) = self.rf(at) {
                let acquirer = match self.model.acquires(event.ordering) {
                    true => Some(at),
                    false => next_fence.filter(|_| self.model.links_fences(event.ordering)),
                };
                if let Some(acquirer) = acquirer {
                    self.add_sw_edges(write, acquirer, &mut edges);
                }
            } else if let Some(source) = self.sources[at] {
                edges.push((self.pos(source), event.pos));
            }
            next_fence = self
                .model
                .is_acquire_fence(event.kind, event.ordering)
                .then_some(at)
                .or(next_fence);
        }
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Walks back along the release sequences that end in `write`.
    fn add_sw_edges(&self, write: usize, acquirer: usize, edges: &mut Vec<(Pos, Pos)>) {
        let views = self.all_views();
        let previous = self.previous(acquirer);
        let known = previous.map_or_else(Clock::default, |at| views[at].before.clone());
        let mut known = known.with(self.pos(acquirer));
        let sequence = std::iter::successors(Some(write), |&write| self.rf(self.rmw_read(write)?));
        for write in sequence.take(self.events.len()) {
            if known.covers(&views[write].released) {
                break;
            }
            let head = match self.model.releases(self.ordering(write)) {
                true => Some(write),
                false => self
                    .last_release_fence(write)
                    .filter(|_| self.model.links_fences(self.ordering(write))),
            };
            if let Some(head) = head.filter(|&head| !known.contains(self.pos(head))) {
                edges.push((self.pos(head), self.pos(acquirer)));
                known.join(&views[head].before.with(self.pos(head)));
            }
        }
    }

    fn last_release_fence(&self, at: usize) -> Option<usize> {
        let thread = self.pos(at).thread;
        let fenced = self.all_views()[at].fenced.get(thread as usize);
        self.index(Pos::new(thread, fenced.checked_sub(1)?))
    }

    pub(super) fn precedes(&self, first: Pos, second: usize) -> bool {
        if first.thread == self.pos(second).thread {
            first < self.pos(second)
        } else {
            self.all_views()[second].before.contains(first)
        }
    }

    pub(super) fn all_views(&self) -> &[Views<Clock>] {
        self.views.get_or_init(|| {
            let order = self.order();
            let mut views = vec![Views::default(); self.events.len()];
            // A pass carries the clocks over at least one more of the edges that point backwards.
            for _ in 0..=order.broken_cycles {
                let mut has_changed = false;
                for &at in &order.events {
                    let new = self.model.views(self, at, |known| &views[known]);
                    has_changed |= new != views[at];
                    views[at] = new;
                }
                if !has_changed {
                    break;
                }
            }
            views
        })
    }
}

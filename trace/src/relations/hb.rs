//! Happens-before, as vector clocks. Release sequences are those of C++20, as in GenMC: only
//! read-modify-writes continue one. Locks and barriers are accesses like any other.

use super::{Relations, is_acquire_fence, is_release_fence};
use crate::Pos;
use std::sync::Arc;

/// For each thread, one more than its greatest index. Events share a clock until it changes.
#[derive(Debug, Clone, Default, PartialEq)]
struct Clock(Arc<[u32]>);

impl Clock {
    fn get(&self, thread: usize) -> u32 {
        self.0.get(thread).copied().unwrap_or(0)
    }

    fn contains(&self, pos: Pos) -> bool {
        pos.index < self.get(pos.thread as usize)
    }

    fn covers(&self, other: &Self) -> bool {
        let mut entries = other.0.iter().enumerate();
        entries.all(|(thread, &entry)| entry <= self.get(thread))
    }

    fn join(&mut self, other: &Self) {
        if other.covers(self) {
            *self = other.clone();
        } else if !self.covers(other) {
            let threads = 0..self.0.len().max(other.0.len());
            self.0 = threads.map(|at| self.get(at).max(other.get(at))).collect();
        }
    }

    fn with(&self, pos: Pos) -> Self {
        let own = pos.thread as usize;
        let entry = |at| self.get(at).max(if at == own { pos.index + 1 } else { 0 });
        Self((0..self.0.len().max(own + 1)).map(entry).collect())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Views {
    /// What happens before the event, beside its own thread's earlier events.
    before: Clock,
    /// The thread's latest release fence, and what happens before it.
    fenced: Clock,
    last_fence: Option<usize>,
    /// What an acquire fence would add here.
    acquirable: Clock,
    /// What a write hands to a reader that acquires.
    released: Clock,
}

impl Relations {
    /// Strict: no event happens before itself.
    pub fn happens_before(&self, first: Pos, second: Pos) -> bool {
        let both = self.index(first).and(self.index(second));
        both.is_some_and(|second| self.precedes(first, second))
    }

    /// The events that happen before this one, by position.
    pub fn before(&self, event: Pos) -> Vec<Pos> {
        let at = self.index(event);
        let all = self.events.iter().map(|event| event.pos);
        all.filter(|&pos| at.is_some_and(|at| self.precedes(pos, at)))
            .collect()
    }

    /// The events that this one happens before, by position.
    pub fn after(&self, event: Pos) -> Vec<Pos> {
        let exists = self.index(event).is_some();
        let later = (0..self.events.len()).filter(|&at| exists && self.precedes(event, at));
        later.map(|at| self.pos(at)).collect()
    }

    /// The greatest index in `thread` that is this event or happens before it.
    pub fn clock(&self, event: Pos, thread: u32) -> Option<u32> {
        let before = &self.views()[self.index(event)?].before;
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
                let acquirer = self.model.acquires(event).then_some(at).or(next_fence);
                if let Some(acquirer) = acquirer {
                    self.add_sw_edges(write, acquirer, &mut edges);
                }
            } else if let Some(source) = self.sources[at] {
                edges.push((self.pos(source), event.pos));
            }
            next_fence = is_acquire_fence(event).then_some(at).or(next_fence);
        }
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Walks back along the release sequences that end in `write`.
    fn add_sw_edges(&self, write: usize, acquirer: usize, edges: &mut Vec<(Pos, Pos)>) {
        let views = self.views();
        let previous = self.previous(acquirer);
        let known = previous.map_or_else(Clock::default, |at| views[at].before.clone());
        let mut known = known.with(self.pos(acquirer));
        let sequence = std::iter::successors(Some(write), |&write| self.rf(self.rmw_read(write)?));
        for write in sequence.take(self.events.len()) {
            if known.covers(&views[write].released) {
                break;
            }
            let releases = self.model.releases(&self.events[write]);
            let head = releases.then_some(write).or(views[write].last_fence);
            if let Some(head) = head.filter(|&head| !known.contains(self.pos(head))) {
                edges.push((self.pos(head), self.pos(acquirer)));
                known.join(&views[head].before.with(self.pos(head)));
            }
        }
    }

    fn precedes(&self, first: Pos, second: usize) -> bool {
        if first.thread == self.pos(second).thread {
            first < self.pos(second)
        } else {
            self.views()[second].before.contains(first)
        }
    }

    fn views(&self) -> &[Views] {
        self.views.get_or_init(|| {
            let order = self.order();
            let mut views = vec![Views::default(); self.events.len()];
            // A pass carries the clocks over at least one more of the edges that point backwards.
            for _ in 0..=order.broken_cycles {
                let mut has_changed = false;
                for &at in &order.events {
                    let new = self.views_of(at, &views);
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

    fn views_of(&self, at: usize, views: &[Views]) -> Views {
        let event = &self.events[at];
        let previous = self.previous(at).map(|previous| views[previous].clone());
        let mut own = previous.unwrap_or_default();
        own.released = Clock::default();
        if let Some(write) = self.rf(at) {
            if self.model.acquires(event) {
                own.before.join(&views[write].released);
            } else {
                own.acquirable.join(&views[write].released);
            }
        } else if let Some(source) = self.sources[at] {
            own.before
                .join(&views[source].before.with(self.pos(source)));
        }
        if is_acquire_fence(event) {
            own.before.join(&own.acquirable);
        }
        if is_release_fence(event) {
            (own.fenced, own.last_fence) = (own.before.with(event.pos), Some(at));
        }
        if event.kind.is_write() {
            own.released = if self.model.releases(event) {
                own.before.with(event.pos)
            } else {
                own.fenced.clone()
            };
            if let Some(continued) = self.rmw_read(at).and_then(|read| self.rf(read)) {
                own.released.join(&views[continued].released);
            }
        }
        own
    }
}

//! Puts a graph's events in one line.

use super::{Execution, Relations};
use crate::Pos;
use std::collections::BTreeSet;

/// How many of an event's predecessors are not yet placed.
#[derive(Clone, Copy, Default)]
struct Waiting {
    /// Over po, rf, creation and join.
    causes: u32,
    /// Over co and fr, which an order can respect only in a sequentially consistent execution.
    accesses: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Order {
    pub events: Vec<usize>,
    /// How often a cycle of po and rf, which IMM allows, had to be broken.
    pub broken_cycles: usize,
    pub is_interleaving: bool,
}

impl Relations {
    /// All events in an order that agrees with po, rf, creation and join, and stays in one thread
    /// as long as it can. If some interleaving gives this execution, the order is one.
    /// Operations come in the order of issue.
    pub fn causal_order(&self) -> Vec<Pos> {
        if let Some(precedence) = &self.precedence {
            return self.positions(precedence.issue_order.clone());
        }
        let order = self.order().events.iter();
        order.map(|&at| self.pos(at)).collect()
    }

    /// Whether the execution is sequentially consistent.
    pub fn is_interleaving(&self) -> bool {
        self.order().is_interleaving
    }

    /// The events of a shortest cycle of po, rf, co and fr that begins with the fr or co edge of
    /// `access`. No interleaving has such a cycle.
    pub fn cycle_through(&self, access: Pos) -> Option<Vec<Pos>> {
        let access = self.index(access)?;
        let (first, effects) = (self.overwriters[access]?, self.effects());
        let mut parents = vec![None; self.events.len()];
        parents[first] = Some(access);
        let mut queue = std::collections::VecDeque::from([first]);
        while parents[access].is_none() {
            let at = queue.pop_front()?;
            for &after in effects[at].iter().chain(&self.overwriters[at]) {
                if parents[after].is_none() {
                    parents[after] = Some(at);
                    queue.push_back(after);
                }
            }
        }
        let back = std::iter::successors(parents[access], |&at| parents[at]);
        let mut cycle: Vec<_> = back.take_while(|&at| at != access).collect();
        cycle.push(access);
        Some(cycle.into_iter().rev().map(|at| self.pos(at)).collect())
    }

    /// Each event's successors over po, rf, creation and join.
    fn effects(&self) -> Vec<Vec<usize>> {
        let mut effects = vec![Vec::new(); self.events.len()];
        for at in 0..self.events.len() {
            for cause in [self.previous(at), self.sources[at]].into_iter().flatten() {
                effects[cause].push(at);
            }
        }
        effects
    }

    /// The co or fr successor. It is the read of a read-modify-write, to keep the halves together.
    fn later_access(&self, at: usize) -> Option<usize> {
        let write = self.overwriters[at]?;
        Some(self.rmw_read(write).unwrap_or(write)).filter(|&later| later != at)
    }

    pub(super) fn order(&self) -> &Order {
        self.order.get_or_init(|| self.sort())
    }

    fn sort(&self) -> Order {
        let (count, effects) = (self.events.len(), self.effects());
        let mut waiting = vec![Waiting::default(); count];
        for (at, effects) in effects.iter().enumerate() {
            effects.iter().for_each(|&after| waiting[after].causes += 1);
            if let Some(later) = self.later_access(at) {
                waiting[later].accesses += 1;
            }
        }
        let rank = |Waiting { causes, accesses }, at| (causes > 0, accesses > 0, at);
        // The first event that is not yet placed of each thread, the readiest first.
        let firsts = (0..count).filter(|&at| self.previous(at).is_none());
        let mut heads: BTreeSet<_> = firsts.map(|at| rank(waiting[at], at)).collect();
        let mut order = Order {
            events: Vec::with_capacity(count),
            broken_cycles: 0,
            is_interleaving: true,
        };
        let mut same_thread = None;
        while let Some((lacks_cause, lacks_access, at)) = same_thread
            .and_then(|at| heads.take(&(false, false, at)))
            .or_else(|| heads.pop_first())
        {
            order.events.push(at);
            order.broken_cycles += usize::from(lacks_cause);
            order.is_interleaving &= !lacks_cause && !lacks_access;
            let caused = effects[at].iter().map(|&after| (after, true));
            for (after, is_cause) in caused.chain(self.later_access(at).map(|at| (at, false))) {
                let is_head = heads.remove(&rank(waiting[after], after));
                waiting[after].causes -= u32::from(is_cause);
                waiting[after].accesses -= u32::from(!is_cause);
                heads.extend(is_head.then(|| rank(waiting[after], after)));
            }
            same_thread = self.next(at);
            heads.extend(same_thread.map(|next| rank(waiting[next], next)));
        }
        order
    }
}

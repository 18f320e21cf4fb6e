//! The order of a graph of operations. It is made of their ties, and need not hold program order.
//!
//! A send and its receive take effect as one, and so do the members of a collective. What is
//! ordered before or after one operation of such a *meeting* is so for all of them, which is how
//! the order crosses from thread to thread.

use crate::{Graph, OperationRole, Pos, TieKind};

/// Events are numbered by position, as in [`Relations`](super::Relations). A meeting has the
/// number of one of its events.
#[derive(Debug, Clone)]
pub(super) struct Precedence {
    meetings: Vec<usize>,
    /// Between events.
    edges: Vec<(usize, usize)>,
    /// For each meeting, those that come directly before it and directly after it.
    earlier: Vec<Vec<usize>>,
    later: Vec<Vec<usize>>,
    pub issue_order: Vec<usize>,
}

impl Precedence {
    pub fn of(graph: Graph, index: impl Fn(Pos) -> Option<usize>) -> Self {
        let count = graph.ids().count();
        let (mut meetings, mut edges): (Vec<_>, _) = ((0..count).collect(), Vec::new());
        for (event, operation) in graph.operations() {
            let Some(at) = index(event.pos) else { continue };
            // A probe needs its send to be ready, and not to be taken.
            let is_probe = operation.role == OperationRole::Probe;
            let probed = event.link.pos().filter(|_| is_probe);
            let own_and_probed = [Some(operation), probed.and_then(|to| graph.operation(to))];
            let before = (own_and_probed.into_iter().flatten())
                .flat_map(|operation| operation.tied(TieKind::After))
                .filter(|&before| {
                    let issued = graph.operation(before).and_then(|other| other.issued);
                    !is_probe || issued.unwrap_or(u32::MAX) <= operation.issued.unwrap_or(u32::MAX)
                });
            edges.extend(before.filter_map(&index).map(|before| (before, at)));
            if operation.issued.is_some() && !is_probe {
                let first = event.link.pos().or(operation.group());
                meetings[at] = first.and_then(&index).unwrap_or(at);
            }
        }
        let (mut earlier, mut later) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for &(from, to) in &edges {
            earlier[meetings[to]].push(meetings[from]);
            later[meetings[from]].push(meetings[to]);
        }
        Self {
            meetings,
            edges,
            earlier,
            later,
            issue_order: graph.issue_order().into_iter().filter_map(index).collect(),
        }
    }

    pub fn before(&self, events: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reach(&self.earlier, events, false)
    }

    pub fn after(&self, events: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reach(&self.later, events, false)
    }

    /// These events, the rest of their meetings, and all before them.
    pub fn causes(&self, events: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reach(&self.earlier, events, true)
    }

    fn reach(
        &self,
        neighbours: &[Vec<usize>],
        events: impl IntoIterator<Item = usize>,
        with_own_meetings: bool,
    ) -> Vec<usize> {
        let mut pending: Vec<_> = events.into_iter().map(|at| self.meetings[at]).collect();
        if !with_own_meetings {
            let next = pending.iter().flat_map(|&at| &neighbours[at]);
            pending = next.copied().collect();
        }
        let mut is_reached = vec![false; self.meetings.len()];
        while let Some(meeting) = pending.pop() {
            if !std::mem::replace(&mut is_reached[meeting], true) {
                pending.extend(&neighbours[meeting]);
            }
        }
        let events = 0..self.meetings.len();
        events.filter(|&at| is_reached[self.meetings[at]]).collect()
    }

    /// Each edge, once from every event of the meeting that it leaves.
    pub fn direct_edges(&self) -> Vec<(usize, usize)> {
        let mut members = vec![Vec::new(); self.meetings.len()];
        for (at, &meeting) in self.meetings.iter().enumerate() {
            members[meeting].push(at);
        }
        let edges = self.edges.iter().flat_map(|&(from, to)| {
            (members[self.meetings[from]].iter()).map(move |&member| (member, to))
        });
        let mut edges: Vec<_> = edges.collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}

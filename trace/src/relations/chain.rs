//! Finds the chain of po and rf between two events that comes closest to being hb.

use super::{Execution, Relations};
use crate::{Event, Kind, Ordering, Pos};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EdgeKind {
    Po,
    Rf,
    Create,
    Join,
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Po => "po",
            Self::Rf => "rf",
            Self::Create => "create",
            Self::Join => "join",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub kind: EdgeKind,
    pub from: Pos,
    pub to: Pos,
    /// For rf: the chain needs the write to release, and neither it nor a fence does.
    pub lacks_release: bool,
    /// For rf: the chain needs the read to acquire, and neither it nor a fence does.
    pub lacks_acquire: bool,
}

impl Edge {
    pub fn is_weak(&self) -> bool {
        self.lacks_release || self.lacks_acquire
    }
}

/// Where an event stands in `po ∪ sw`, with `sw = [release]; ([fence]; po)?; (rf; rmw)*; rf;
/// (po; [fence])?; [acquire]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Part {
    /// It happens before the chain's end.
    Ordered,
    /// It comes before an acquire fence that does.
    BeforeFence,
    /// A write whose release reaches the chain's end.
    Carrying,
    /// The read of a read-modify-write that is carrying.
    Passing,
    /// It comes before a carrying write, so a release fence here would do.
    BeforeWrite,
}

type State = (usize, Part);

/// What it costs to blame an event that a proposed change makes strong enough.
const CHANGED: u64 = 1;

/// What it costs to blame any other access. One with an ordering to strengthen is the likelier culprit.
fn blame(access: &Event) -> u64 {
    use Kind::*;
    let has_ordering = access.ordering != Ordering::NotAtomic
        && matches!(
            access.kind,
            Read | RmwRead | CasRead | Write | RmwWrite | CasWrite
        );
    if has_ordering { 1 << 20 } else { 8 << 20 }
}

impl Relations {
    /// The chain to `end` from an event that `is_start` accepts, with the fewest accesses that are
    /// too weak. If none is, the chain shows hb. What `end` itself reads is no part of a chain,
    /// since a read cannot order itself.
    pub fn chain(&self, is_start: impl Fn(Pos) -> bool, end: Pos) -> Option<Vec<Edge>> {
        self.chain_made_by(self, is_start, end)
    }

    /// Like [`chain`](Self::chain), but prefers one that is hb in `stronger`, a copy of this graph
    /// with other orderings. Its weak edges are then those that those orderings mend.
    pub fn chain_made_by(
        &self,
        stronger: &Self,
        is_start: impl Fn(Pos) -> bool,
        end: Pos,
    ) -> Option<Vec<Edge>> {
        let end = (self.index(end)?, Part::Ordered);
        // Dijkstra's algorithm, backwards. Each state keeps its successor, and whether that took blame.
        let mut successors = FxHashMap::from_iter([(end, (end, false))]);
        let first = (self.previous(end.0)?, Part::Ordered);
        let mut queue = BinaryHeap::from([Reverse((0, 0, first, end, false))]);
        while let Some(Reverse((cost, length, state, successor, is_weak))) = queue.pop() {
            let Entry::Vacant(entry) = successors.entry(state) else {
                continue;
            };
            entry.insert((successor, is_weak));
            if state.1 == Part::Ordered && is_start(self.pos(state.0)) {
                return Some(self.edges(state, end, &successors));
            }
            for (earlier, blame) in self.predecessors(stronger, state).into_iter().flatten() {
                queue.push(Reverse((
                    cost + blame,
                    length + 1,
                    earlier,
                    state,
                    blame > 0,
                )));
            }
        }
        None
    }

    fn predecessors(&self, stronger: &Self, (at, part): State) -> [Option<(State, u64)>; 3] {
        use Part::*;
        let event = &self.events[at];
        // What it costs to rely on a property of this event's ordering, if it can be had.
        let cost = |holds: &dyn Fn(Ordering) -> bool| {
            let changed = stronger.events.get(at).unwrap_or(event);
            (holds(event.ordering).then_some(0)).or(holds(changed.ordering).then_some(CHANGED))
        };
        let or_blame = |cost: Option<u64>| cost.or(Some(blame(event)));
        let to = |earlier: Option<usize>, part, cost: Option<u64>| Some(((earlier?, part), cost?));
        let (previous, rf, free) = (self.previous(at), self.rf(at), Some(0));
        let atomic = cost(&|ordering| self.model.links_fences(ordering));
        match part {
            Ordered => [
                to(previous, Ordered, free),
                to(
                    previous,
                    BeforeFence,
                    cost(&|o| self.model.is_acquire_fence(event.kind, o)),
                ),
                match rf {
                    Some(_) => to(rf, Carrying, or_blame(cost(&|o| self.model.acquires(o)))),
                    None => to(self.sources[at], Ordered, free),
                },
            ],
            BeforeFence => [
                to(previous, BeforeFence, free),
                to(rf, Carrying, atomic),
                None,
            ],
            Carrying => [
                to(
                    Some(at),
                    Ordered,
                    or_blame(cost(&|o| self.model.releases(o))),
                ),
                to(previous, BeforeWrite, atomic),
                to(self.rmw_read(at), Passing, free),
            ],
            Passing => [to(rf, Carrying, free), None, None],
            BeforeWrite => [
                to(previous, BeforeWrite, free),
                to(
                    Some(at),
                    Ordered,
                    cost(&|o| self.model.is_release_fence(event.kind, o)),
                ),
                None,
            ],
        }
    }

    fn edges(
        &self,
        mut state: State,
        end: State,
        successors: &FxHashMap<State, (State, bool)>,
    ) -> Vec<Edge> {
        let (mut edges, mut lacks_release) = (Vec::<Edge>::new(), false);
        while state != end {
            let (next, is_weak) = successors[&state];
            let (from, to) = (self.pos(state.0), self.pos(next.0));
            let kind = match self.events[next.0].kind {
                _ if state.1 == Part::Carrying => EdgeKind::Rf,
                _ if from.thread == to.thread => EdgeKind::Po,
                Kind::ThreadJoin => EdgeKind::Join,
                _ => EdgeKind::Create,
            };
            match edges.last_mut() {
                _ if from == to => {}
                Some(last) if (last.kind, kind) == (EdgeKind::Po, EdgeKind::Po) => last.to = to,
                _ => edges.push(Edge {
                    kind,
                    from,
                    to,
                    lacks_release: kind == EdgeKind::Rf && std::mem::take(&mut lacks_release),
                    lacks_acquire: false,
                }),
            }
            // Blame on the writing side goes to the next rf edge, and on the reading side to the last.
            if matches!(next.1, Part::Carrying | Part::BeforeWrite) {
                lacks_release |= is_weak;
            } else if let Some(last) = edges.iter_mut().rfind(|edge| edge.kind == EdgeKind::Rf) {
                last.lacks_acquire |= is_weak;
            }
            state = next;
        }
        edges
    }
}

//! Finds the chain of po and rf between two events that comes closest to being hb.

use super::{Relations, is_acquire_fence, is_release_fence};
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

/// What it costs to blame an access. One with an ordering to strengthen is the likelier culprit.
fn blame(access: &Event, is_strong_enough: bool) -> u64 {
    use Kind::*;
    let is_plain = matches!(
        access.kind,
        Read | RmwRead | CasRead | Write | RmwWrite | CasWrite
    );
    match is_strong_enough {
        true => 0,
        false if is_plain && access.ordering != Ordering::NotAtomic => 1,
        false => 8,
    }
}

impl Relations {
    /// The chain to `end` from an event that `is_start` accepts, with the fewest accesses that are
    /// too weak. If none is, the chain shows hb. What `end` itself reads is no part of a chain,
    /// since a read cannot order itself.
    pub fn chain(&self, is_start: impl Fn(Pos) -> bool, end: Pos) -> Option<Vec<Edge>> {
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
            for (earlier, blame) in self.predecessors(state).into_iter().flatten() {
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

    fn predecessors(&self, (at, part): State) -> [Option<(State, u64)>; 3] {
        use Part::*;
        let event = &self.events[at];
        let free = |earlier: Option<usize>, part| earlier.map(|earlier| ((earlier, part), 0));
        let (previous, rf) = (self.previous(at), self.rf(at));
        match part {
            Ordered => [
                free(previous, Ordered),
                free(previous.filter(|_| is_acquire_fence(event)), BeforeFence),
                match rf {
                    Some(rf) => Some(((rf, Carrying), blame(event, self.model.acquires(event)))),
                    None => free(self.sources[at], Ordered),
                },
            ],
            BeforeFence => [free(previous, BeforeFence), free(rf, Carrying), None],
            Carrying => [
                Some(((at, Ordered), blame(event, self.model.releases(event)))),
                free(previous, BeforeWrite),
                free(self.rmw_read(at), Passing),
            ],
            Passing => [free(rf, Carrying), None, None],
            BeforeWrite => [
                free(previous, BeforeWrite),
                free(is_release_fence(event).then_some(at), Ordered),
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
                _ if from == to => lacks_release = is_weak,
                Some(last) if (last.kind, kind) == (EdgeKind::Po, EdgeKind::Po) => last.to = to,
                _ => edges.push(Edge {
                    kind,
                    from,
                    to,
                    lacks_release: std::mem::take(&mut lacks_release),
                    lacks_acquire: is_weak,
                }),
            }
            state = next;
        }
        edges
    }
}

//! The edges of a graph of operations, which take the place of po where that orders nothing.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use trace::relations::Relations;
use trace::{EventId, Graph, Pos, Tables, TieKind};

use super::arrows::Relation;
use super::diagram::PO;
use super::style::GraphStyle;
use crate::scene::Stroke;
use crate::theme::Ink;

/// Between neighbours in a thread that nothing orders. It has no head.
pub const UNORDERED: Stroke = Stroke {
    dash: Some((1.5, 3.0)),
    ..Stroke::solid(Ink::Border, 1.4)
};
/// Around the members of a collective.
pub const GROUP: Stroke = Stroke::solid(Ink::Sw, 1.2);

/// An arrow from an operation to a later one of its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    Order,
    /// To the operation that waits for its request.
    Request,
}

impl Tie {
    pub fn stroke(self) -> Stroke {
        match self {
            Tie::Order => PO,
            Tie::Request => Stroke::solid(Ink::Co, 1.3),
        }
    }

    /// As [`Relation::ports`]. Requests share the head at their wait.
    pub fn ports(self) -> (f64, f64) {
        match self {
            Tie::Order => (8.0, -8.0),
            Tie::Request => (5.5, -5.0),
        }
    }
}

/// The arrows within threads, among the operations that are shown.
pub fn ties(
    graph: Graph,
    style: &GraphStyle,
    is_shown: impl Fn(Pos) -> bool,
) -> BTreeMap<(Pos, Pos), Tie> {
    let mut ties = BTreeMap::new();
    if graph.tables().vocabulary().has_program_order || !style.po {
        return ties;
    }
    // For each operation, the latest of those shown that are ordered before it.
    let mut latest = FxHashMap::<Pos, Vec<Pos>>::default();
    for (event, operation) in graph.operations() {
        let mut earlier = BTreeSet::new();
        for before in operation.tied(TieKind::After).filter(|&at| at < event.pos) {
            match is_shown(before) {
                true => earlier.extend([before]),
                false => earlier.extend(latest.get(&before).into_iter().flatten()),
            }
        }
        let earlier = without_implied(earlier, &latest);
        if is_shown(event.pos) {
            ties.extend(earlier.iter().map(|&from| ((from, event.pos), Tie::Order)));
        }
        latest.insert(event.pos, earlier);
    }
    let requests = graph.requests().into_iter();
    let requests = requests.filter(|&(from, to)| from != to && is_shown(from) && is_shown(to));
    ties.extend(requests.map(|ends| (ends, Tie::Request)));
    ties
}

/// Leaves out each event that is ordered before another of them.
fn without_implied(events: BTreeSet<Pos>, latest: &FxHashMap<Pos, Vec<Pos>>) -> Vec<Pos> {
    let (mut implied, mut pending) = (FxHashSet::default(), Vec::from_iter(&events));
    while let Some(event) = pending.pop() {
        let earlier = latest.get(event).into_iter().flatten();
        pending.extend(earlier.filter(|&at| Some(at) >= events.first() && implied.insert(*at)));
    }
    let direct = events.iter().filter(|event| !implied.contains(event));
    direct.copied().collect()
}

/// The direct edges of the order of operations from one thread to another. Those that leave a
/// collective are left out, since they join every member to every other's next operation.
pub fn order_across(graph: Graph, relations: &Relations) -> Vec<(Relation, Pos, Pos)> {
    let is_alone = |pos| graph.operation(pos).is_some_and(|it| it.group().is_none());
    let edges = relations.order_edges().into_iter();
    let edges = edges.filter(|&(from, to)| from.thread != to.thread && is_alone(from));
    edges.map(|(from, to)| (Relation::Hb, from, to)).collect()
}

/// The write that an event reads from, or the send that it matches.
pub fn source_of(tables: &Tables, id: EventId) -> Option<Pos> {
    let event = tables.event(id);
    match tables.operation(id) {
        Some(_) => event.link.pos(),
        None => event.rf(),
    }
}

//! What a person who steps through one execution wants to know.

use super::words;
use crate::scan::loaded_step;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;
use trace::{
    Cursor, End, Error, Event, Graph, Kind, Link, Pos, StepId, StepKind, Store, Trace, Tree, Value,
    Wanted,
};

/// Calls `visit` at each step on the way from below the root to `step`.
fn descend(tree: &Tree, step: StepId, mut visit: impl FnMut(StepId, &Cursor)) {
    let path: Vec<_> = std::iter::successors(Some(step), |&at| tree.parent(at)).collect();
    let mut cursor = Cursor::default();
    for &at in path.iter().rev().skip(1) {
        cursor.seek(tree, at);
        visit(at, &cursor);
    }
}

/// The events of a step's graph in the order in which the explorer added them. A read that was
/// revisited keeps its place, so it may come before its write.
pub fn addition_order(tree: &Tree, step: StepId) -> Vec<Pos> {
    let mut stamps = FxHashMap::default();
    descend(tree, step, |at, cursor| {
        let graph = cursor.graph(tree);
        for &(pos, old) in cursor.changed() {
            let old = old.map(|id| tree.tables().event(id).kind);
            match graph.get(pos) {
                None => drop(stamps.remove(&pos)),
                Some(new) if old == Some(new.kind) => {}
                Some(_) => drop(stamps.insert(pos, (at, pos != tree.delta(at).event))),
            }
        }
    });
    let mut order: Vec<_> = stamps.into_iter().collect();
    order.sort_unstable_by_key(|&(pos, stamp)| (stamp, pos));
    order.into_iter().map(|(pos, _)| pos).collect()
}

/// Another write that a read reads from, or send that a receive matches, elsewhere in the tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    /// In the graph of `step`; the graph that the question was about need not have it.
    pub write: Link,
    pub value: Value,
    /// Where the read makes this choice: a sibling of the step or of one of its ancestors.
    pub step: StepId,
}

/// A read, or an operation that has taken or seen a message.
fn takes_link(event: &Event) -> bool {
    event.kind.is_read() || (event.kind == Kind::Other && event.link != Link::None)
}

/// The reads of a step's graph that have other choices, each with those.
pub fn choices(tree: &Tree, step: StepId) -> BTreeMap<Pos, Vec<Choice>> {
    let mut choices = BTreeMap::<Pos, Vec<Choice>>::new();
    descend(tree, step, |at, cursor| {
        let (graph, delta) = (cursor.graph(tree), tree.delta(at));
        let siblings = || {
            let all = tree.children(tree.parent(at).unwrap_or_default());
            all.filter(|&other| other != at && tree.end(other) != Some(End::Inconsistent))
        };
        let mut offer = |read: &Event, step| {
            let (write, value) = (read.link, read.value);
            if takes_link(read) && write != Link::None {
                let known = choices.entry(read.pos).or_default();
                known.push(Choice { write, value, step });
            }
        };
        for sibling in siblings().filter(|&other| tree.delta(other).kind != StepKind::Whole) {
            let other = tree.delta(sibling);
            let mut events = other.puts().map(|id| tree.tables().event(id));
            if let Some(read) = events.find(|event| event.pos == other.event) {
                offer(read, sibling);
            }
        }
        // The siblings of a backward revisit that merely add the write leave the read as it was.
        let mut changed = cursor.changed().iter();
        if delta.kind == StepKind::Backward
            && let Some(&(_, Some(old))) = changed.find(|(pos, _)| *pos == delta.event)
            && let Some(plain) = siblings().find(|&at| tree.delta(at).kind != StepKind::Backward)
        {
            offer(tree.tables().event(old), plain);
        }
        for (pos, _) in cursor.changed() {
            if !graph.get(*pos).is_some_and(takes_link) {
                choices.remove(pos);
            }
        }
    });
    let mut cursor = Cursor::default();
    let graph = cursor.seek(tree, step);
    choices.retain(|&pos, choices| {
        let Some(read) = graph.get(pos).filter(|event| takes_link(event)) else {
            return false;
        };
        // Of the steps that offer one write, the last is the nearest.
        choices.reverse();
        choices.sort_by_key(|choice| (choice.write, choice.value));
        choices.dedup_by_key(|choice| (choice.write, choice.value));
        choices.retain(|choice| (choice.write, choice.value) != (read.link, read.value));
        !choices.is_empty()
    });
    choices
}

/// Loads the path to a step, and the siblings that hold the [`choices`] of that step's own event.
pub fn load_choices(store: &Store, number: u64) -> Result<Arc<Trace>, Error> {
    let mut trace = store.load_paths(&[number])?;
    let (tree, step) = (&trace.tree, loaded_step(&trace.tree, number));
    // A read has choices only on the part of the path where it is in the graph.
    let mut parents = FxHashSet::default();
    descend(tree, step, |at, cursor| {
        match cursor.graph(tree).get(tree.delta(step).event) {
            Some(event) if takes_link(event) => {
                parents.extend(tree.parent(at).map(|parent| tree.number(parent)));
            }
            _ => parents.clear(),
        }
    });
    loop {
        let (tree, mut wanted) = (&trace.tree, Wanted::default());
        let is_wanted =
            |step| (tree.parent(step)).is_some_and(|at| parents.contains(&tree.number(at)));
        let siblings = tree
            .unloaded_parts()
            .iter()
            .filter(|part| is_wanted(part.step));
        wanted.open.extend(siblings.map(|part| part.numbers.start));
        if wanted.open.is_empty() {
            return Ok(trace);
        }
        trace = store.load_more(&trace, &wanted)?;
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BarrierRound {
    /// The write by which each member arrived, in the order of arrival.
    pub arrivals: Vec<Pos>,
    /// How many threads the barrier waits for.
    pub size: u64,
}

impl BarrierRound {
    pub fn is_full(&self) -> bool {
        self.arrivals.len() as u64 >= self.size
    }
}

/// The round that `event` belongs to, if it is a part of a wait at a barrier.
pub fn barrier_round(graph: Graph, event: Pos) -> Option<BarrierRound> {
    // A wait reads the barrier's size, increments a counter, reads that again, and may block.
    let index = match graph.get(event)?.kind {
        Kind::BarrierArriveRead => event.index + 1,
        Kind::BarrierArriveWrite => event.index,
        Kind::BarrierWait => event.index.checked_sub(1)?,
        Kind::BlockBarrier => event.index.checked_sub(2)?,
        _ => return None,
    };
    let is_arrival = |event: &&Event| event.kind == Kind::BarrierArriveWrite;
    let own = graph
        .get(Pos::new(event.thread, index))
        .filter(is_arrival)?;
    let size_read = words::previous(graph, words::previous(graph, own)?)?;
    let Value::Unsigned(size @ 1..) = size_read.value else {
        return None;
    };
    let (_, writes) = (graph.coherence().into_iter()).find(|(at, _)| *at == own.location)?;
    // Any other write initialises the barrier again.
    let uses = writes.split(|&write| graph.get(write).filter(is_arrival).is_none());
    let mut rounds = uses.flat_map(|arrivals| arrivals.chunks(size as usize));
    let arrivals = rounds.find(|round| round.contains(&own.pos))?.to_vec();
    Some(BarrierRound { arrivals, size })
}

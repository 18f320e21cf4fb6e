//! Looks for the weak-memory behaviour behind a failed assertion.

use super::ordering::{explain_chain, with_ordering};
use super::{Finding, MarkRole, blocked, words};
use rustc_hash::{FxHashMap, FxHashSet};
use trace::relations::Relations;
use trace::{Event, Graph, Ordering, Pos};

/// Each suspect costs a search of the graph.
const MAX_SUSPECTS: usize = 64;

/// `last` is the last event of the thread that failed.
pub fn explain(finding: &mut Finding, graph: Graph, relations: &Relations, last: &Event) {
    if !relations.is_interleaving() {
        let suspects = suspects(graph, relations, last.pos.thread);
        let mut reads = suspects.iter().filter(|access| access.kind.is_read());
        if reads.any(|read| explain_stale_read(finding, graph, relations, read)) {
            return;
        }
        let mut cycles = suspects.iter();
        if let Some(cycle) = cycles.find_map(|access| relations.cycle_through(access.pos)) {
            return explain_cycle(finding, graph, &cycle);
        }
    } else if graph.threads().nth(1).is_some() {
        let note = "a plain interleaving of the threads gives this execution, so no memory ordering would forbid it";
        finding.notes.push(note.into());
    }
    if let Some(read) = blocked::last_read(graph, last) {
        blocked::mark_read(finding, graph, read, "last ");
    }
}

/// The accesses that a causal order has to put after a newer write: the failing thread's first,
/// and the latest first.
fn suspects<'a>(graph: Graph<'a>, relations: &Relations, thread: u32) -> Vec<&'a Event> {
    let order = relations.causal_order();
    let ranks: FxHashMap<Pos, usize> = order.iter().copied().zip(0..).collect();
    let is_late = |pos: &Pos| {
        let newer = relations.newer_writes(*pos).next();
        newer.is_some_and(|newer| ranks[&newer] < ranks[pos])
    };
    let late = order.iter().copied().rev().filter(is_late);
    let mut suspects: Vec<_> = late.filter_map(|pos| graph.get(pos)).collect();
    suspects.sort_by_key(|access| access.pos.thread != thread);
    suspects.truncate(MAX_SUSPECTS);
    suspects
}

/// Coherence forbids the read once a newer write, or a read of one, happens before it.
fn explain_stale_read(
    finding: &mut Finding,
    graph: Graph,
    relations: &Relations,
    read: &Event,
) -> bool {
    let newer: FxHashSet<Pos> = relations.newer_writes(read.pos).collect();
    let newer_write = |pos| {
        let event = graph.get(pos)?;
        graph
            .get(event.rf().unwrap_or(pos))
            .filter(|write| newer.contains(&write.pos))
    };
    let chain = relations.chain(|pos| newer_write(pos).is_some(), read.pos);
    let Some(chain) = chain.filter(|chain| chain.iter().any(|edge| edge.is_weak())) else {
        return false;
    };
    let (Some(start), Some(write)) = (graph.get(chain[0].from), newer_write(chain[0].from)) else {
        return false;
    };
    mark_stale(finding, graph, read, write);
    if start.pos != write.pos {
        finding.mark(graph, start, MarkRole::Link, with_ordering(graph, start));
    }
    finding.notes.push(format!(
        "the read {} could not be stale if the {} {} happened before it",
        read.pos,
        words::noun(start),
        start.pos
    ));
    explain_chain(finding, graph, chain);
    true
}

fn mark_stale(finding: &mut Finding, graph: Graph, read: &Event, write: &Event) {
    finding.message += &format!(" after a stale read of {}", words::location(graph, read));
    let seen = words::write(graph, read.link);
    let label = format!("stale: {}, {seen}", words::clause(graph, read));
    finding.mark(graph, read, MarkRole::StaleRead, label);
    let label = format!("the newer write: {}", words::clause(graph, write));
    finding.mark(graph, write, MarkRole::NewerWrite, label);
}

/// As in store buffering, where no message passes and release and acquire are of no use.
fn explain_cycle(finding: &mut Finding, graph: Graph, cycle: &[Pos]) {
    let events: Vec<_> = cycle.iter().filter_map(|&pos| graph.get(pos)).collect();
    if let [read, write, ..] = events[..]
        && read.kind.is_read()
    {
        mark_stale(finding, graph, read, write);
    }
    // Only where the cycle changes threads does an access's ordering count.
    let thread = |at: usize| events[at % events.len()].pos.thread;
    let turns = (0..events.len())
        .filter(|&at| thread(at + events.len() - 1) != thread(at) || thread(at) != thread(at + 1));
    let turns: Vec<_> = turns.map(|at| events[at]).collect();
    let mut weak = indexmap::IndexSet::new();
    for access in turns.iter().filter(|event| !event.kind.is_bookkeeping()) {
        if !finding.has_mark(access.pos) {
            finding.mark(graph, access, MarkRole::Link, with_ordering(graph, access));
        }
        weak.extend((access.ordering != Ordering::SeqCst).then(|| words::place(graph, access)));
    }
    let positions: Vec<_> = turns.iter().map(|event| event.pos.to_string()).collect();
    finding.notes.push(format!(
        "no interleaving gives this execution: po, rf, co and fr form a cycle through {}",
        positions.join(", ")
    ));
    if !weak.is_empty() {
        finding.help.push(format!(
            "memory_order_seq_cst at {} would forbid this cycle",
            Vec::from_iter(weak).join(", ")
        ));
    }
}

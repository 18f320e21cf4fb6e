//! Explains why one event does not happen before another.

use super::{Finding, MarkRole, words};
use trace::relations::{Edge, Relations};
use trace::{Event, Graph, Kind, Ordering};

/// For two events of which either may come first.
pub fn explain_race(finding: &mut Finding, graph: Graph, relations: &Relations, pair: [&Event; 2]) {
    let between = |from: &Event, to: &Event| relations.chain(|pos| pos == from.pos, to.pos);
    match between(pair[0], pair[1]).or_else(|| between(pair[1], pair[0])) {
        Some(chain) => explain_chain(finding, graph, chain),
        None => finding.notes.push(no_chain(pair[0], pair[1])),
    }
}

pub fn no_chain(first: &Event, second: &Event) -> String {
    format!(
        "no chain of po and rf links the {} {} and the {} {}, so there is no edge that a stronger ordering would make synchronise",
        words::noun(first),
        first.pos,
        words::noun(second),
        second.pos
    )
}

/// Spells the chain out, marks its weak edges, and says what they need.
pub fn explain_chain(finding: &mut Finding, graph: Graph, chain: Vec<Edge>) {
    finding.notes.extend(spelled(&chain));
    for edge in chain.iter().filter(|edge| edge.is_weak()) {
        let (Some(write), Some(read)) = (graph.get(edge.from), graph.get(edge.to)) else {
            continue;
        };
        let culprit = match (edge.lacks_release, edge.lacks_acquire) {
            (true, true) => "both sides are",
            (true, false) => "the writing side is",
            _ => "the reading side is",
        };
        finding.notes.push(format!(
            "the rf edge on {} from {} to {} does not synchronise: {culprit} too weak",
            words::location(graph, write),
            write.pos,
            read.pos
        ));
        for (access, is_weak) in [(write, edge.lacks_release), (read, edge.lacks_acquire)] {
            if is_weak {
                blame(finding, graph, access);
            } else if !finding.has_mark(access.pos) {
                finding.mark(graph, access, MarkRole::Link, with_ordering(graph, access));
            }
        }
    }
    finding.chain = chain;
}

pub fn with_ordering(graph: Graph, access: &Event) -> String {
    let clause = words::clause(graph, access);
    if access.kind.is_read() || access.kind.is_write() {
        format!("{clause} ({})", words::ordering(access.ordering))
    } else {
        clause
    }
}

fn spelled(chain: &[Edge]) -> Option<String> {
    let mut text = format!("the chain is {}", chain.first()?.from);
    for edge in chain {
        text += &format!(" -{}-> {}", edge.kind.name(), edge.to);
    }
    Some(text)
}

fn blame(finding: &mut Finding, graph: Graph, access: &Event) {
    let (role, needed, side) = if access.kind.is_write() {
        (MarkRole::NeedsRelease, "release", "before")
    } else {
        (MarkRole::NeedsAcquire, "acquire", "after")
    };
    let (noun, place) = (words::noun(access), words::place(graph, access));
    let label = format!("{}: needs {needed}", with_ordering(graph, access));
    finding.mark(graph, access, role, label);
    let is_lock = matches!(access.kind, Kind::LockWrite | Kind::TrylockWrite);
    let change = match access.ordering {
        _ if is_lock => "only an unlock releases, so a trylock that fails orders nothing".into(),
        Ordering::NotAtomic => format!("make it atomic, with memory_order_{needed}"),
        Ordering::Relaxed => format!("use memory_order_{needed}, or put such a fence {side} it"),
        _ => format!("use memory_order_acq_rel, or put a memory_order_{needed} fence {side} it"),
    };
    let help = format!("the {noun} at {place} needs {needed}: {change}");
    if !finding.help.contains(&help) {
        finding.help.push(help);
    }
}

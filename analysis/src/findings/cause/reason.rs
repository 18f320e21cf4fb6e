//! Shows why the best fix works: marks the events of its chain or cycle, and spells that out.

use super::trial::Cure;
use super::{Case, Failure};
use crate::findings::{
    ChangeKind, CycleEdge, CycleRelation, Explanation, Fix, MarkRole, OrderChange, words,
};
use trace::relations::Edge;
use trace::{Event, Graph, Kind, Ordering, Pos};

/// The edges between the events of a cycle, with each run of po, or of fr and co, as one edge.
pub fn cycle_edges(graph: Graph, cycle: &[Pos]) -> Vec<CycleEdge> {
    use CycleRelation::*;
    let events: Vec<_> = cycle.iter().filter_map(|&pos| graph.get(pos)).collect();
    let edge = |(from, to): (&&Event, &&Event)| {
        let overwrites =
            from.kind.is_access() && to.kind.is_write() && from.location == to.location;
        let relation = match () {
            _ if from.pos.thread == to.pos.thread && from.pos <= to.pos => Po,
            _ if to.rf() == Some(from.pos) => Rf,
            _ if overwrites && from.kind.is_read() => Fr,
            _ if overwrites => Co,
            _ => Hb,
        };
        let (from, to) = (from.pos, to.pos);
        CycleEdge { relation, from, to }
    };
    let mut edges: Vec<_> = (events.iter().zip(events.iter().cycle().skip(1)))
        .map(edge)
        .collect();
    let continues = |first: &CycleEdge, next: &CycleEdge| {
        matches!(
            (first.relation, next.relation),
            (Po, Po) | (Hb, Hb) | (Fr | Co, Co)
        )
    };
    // It starts at a stale read, if it has one, and so not in the middle of a run.
    let start = [Fr, Rf]
        .iter()
        .find_map(|&wanted| edges.iter().position(|edge| edge.relation == wanted));
    let after_po = edges
        .windows(2)
        .position(|pair| pair[0].relation == Po && pair[1].relation != Po);
    edges.rotate_left(start.or(after_po.map(|at| at + 1)).unwrap_or(0));
    edges.dedup_by(|next, first| {
        let merges = continues(first, next);
        first.to = if merges { next.to } else { first.to };
        merges
    });
    edges
}

pub fn explain(finding: &mut Explanation, case: &Case, cure: &Cure, fix: &Fix) {
    let graph = case.graph;
    let pair = |earlier, later| graph.get(earlier).zip(graph.get(later));
    match *cure {
        Cure::Ordered { earlier, later } => {
            if let Some((earlier, later)) = pair(earlier, later) {
                finding.mention(graph, earlier, MarkRole::Conflicting);
                let (earlier, later) = (words::named(earlier), words::named(later));
                finding.note(format!("{earlier} does not happen before {later}"));
            }
        }
        Cure::Incoherent { earlier, later } => {
            if let Some((earlier, later)) = pair(earlier, later) {
                explain_incoherence(finding, case, earlier, later);
            }
        }
        Cure::Cycle(_) => explain_cycle(finding, case, &fix.cycle),
    }
    for change in &fix.changes {
        mark_change(finding, graph, change);
    }
    explain_chain(finding, graph, &fix.chain);
    for event in fix.cycle.iter().filter_map(|edge| graph.get(edge.from)) {
        if !event.kind.is_bookkeeping() {
            finding.mention(graph, event, MarkRole::Link);
        }
    }
}

/// `earlier` has a newer value than `later`, which is only allowed while they are unordered.
fn explain_incoherence(finding: &mut Explanation, case: &Case, earlier: &Event, later: &Event) {
    let graph = case.graph;
    let newer = earlier
        .rf()
        .and_then(|write| graph.get(write))
        .unwrap_or(earlier);
    let (first, second) = (words::named(earlier), words::named(later));
    if *case.failure == Failure::Uninitialised(later.pos) {
        finding.mention(graph, earlier, MarkRole::Conflicting);
        finding.note(format!("{first} does not happen before {second}"));
    } else if later.kind.is_read() {
        mark_stale(finding, graph, later, newer);
        finding.note(format!(
            "{second} could not be stale if {first} happened before it"
        ));
    } else {
        let label = format!("overwritten: {}", words::clause(graph, later));
        finding.mark(graph, later, MarkRole::Link, label);
        finding.mention(graph, newer, MarkRole::NewerWrite);
        finding.note(format!(
            "{second} to {} is lost, as {} overwrites it; that could not be if {first} happened before {second}",
            words::location(graph, later),
            words::named(newer),
        ));
    }
    finding.mention(graph, earlier, MarkRole::Link);
}

fn mark_stale(finding: &mut Explanation, graph: Graph, read: &Event, write: &Event) {
    finding.message += &format!(" after a stale read of {}", words::location(graph, read));
    let seen = words::write(graph, read.link);
    let label = format!("stale: {}, {seen}", words::clause(graph, read));
    finding.mark(graph, read, MarkRole::StaleRead, label);
    let label = format!("the newer write: {}", words::clause(graph, write));
    finding.mark(graph, write, MarkRole::NewerWrite, label);
}

/// As in store buffering, where no message passes and release and acquire are of no use.
fn explain_cycle(finding: &mut Explanation, case: &Case, cycle: &[CycleEdge]) {
    let graph = case.graph;
    let failing = case.failure.ends().last().map(|end| end.thread);
    let stale = cycle
        .iter()
        .filter(|edge| edge.relation == CycleRelation::Fr);
    if let Some(edge) = stale.min_by_key(|edge| Some(edge.from.thread) != failing)
        && let (Some(read), Some(write)) = (graph.get(edge.from), graph.get(edge.to))
    {
        mark_stale(finding, graph, read, write);
    }
    if let Some(path) = spelled(
        cycle
            .iter()
            .map(|edge| (edge.from, edge.relation.name(), edge.to)),
    ) {
        finding.note(format!(
            "no interleaving gives this execution, as it has the cycle {path}"
        ));
        finding.note(format!(
            "{} allows that cycle as the program stands, and forbids it with the fix",
            case.model
        ));
    }
}

fn mark_change(finding: &mut Explanation, graph: Graph, change: &OrderChange) {
    // One event for each thread shows it; a site in a loop may have hundreds.
    let firsts = change.events.chunk_by(|a, b| a.thread == b.thread).take(2);
    for event in firsts.filter_map(|events| graph.get(events[0])) {
        let order = words::ordering(change.to);
        let gains = |ordering| {
            change.to.covers(ordering) && !change.from.is_some_and(|from| from.covers(ordering))
        };
        let (releases, acquires) = (gains(Ordering::Release), gains(Ordering::Acquire));
        let needs = match (change.kind, change.to, releases, acquires) {
            (ChangeKind::FenceBefore, ..) => format!("a fence ({order}) before it"),
            (ChangeKind::FenceAfter, ..) => format!("a fence ({order}) after it"),
            _ if change.from == Some(Ordering::NotAtomic) => "to be atomic".into(),
            (_, Ordering::AcqRel, true, false) => "release".into(),
            (_, Ordering::AcqRel, false, true) => "acquire".into(),
            _ => order.into(),
        };
        let is_writing_side = match (releases, acquires) {
            (true, false) | (false, true) if change.to != Ordering::SeqCst => releases,
            _ => event.kind.is_write() || event.kind == Kind::Fence,
        };
        let role = if is_writing_side {
            MarkRole::NeedsRelease
        } else {
            MarkRole::NeedsAcquire
        };
        let label = format!("{}: needs {needs}", words::with_ordering(graph, event));
        finding.mark(graph, event, role, label);
    }
}

fn explain_chain(finding: &mut Explanation, graph: Graph, chain: &[Edge]) {
    if let Some(path) = spelled(
        chain
            .iter()
            .map(|edge| (edge.from, edge.kind.name(), edge.to)),
    ) {
        finding.note(format!("the chain is {path}"));
    }
    for edge in chain.iter().filter(|edge| edge.is_weak()) {
        let (Some(write), Some(read)) = (graph.get(edge.from), graph.get(edge.to)) else {
            continue;
        };
        let culprit = match (edge.lacks_release, edge.lacks_acquire) {
            (true, true) => "both sides are",
            (true, false) => "the writing side is",
            _ => "the reading side is",
        };
        finding.note(format!(
            "the rf edge on {} from {} to {} does not synchronise: {culprit} too weak",
            words::location(graph, write),
            write.pos,
            read.pos
        ));
        finding.mention(graph, write, MarkRole::Link);
        finding.mention(graph, read, MarkRole::Link);
    }
}

/// `(1, 1) -po-> (1, 2) -rf-> (2, 1)`.
fn spelled(edges: impl Iterator<Item = (Pos, &'static str, Pos)>) -> Option<String> {
    edges.fold(None, |path, (from, relation, to)| {
        let path = path.unwrap_or_else(|| from.to_string());
        Some(format!("{path} -{relation}-> {to}"))
    })
}

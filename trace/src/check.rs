//! Tests that every graph of a tree is well formed and has the hash that the file states.

use crate::{Cursor, Event, Graph, Link, Name, StepId, Trace, printable};
use rustc_hash::FxHashSet;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("step {step}: {reason}")]
pub struct Fault {
    pub step: StepId,
    pub reason: String,
}

/// Returns the first `limit` faults.
pub fn check(trace: &Trace, limit: usize) -> Vec<Fault> {
    let tree = &trace.tree;
    let mut stated = trace.stated_hashes.clone();
    stated.sort_unstable();
    let mut stated = stated.into_iter().peekable();
    let mut faults = Vec::new();
    let mut cursor = Cursor::default();
    let mut co_links = FxHashSet::default();
    for step in tree.steps() {
        if faults.len() >= limit {
            break;
        }
        let mut fault = |reason| faults.push(Fault { step, reason });
        let hash = cursor.seek(tree, step).hash();
        while let Some((_, expected)) = stated.next_if(|(at, _)| *at == step) {
            if expected != hash {
                fault(format!(
                    "the file states the hash {expected}, but the graph has {hash}"
                ));
            }
        }
        if tree.end(step).is_some() && !tree.is_leaf(step) {
            fault("it has an end, and children too".into());
        }
        let graph = cursor.graph(tree);
        for report in tree.reports_at(step) {
            // A failed assertion may come before the first event of main, which is INIT.
            let named = report
                .event
                .iter()
                .chain(&report.conflicting)
                .filter(|pos| pos.index > 0);
            for pos in named.filter(|&&pos| graph.get(pos).is_none()) {
                fault(format!("a report names event {pos}, which the graph lacks"));
            }
        }
        // An error or the end of the run can come between adding an event and choosing its edge.
        let may_be_unlinked =
            tree.is_leaf(step) && (tree.is_failing(step) || tree.end(step).is_none());
        if let Err(reason) = check_step(graph, &cursor, may_be_unlinked, &mut co_links) {
            fault(reason);
        }
    }
    faults.truncate(limit);
    faults
}

/// The parent was well formed, so only a step that touches a write can break more than its own events.
fn check_step(
    graph: Graph,
    cursor: &Cursor,
    may_be_unlinked: bool,
    co_links: &mut FxHashSet<(Name, Link)>,
) -> Result<(), String> {
    let tables = graph.tables();
    let mut locations = Vec::new();
    for &(pos, old) in cursor.changed() {
        let new = graph.get(pos);
        new.map_or(Ok(()), |event| check_link(graph, event, may_be_unlinked))?;
        let versions = new.into_iter().chain(old.map(|id| tables.event(id)));
        locations.extend(
            versions
                .filter(|event| event.kind.is_write())
                .map(|write| write.location),
        );
    }
    locations.sort_unstable();
    locations.dedup();
    if locations.is_empty() {
        return Ok(());
    }
    co_links.clear();
    let mut placed = Vec::new();
    for event in graph
        .events()
        .filter(|event| locations.binary_search(&event.location).is_ok())
    {
        check_link(graph, event, may_be_unlinked)?;
        if event.kind.is_write() && event.link != Link::None {
            if !co_links.insert((event.location, event.link)) {
                return Err(format!(
                    "two writes come right after {} in coherence",
                    event.link
                ));
            }
            placed.push(event);
        }
    }
    // No two writes share a predecessor, so a write that no chain from INIT reaches is on a cycle.
    let last_writes = placed
        .iter()
        .filter(|w| !co_links.contains(&(w.location, Link::Event(w.pos))));
    let predecessor = |write: &&Event| graph.get(write.co_predecessor()?);
    let chains = last_writes.map(|&last| std::iter::successors(Some(last), predecessor).count());
    if chains.sum::<usize>() < placed.len() {
        return Err("coherence has a cycle".into());
    }
    Ok(())
}

fn check_link(graph: Graph, event: &Event, may_be_unlinked: bool) -> Result<(), String> {
    let (pos, is_read) = (event.pos, event.kind.is_read());
    if !is_read && !event.kind.is_write() {
        return Ok(());
    }
    let relation = if is_read {
        "reads from"
    } else {
        "follows, in coherence,"
    };
    let target = match event.link {
        Link::None if may_be_unlinked => return Ok(()),
        Link::None => return Err(format!("{pos} {relation} nothing")),
        Link::Init => return Ok(()),
        Link::Event(target) => target,
    };
    let location = || printable(graph.tables().name(event.location));
    match graph.get(target) {
        Some(write) if write.kind.is_write() && write.location == event.location => {
            // Accesses of mixed sizes, which GenMC reports, may disagree on the value.
            if is_read && write.value != event.value && !may_be_unlinked {
                return Err(format!(
                    "{pos} reads from {target}, which wrote another value"
                ));
            }
            Ok(())
        }
        _ => Err(format!(
            "{pos} {relation} {target}, which is no write to {}",
            location()
        )),
    }
}

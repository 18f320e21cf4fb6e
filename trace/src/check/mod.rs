//! Tests that every graph of a tree is well formed.

mod edges;
mod graph;

use crate::{Cursor, Error, Exploration, Graph, Progress, Slice, StepId, Trace};
use edges::EdgeIndex;
use graph::Leniency;
use std::ops::ControlFlow;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("step {step}: {reason}")]
pub struct Fault {
    pub step: StepId,
    pub reason: String,
}

/// Returns the first `limit` faults.
pub fn check(trace: &Trace, limit: usize) -> Vec<Fault> {
    check_slice(Slice::from(trace), limit)
}

/// Like [`check`], on all cores and for a run of any size. Gives each fault's step number and reason.
pub fn check_run(
    run: &impl Exploration,
    limit: usize,
    progress: &Progress,
) -> Result<Vec<(u64, String)>, Error> {
    let examine = |slice: Slice| {
        let faults = check_slice(slice, limit).into_iter();
        Vec::from_iter(faults.map(|fault| (slice.trace.tree.number(fault.step), fault.reason)))
    };
    let mut faults = Vec::new();
    run.scan(None, progress, examine, |more| {
        faults.extend(more.into_iter().take(limit - faults.len()));
        if faults.len() < limit {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(faults)
}

fn check_slice(Slice { trace, first }: Slice, limit: usize) -> Vec<Fault> {
    let tree = &trace.tree;
    let mut faults = Vec::new();
    let mut cursor = Cursor::default();
    let mut edges = EdgeIndex::default();
    for step in tree.steps() {
        if faults.len() >= limit {
            break;
        }
        let mut fault = |reason| faults.extend((step >= first).then_some(Fault { step, reason }));
        cursor.seek(tree, step);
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
        if let Err(reason) = edges.enter(graph, &cursor, leniency(trace, step)) {
            fault(reason);
        }
    }
    faults.truncate(limit);
    faults
}

/// Whether one graph is well formed by the rules of [`check`], in time linear in its size.
/// `graph` is that of `step`. The error says which rule it breaks.
pub fn check_graph(trace: &Trace, step: StepId, graph: Graph) -> Result<(), String> {
    graph::check_whole(graph, leniency(trace, step))
}

fn leniency(trace: &Trace, step: StepId) -> Leniency {
    let tree = &trace.tree;
    let is_stopped = || tree.is_failing(step) || tree.leaf(step).is_none_or(|leaf| leaf.halted);
    Leniency {
        is_halted: tree.is_leaf(step) && is_stopped(),
        lacks_coherence: !trace.run.has_tree(),
    }
}

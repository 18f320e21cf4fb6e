//! What the analyses share when they go through a run slice by slice.

use std::ops::ControlFlow;
use trace::{Error, Exploration, Progress, Slice, StepId, Tables, Tree};

/// A [`scan`](Exploration::scan) of all slices, which ends at the first error of `merge`.
pub fn scan_all<T: Send, E: From<Error>>(
    run: &impl Exploration,
    events: Option<&Tables>,
    progress: &Progress,
    examine: impl Fn(Slice) -> T + Sync,
    mut merge: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut merged = Ok(());
    run.scan(events, progress, examine, |part| {
        merged = merge(part);
        match merged {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    merged
}

/// The numbers of the first `limit` leaves that `is_wanted` accepts. Reads no further than that.
pub fn first_leaves(
    run: &impl Exploration,
    limit: usize,
    progress: &Progress,
    is_wanted: impl Fn(&Tree, StepId) -> bool + Sync,
) -> Result<Vec<u64>, Error> {
    let examine = |slice: Slice| -> Vec<u64> {
        let tree = &slice.trace.tree;
        let wanted = slice
            .own_steps()
            .filter(|&step| tree.is_leaf(step) && is_wanted(tree, step));
        wanted.take(limit).map(|step| tree.number(step)).collect()
    };
    let mut found = Vec::new();
    run.scan(None, progress, examine, |more| {
        found.extend(more.into_iter().take(limit - found.len()));
        match found.len() < limit {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    })?;
    Ok(found)
}

/// The handle of a step that [`Exploration::paths_to`] was asked for.
pub fn loaded_step(tree: &Tree, number: u64) -> StepId {
    tree.step(number).expect("a step whose path was loaded")
}

/// For the functions that take a whole trace, which has nothing left to read.
pub fn in_memory<T>(result: Result<T, Error>) -> T {
    result.expect("a trace in memory can be scanned")
}

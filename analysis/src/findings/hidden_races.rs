//! Searches the first complete executions for the races that [`failed_cas`] describes.

use super::blocked::{Site, site};
use super::{Explanation, failed_cas};
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;
use trace::{Cursor, Error, Exploration, Progress, Run, Slice, StepId, Tables, Trace};

/// How many events of complete executions are searched.
const MAX_EVENTS_RECHECKED: usize = 2_000_000;

/// The first race between two sites in a slice.
struct Race {
    sites: [Option<Site>; 2],
    /// How many of the slice's events had been searched when its execution was reached.
    events_before: usize,
    finding: Explanation,
}

/// For a run without an error.
pub fn of_run(
    exploration: &impl Exploration,
    run: &Run,
    events: &Tables,
    progress: &Progress,
) -> Result<Vec<Explanation>, Error> {
    let mut findings = Vec::new();
    if !failed_cas::may_hide_races(run, events) {
        return Ok(findings);
    }
    let (mut events_left, mut seen) = (MAX_EVENTS_RECHECKED, FxHashSet::default());
    let examine = |slice: Slice| search(slice.trace, slice.own_steps());
    exploration.scan(Some(events), progress, examine, |(races, searched)| {
        let is_new = |race: &Race| race.events_before < events_left && seen.insert(race.sites);
        findings.extend(races.into_iter().filter(is_new).map(|race| race.finding));
        events_left = events_left.saturating_sub(searched);
        match events_left {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    })?;
    Ok(findings)
}

pub fn of_step(trace: &Trace, step: StepId) -> Option<Explanation> {
    let Trace { tree, run, .. } = trace;
    let is_searched = tree.total().failing == 0 && failed_cas::may_hide_races(run, tree.tables());
    let (mut races, _) = search(trace, is_searched.then_some(step).into_iter());
    Some(races.pop()?.finding)
}

/// Also returns the number of events that were searched.
fn search(trace: &Trace, steps: impl Iterator<Item = StepId>) -> (Vec<Race>, usize) {
    let Trace { tree, run, .. } = trace;
    let (mut races, mut searched, mut cursor) = (Vec::<Race>::new(), 0, Cursor::default());
    for step in steps.filter(|&step| tree.ran_to_completion(step)) {
        if searched >= MAX_EVENTS_RECHECKED {
            break;
        }
        let graph = cursor.seek(tree, step);
        if let Some(race) = failed_cas::hidden_race(run, graph) {
            let sites = [race.0, race.1].map(|pos| graph.get(pos).map(site));
            if races.iter().all(|known| known.sites != sites) {
                races.push(Race {
                    sites,
                    events_before: searched,
                    finding: failed_cas::explain_hidden_race(run, graph, tree.number(step), race),
                });
            }
        }
        searched += graph.ids().count();
    }
    (races, searched)
}

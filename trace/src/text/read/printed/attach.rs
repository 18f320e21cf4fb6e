//! Matches a report with the execution that it was made in.

use super::Execution;
use super::graph::index_of;
use crate::omissions::is_gap;
use crate::{Event, Kind, Link, Omissions, Report, Tables};

/// Finds the execution that a report's graph is a part of, and gives it the report's source lines.
/// Without one, the graph is to be a step of its own.
pub fn attach(
    tables: &mut Tables,
    executions: &mut [Execution],
    report: &Report,
    events: &[Event],
) -> Option<usize> {
    if events.iter().any(|event| is_gap(tables, event)) {
        return None;
    }
    let extends = |execution: &Execution| extends(tables, execution, events);
    // A warning is given the first time that it applies; an error ends the run.
    let index = match report.is_error {
        true => executions.iter().rposition(extends),
        false => executions.iter().position(extends),
    }?;
    let execution = &mut executions[index];
    let is_same_graph = report.is_error && execution.events.len() == events.len();
    // v0.20 names locations in reports alone. Renaming one execution's would set it off from the rest.
    if !(is_same_graph || execution.leaf.halted) && lacks_names(tables, execution, events) {
        return None;
    }
    for id in &mut execution.events {
        let mut event = *tables.event(*id);
        let Some(reported) = index_of(events, event.pos).map(|at| events[at]) else {
            continue;
        };
        // After a warning only the named events get lines, so that this execution's events still
        // equal those of the executions that were printed without lines.
        let is_named = [report.event, report.conflicting].contains(&Some(event.pos));
        if is_same_graph {
            event = reported;
        } else if reported.kind == event.kind && (report.is_error || is_named) {
            event.source = reported.source;
        }
        *id = tables.intern_event(event);
    }
    Some(index)
}

fn extends(tables: &Tables, execution: &Execution, events: &[Event]) -> bool {
    let mut own = execution.events.iter().map(|&id| tables.event(id));
    // A thread that is blocked in the report may go on later.
    let is_lasting = |event: &&Event| !event.kind.is_block() && event.kind != Kind::ThreadStart;
    events.iter().filter(is_lasting).all(|reported| {
        let is_unread = reported.kind.is_read() && reported.link == Link::None;
        let has_own_value = is_unread || reported.kind.is_bookkeeping();
        own.find(|event| event.pos >= reported.pos)
            .is_some_and(|event| {
                (event.pos, event.kind.spelling()) == (reported.pos, reported.kind.spelling())
                    && (has_own_value
                        || (event.value, event.rf()) == (reported.value, reported.rf()))
            })
    })
}

/// Whether the report names a location that the execution does not.
fn lacks_names(tables: &Tables, execution: &Execution, events: &[Event]) -> bool {
    let own = execution.events.iter().map(|&id| tables.event(id));
    let mut reported = own
        .filter(|event| Omissions::is_unnamed(tables, event))
        .filter_map(|event| index_of(events, event.pos));
    reported.any(|at| !Omissions::is_unnamed(tables, &events[at]))
}

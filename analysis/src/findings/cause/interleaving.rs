//! Puts what leads to a failure into the order of an interleaving.

use super::{Case, Failure};
use crate::findings::{Explanation, MarkRole, SourceMarker, words};
use rustc_hash::FxHashMap;
use trace::relations::Relations;
use trace::{Event, Kind, Link};

/// The case's events in an order in which they can run, if there is one.
pub fn order(case: &Case) -> Option<Vec<Event>> {
    let mut ends: Vec<_> = (case
        .failure
        .ends()
        .into_iter()
        .filter_map(|pos| case.graph.get(pos)))
    .collect();
    // An access comes after the free, and last of all the one that has no edge to hold it in place.
    ends.sort_by_key(|end| (end.kind.is_access(), end.link == Link::None));
    let interleave = |events: Vec<Event>, last: Option<&Event>| {
        let relations = Relations::of_events(events.clone(), case.model);
        let order = relations
            .interleaving(last.map(|last| last.pos))?
            .into_iter();
        Some(Vec::from_iter(
            order.filter_map(|pos| Some(events[relations.index(pos)?])),
        ))
    };
    if !matches!(case.failure, Failure::Unordered { .. }) {
        return interleave(case.events.clone(), ends.last().copied());
    }
    let as_it_ran = Failure::Reached(case.failure.ends())
        .events(case.graph, &Relations::of(case.graph, case.model));
    interleave(as_it_ran, ends.last().copied()).or_else(|| {
        // What the two accesses read is weak, but they also race if they read the latest values.
        let is_loose = |event: &Event| event.kind.is_access() && event.link == Link::None;
        let (loose, linked): (Vec<_>, _) = case.events.iter().copied().partition(is_loose);
        Some([interleave(linked, None)?, loose].concat())
    })
}

/// The events of `order` by which its threads affect each other, and those that `finding` marks.
pub fn markers(finding: &Explanation, case: &Case, order: &[Event]) -> Vec<SourceMarker> {
    let graph = case.graph;
    // For each location, the only thread that uses it.
    let mut owners = FxHashMap::default();
    for access in order.iter().filter(|event| event.kind.is_access()) {
        let owner = owners
            .entry(access.location)
            .or_insert(Some(access.pos.thread));
        *owner = owner.filter(|&thread| thread == access.pos.thread);
    }
    let is_shown = |event: &&Event| match event.kind {
        Kind::Free | Kind::Retire => true,
        // Where a lock is taken, its write says it all.
        Kind::LockRead => words::next(graph, event).is_none_or(|next| next.kind != Kind::LockWrite),
        kind if kind.is_access() => {
            owners[&event.location].is_none() || finding.has_mark(event.pos)
        }
        _ => false,
    };
    let marker =
        |event| SourceMarker::new(graph, event, MarkRole::Link, words::clause(graph, event));
    order.iter().filter(is_shown).map(marker).collect()
}

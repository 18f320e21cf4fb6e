//! Chooses the threads and events that a diagram shows.

use std::collections::BTreeSet;

use trace::{End, Event, EventId, Graph, Kind, Pos, Tree, Vocabulary};

use super::changes::{Changes, EventChange};
use super::rows::Row;
use super::style::GraphStyle;
use crate::outcome::Outcome;
use crate::span::Span;
use crate::text;

#[derive(Clone, Debug)]
pub struct Column {
    pub thread: u32,
    pub heading: String,
    pub rows: Vec<Row>,
    pub(crate) index_digits: usize,
}

pub fn columns(
    tree: &Tree,
    graph: Graph,
    span: Span,
    changes: &Changes,
    style: &GraphStyle,
    also: &BTreeSet<Pos>,
) -> Vec<Column> {
    let tables = tree.tables();
    let mut reported = Vec::new();
    for report in tree.reports_at(span.first) {
        reported.extend(
            [report.event, report.conflicting]
                .into_iter()
                .flatten()
                .map(|pos| (pos, Outcome::of_report(report))),
        );
    }
    let report_of = |pos: Pos| {
        reported
            .iter()
            .rfind(|(at, _)| *at == pos)
            .map(|&(_, outcome)| outcome)
    };
    // A blocked execution shows where its threads stopped, even without bookkeeping events.
    let is_blocked = matches!(tree.end(span.last), Some(End::Blocked | End::Superseded));
    let subject = tree
        .parent(span.first)
        .map(|_| tree.delta(span.first).event);
    let is_shown = |id: EventId, event: &Event| {
        style.bookkeeping
            || !tables.is_bookkeeping(id)
            || (is_blocked && event.kind.is_block() && event.kind != Kind::BlockJoin)
            || report_of(event.pos).is_some()
            || Some(event.pos) == subject
            || also.contains(&event.pos)
    };
    let row = |id: EventId, mark: Option<EventChange>| {
        let event = tables.event(id);
        is_shown(id, event).then(|| Row::Event {
            id,
            pos: event.pos,
            mark,
            reported: report_of(event.pos),
            names_rf: true,
        })
    };

    let threads: BTreeSet<u32> = graph
        .threads()
        .chain(changes.deleted.keys().map(|pos| pos.thread))
        .collect();
    let column = |&thread: &u32| {
        let change_of = |id: EventId| changes.by_event.get(&tables.event(id).pos).copied();
        let mut rows: Vec<Row> = graph
            .thread_ids(thread)
            .filter_map(|id| row(id, change_of(id)))
            .collect();
        let deleted = changes
            .deleted
            .range(Pos::new(thread, 0)..=Pos::new(thread, u32::MAX));
        // A deleted event is left out if another access now has its position.
        let ghosts =
            deleted.filter(|&(&pos, _)| graph.get(pos).is_none_or(|now| now.kind.is_bookkeeping()));
        rows.extend(ghosts.filter_map(|(_, &id)| row(id, Some(EventChange::Deleted))));
        let index = |row: &Row| {
            if let Row::Event { pos, .. } = row {
                pos.index
            } else {
                0
            }
        };
        rows.sort_by_key(index);
        let index_digits = index(rows.last()?).max(1).ilog10() as usize + 1;
        Some(Column {
            thread,
            heading: heading(graph, thread),
            rows,
            index_digits,
        })
    };
    threads
        .difference(&style.hidden_threads)
        .filter_map(column)
        .collect()
}

/// `thread 1`, or `T1 producer` where the trace names the thread's function.
pub fn heading(graph: Graph, thread: u32) -> String {
    match graph.thread_name(thread) {
        Some(name) => format!("T{thread} {}", text::one_line(name, 20)),
        None if thread == 0 && graph.thread_name(1).is_some() => "T0 main".into(),
        None => format!("{} {thread}", graph.tables().vocabulary().thread),
    }
}

/// Such as `T1`.
pub fn short_heading(vocabulary: &Vocabulary, thread: u32) -> String {
    let initial = vocabulary
        .thread
        .chars()
        .take(1)
        .flat_map(char::to_uppercase);
    format!("{}{thread}", String::from_iter(initial))
}

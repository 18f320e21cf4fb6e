//! Cuts a large graph down to the part that a box is about, so that the tree stays readable.

use trace::{Graph, Pos, Tree};

use super::changes::{Changes, EventChange};
use super::columns::{Column, short_heading};
use super::rows::Row;
use crate::span::Span;

/// A graph within both of these is shown whole.
const SMALL_EVENTS: usize = 20;
const SMALL_THREADS: usize = 4;
/// An excerpt opens this many threads, and shows about this many events of each.
const THREADS: usize = 3;
const ROWS: usize = 3;

/// Every thread keeps its column, but most shrink to a count of their events.
pub fn excerpt(tree: &Tree, graph: Graph, span: Span, changes: &Changes, columns: &mut [Column]) {
    let events: usize = columns.iter().map(|column| column.rows.len()).sum();
    if events <= SMALL_EVENTS && columns.len() <= SMALL_THREADS {
        // The main thread often just stores the handles of the others. If no edge links it to them,
        // shrink it, so that the box stays low.
        let main_is_unlinked = || {
            graph.events().all(|event| {
                (event.link.pos()).is_none_or(|to| (to.thread == 0) == (event.pos.thread == 0))
            })
        };
        let is_plain = |row: &Row| {
            matches!(
                row,
                Row::Event {
                    mark: None,
                    reported: None,
                    ..
                }
            )
        };
        if let [main, _, ..] = columns
            && main.thread == 0
            && main.rows.len() > ROWS + 1
            && main.rows.iter().all(is_plain)
            && main_is_unlinked()
        {
            shrink(graph, main);
        }
        return;
    }
    let subjects = subjects(tree, graph, span, changes);
    let is_marked = |row: &Row| matches!(row, Row::Event { mark: Some(_), .. });
    let is_changed = |column: &Column| column.rows.iter().any(is_marked);
    let changed = columns
        .iter()
        .rev()
        .filter(|column| is_changed(column))
        .map(|column| column.thread);
    let mut open = Vec::new();
    for thread in subjects.iter().map(|pos| pos.thread).chain(changed) {
        let has_column = || {
            columns
                .binary_search_by_key(&thread, |column| column.thread)
                .is_ok()
        };
        if open.len() < THREADS && !open.contains(&thread) && has_column() {
            open.push(thread);
        }
    }
    if open.is_empty() {
        open.extend(
            columns
                .iter()
                .rev()
                .take(THREADS)
                .map(|column| column.thread),
        );
    }
    for column in columns {
        if open.contains(&column.thread) {
            // An unchanged thread with a subject, such as the write of an rf edge, shows only that.
            let latest =
                if is_changed(column) || subjects.iter().all(|pos| pos.thread != column.thread) {
                    ROWS
                } else {
                    0
                };
            column.rows = abridged(&column.rows, &subjects, latest);
        } else {
            shrink(graph, column);
        }
    }
}

fn shrink(graph: Graph, column: &mut Column) {
    column.heading = short_heading(graph.tables().vocabulary(), column.thread);
    let events = column.rows.iter().filter(|row| !row.is_ghost()).count();
    column.rows = vec![Row::Gap {
        events,
        ghosts: column.rows.len() - events,
    }];
}

/// The events that the box is about, the most important first.
fn subjects(tree: &Tree, graph: Graph, span: Span, changes: &Changes) -> Vec<Pos> {
    let reported = tree
        .reports_at(span.first)
        .flat_map(|report| [report.event, report.conflicting])
        .flatten();
    let repointed = changes
        .by_event
        .iter()
        .filter(|&(_, &mark)| mark == EventChange::Repointed)
        .map(|(&pos, _)| pos);
    let first = tree
        .parent(span.first)
        .map(|_| tree.delta(span.first).event);
    let with_source = |pos: Pos| [Some(pos), graph.get(pos).and_then(|event| event.link.pos())];
    let mut subjects: Vec<Pos> = reported.collect();
    subjects.extend(
        first
            .into_iter()
            .chain(repointed)
            .flat_map(with_source)
            .flatten(),
    );
    if tree.end(span.last) == Some(trace::End::Blocked) {
        let last_events = graph
            .threads()
            .filter_map(|thread| graph.thread(thread).next_back());
        subjects.extend(
            last_events
                .filter(|event| event.kind.is_block() && event.child().is_none())
                .map(|event| event.pos),
        );
    }
    subjects
}

/// The subjects, the first ghost and the `latest` events, with gaps for the rest.
fn abridged(rows: &[Row], subjects: &[Pos], latest: usize) -> Vec<Row> {
    let is_subject =
        |&row: &usize| matches!(rows[row], Row::Event { pos, .. } if subjects.contains(&pos));
    let live = (0..rows.len()).rev().filter(|&row| !rows[row].is_ghost());
    let ghosts = (0..rows.len()).filter(|&row| rows[row].is_ghost()).take(1);
    let mut kept = Vec::new();
    for row in live
        .clone()
        .filter(is_subject)
        .chain(ghosts)
        .chain(live.take(latest))
    {
        if kept.len() < ROWS && !kept.contains(&row) {
            kept.push(row);
        }
    }
    kept.sort_unstable();

    let mut abridged = Vec::new();
    let mut next = 0;
    for row in kept.into_iter().chain([rows.len()]) {
        match &rows[next..row] {
            [] => {}
            [only] => abridged.push(*only),
            left_out => {
                let ghosts = left_out.iter().filter(|row| row.is_ghost()).count();
                abridged.push(Row::Gap {
                    events: left_out.len() - ghosts,
                    ghosts,
                });
            }
        }
        abridged.extend(rows.get(row));
        next = row + 1;
    }
    abridged
}

//! Phrases about operations.

use crate::findings::words;
use trace::{Delta, Event, Graph, OperationRole, Pos, printable};

/// A list of more threads than this is cut short.
const MAX_LISTED: usize = 8;

/// "Recv from any, tag 0".
pub fn title(graph: Graph, event: &Event) -> String {
    let id = graph.id_at(event.pos);
    id.map(|id| graph.tables().title(id)).unwrap_or_default()
}

/// "Recv".
pub fn name(graph: Graph, event: &Event) -> String {
    printable(graph.tables().name(event.spelling)).into()
}

/// "rank 1's Send at ring.c:14". The graph may not have it yet.
pub fn whose(graph: Graph, pos: Pos) -> String {
    let thread = graph.thread_title(pos.thread);
    match graph.get(pos) {
        Some(event) => {
            let (name, place) = (name(graph, event), words::place(graph, event));
            format!("{thread}'s {name} at {place}")
        }
        None => format!("{thread}'s {} {pos}", graph.tables().vocabulary().event),
    }
}

/// "rank 1", "ranks 1, 2 and 3".
pub fn threads(graph: Graph, threads: &[u32]) -> String {
    let noun = graph.tables().vocabulary().thread;
    let mut numbers: Vec<_> = threads
        .iter()
        .take(MAX_LISTED)
        .map(u32::to_string)
        .collect();
    let more = threads.len() - numbers.len();
    numbers.extend((more > 0).then(|| format!("{more} more")));
    let plural = if threads.len() == 1 { "" } else { "s" };
    format!("{noun}{plural} {}", words::list(numbers))
}

/// What an operation does, to follow its thread's title.
pub fn action(graph: Graph, event: &Event) -> Option<String> {
    graph.operation(event.pos)?;
    Some(format!("calls {}", title(graph, event)))
}

/// What became of an operation, to follow its action and its place.
pub fn outcome(graph: Graph, event: &Event) -> Option<String> {
    let operation = graph.operation(event.pos)?;
    let partners = graph.partners(event.pos);
    Some(match (operation.role, event.link.pos(), partners.first()) {
        _ if operation.issued.is_none() => "; it is never issued".into(),
        (OperationRole::Probe, Some(send), _) => format!("; it sees {}", whose(graph, send)),
        (_, _, None) => String::new(),
        _ if operation.group().is_some() => {
            let others: Vec<_> = partners.iter().map(|pos| pos.thread).collect();
            format!(", together with {}", threads(graph, &others))
        }
        (_, _, Some(&partner)) => format!("; it matches {}", whose(graph, partner)),
    })
}

/// For a step that adds only operations which were never issued.
pub fn never_issued(graph: Graph, delta: &Delta) -> Option<String> {
    let (tables, count) = (graph.tables(), delta.changes.len() as u64);
    let is_pending = |id| tables.operation(id).is_some_and(|at| at.issued.is_none());
    let what = words::count(count, tables.vocabulary().event);
    let verb = if count == 1 { "is" } else { "are" };
    (count > 0 && delta.puts().all(is_pending)).then(|| format!("{what} {verb} never issued."))
}

//! Says in plain words what a step did.

use super::operations::{deadlock, phrases};
use super::{Line, blocked, words};
use indexmap::IndexMap;
use trace::{Cursor, End, Event, Graph, Kind, Link, Pos, StepId, StepKind, Tree, printable};

/// What one event does, such as "Thread 2 reads 1 from `x` (acquire) at mp.c:16, which …".
pub fn event_sentence(graph: Graph, event: &Event) -> String {
    words::capitalised(&full_clause(graph, event)) + "."
}

/// What a step changed and, at a leaf, how the execution ended. Moves `cursor` to the step.
pub fn sentence(tree: &Tree, cursor: &mut Cursor, step: StepId) -> String {
    cursor.seek(tree, step);
    if step == StepId::ROOT {
        return "The exploration starts from the empty graph.".into();
    }
    let graph = cursor.graph(tree);
    let mut sentences = vec![change(tree, cursor, step)];
    let delta = tree.delta(step);
    if delta.kind != StepKind::Whole {
        sentences.extend(delta.in_place(tree.tables()).map(|read| {
            let thread = read.thread;
            format!("Thread {thread}'s waiting read {read} is revisited in place, and reads it.")
        }));
    }
    // An MPI run has a warning for each object that each rank leaks.
    let mut counts = IndexMap::<_, u64>::new();
    for report in tree.reports_at(step) {
        *counts.entry((report.is_error, &report.kind)).or_default() += 1;
    }
    sentences.extend(counts.into_iter().map(|((is_error, kind), count)| {
        let severity = if is_error { "Error" } else { "Warning" };
        match count {
            1 => format!("{severity}: {}.", printable(kind)),
            _ => format!("{severity}: {} ({count} times).", printable(kind)),
        }
    }));
    sentences.extend(ending(tree, graph, step));
    sentences.join(" ")
}

fn full_clause(graph: Graph, event: &Event) -> String {
    use Kind::*;
    let mut text = words::clause(graph, event);
    let is_access = matches!(
        event.kind,
        Read | RmwRead | CasRead | Write | RmwWrite | CasWrite
    );
    let ordering = words::ordering(event.ordering);
    text += &match event.kind {
        Read | Write => format!(" ({ordering})"),
        _ if is_access => format!(" ({}, {ordering})", words::noun(event)),
        _ => String::new(),
    };
    if let Some(line) = Line::of(graph, event) {
        text += &format!(" at {line}");
    }
    if let Some(outcome) = phrases::outcome(graph, event) {
        return text + &outcome;
    }
    let other = words::write(graph, event.link);
    match event.link {
        Link::None => text,
        _ if is_access && event.kind.is_read() => format!("{text}; it sees {other}"),
        Link::Event(_) if event.kind == Write => format!("{text}; in coherence it follows {other}"),
        _ => text,
    }
}

fn change(tree: &Tree, cursor: &Cursor, step: StepId) -> String {
    let (graph, delta) = (cursor.graph(tree), tree.delta(step));
    if delta.kind == StepKind::Whole {
        let events = words::count(graph.events().count() as u64, "event");
        return format!("A whole graph of {events}; the steps that led to it are not known.");
    }
    if let Some(sentence) = phrases::never_issued(graph, delta) {
        return sentence;
    }
    let Some(event) = graph.get(delta.event) else {
        return format!(
            "The step ({}) leaves no event at {}.",
            delta.kind.name(),
            delta.event
        );
    };
    let clause = full_clause(graph, event);
    match delta.kind {
        StepKind::Extension | StepKind::Whole => event_sentence(graph, event),
        StepKind::ForwardRead => {
            format!("Forward revisit: the read takes another write. This time {clause}.")
        }
        StepKind::ForwardWrite => {
            let first = match event.link {
                Link::Init => "; in coherence it comes first",
                _ => "",
            };
            format!(
                "Forward revisit: the write takes another place in coherence. This time {clause}{first}."
            )
        }
        StepKind::Backward => backward(cursor, graph, event),
        StepKind::Optional => format!("Optional revisit: {clause}, and this time enters it."),
        StepKind::OtherRevisit => match tree.tables().name(delta.kind_name) {
            "" => format!("Revisit: this time {clause}."),
            name => format!("Revisit ({}): this time {clause}.", printable(name)),
        },
    }
}

fn backward(cursor: &Cursor, graph: Graph, read: &Event) -> String {
    let write = read.rf().and_then(|pos| graph.get(pos));
    let cause = write.map_or("a write is added".into(), |write| {
        words::clause(graph, write)
    });
    let is_deleted = |(pos, old): &&(Pos, Option<_>)| old.is_some() && graph.get(*pos).is_none();
    let deleted = match cursor.changed().iter().filter(is_deleted).count() {
        0 => String::new(),
        count => format!(
            " That deletes {} that came after the read and did not lead to the write.",
            words::count(count as u64, "event")
        ),
    };
    format!(
        "Backward revisit: {cause}, which is offered to the earlier event {}. Now {}.{deleted}",
        read.pos,
        full_clause(graph, read)
    )
}

fn ending(tree: &Tree, graph: Graph, step: StepId) -> Option<String> {
    let leaf = tree.leaf(step).filter(|_| !tree.is_failing(step))?;
    let vocabulary = tree.tables().vocabulary();
    let execution = vocabulary.execution;
    Some(match leaf.end {
        _ if leaf.halted => "An error elsewhere stops the execution here.".into(),
        End::Complete => format!("The {execution} is complete."),
        End::Blocked if vocabulary.blocks_only_in_deadlock => {
            format!(
                "The {execution} ends in a deadlock: {}.",
                deadlock::summary(graph)
            )
        }
        End::Blocked => {
            let waits = blocked::waits(graph).map(|wait| wait.clause(graph));
            match waits.collect::<Vec<_>>().join("; ") {
                waits if waits.is_empty() => "The execution is blocked.".into(),
                waits => format!("The execution is blocked: {waits}."),
            }
        }
        End::Moot => "The explorer gives this execution up, as it can lead to nothing new.".into(),
        End::Inconsistent => "The explorer rejects this graph, and does not explore it.".into(),
        End::Superseded => {
            "The execution is blocked, but an optional revisit takes it back.".into()
        }
    })
}

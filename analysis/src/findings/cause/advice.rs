//! Turns a set of strengthenings into edits that a person can make.

use super::repairs::Repairs;
use super::slots::Slot;
use super::trial::{Cure, Strengthening};
use super::{Case, reason};
use crate::Line;
use crate::findings::{CallStack, ChangeKind, CycleRelation, Fix, OrderChange, failed_cas, words};
use trace::relations::EdgeKind;
use trace::{Event, Facts, Graph, Kind, Ordering, Pos, printable};

/// `changes` must rule the failure out.
pub fn fix(case: &Case, repairs: &mut Repairs, changes: &[Strengthening]) -> Fix {
    let (chain, cycle) = match repairs.trial.cure(changes.iter().copied()) {
        Some(Cure::Cycle(events)) => (Vec::new(), reason::cycle_edges(case.graph, &events)),
        Some(cure) => (repairs.trial.chain(&cure), Vec::new()),
        None => Default::default(),
    };
    let mut fix = Fix {
        changes: Vec::new(),
        chain,
        cycle,
        is_variation: false,
    };
    for index in 0..changes.len() {
        let change = order_change(case, repairs, &fix, changes, index);
        fix.changes.extend(change);
    }
    // In the order of the reason, which for a chain is the release before the acquire.
    let path =
        (fix.chain.iter().map(|edge| edge.from)).chain(fix.cycle.iter().map(|edge| edge.from));
    let threads: Vec<_> = path.map(|pos| pos.thread).collect();
    fix.changes.sort_by_key(|change| {
        let first = change.events[0];
        (
            threads.iter().position(|&thread| thread == first.thread),
            first,
        )
    });
    fix
}

fn order_change(
    case: &Case,
    repairs: &mut Repairs,
    fix: &Fix,
    changes: &[Strengthening],
    index: usize,
) -> Option<OrderChange> {
    let (
        graph,
        Strengthening {
            slot,
            ordering: gain,
        },
    ) = (case.graph, changes[index]);
    let (kind, from, events) = match &repairs.slots[slot] {
        Slot::Order {
            change,
            ordering,
            events,
            ..
        } => (*change, Some(*ordering), events),
        // A release fence belongs to the write that follows it, any other to the access before it.
        Slot::Fence { after, before, .. }
            if after.is_empty() || (gain == Ordering::Release && !before.is_empty()) =>
        {
            (ChangeKind::FenceBefore, None, before)
        }
        Slot::Fence { after, .. } => (ChangeKind::FenceAfter, None, after),
    };
    let events = relied_on(graph, fix, events, gain);
    let event = graph.get(*events.first()?)?;
    let mut change = OrderChange {
        kind,
        from,
        to: from.map_or(gain, |from| from.joined(gain)),
        line: Line::of(graph, event),
        stack: CallStack::of_event(graph, event),
        events,
        advice: String::new(),
    };
    change.advice = in_words(case, &change, event, gain);
    if event.kind != Kind::Fence
        && from > Some(Ordering::NotAtomic)
        && fence_does_it(repairs, changes, index)
    {
        let side = if gain == Ordering::Release {
            "before"
        } else {
            "after"
        };
        change.advice += &match gain == change.to {
            true => format!(", or put such a fence {side} it"),
            false => format!(
                ", or put a memory_order_{} fence {side} it",
                words::ordering(gain)
            ),
        };
    }
    Some(change)
}

/// The events of a site that are on the fix's chain or cycle, or else all of them.
fn relied_on(graph: Graph, fix: &Fix, events: &[Pos], gain: Ordering) -> Vec<Pos> {
    let chain = fix
        .chain
        .iter()
        .map(|edge| (edge.from, edge.to, edge.kind == EdgeKind::Po));
    let cycle = fix
        .cycle
        .iter()
        .map(|edge| (edge.from, edge.to, edge.relation == CycleRelation::Po));
    let edges: Vec<_> = chain.chain(cycle).collect();
    let is_end = |pos: Pos| edges.iter().any(|&(from, to, _)| pos == from || pos == to);
    let is_passed =
        |pos: Pos| (edges.iter()).any(|&(from, to, is_po)| is_po && (from..=to).contains(&pos));
    // Of a read-modify-write, only the half that does the work.
    let is_right_half = |pos: Pos| match (graph.get(pos).map(|event| event.kind), gain) {
        (Some(kind), Ordering::Acquire) => !kind.is_write(),
        (Some(kind), Ordering::Release) => !kind.is_read(),
        _ => true,
    };
    let mut events = events.to_vec();
    for is_wanted in [
        &is_right_half as &dyn Fn(Pos) -> bool,
        &|pos| is_end(pos) || is_passed(pos),
        &is_end,
    ] {
        if events.iter().any(|&pos| is_wanted(pos)) {
            events.retain(|&pos| is_wanted(pos));
        }
    }
    events
}

/// Whether the fix also works with a fence at the site in place of one of its changes.
fn fence_does_it(repairs: &mut Repairs, changes: &[Strengthening], index: usize) -> bool {
    let Strengthening { slot, ordering } = changes[index];
    let Slot::Order { events, .. } = &repairs.slots[slot] else {
        return false;
    };
    let is_at_site =
        |accesses: &[Pos]| accesses.iter().any(|pos| events.binary_search(pos).is_ok());
    let fence = repairs
        .slots
        .iter()
        .position(|slot| match (slot, ordering) {
            (Slot::Fence { before, .. }, Ordering::Release) => is_at_site(before),
            (Slot::Fence { after, .. }, Ordering::Acquire) => is_at_site(after),
            _ => false,
        });
    fence.is_some_and(|slot| {
        let mut changes = changes.to_vec();
        changes[index].slot = slot;
        repairs.trial.cure(changes).is_some()
    })
}

fn in_words(case: &Case, change: &OrderChange, event: &Event, gain: Ordering) -> String {
    let graph = case.graph;
    let subject = format!(
        "the {} at {}",
        words::noun(event),
        words::place(graph, event)
    );
    let (needed, order) = (words::ordering(gain), words::ordering(change.to));
    let order = format!("memory_order_{order}");
    let wrapper = change
        .stack
        .wrapper()
        .map(|frame| printable(&frame.function));
    let edit = match wrapper {
        Some(wrapper) if is_given_order(graph, event) => format!("pass {order} to `{wrapper}`"),
        Some(wrapper) => format!("call a variant of `{wrapper}` with {order}"),
        None => format!("use {order}"),
    };
    match change.kind {
        ChangeKind::FenceBefore => format!("put a {order} fence before {subject}"),
        ChangeKind::FenceAfter => format!("put a {order} fence after {subject}"),
        ChangeKind::FailureOrder => {
            let rule = match failed_cas::success_ordering(case.run, graph, event) {
                Some(success) if success < change.to => {
                    " and, as C11 allows no weaker order there, for success"
                }
                _ => "",
            };
            format!("{subject} needs {needed} when it fails: {edit} for failure{rule}")
        }
        _ if change.from == Some(Ordering::NotAtomic) => {
            format!("{subject} has to be atomic, with {order}")
        }
        _ if matches!(event.kind, Kind::CasRead | Kind::CasWrite) => {
            format!("{subject} needs {needed} when it succeeds: {edit} for success")
        }
        _ => format!("{subject} needs {needed}: {edit}"),
    }
}

/// Whether the wrapper that the event's site calls takes the order as an argument.
fn is_given_order(graph: Graph, event: &Event) -> bool {
    let tables = graph.tables();
    graph.id_at(event.pos).is_some_and(|id| {
        let mut stacks = tables.stack_and_callers(tables.stack(id));
        let called = stacks.find(|&stack| tables.caller(stack) == tables.site(id));
        called.is_some_and(|stack| tables.frame(stack).facts.contains(Facts::GIVEN_ORDER))
    })
}

//! The places in the source where an order can be changed or a fence added.

use crate::findings::{ChangeKind, failed_cas, words};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use trace::{Event, Frame, Graph, Kind, Ordering, Pos};

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// One thing that a person could edit, with all that the edit would touch in an execution.
#[derive(Debug, Clone)]
pub enum Slot {
    /// The order that one site gives these events. `kind` is that of the first.
    Order {
        change: ChangeKind,
        kind: Kind,
        ordering: Ordering,
        events: Vec<Pos>,
    },
    /// A new fence, which would stand just before each of `gaps`. It can be written after the
    /// site of the events `after`, or before that of `before`; one of those may be empty.
    Fence {
        gaps: Vec<Pos>,
        after: Vec<Pos>,
        before: Vec<Pos>,
    },
}

/// Where in the source an event comes from. Without a line, each operation stands for itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Site(Frame),
    Operation(Pos),
}

fn place(graph: Graph, event: &Event) -> Place {
    let (tables, pos) = (graph.tables(), words::operation(graph, event).pos);
    let site = graph.id_at(pos).map(|id| tables.frame(tables.site(id)));
    (site.filter(|site| site.line != 0)).map_or(Place::Operation(pos), Place::Site)
}

/// Whether the source makes it atomic. A part of the graph may take a plain access for one.
pub fn is_written_atomic(graph: Graph, event: &Event) -> bool {
    (graph.get(event.pos)).is_some_and(|event| event.ordering != Ordering::NotAtomic)
}

/// `events` are a part of `graph`, by position.
pub fn orders(graph: Graph, events: &[Event], is_wanted: impl Fn(&Event) -> bool) -> Vec<Slot> {
    use Kind::*;
    let has_order = |event: &&Event| {
        matches!(
            event.kind,
            Read | Write | RmwRead | RmwWrite | CasRead | CasWrite | Fence
        )
    };
    let mut sites = Map::<_, Vec<Pos>>::default();
    for event in events
        .iter()
        .filter(has_order)
        .filter(|event| is_wanted(event))
    {
        let change = match failed_cas::has_failed(graph, event) {
            true => ChangeKind::FailureOrder,
            false => ChangeKind::Order,
        };
        let kind = words::operation(graph, event).kind;
        let key = (place(graph, event), change, kind, event.ordering);
        sites.entry(key).or_default().push(event.pos);
    }
    let slot = |((_, change, kind, ordering), events)| Slot::Order {
        change,
        kind,
        ordering,
        events,
    };
    sites.into_iter().map(slot).collect()
}

/// The two sides of each site with an atomic access. A fence anywhere else does no more than one
/// at the nearest of these. Sides that are the same throughout the execution make one slot.
pub fn fences(graph: Graph, events: &[Event], is_atomic: impl Fn(&Event) -> bool) -> Vec<Slot> {
    // For each site and side, the gaps and the access next to each.
    let mut sides = Map::<(Place, ChangeKind), (Vec<Pos>, Vec<Pos>)>::default();
    let mut calls = (events.chunk_by(|a, b| is_same_call(graph, a, b))).peekable();
    while let Some(call) = calls.next() {
        let is_atomic = |event: &&Event| event.kind.is_access() && is_atomic(event);
        let (Some(first), Some(last)) = (call.iter().find(is_atomic), call.iter().rfind(is_atomic))
        else {
            continue;
        };
        let next = calls.peek().map(|next| next[0].pos);
        let next = next.filter(|next| next.thread == last.pos.thread);
        for (side, gap, access) in [
            (ChangeKind::FenceBefore, Some(call[0].pos), first),
            (ChangeKind::FenceAfter, next, last),
        ] {
            if let Some(gap) = gap {
                let (gaps, accesses) = sides.entry((place(graph, access), side)).or_default();
                gaps.push(gap);
                accesses.push(access.pos);
            }
        }
    }
    let mut slots = Map::<Vec<Pos>, (Vec<Pos>, Vec<Pos>)>::default();
    for ((_, side), (gaps, accesses)) in sides {
        let (after, before) = slots.entry(gaps).or_default();
        *(if side == ChangeKind::FenceAfter {
            after
        } else {
            before
        }) = accesses;
    }
    let slot = |(gaps, (after, before))| Slot::Fence {
        gaps,
        after,
        before,
    };
    slots.into_iter().map(slot).collect()
}

/// Whether a fence written at the site could not come between these two neighbours: they are the
/// halves of one operation, or within one call of a wrapper.
fn is_same_call(graph: Graph, first: &Event, second: &Event) -> bool {
    let tables = graph.tables();
    let is_wrapped = |id| tables.stack(id) != tables.site(id);
    let is_repetition =
        first.kind == second.kind && !graph.id_at(first.pos).is_some_and(is_wrapped);
    first.pos.thread == second.pos.thread
        && place(graph, first) == place(graph, second)
        && !is_repetition
}

/// The plain accesses through which one thread learns something from another, unless they are to
/// one of the locations in `failing`.
pub fn plain_flags(graph: Graph, events: &[Event], failing: &[Pos]) -> Vec<Slot> {
    let is_message = |read: &&Event| {
        read.rf()
            .is_some_and(|write| write.thread != read.pos.thread)
    };
    let mut flags: FxHashSet<_> = events
        .iter()
        .filter(is_message)
        .map(|read| read.location)
        .collect();
    for data in failing.iter().filter_map(|&pos| graph.get(pos)) {
        flags.remove(&data.location);
    }
    orders(graph, events, |event| {
        event.ordering == Ordering::NotAtomic && flags.contains(&event.location)
    })
}

//! Links the threads of a printed graph: each start to its creation, each join to its thread.

use super::graph::index_of;
use crate::{Event, Kind, Link, Pos, Value};
use rustc_hash::FxHashSet;

/// Returns whether every created thread is there.
pub fn link_starts(events: &mut Vec<Event>) -> bool {
    let mut has_threads = true;
    for index in 0..events.len() {
        let create = events[index];
        if let Some(child) = create.child().filter(|_| create.kind == Kind::ThreadCreate) {
            match index_of(events, Pos::new(child, 0)) {
                Some(start) => events[start].link = Link::Event(create.pos),
                None => has_threads = false,
            }
        }
    }
    // GenMC keeps the heading of a thread whose creation a revisit has deleted.
    if events.iter().any(|event| event.kind == Kind::ThreadCreate) {
        let rest = events.iter().filter(|event| event.pos.index > 0);
        let running: FxHashSet<_> = rest.map(|event| event.pos.thread).collect();
        events.retain(|Event { pos, link, .. }| {
            pos.thread == 0 || *link != Link::None || running.contains(&pos.thread)
        });
    }
    has_threads
}

/// Before v0.8 a join does not name its thread. Names it where the graph leaves no doubt.
/// Before v0.10 a join is printed while it still waits; it then becomes a block.
pub fn link_joins(events: &mut [Event]) {
    let ends = events.iter().filter(|event| event.kind == Kind::ThreadEnd);
    let ended: FxHashSet<_> = ends.map(|end| end.pos.thread).collect();
    // The threads that the current one has created and not joined.
    let mut unjoined: Vec<u32> = Vec::new();
    for index in 0..events.len() {
        let event = events[index];
        match event.kind {
            Kind::ThreadStart => unjoined.clear(),
            Kind::ThreadCreate => unjoined.extend(event.child()),
            Kind::ThreadJoin => {
                let child = (event.child())
                    .or_else(|| by_handle(events, index))
                    .or_else(|| by_count(&events[index..], &unjoined, &ended));
                let Some(child) = child else { continue };
                unjoined.retain(|&other| other != child);
                events[index].value = Value::Unsigned(child.into());
                let next = events.get(index + 1);
                let is_last = next.is_none_or(|next| next.pos.thread != event.pos.thread);
                let exists = index_of(events, Pos::new(child, 0)).is_some();
                if is_last && exists && child != event.pos.thread && !ended.contains(&child) {
                    events[index].kind = Kind::BlockJoin;
                }
            }
            _ => {}
        }
    }
}

/// `pthread_create` writes the handle right after the creation, and the join reads it just before.
fn by_handle(events: &[Event], join: usize) -> Option<u32> {
    let read = events[join.checked_sub(1)?];
    let create = events[index_of(events, read.rf()?)?.checked_sub(1)?];
    let is_handle = create.kind == Kind::ThreadCreate && create.value == read.value;
    create.child().filter(|_| is_handle)
}

/// Joins in a row that are as many as the unjoined threads join them all. Their order then makes
/// no difference to happens-before, provided that those that have ended come first.
fn by_count(from_join: &[Event], unjoined: &[u32], ended: &FxHashSet<u32>) -> Option<u32> {
    let joins = from_join.iter().take(unjoined.len() + 1);
    let count = joins.take_while(|at| at.kind == Kind::ThreadJoin).count();
    let first = unjoined.iter().min_by_key(|child| !ended.contains(child));
    first.copied().filter(|_| count == unjoined.len())
}

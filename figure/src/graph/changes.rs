//! What the steps of a box did to the graph before them.

use std::collections::BTreeMap;

use trace::{Cursor, Event, EventId, Pos, StepKind, Tree};

use crate::span::Span;

/// What a step did to one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventChange {
    Added,
    /// A read that now reads from another write.
    Repointed,
    /// Deleted by a revisit. It is drawn as a "ghost": dashed and struck out.
    Deleted,
}

#[derive(Default)]
pub struct Changes {
    /// For events that are there now.
    pub by_event: BTreeMap<Pos, EventChange>,
    /// The events that a revisit deleted. Another may have taken the position since.
    pub deleted: BTreeMap<Pos, EventId>,
}

impl Changes {
    /// Leaves `cursor` at the span's last step.
    pub fn new(tree: &Tree, cursor: &mut Cursor, span: Span) -> Changes {
        let mut changes = Changes::default();
        for step in span.steps() {
            cursor.seek(tree, step);
            let (graph, kind) = (cursor.graph(tree), tree.delta(step).kind);
            for &(pos, old) in cursor.changed().iter().filter(|_| kind != StepKind::Whole) {
                let (before, now) = (old.map(|old| tree.tables().event(old)), graph.get(pos));
                if let Some((before, now)) = before
                    .zip(now)
                    .filter(|&(before, now)| survives(before, now))
                {
                    // A write changes too when a new one comes before it in co, but that needs no mark.
                    if now.kind.is_read() && before.link != now.link {
                        changes.by_event.insert(pos, EventChange::Repointed);
                    }
                    continue;
                }
                changes
                    .deleted
                    .extend(old.filter(|_| kind.is_revisit()).map(|old| (pos, old)));
                match now {
                    Some(_) => changes.by_event.insert(pos, EventChange::Added),
                    None => changes.by_event.remove(&pos),
                };
            }
        }
        changes
    }
}

/// Whether two events at one position are the same access.
fn survives(before: &Event, now: &Event) -> bool {
    before.kind.role() == now.kind.role() && !now.kind.is_bookkeeping()
}

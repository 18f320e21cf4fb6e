//! What the steps of a box did to the graph before them.

use std::collections::BTreeMap;

use trace::{Cursor, EventId, Pos, StepKind, Tree};

use crate::folding::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Added,
    /// A read that now reads from another write.
    Repointed,
    /// Deleted by a revisit, and drawn as a ghost.
    Deleted,
}

/// Each changed position with its event, which for a deleted one is the event that was there.
pub type Changes = BTreeMap<Pos, (Mark, EventId)>;

/// Leaves `cursor` at the span's last step.
pub fn changes(tree: &Tree, cursor: &mut Cursor, span: Span) -> Changes {
    let mut changes = Changes::new();
    for step in span.steps() {
        cursor.seek(tree, step);
        let (graph, kind) = (cursor.graph(tree), tree.delta(step).kind);
        if kind == StepKind::Whole {
            continue;
        }
        for &(pos, old) in cursor.changed() {
            let Some(id) = graph.id_at(pos) else {
                match old.filter(|_| kind.is_revisit()) {
                    Some(old) => changes.insert(pos, (Mark::Deleted, old)),
                    None => changes.remove(&pos),
                };
                continue;
            };
            let (before, now) = (
                old.map(|old| tree.tables().event(old)),
                tree.tables().event(id),
            );
            let mark = match before {
                Some(before)
                    if before.kind.is_read() && now.kind.is_read() && before.link != now.link =>
                {
                    Mark::Repointed
                }
                // A write whose co predecessor is the new write.
                Some(before)
                    if before.kind.role() == now.kind.role() && !now.kind.is_bookkeeping() =>
                {
                    continue;
                }
                _ => Mark::Added,
            };
            changes.insert(pos, (mark, id));
        }
    }
    changes
}

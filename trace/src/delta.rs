//! How a step's graph differs from its parent's.

use crate::{EventId, Link, Name, Pos, StepKind, Tables};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Change {
    /// Adds an event, or replaces the one at its position (as when only its rf or co changes).
    Put(EventId),
    /// Leaves a hole in a thread.
    Remove(Pos),
    /// Removes this position and the rest of its thread.
    Cut(Pos),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Delta {
    pub kind: StepKind,
    /// Empty, unless the kind is [`StepKind::OtherRevisit`].
    pub kind_name: Name,
    /// The event that was added or revisited; for a backward revisit, the read.
    pub event: Pos,
    /// A revisited read's new rf, or a revisited write's new co predecessor.
    pub cause: Link,
    pub changes: Vec<Change>,
}

impl Delta {
    /// A delta with no cause and, as yet, no changes.
    pub fn new(kind: StepKind, event: Pos) -> Self {
        Self {
            kind,
            kind_name: Name::EMPTY,
            event,
            cause: Link::None,
            changes: Vec::new(),
        }
    }

    /// The events that are new, or differ from the parent's.
    pub fn puts(&self) -> impl Iterator<Item = EventId> + '_ {
        self.changes.iter().filter_map(|change| match change {
            Change::Put(id) => Some(*id),
            _ => None,
        })
    }

    /// The reads that this step's write revisited in place.
    pub fn in_place<'a>(&'a self, tables: &'a Tables) -> impl Iterator<Item = Pos> + 'a {
        let events = self.puts().map(|id| tables.event(id));
        events
            .filter(|event| event.rf() == Some(self.event))
            .map(|read| read.pos)
    }
}

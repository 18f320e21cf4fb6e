//! Locations that GenMC printed without a name.
//!
//! The reader names each after an access, so two executions may call one location differently.
//! Such a difference must not count as another outcome.

use crate::questions::executions::counts_as_complete;
use rustc_hash::FxHashSet;
use trace::{Cursor, Name, Omissions, Trace};

#[derive(Default)]
pub struct Unnamed {
    locations: FxHashSet<Name>,
    /// The made-up names that some complete execution writes to, and another does not.
    unsteady: FxHashSet<Name>,
}

impl Unnamed {
    pub fn of(trace: &Trace) -> Self {
        let (tree, tables) = (&trace.tree, trace.tree.tables());
        if trace.run.has_tree() {
            return Self::default();
        }
        let (mut unnamed, mut cursor) = (Self::default(), Cursor::default());
        let mut first_written = None;
        for step in tree.steps().filter(|&step| counts_as_complete(trace, step)) {
            let mut written = FxHashSet::default();
            let events = cursor.seek(tree, step).events();
            for access in events.filter(|event| Omissions::is_unnamed(tables, event)) {
                unnamed.locations.insert(access.location);
                written.extend(access.kind.is_write().then_some(access.location));
            }
            let first = first_written.get_or_insert_with(|| written.clone());
            unnamed
                .unsteady
                .extend(first.symmetric_difference(&written));
        }
        unnamed
    }

    /// A thread's reads of all unnamed locations share one column, which has no name.
    pub fn column_of_read(&self, location: Name) -> Name {
        match self.locations.contains(&location) {
            true => Name::EMPTY,
            false => location,
        }
    }

    pub fn has_final_value(&self, location: Name) -> bool {
        !self.unsteady.contains(&location)
    }

    pub fn note(&self) -> Option<String> {
        let finals = match self.unsteady.is_empty() {
            true => "",
            false => "; final values that cannot be matched between executions are left out",
        };
        (!self.locations.is_empty()).then(|| {
            format!(
                "GenMC printed locations without names, so `unnamed` lists a thread's reads of \
                 them all, in order{finals}"
            )
        })
    }
}

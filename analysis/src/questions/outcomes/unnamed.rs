//! Locations that GenMC printed without a name.
//!
//! The reader names each after an access, so two executions may call one location differently.
//! Such a difference must not count as another outcome.

use crate::questions::executions::counts_as_complete;
use crate::scan::scan_all;
use rustc_hash::FxHashSet;
use trace::{Cursor, Error, Exploration, Graph, Name, Omissions, Progress, Slice, Tables};

#[derive(Default)]
pub struct Unnamed {
    locations: FxHashSet<Name>,
    /// The made-up names that some complete execution writes to, and another does not.
    unsteady: FxHashSet<Name>,
}

impl Unnamed {
    /// For a flat list of printed executions. `events` are all those of the run.
    pub fn of(run: &impl Exploration, events: &Tables, progress: &Progress) -> Result<Self, Error> {
        let examine = |slice: Slice| {
            let (trace, mut seen, mut cursor) = (slice.trace, Seen::default(), Cursor::default());
            for step in slice
                .own_steps()
                .filter(|&step| counts_as_complete(trace, step))
            {
                seen.merge(Seen::in_graph(cursor.seek(&trace.tree, step)));
            }
            seen
        };
        let mut seen = Seen::default();
        scan_all(run, Some(events), progress, examine, |more| {
            seen.merge(more);
            Ok::<_, Error>(())
        })?;
        Ok(Self {
            unsteady: &seen.written - &seen.always_written.unwrap_or_default(),
            locations: seen.accessed,
        })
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

/// The unnamed locations of some executions.
#[derive(Default)]
struct Seen {
    accessed: FxHashSet<Name>,
    written: FxHashSet<Name>,
    /// `None` for no executions.
    always_written: Option<FxHashSet<Name>>,
}

impl Seen {
    fn in_graph(graph: Graph) -> Self {
        let mut seen = Self::default();
        for access in (graph.events()).filter(|event| Omissions::is_unnamed(graph.tables(), event))
        {
            seen.accessed.insert(access.location);
            (seen.written).extend(access.kind.is_write().then_some(access.location));
        }
        seen.always_written = Some(seen.written.clone());
        seen
    }

    fn merge(&mut self, other: Self) {
        self.accessed.extend(other.accessed);
        self.written.extend(other.written);
        self.always_written = match (self.always_written.take(), other.always_written) {
            (Some(own), Some(others)) => Some(&own & &others),
            (own, others) => own.or(others),
        };
    }
}

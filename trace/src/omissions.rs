//! What an input does not say about a graph. An analysis must claim nothing that rests on it.

use crate::{Event, Graph, Kind, Link, Origin, Pos, Run, Tables};
use rustc_hash::FxHashSet;

/// The spelling of the event that stands for lines that a text lacks.
pub(crate) const ELLIPSIS: &str = "...";

/// They follow from the run and the graph, so they survive a conversion. All but `executions`
/// are false for a recorded trace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Omissions {
    /// The run only sampled executions at random.
    pub executions: bool,
    /// The text was cut or abridged, or gave only a count. Any event or edge may be missing.
    pub events: bool,
    /// Some location has a made-up name, so two names may stand for one location.
    pub location_names: bool,
    /// The order of the writes to some location is unknown; they have [`Link::None`].
    pub coherence: bool,
    /// Creations or joins of threads are missing, or a join does not name its thread. Then
    /// happens-before lacks edges.
    pub bookkeeping: bool,
    /// Nothing ties an access to its allocation or its free, or says whether its location has an
    /// initial value.
    pub allocations: bool,
}

impl Omissions {
    /// Takes time linear in the graph.
    pub fn of(run: &Run, graph: Graph) -> Self {
        let executions = run.sample;
        if run.header.origin() == Origin::Recorded {
            return Self {
                executions,
                ..Self::default()
            };
        }
        let tables = graph.tables();
        let events = graph.events().any(|event| is_gap(tables, event));
        let has_starts = (graph.threads()).all(|thread| {
            let first = graph.thread(thread).next();
            thread == 0 || first.is_some_and(|first| first.kind == Kind::ThreadStart)
        });
        let is_vague_join = |at: &Event| at.kind == Kind::ThreadJoin && at.child().is_none();
        let writes = || graph.events().filter(|event| event.kind.is_write());
        // The one write that an error interrupted has no place yet, in a recording as well.
        let mut unplaced = FxHashSet::default();
        let coherence =
            writes().any(|write| write.link == Link::None && !unplaced.insert(write.location));
        Self {
            executions,
            events,
            location_names: graph.events().any(|at| Self::is_unnamed(tables, at)),
            coherence: events || coherence,
            bookkeeping: events || !has_starts || graph.events().any(is_vague_join),
            allocations: true,
        }
    }

    /// Whether the graph lacks its beginning, as one does that `-max-graph-size` has pruned.
    /// GenMC then prints a read of a pruned write as one of INIT.
    pub fn lacks_beginning(graph: Graph) -> bool {
        let first = graph.get(Pos::new(0, 1));
        first.is_some_and(|first| is_gap(graph.tables(), first))
    }

    /// Whether the reader made up the name of this access's location, as in `unnamed@1:4`.
    pub fn is_unnamed(tables: &Tables, event: &Event) -> bool {
        let name = tables.name(event.location);
        let is_position = |(_, pos): (_, &str)| pos.contains(':');
        name.starts_with("G#(") || name.rsplit_once('@').is_some_and(is_position)
    }
}

pub(crate) fn is_gap(tables: &Tables, event: &Event) -> bool {
    event.kind == Kind::Other && tables.name(event.spelling) == ELLIPSIS
}

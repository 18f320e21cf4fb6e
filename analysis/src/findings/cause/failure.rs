//! What a failure consists of, and the part of the graph that leads to it.

use crate::findings::words;
use rustc_hash::FxHashMap;
use trace::relations::Relations;
use trace::{Event, Graph, Link, Pos};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    /// The program fails by getting as far as these events, the last of which shows it.
    Reached(Vec<Pos>),
    /// This read finds nothing written.
    Uninitialised(Pos),
    /// It fails unless each of `earlier` happens before `later`. The report names the first.
    Unordered { earlier: Vec<Pos>, later: Pos },
    /// It depends on all that every thread did, as a hang or a final state does.
    Whole,
}

impl Failure {
    /// The events at which it shows.
    pub fn ends(&self) -> Vec<Pos> {
        match self {
            Self::Reached(events) => events.clone(),
            Self::Uninitialised(read) => vec![*read],
            Self::Unordered { earlier, later } => {
                earlier.iter().take(1).chain([later]).copied().collect()
            }
            Self::Whole => Vec::new(),
        }
    }

    /// The smallest execution that has the failure. The rest of the graph is left out, since a
    /// change that only forbids something there leaves the failure in another execution.
    pub fn events(&self, graph: Graph, relations: &Relations) -> Vec<Event> {
        let ends = self.ends();
        // Two accesses race whatever they read and wherever they come in coherence. So unless
        // something follows from them, they go without those edges.
        let mut loose = Vec::new();
        let mut kept = match self {
            Self::Whole => graph.events().map(|event| event.pos).collect(),
            Self::Unordered { .. } => {
                let previous = |&end: &Pos| Some(words::previous(graph, graph.get(end)?)?.pos);
                let causes = relations.causes(ends.iter().filter_map(previous));
                loose.extend(ends.iter().filter(|end| causes.binary_search(end).is_err()));
                causes
            }
            _ => relations.causes(ends),
        };
        let linked = kept.clone();
        kept.extend(&loose);
        kept.sort_unstable();
        kept.dedup();
        let predecessors = co_predecessors(graph, |write| linked.binary_search(&write).is_ok());
        let restricted = |event: &Event| Event {
            link: match event.link {
                _ if *self == Self::Uninitialised(event.pos) => Link::Init,
                _ if loose.contains(&event.pos) => Link::None,
                _ if event.kind.is_write() => {
                    predecessors.get(&event.pos).copied().unwrap_or_default()
                }
                link => link,
            },
            ..*event
        };
        kept.into_iter()
            .filter_map(|pos| graph.get(pos))
            .map(restricted)
            .collect()
    }
}

/// Coherence among the writes that are kept.
fn co_predecessors(graph: Graph, is_kept: impl Fn(Pos) -> bool) -> FxHashMap<Pos, Link> {
    let mut predecessors = FxHashMap::default();
    for (_, writes) in graph.coherence() {
        let mut last = Link::Init;
        for write in writes.into_iter().filter(|&write| is_kept(write)) {
            predecessors.insert(write, std::mem::replace(&mut last, Link::Event(write)));
        }
    }
    predecessors
}

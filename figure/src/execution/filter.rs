//! Narrows an execution to the events of interest.

use analysis::questions::locations_named;
use rustc_hash::{FxHashMap, FxHashSet};
use trace::relations::Relations;
use trace::{Event, Graph, Kind, Name, Ordering, Pos};

/// An event has to pass all that are set. The default lets every event through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// Atomic accesses, fences, the operations of locks, and where a thread waits.
    pub atomics_and_locks: bool,
    /// Accesses to the locations that several threads use in this execution, with fences and waits.
    pub shared_only: bool,
    /// A variable, with its fields and elements.
    pub variable: Option<String>,
    /// This event, and those that lead to it over po, rf, creation and join.
    pub causes_of: Option<Pos>,
}

impl Filter {
    pub(super) fn predicate(
        &self,
        graph: Graph,
        relations: &Relations,
    ) -> impl Fn(&Event) -> bool + use<> {
        let only_atomics = self.atomics_and_locks;
        let shared = self.shared_only.then(|| shared_names(graph));
        let variable = self.variable.as_ref();
        let variable = variable.map(|name| locations_named(graph.tables(), name.trim()));
        let causes = self.causes_of.map(|event| relations.causes([event]));
        move |event| {
            let has_no_location = event.kind == Kind::Fence || event.kind.is_block();
            let is_shared = |shared: &FxHashSet<Name>| shared.contains(&event.location);
            (!only_atomics || has_no_location || synchronises(event))
                && (has_no_location || shared.as_ref().is_none_or(is_shared))
                && (variable.as_ref()).is_none_or(|names| names.contains(&event.location))
                && (causes.as_ref()).is_none_or(|all| all.binary_search(&event.pos).is_ok())
        }
    }
}

fn synchronises(event: &Event) -> bool {
    match event.kind {
        Kind::Read | Kind::Write => event.ordering != Ordering::NotAtomic,
        kind => !kind.is_bookkeeping(),
    }
}

/// The locations that several threads use. An allocation is shared if several use any part of it,
/// and all of it is if another thread frees it.
fn shared_names(graph: Graph) -> FxHashSet<Name> {
    let is_free = |event: &&Event| matches!(event.kind, Kind::Free | Kind::Retire);
    let frees = graph.events().filter(is_free);
    let freed_by: FxHashMap<_, _> = frees.map(|free| (free.object, free.pos.thread)).collect();
    let (mut first_users, mut shared) = (FxHashMap::default(), FxHashSet::default());
    for event in graph.events() {
        let thread = event.pos.thread;
        for name in [event.location, event.object] {
            if *first_users.entry(name).or_insert(thread) != thread {
                shared.insert(name);
            }
        }
        if freed_by.get(&event.object).is_some_and(|&by| by != thread) {
            shared.insert(event.location);
        }
    }
    shared.remove(&Name::EMPTY);
    shared
}

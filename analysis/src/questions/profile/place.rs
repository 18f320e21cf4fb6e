//! What a choice is about, in words that mean the same in every slice of a run.

use super::CallKind;
use crate::questions::Line;
use crate::questions::variables::without_allocation;
use crate::scan::loaded_step;
use rustc_hash::FxHashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use trace::{Cursor, Error, EventId, Exploration, Name, StackId, StepId, Tables, Tree};

/// How many of the first siblings that had to be loaded are remembered.
const MAX_REMEMBERED: usize = 10_000;

/// The site and the variable of an event. The default is that of an unknown event.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub line: Option<Line>,
    pub variable: Option<String>,
    /// The thread's function, the calls, and the site.
    pub calls: Vec<Call>,
}

/// What tells a node of the call tree from its siblings.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Call {
    pub kind: CallKind,
    pub line: Option<Line>,
    pub column: u32,
    /// A pointer can call several from one place.
    pub function: String,
}

impl Place {
    pub fn of(tables: &Tables, id: EventId) -> Self {
        let (event, site) = (tables.event(id), tables.site(id));
        let call = |kind, at: StackId, inside: StackId| Call {
            kind,
            line: Line::of(tables, tables.frame(at).source()),
            column: tables.frame(at).column,
            function: tables.name(tables.frame(inside).function).into(),
        };
        let stacks: Vec<_> = tables.stack_and_callers(site).collect();
        let thread = (stacks.last()).map(|&outer| call(CallKind::Thread, StackId::EMPTY, outer));
        let calls = (stacks.windows(2).rev()).map(|pair| call(CallKind::Call, pair[1], pair[0]));
        let site = (stacks.first()).map(|&site| call(CallKind::Site, site, site));
        let location = Some(event.location).filter(|&location| location != Name::EMPTY);
        Self {
            line: Line::of(tables, event.source),
            variable: location.map(|name| without_allocation(tables.name(name)).into_owned()),
            calls: thread.into_iter().chain(calls).chain(site).collect(),
        }
    }
}

/// The event that a step added or revisited, if its delta holds it.
pub fn event_in_delta(tree: &Tree, step: StepId) -> Option<EventId> {
    let delta = tree.delta(step);
    delta
        .puts()
        .find(|&id| tree.tables().event(id).pos == delta.event)
}

/// Finds the events of steps. An optional revisit removes its own, which then only its first
/// sibling shows, and that may be in another part of the run.
pub struct EventFinder<'a, E> {
    run: &'a E,
    /// By the number of the revisit. It is an ancestor in each slice of its subtree.
    loaded: Mutex<FxHashMap<u64, Place>>,
}

pub enum Found {
    InTree(EventId),
    Elsewhere(Place),
}

impl<'a, E: Exploration> EventFinder<'a, E> {
    pub fn new(run: &'a E) -> Self {
        let loaded = Mutex::default();
        Self { run, loaded }
    }

    pub fn event_of(&self, tree: &Tree, step: StepId, cursor: &mut Cursor) -> Result<Found, Error> {
        let pos = tree.delta(step).event;
        let kept = event_in_delta(tree, step).or_else(|| cursor.seek(tree, step).id_at(pos));
        let parent = match (kept, tree.parent(step)) {
            (Some(id), _) => return Ok(Found::InTree(id)),
            (None, None) => return Ok(Found::Elsewhere(Place::default())),
            (None, Some(parent)) => parent,
        };
        let added_by = |tree: &Tree, sibling| {
            event_in_delta(tree, sibling).filter(|&id| tree.tables().event(id).pos == pos)
        };
        let (number, first_sibling) = (tree.number(step), tree.number(parent) + 1);
        if let Some(sibling) = tree.step(first_sibling) {
            let found = added_by(tree, sibling).map(Found::InTree);
            return Ok(found.unwrap_or(Found::Elsewhere(Place::default())));
        } else if let Some(place) = self.loaded().get(&number) {
            return Ok(Found::Elsewhere(place.clone()));
        }
        let tree = &self.run.paths_to(&[first_sibling])?.tree;
        let event = added_by(tree, loaded_step(tree, first_sibling));
        let place = event.map_or_else(Place::default, |id| Place::of(tree.tables(), id));
        let mut loaded = self.loaded();
        if loaded.len() >= MAX_REMEMBERED {
            loaded.clear();
        }
        loaded.insert(number, place.clone());
        Ok(Found::Elsewhere(place))
    }

    fn loaded(&self) -> MutexGuard<'_, FxHashMap<u64, Place>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

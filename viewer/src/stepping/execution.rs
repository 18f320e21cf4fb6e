//! The selected step's execution, and where in it the user stands.

use std::collections::{BTreeMap, BTreeSet};

use analysis::findings::{self, BarrierRound, Choice};
use rustc_hash::{FxHashMap, FxHashSet};
use trace::relations::Relations;
use trace::{Cursor, EventId, Graph, Pos, StepId, Trace, Tree};

use crate::Direction;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Agrees with po and rf, and is an interleaving if the execution has one. Operations come as
    /// their threads made them.
    #[default]
    Program,
    /// As the explorer added the events, or issued the operations.
    Addition,
}

#[derive(Debug)]
pub struct Execution {
    pub step: StepId,
    pub number: u64,
    /// What the step did, in plain words.
    pub sentence: String,
    /// Which of the complete and blocked executions it is, from 1, if its explorer numbers them.
    pub ordinal: Option<u64>,
    pub choices: BTreeMap<Pos, Vec<Choice>>,
    /// The selected event, or the one that stepping has reached.
    pub event: Option<Pos>,
    /// If so, the events after `event` in the order have not run.
    pub is_stepping: bool,
    /// While stepping, the latest event of each thread that has begun.
    pub latest_events: BTreeMap<u32, Pos>,
    /// The only thread in which stepping stops.
    pub lock: Option<u32>,
    /// The events that happen before `event`, and those that it happens before.
    pub before: FxHashSet<Pos>,
    pub after: FxHashSet<Pos>,
    /// The barrier round that `event` is a part of.
    pub round: Option<BarrierRound>,
    /// The other side of its match, or the other members of its collective.
    pub partners: Vec<Pos>,
    /// The requests that it waits for, and the operations that wait for its request.
    pub requests: Vec<Pos>,
    pub waits: Vec<Pos>,
    pub(crate) relations: Relations,
    order: Vec<Pos>,
    ranks: FxHashMap<Pos, usize>,
    cursor: Cursor,
    hash: u64,
}

impl Execution {
    pub(crate) fn new(trace: &Trace, step: StepId, order: Order) -> Execution {
        let (tree, mut cursor) = (&trace.tree, Cursor::default());
        let sentence = findings::sentence(tree, &mut cursor, step);
        let graph = cursor.seek(tree, step);
        let mut execution = Execution {
            step,
            number: tree.number(step),
            sentence,
            ordinal: ordinal(tree, step),
            choices: findings::choices(tree, step),
            event: None,
            is_stepping: false,
            latest_events: BTreeMap::new(),
            lock: None,
            before: FxHashSet::default(),
            after: FxHashSet::default(),
            round: None,
            partners: Vec::new(),
            requests: Vec::new(),
            waits: Vec::new(),
            relations: Relations::of(graph, trace.run.model()),
            order: Vec::new(),
            ranks: FxHashMap::default(),
            hash: graph.hash_of_all_events(),
            cursor,
        };
        execution.sort(tree, order);
        execution
    }

    pub fn graph<'a>(&'a self, tree: &'a Tree) -> Graph<'a> {
        self.cursor.graph(tree)
    }

    pub fn has_run(&self, event: Pos) -> bool {
        let now = self.event.filter(|_| self.is_stepping);
        now.is_none_or(|now| {
            self.ranks
                .get(&event)
                .is_some_and(|&rank| rank <= self.ranks[&now])
        })
    }

    /// The place of the selected event in the order, from 1, and the number of events.
    pub fn progress(&self) -> Option<(usize, usize)> {
        Some((self.ranks.get(&self.event?)? + 1, self.order.len()))
    }

    fn find_latest_events(&mut self) {
        let now = self.event.filter(|_| self.is_stepping);
        let past = &self.order[..now.map_or(0, |now| self.ranks[&now] + 1)];
        self.latest_events.clear();
        self.latest_events
            .extend(past.iter().map(|&event| (event.thread, event)));
    }

    /// Takes over the user's place, if `other` is the same execution.
    pub(crate) fn resume(&mut self, other: &Execution) -> bool {
        if self.hash != other.hash {
            return false;
        }
        (self.order, self.ranks) = (other.order.clone(), other.ranks.clone());
        self.event = other.event.filter(|event| self.ranks.contains_key(event));
        (self.is_stepping, self.lock, self.round) =
            (other.is_stepping, other.lock, other.round.clone());
        (self.before, self.after) = (other.before.clone(), other.after.clone());
        self.partners.clone_from(&other.partners);
        (self.requests, self.waits) = (other.requests.clone(), other.waits.clone());
        self.find_latest_events();
        true
    }

    pub(crate) fn sort(&mut self, tree: &Tree, order: Order) {
        let has_operations = !tree.tables().vocabulary().has_program_order;
        self.order = match order {
            Order::Program if has_operations => self.graph(tree).seen_order(),
            Order::Addition if has_operations => self.graph(tree).issue_order(),
            Order::Program => self.relations.causal_order(),
            Order::Addition => findings::addition_order(tree, self.step),
        };
        self.rank();
    }

    /// Takes the order of a list's rows. An event that it leaves out runs as late as po allows.
    pub(crate) fn sort_as_listed(&mut self, listed: impl Iterator<Item = Pos>) {
        let mut waiting: BTreeSet<Pos> = self.order.drain(..).collect();
        for event in listed {
            let due = waiting.extract_if(Pos::new(event.thread, 0)..=event, |_| true);
            self.order.extend(due);
        }
        self.order.extend(waiting);
        self.rank();
    }

    fn rank(&mut self) {
        self.ranks = self.order.iter().copied().zip(0..).collect();
        self.event = self.event.filter(|event| self.ranks.contains_key(event));
        self.find_latest_events();
    }

    pub(crate) fn select(&mut self, tree: &Tree, event: Option<Pos>) {
        let event = event.filter(|event| self.ranks.contains_key(event));
        (self.event, self.is_stepping) = (event, false);
        self.latest_events.clear();
        self.before = event
            .into_iter()
            .flat_map(|event| self.relations.before(event))
            .collect();
        self.after = event
            .into_iter()
            .flat_map(|event| self.relations.after(event))
            .collect();
        self.round = event.and_then(|event| findings::barrier_round(self.graph(tree), event));
        let graph = self.cursor.graph(tree);
        self.partners = event.map(|it| graph.partners(it)).unwrap_or_default();
        (self.requests, self.waits) = Default::default();
        for (request, wait) in graph.requests() {
            self.requests
                .extend((Some(wait) == event).then_some(request));
            self.waits.extend((Some(request) == event).then_some(wait));
        }
    }

    /// Stops only at events that are `shown`. With no event selected, it starts from an end.
    pub(crate) fn step(
        &mut self,
        tree: &Tree,
        shown: impl Iterator<Item = Pos>,
        direction: Direction,
        to_end: bool,
    ) {
        let stops = shown
            .filter(|event| self.lock.is_none_or(|thread| thread == event.thread))
            .filter_map(|event| self.ranks.get(&event).copied());
        let now = self.event.map(|event| self.ranks[&event]);
        let rank = match (direction, to_end) {
            (Direction::Next, true) => stops.max(),
            (Direction::Previous, true) => stops.min(),
            (Direction::Next, false) => {
                stops.filter(|&rank| now.is_none_or(|now| rank > now)).min()
            }
            (Direction::Previous, false) => {
                stops.filter(|&rank| now.is_none_or(|now| rank < now)).max()
            }
        };
        self.select(tree, rank.or(now).map(|rank| self.order[rank]));
        self.is_stepping = self.event.is_some();
        self.find_latest_events();
    }

    /// The first such event after the selected one, going round.
    pub(crate) fn next_where(
        &self,
        tree: &Tree,
        is_wanted: impl Fn(EventId) -> bool,
    ) -> Option<Pos> {
        let graph = self.graph(tree);
        let is_wanted = |event: &Pos| graph.id_at(*event).is_some_and(&is_wanted);
        let start = self
            .event
            .filter(is_wanted)
            .map_or(0, |event| self.ranks[&event] + 1);
        let (earlier, later) = self.order.split_at(start);
        later.iter().chain(earlier).copied().find(is_wanted)
    }
}

fn ordinal(tree: &Tree, leaf: StepId) -> Option<u64> {
    tree.end(leaf)
        .filter(|_| !tree.tables().vocabulary().has_memory)?;
    let earlier = tree.tally(0..leaf.0);
    Some(earlier.complete + earlier.blocked + 1)
}

//! Puts the question "which changes rule this failure out?" to the search.

use super::Failure;
use super::search::{self, Cost, Problem, Search, Set};
use super::slots::Slot;
use super::trial::{Cure, Strengthening, Trial};
use crate::findings::ChangeKind;
use std::cmp::Reverse;
use trace::{Event, Kind, MemoryModel, Ordering, Pos};

/// The limit on the events of all trials together, which keeps a search under a second.
const MAX_WORK: usize = 3_000_000;
/// The fixed cost of a trial, in events.
const TRIAL_OVERHEAD: usize = 100;
/// How many fixes are wanted that only change orders, and how many more that add fences.
const ALTERNATIVES: (usize, usize) = (8, 4);

pub struct Repairs<'a> {
    events: &'a [Event],
    pub slots: Vec<Slot>,
    pub trial: Trial,
    /// The cheapest first.
    options: Vec<Strengthening>,
    model: MemoryModel,
}

pub struct Found {
    /// The best first. Each has one strengthening for each slot that it changes.
    pub fixes: Vec<Vec<Strengthening>>,
    pub has_hit_limit: bool,
}

impl<'a> Repairs<'a> {
    pub fn new(
        events: &'a [Event],
        slots: Vec<Slot>,
        failure: &Failure,
        model: MemoryModel,
    ) -> Self {
        let mut options = Vec::new();
        for (slot, description) in slots.iter().enumerate() {
            options.extend(
                orderings(description, model).map(|ordering| Strengthening { slot, ordering }),
            );
        }
        options.sort_by_key(|option| weight(&slots[option.slot], option.ordering));
        Self {
            events,
            trial: Trial::new(events, &slots, failure, model),
            slots,
            options,
            model,
        }
    }

    /// The failure must be there without any change.
    pub fn find(&mut self) -> Found {
        let count = self.options.len();
        let (mut sets, mut has_hit_limit) = (Vec::new(), false);
        if self.passes(&Vec::from_iter(0..count)) {
            let is_order =
                |option: &Strengthening| matches!(self.slots[option.slot], Slot::Order { .. });
            let is_order: Vec<_> = self.options.iter().map(is_order).collect();
            let max_tests = MAX_WORK / (self.trial.size() + TRIAL_OVERHEAD);
            let mut search = Search::new(self, count, max_tests);
            // Fences can go in so many places that they would crowd the other fixes out.
            has_hit_limit |= search
                .run(|option| is_order[option], ALTERNATIVES.0)
                .is_err();
            has_hit_limit |= search.run(|_| true, ALTERNATIVES.1).is_err();
            sets = search.found;
            if sets.is_empty() {
                sets.extend(search::any_minimal_set(self, count, max_tests / 2));
            }
        }
        sets.sort_by_cached_key(|set| self.rank(set));
        Found {
            fixes: sets.iter().map(|set| self.merged(set)).collect(),
            has_hit_limit,
        }
    }

    /// Lower is better. All pass the test, so after the cost this goes by what is likeliest to
    /// mend other executions too.
    fn rank(&mut self, set: &Set) -> impl Ord + use<> {
        let ((edits, weight), changes) = (self.cost(set), self.merged(set));
        let cure = self.trial.cure(changes.iter().copied());
        // Where one fix orders a race, one that forbids some other part is likely there by chance.
        let is_indirect = !matches!(cure, Some(Cure::Ordered { .. }));
        // An access that already has an order has been thought about, and so has a CAS's failure.
        let is_deliberate = |change: &&Strengthening| match self.slots[change.slot] {
            Slot::Order {
                change, ordering, ..
            } => change == ChangeKind::FailureOrder || ordering > Ordering::Relaxed,
            Slot::Fence { .. } => false,
        };
        let deliberate = changes.iter().filter(is_deliberate).count();
        // The last write is the one that publishes, and the last read the one that admits. An
        // earlier one, such as a loop's glance at a lock, only happens to carry the same news.
        let chain = cure.map(|cure| self.trial.chain(&cure)).unwrap_or_default();
        let ends = chain.iter().flat_map(|edge| {
            [
                (edge.lacks_release, edge.from),
                (edge.lacks_acquire, edge.to),
            ]
        });
        let weak_ends = ends.filter(|&(is_weak, _)| is_weak);
        let lateness: usize = weak_ends.map(|(_, pos)| self.trial.time_of(pos)).sum();
        (edits, is_indirect, weight, deliberate, Reverse(lateness))
    }

    fn merged(&self, set: &[usize]) -> Vec<Strengthening> {
        let mut changes: Vec<_> = set.iter().map(|&option| self.options[option]).collect();
        changes.sort_by_key(|change| change.slot);
        changes.dedup_by(|next, kept| {
            let is_same = next.slot == kept.slot;
            kept.ordering = if is_same {
                kept.ordering.joined(next.ordering)
            } else {
                kept.ordering
            };
            is_same
        });
        changes
    }

    /// Whether `fence` stands where it does the work of `change`: before a release, after an
    /// acquire, or next to a fence.
    fn is_stand_in(&self, fence: Strengthening, change: Strengthening) -> bool {
        let (
            Slot::Fence {
                gaps,
                after,
                before,
            },
            Slot::Order { kind, events, .. },
        ) = (&self.slots[fence.slot], &self.slots[change.slot])
        else {
            return false;
        };
        let has = |list: &[Pos], pos: &Pos| list.binary_search(pos).is_ok();
        let precedes = |pos: &Pos| has(gaps, pos) || has(before, pos);
        let follows = |pos: &Pos| {
            let next = self
                .events
                .get(self.events.partition_point(|event| event.pos <= *pos));
            has(after, pos) || next.is_some_and(|next| has(gaps, &next.pos))
        };
        fence.ordering.covers(change.ordering)
            && match (kind, change.ordering) {
                (Kind::Fence, _) => events.iter().any(|pos| precedes(pos) || follows(pos)),
                (_, Ordering::Release) => events.iter().any(precedes),
                (_, Ordering::Acquire) => events.iter().any(follows),
                _ => false,
            }
    }
}

impl Problem for Repairs<'_> {
    fn passes(&mut self, set: &[usize]) -> bool {
        self.trial
            .cure(set.iter().map(|&option| self.options[option]))
            .is_some()
    }

    fn cost(&self, set: &[usize]) -> Cost {
        let weights = set.iter().map(|&option| self.options[option]);
        let weights = weights.map(|option| weight(&self.slots[option.slot], option.ordering));
        (self.merged(set).len(), weights.sum())
    }

    fn includes(&self, option: usize, other: usize) -> bool {
        let (option, other) = (self.options[option], self.options[other]);
        option.slot == other.slot && option.ordering.covers(other.ordering)
    }

    fn repeats(&self, option: usize, other: usize) -> bool {
        let (mut own, other) = (self.options[option], self.options[other]);
        if self.model == MemoryModel::Arm8 && matches!(self.slots[own.slot], Slot::Fence { .. }) {
            own.ordering = own.ordering.joined(Ordering::Acquire);
        }
        (own.slot == other.slot && own.ordering.covers(other.ordering))
            || self.is_stand_in(own, other)
    }
}

/// What a slot could gain, and C allows. acq_rel is two of these.
fn orderings(slot: &Slot, model: MemoryModel) -> impl Iterator<Item = Ordering> {
    use Ordering::*;
    let (current, legal): (_, &[_]) = match *slot {
        Slot::Order {
            change: ChangeKind::FailureOrder,
            ordering,
            ..
        }
        | Slot::Order {
            kind: Kind::Read,
            ordering,
            ..
        } => (ordering, &[Relaxed, Acquire, SeqCst]),
        Slot::Order {
            kind: Kind::Write,
            ordering,
            ..
        } => (ordering, &[Relaxed, Release, SeqCst]),
        Slot::Order { ordering, .. } => (ordering, &[Acquire, Release, SeqCst]),
        Slot::Fence { .. } => (NotAtomic, &[Acquire, Release, SeqCst]),
    };
    // GenMC's TSO takes any fence for a full one, but a compiler only makes one of seq_cst.
    let has_effect = move |ordering: Ordering| match model {
        MemoryModel::Tso => ordering == SeqCst,
        MemoryModel::Ra => ordering != SeqCst,
        _ => true,
    };
    (legal.iter().copied())
        .filter(move |&ordering| !current.covers(ordering) && has_effect(ordering))
}

/// Roughly what a processor pays. seq_cst has to weigh more than acquire and release together.
fn weight(slot: &Slot, ordering: Ordering) -> u32 {
    match (slot, ordering) {
        (_, Ordering::Relaxed) => 1,
        (Slot::Order { .. }, Ordering::SeqCst) => 5,
        (Slot::Order { .. }, _) => 2,
        (Slot::Fence { .. }, Ordering::SeqCst) => 7,
        (Slot::Fence { .. }, _) => 3,
    }
}

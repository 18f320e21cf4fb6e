//! Visits executions in order, and tells only which events differ from the execution before.
//!
//! It replays the deltas on a graph of its own, which has a *slot* for each position where some
//! event is of interest, and nothing else. That is several times faster than a [`trace::Replay`].

use std::ops::Range;
use trace::{Change, DeltaId, EventId, Pos, StepId, Tables, Tree};

/// A group of one thread's events, such as its reads of `x`. An event's *rank* is its place in that
/// group, in program order.
pub type Series = u32;

/// Keeps a running total over the events of the current execution.
pub trait Observer {
    /// If not, every rank is given as 0, which saves counting events again when they shift.
    const NEEDS_RANKS: bool;

    /// `sign` is 1 for an event that was added and -1 for one removed. `rank` is how many of
    /// its series precede it.
    fn count(&mut self, event: EventId, rank: u32, sign: i32);

    /// Called once the counted events are exactly those of `step`.
    fn reach(&mut self, step: StepId);
}

/// Where the events of a run go. One plan serves all its slices.
pub struct WalkPlan {
    /// For each event, the slot of its position and, if it is of interest, its series.
    events: Vec<(Option<u32>, Option<Series>)>,
    /// For each thread and index, the first slot from there on. One more entry ends each thread.
    first_slots: Vec<Vec<u32>>,
    thread_of_slot: Vec<u32>,
}

/// The item at `index` of a list that grows as needed.
#[inline]
pub fn item_at<T: Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if items.len() <= index as usize {
        items.resize_with(index as usize + 1, T::default);
    }
    &mut items[index as usize]
}

impl WalkPlan {
    /// `series` gives `None` for an event of no interest.
    pub fn new(events: &Tables, series: impl Fn(EventId) -> Option<Series>) -> Self {
        let mut has_slot: Vec<Vec<bool>> = Vec::new();
        for (_, event) in events.events().filter(|&(id, _)| series(id).is_some()) {
            *item_at(item_at(&mut has_slot, event.pos.thread), event.pos.index) = true;
        }
        let (mut first_slots, mut thread_of_slot) = (Vec::new(), Vec::new());
        for (has_slot, thread) in has_slot.iter().zip(0..) {
            let mut firsts = vec![thread_of_slot.len() as u32];
            for &has_slot in has_slot {
                thread_of_slot.extend(has_slot.then_some(thread));
                firsts.push(thread_of_slot.len() as u32);
            }
            first_slots.push(firsts);
        }
        let mut plan = Self {
            events: Vec::new(),
            first_slots,
            thread_of_slot,
        };
        let placed = (events.events()).map(|(id, event)| (plan.slot_at(event.pos), series(id)));
        plan.events = placed.collect();
        plan
    }

    /// `tree` has the events that the plan was made for, under the same ids.
    pub fn walk(&self, tree: &Tree, wanted: impl Fn(StepId) -> bool, observer: &mut impl Observer) {
        let (mut graph, mut edits) = (SlotGraph::new(self), DeltaEdits::new(tree.tables()));
        // The length of the log after each step.
        let mut log_lengths = Vec::with_capacity(tree.step_count());
        for step in tree.steps() {
            graph.rewind(
                tree.parent(step)
                    .map_or(0, |parent| log_lengths[parent.index()]),
            );
            for &edit in edits.of(tree.delta_id(step), self) {
                graph.apply(edit);
            }
            log_lengths.push(graph.log.len() as u32);
            if wanted(step) {
                graph.update(observer);
                observer.reach(step);
            }
        }
    }

    /// `None` for a change to no slot.
    fn edit_of(&self, change: Change) -> Option<Edit> {
        Some(match change {
            Change::Put(id) => {
                let (slot, series) = self.events[id.index()];
                Edit::Set(slot?, series.map(|_| id))
            }
            Change::Remove(pos) => Edit::Set(self.slot_at(pos)?, None),
            Change::Cut(pos) => Edit::Cut {
                thread: pos.thread,
                first: self.first_slot_from(pos)?,
            },
        })
    }

    #[inline]
    fn first_slot_from(&self, pos: Pos) -> Option<u32> {
        let thread = self.first_slots.get(pos.thread as usize)?;
        thread.get(pos.index as usize).copied()
    }

    fn slot_at(&self, pos: Pos) -> Option<u32> {
        let slot = self.first_slot_from(pos)?;
        (self.first_slot_from(Pos::new(pos.thread, pos.index + 1))? > slot).then_some(slot)
    }

    #[inline]
    fn series(&self, event: Option<EventId>) -> Option<Series> {
        self.events[event?.index()].1
    }
}

/// What a change does to the slots.
#[derive(Clone, Copy)]
enum Edit {
    Set(u32, Option<EventId>),
    /// Empties a thread's slots from this one on.
    Cut {
        thread: u32,
        first: u32,
    },
}

/// The edits of the deltas that have been met. They lie close together, whereas following a delta to
/// its changes and those to their slots would miss the processor's cache three times.
struct DeltaEdits<'a> {
    tables: &'a Tables,
    /// By delta: 0, or 1 more than an index into `starts`.
    numbers: Vec<u32>,
    /// Where the edits of each delta start, and then where the last one's end.
    starts: Vec<u32>,
    edits: Vec<Edit>,
}

impl<'a> DeltaEdits<'a> {
    fn new(tables: &'a Tables) -> Self {
        Self {
            tables,
            numbers: vec![0; tables.deltas().len()],
            starts: vec![0],
            edits: Vec::new(),
        }
    }

    #[inline(always)]
    fn of(&mut self, delta: DeltaId, plan: &WalkPlan) -> &[Edit] {
        if self.numbers[delta.index()] == 0 {
            self.learn(delta, plan);
        }
        let number = self.numbers[delta.index()] as usize;
        &self.edits[self.starts[number - 1] as usize..self.starts[number] as usize]
    }

    #[cold]
    fn learn(&mut self, delta: DeltaId, plan: &WalkPlan) {
        let changes = self.tables.delta(delta).changes.iter();
        (self.edits).extend(changes.filter_map(|&change| plan.edit_of(change)));
        self.numbers[delta.index()] = self.starts.len() as u32;
        self.starts.push(self.edits.len() as u32);
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Only events of interest are kept.
    current: Option<EventId>,
    /// What the observer knows to be here, and its rank.
    counted: Option<EventId>,
    rank: u32,
    thread: u32,
    is_edited: bool,
}

#[derive(Clone, Default)]
struct Thread {
    /// No slot from here on has a current event.
    current_end: u32,
    /// No slot from here on is counted.
    counted_end: u32,
    /// During an update, the slots whose ranks may have shifted.
    shifted: Option<Range<u32>>,
}

struct SlotGraph<'a> {
    plan: &'a WalkPlan,
    slots: Vec<Slot>,
    threads: Vec<Thread>,
    /// What each slot that was edited on the current path held before.
    log: Vec<(u32, Option<EventId>)>,
    /// The slots that were edited since the last update.
    edited: Vec<u32>,
    shifted_threads: Vec<u32>,
    series_lengths: Vec<u32>,
}

impl<'a> SlotGraph<'a> {
    fn new(plan: &'a WalkPlan) -> Self {
        let empty_slot = |&thread| Slot {
            thread,
            ..Slot::default()
        };
        Self {
            plan,
            slots: plan.thread_of_slot.iter().map(empty_slot).collect(),
            threads: vec![Thread::default(); plan.first_slots.len()],
            log: Vec::new(),
            edited: Vec::new(),
            shifted_threads: Vec::new(),
            series_lengths: Vec::new(),
        }
    }

    #[inline(always)]
    fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Set(slot, new) => self.edit(slot, new),
            Edit::Cut { thread, first } => {
                let end = &mut self.threads[thread as usize].current_end;
                let removed = first..std::mem::replace(end, first.min(*end));
                removed.for_each(|slot| self.edit(slot, None));
            }
        }
    }

    #[inline(always)]
    fn edit(&mut self, slot: u32, new: Option<EventId>) {
        let old = self.slots[slot as usize].current;
        if old != new {
            self.log.push((slot, old));
            self.set(slot, new);
        }
    }

    #[inline]
    fn rewind(&mut self, log_length: u32) {
        while self.log.len() > log_length as usize
            && let Some((slot, old)) = self.log.pop()
        {
            self.set(slot, old);
        }
    }

    #[inline(always)]
    fn set(&mut self, number: u32, new: Option<EventId>) {
        let slot = &mut self.slots[number as usize];
        slot.current = new;
        if !std::mem::replace(&mut slot.is_edited, true) {
            self.edited.push(number);
        }
        if new.is_some() {
            let thread = &mut self.threads[slot.thread as usize];
            thread.current_end = thread.current_end.max(number + 1);
        }
    }

    /// Tells the observer what has changed since the last update.
    #[inline]
    fn update<O: Observer>(&mut self, observer: &mut O) {
        if O::NEEDS_RANKS {
            self.find_shifts();
            while let Some(thread) = self.shifted_threads.pop() {
                self.count_again(thread, observer);
            }
        }
        // The events that are left keep the ranks of those that they replace.
        for number in self.edited.drain(..) {
            let slot = &mut self.slots[number as usize];
            slot.is_edited = false;
            if slot.counted != slot.current {
                if let Some(old) = std::mem::replace(&mut slot.counted, slot.current) {
                    observer.count(old, slot.rank, -1);
                }
                if let Some(new) = slot.current {
                    observer.count(new, slot.rank, 1);
                }
            }
        }
    }

    /// An event that joins or leaves a series shifts the ranks of those after it in its thread.
    fn find_shifts(&mut self) {
        for &number in &self.edited {
            let slot = self.slots[number as usize];
            if self.plan.series(slot.counted) != self.plan.series(slot.current) {
                let thread = &mut self.threads[slot.thread as usize];
                let shifted = thread.shifted.get_or_insert_with(|| {
                    self.shifted_threads.push(slot.thread);
                    number..thread.counted_end
                });
                *shifted = shifted.start.min(number)..shifted.end.max(number + 1);
            }
        }
    }

    fn count_again(&mut self, thread: u32, observer: &mut impl Observer) {
        let thread = &mut self.threads[thread as usize];
        let shifted = thread.shifted.take().unwrap_or_default();
        let slots = &mut self.slots[shifted.start as usize..shifted.end as usize];
        for slot in &*slots {
            if let Some((old, series)) = slot.counted.zip(self.plan.series(slot.counted)) {
                self.series_lengths[series as usize] -= 1;
                observer.count(old, slot.rank, -1);
            }
        }
        thread.counted_end = thread.counted_end.min(shifted.start);
        for (slot, number) in slots.iter_mut().zip(shifted) {
            slot.counted = slot.current;
            if let Some((new, series)) = slot.current.zip(self.plan.series(slot.current)) {
                let length = item_at(&mut self.series_lengths, series);
                slot.rank = std::mem::replace(length, *length + 1);
                observer.count(new, slot.rank, 1);
                thread.counted_end = number + 1;
            }
        }
    }
}

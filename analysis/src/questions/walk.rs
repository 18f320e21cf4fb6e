//! Visits executions in order, and tells only which events differ from the execution before.

use super::sum::{ONE, Weight};
use trace::{EventId, Graph, Pos, Replay, StepId, Tree};

/// A group of one thread's events, such as its reads of `x`. An event's *rank* is its place in that
/// group, in program order.
pub type Series = u32;

/// Keeps a running total over the events of the current execution.
pub trait Observer {
    /// `None` for an event of no interest.
    fn series(&self, event: EventId) -> Option<Series>;

    /// `sign` is 1 for an event that was added and -1 for one removed. `rank` is how many of
    /// its series precede it.
    fn count(&mut self, event: EventId, rank: u32, sign: Weight);

    /// Called once the counted events are exactly those of `step`.
    fn reach(&mut self, step: StepId);
}

pub fn walk(tree: &Tree, wanted: impl Fn(StepId) -> bool, observer: &mut impl Observer) {
    let (mut replay, mut observed) = (Replay::default(), ObservedGraph::default());
    let mut path = Vec::new();
    for step in tree.steps() {
        let mut rewind_to = None;
        while let Some((_, mark)) = path.pop_if(|(end, _)| *end <= step.0) {
            rewind_to = Some(mark);
        }
        if let Some(mark) = rewind_to {
            observed.note_edits(replay.edits_since(mark));
            replay.rewind(tree.tables(), mark);
        }
        let mark = replay.mark();
        path.push((tree.subtree(step).end, mark));
        replay.apply(tree.tables(), tree.delta(step));
        observed.note_edits(replay.edits_since(mark));
        if wanted(step) {
            observed.update(replay.graph(tree.tables()), observer);
            observer.reach(step);
        }
    }
}

#[derive(Clone, Copy)]
struct CountedEvent {
    event: EventId,
    series: Series,
    rank: u32,
}

#[derive(Clone, Copy, Default)]
struct Position {
    counted: Option<CountedEvent>,
    is_edited: bool,
}

#[derive(Default)]
struct Thread {
    positions: Vec<Position>,
    /// The indices that were edited since the last update.
    edited: Vec<u32>,
    /// No position from here on is counted.
    counted_end: u32,
}

/// The graph as the observer knows it.
#[derive(Default)]
struct ObservedGraph {
    threads: Vec<Thread>,
    edited_threads: Vec<u32>,
    series_lengths: Vec<u32>,
}

/// The item at `index` of a list that grows as needed.
#[inline]
pub fn item_at<T: Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if items.len() <= index as usize {
        items.resize_with(index as usize + 1, T::default);
    }
    &mut items[index as usize]
}

impl ObservedGraph {
    #[inline]
    fn note_edits(&mut self, edits: &[(Pos, Option<EventId>)]) {
        for (pos, _) in edits {
            let thread = item_at(&mut self.threads, pos.thread);
            let position = item_at(&mut thread.positions, pos.index);
            if !std::mem::replace(&mut position.is_edited, true) {
                if thread.edited.is_empty() {
                    self.edited_threads.push(pos.thread);
                }
                thread.edited.push(pos.index);
            }
        }
    }

    fn update(&mut self, graph: Graph, observer: &mut impl Observer) {
        for number in self.edited_threads.drain(..) {
            let event_at = |index| graph.id_at(Pos::new(number, index));
            self.threads[number as usize].update(event_at, &mut self.series_lengths, observer);
        }
    }
}

impl Thread {
    fn update(
        &mut self,
        event_at: impl Fn(u32) -> Option<EventId>,
        series_lengths: &mut Vec<u32>,
        observer: &mut impl Observer,
    ) {
        // An event that joins or leaves a series shifts the ranks of those after it, so all from the
        // first such index on are counted again. Before it, a changed event keeps its rank.
        let (mut first_shifted, mut end) = (u32::MAX, self.counted_end);
        for &index in &self.edited {
            let old = self.positions[index as usize].counted.map(|old| old.series);
            let new = event_at(index).and_then(|event| observer.series(event));
            if old != new {
                (first_shifted, end) = (first_shifted.min(index), end.max(index + 1));
            }
        }
        for index in self.edited.drain(..) {
            let position = &mut self.positions[index as usize];
            position.is_edited = false;
            if index < first_shifted
                && let (Some(old), Some(new)) = (&mut position.counted, event_at(index))
                && old.event != new
            {
                observer.count(old.event, old.rank, -ONE);
                observer.count(new, old.rank, ONE);
                old.event = new;
            }
        }
        for index in first_shifted..end {
            if let Some(old) = self.positions[index as usize].counted.take() {
                series_lengths[old.series as usize] -= 1;
                observer.count(old.event, old.rank, -ONE);
            }
        }
        self.counted_end = self.counted_end.min(first_shifted);
        for index in first_shifted..end {
            if let Some(event) = event_at(index)
                && let Some(series) = observer.series(event)
            {
                let length = item_at(series_lengths, series);
                let rank = std::mem::replace(length, *length + 1);
                observer.count(event, rank, ONE);
                self.positions[index as usize].counted = Some(CountedEvent {
                    event,
                    series,
                    rank,
                });
                self.counted_end = index + 1;
            }
        }
    }
}

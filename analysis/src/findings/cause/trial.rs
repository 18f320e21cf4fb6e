//! Asks the memory model whether a failure survives a set of changes.

use super::Failure;
use super::slots::Slot;
use trace::relations::{Edge, Relations, Violation};
use trace::{Event, Kind, MemoryModel, Ordering, Pos};

/// Gives a slot at least this ordering.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Strengthening {
    pub slot: usize,
    pub ordering: Ordering,
}

/// Why a failure is gone. Positions are those of the trace's graph.
#[derive(Debug, Clone)]
pub enum Cure {
    /// `earlier` now happens before `later`, as it has to.
    Ordered { earlier: Pos, later: Pos },
    /// The same, and `later` then cannot have an older value than `earlier`.
    Incoherent { earlier: Pos, later: Pos },
    /// The model forbids the cycle through these events.
    Cycle(Vec<Pos>),
}

/// A failing execution with a placeholder wherever a slot could put a fence. So a trial only
/// changes orderings, and all that does not depend on them is computed once.
pub struct Trial {
    written: Relations,
    changed: Relations,
    /// The indices of each slot's events or placeholders.
    touched: Vec<Vec<usize>>,
    /// By index: as written, and as in `changed`.
    orderings: Vec<(Ordering, Ordering)>,
    failure: Failure,
}

/// Events take the odd indices of their threads, and placeholders the even ones.
fn spread(pos: Pos) -> Pos {
    Pos::new(pos.thread, 2 * pos.index + 1)
}

fn gap_before(pos: Pos) -> Pos {
    Pos::new(pos.thread, 2 * pos.index)
}

fn unspread(pos: Pos) -> Option<Pos> {
    (pos.index % 2 == 1).then_some(Pos::new(pos.thread, pos.index / 2))
}

impl Trial {
    pub fn new(events: &[Event], slots: &[Slot], failure: &Failure, model: MemoryModel) -> Self {
        let positions = |slot: &Slot| -> Vec<Pos> {
            match slot {
                Slot::Order { events, .. } => events.iter().copied().map(spread).collect(),
                Slot::Fence { gaps, .. } => gaps.iter().copied().map(gap_before).collect(),
            }
        };
        let spread_event = |event: &Event| Event {
            pos: spread(event.pos),
            link: (event.link.pos()).map_or(event.link, |pos| trace::Link::Event(spread(pos))),
            ..*event
        };
        let mut all: Vec<_> = events.iter().map(spread_event).collect();
        let gaps = slots
            .iter()
            .flat_map(positions)
            .filter(|&pos| unspread(pos).is_none());
        all.extend(gaps.map(|gap| Event::new(gap, Kind::Fence)));
        all.sort_by_key(|event| event.pos);
        all.dedup_by_key(|event| event.pos);
        let orderings = all
            .iter()
            .map(|event| (event.ordering, event.ordering))
            .collect();
        let written = Relations::of_events(all, model);
        let indices = |slot| {
            positions(slot)
                .into_iter()
                .filter_map(|pos| written.index(pos))
                .collect()
        };
        Self {
            touched: slots.iter().map(indices).collect(),
            changed: written.clone(),
            written,
            orderings,
            failure: failure.clone(),
        }
    }

    /// The work of one trial, in events. With many threads, their vector clocks take most of it.
    pub fn size(&self) -> usize {
        let events = self.orderings.len();
        let threads = events
            .checked_sub(1)
            .map_or(0, |last| self.written.pos(last).thread);
        events * (1 + threads as usize / 12)
    }

    /// Why the failure is gone with these changes, if it is.
    pub fn cure(&mut self, changes: impl IntoIterator<Item = Strengthening>) -> Option<Cure> {
        self.apply(changes);
        if let Failure::Unordered { earlier, later } = &self.failure
            && (earlier.iter()).all(|&at| self.changed.happens_before(spread(at), spread(*later)))
        {
            let is_news = |at: &&Pos| !self.written.happens_before(spread(**at), spread(*later));
            let earlier = *earlier.iter().find(is_news).or(earlier.first())?;
            return Some(Cure::Ordered {
                earlier,
                later: *later,
            });
        }
        Some(match self.changed.violation()? {
            Violation::Coherence { earlier, later } => Cure::Incoherent {
                earlier: unspread(earlier)?,
                later: unspread(later)?,
            },
            Violation::Cycle(cycle) => {
                Cure::Cycle(cycle.into_iter().filter_map(unspread).collect())
            }
            // No ordering bears on the other axioms, so they were broken from the start.
            _ => Cure::Cycle(Vec::new()),
        })
    }

    fn apply(&mut self, changes: impl IntoIterator<Item = Strengthening>) {
        let mut wanted: Vec<_> = self.orderings.iter().map(|&(written, _)| written).collect();
        for change in changes {
            for &at in &self.touched[change.slot] {
                wanted[at] = wanted[at].joined(change.ordering);
            }
        }
        for (at, ((_, current), wanted)) in self.orderings.iter_mut().zip(wanted).enumerate() {
            if std::mem::replace(current, wanted) != wanted {
                self.changed.set_ordering(self.changed.pos(at), wanted);
            }
        }
    }

    /// An event's place in an order that agrees with po and rf.
    pub fn time_of(&self, event: Pos) -> usize {
        let order = self.written.causal_order();
        (order.iter().position(|&pos| pos == spread(event))).unwrap_or_default()
    }

    /// The chain that the last trial's changes turn into happens-before, if its cure has one.
    pub fn chain(&self, cure: &Cure) -> Vec<Edge> {
        let (&Cure::Ordered { earlier, later } | &Cure::Incoherent { earlier, later }) = cure
        else {
            return Vec::new();
        };
        let is_start = |pos| pos == spread(earlier);
        let chain = self
            .written
            .chain_made_by(&self.changed, is_start, spread(later));
        let in_graph = |edge: Edge| {
            let (from, to) = (unspread(edge.from)?, unspread(edge.to)?);
            Some(Edge { from, to, ..edge })
        };
        chain.into_iter().flatten().filter_map(in_graph).collect()
    }
}

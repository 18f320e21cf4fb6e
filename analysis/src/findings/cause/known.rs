//! Keeps a failure, to judge other orders against it without exploring again.

use super::slots::Slot;
use super::trial::{Strengthening, Trial};
use super::{Case, Failure};
use crate::findings::Explanation;
use trace::{Cursor, Event, Kind, MemoryModel, Ordering, Pos, Trace};

/// A failing execution, apart from its trace.
#[derive(Debug, Clone)]
pub struct KnownFailure {
    events: Vec<Event>,
    failure: Failure,
    model: MemoryModel,
}

/// What another version of the program makes of one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct EventOrders {
    /// It may be weaker than the event's own. A relaxed fence is no fence.
    pub ordering: Ordering,
    pub fence_before: Option<Ordering>,
    pub fence_after: Option<Ordering>,
}

impl From<Ordering> for EventOrders {
    fn from(ordering: Ordering) -> Self {
        Self {
            ordering,
            fence_before: None,
            fence_after: None,
        }
    }
}

impl KnownFailure {
    /// There is one for each finding that was searched for fixes. `trace` holds its step.
    pub fn of(trace: &Trace, finding: &Explanation) -> Option<Self> {
        let (failure, mut cursor) = (finding.failure.as_ref()?, Cursor::default());
        let graph = cursor.seek(&trace.tree, trace.tree.step(finding.step)?);
        let case = Case::new(&trace.run, graph, failure);
        Some(Self {
            events: case.events,
            failure: failure.clone(),
            model: case.model,
        })
    }

    /// Whether the model still allows the execution with these orders, and it still fails. Under
    /// a model that orders by dependencies too, only "no" is certain.
    ///
    /// A compare-exchange that fails comes to `orders` with its order for failure.
    pub fn is_possible(&self, mut orders: impl FnMut(&Event) -> EventOrders) -> Option<bool> {
        let (mut events, mut slots, mut fences) = (self.events.clone(), Vec::new(), Vec::new());
        for (at, event) in events.iter_mut().enumerate() {
            let wanted = orders(event);
            event.ordering = match (event.kind, wanted.ordering) {
                (Kind::Fence, Ordering::Relaxed) => Ordering::NotAtomic,
                (_, ordering) => ordering,
            };
            let next = self.events.get(at + 1).map(|next| next.pos);
            let next = next.filter(|next: &Pos| next.thread == event.pos.thread);
            for (gap, fence) in [
                (Some(event.pos), wanted.fence_before),
                (next, wanted.fence_after),
            ] {
                if let (Some(gap), Some(ordering)) = (gap, fence.filter(|&o| o > Ordering::Relaxed))
                {
                    let slot = slots.len();
                    fences.push(Strengthening { slot, ordering });
                    let (gaps, after, before) = (vec![gap], Vec::new(), Vec::new());
                    slots.push(Slot::Fence {
                        gaps,
                        after,
                        before,
                    });
                }
            }
        }
        let cure = Trial::new(&events, &slots, &self.failure, self.model).cure(fences);
        Some(cure.is_none()).filter(|&remains| !remains || !self.model.tracks_dependencies())
    }
}

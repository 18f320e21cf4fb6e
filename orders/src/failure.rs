//! An execution that goes wrong, in terms of the catalogue's sites.

use crate::catalogue::{Catalogue, Orders, Origin, is_fence_beside};
use crate::site::Site;
use analysis::findings::{ChangeKind, EventOrders, Explanation, Fix, KnownFailure};
use std::collections::HashMap;
use std::path::PathBuf;
use trace::{Cursor, Event, EventId, Kind, Ordering, Pos, Trace};

pub struct Failure {
    pub finding: Explanation,
    /// The file that holds its trace, while the search lasts.
    pub trace: PathBuf,
    pub client: usize,
    /// The finding's fixes, in its order. One that touches code which was not found is `None`.
    pub fixes: Vec<Option<Orders>>,
    known: Option<KnownFailure>,
    events: HashMap<Pos, Part>,
}

/// The part that an event has in an operation.
#[derive(Clone, Copy)]
struct Part {
    origin: Origin,
    /// A read-modify-write has two events, and no fence comes between them.
    is_last: bool,
}

impl Failure {
    /// `trace` holds the finding's step in a run with `orders`, and `origins` says what made its events.
    pub fn new(
        trace: &Trace,
        finding: Explanation,
        origins: &HashMap<EventId, Origin>,
        orders: &Orders,
    ) -> Self {
        let mut cursor = Cursor::default();
        let step = trace.tree.step(finding.step).unwrap_or_default();
        let graph = cursor.seek(&trace.tree, step);
        let part = |id: EventId| {
            let pos = graph.tables().event(id).pos;
            let next = graph.get(Pos::new(pos.thread, pos.index + 1));
            let is_last = !next.is_some_and(|next| next.kind.is_rmw_write());
            Some((
                pos,
                Part {
                    origin: *origins.get(&id)?,
                    is_last,
                },
            ))
        };
        let events = graph.ids().filter_map(part).collect();
        Self {
            fixes: (finding.fixes.iter())
                .map(|fix| sites_of(fix, &events, orders))
                .collect(),
            known: KnownFailure::of(trace, &finding),
            finding,
            trace: PathBuf::new(),
            client: 0,
            events,
        }
    }

    pub fn is_possible(&self, catalogue: &Catalogue, orders: &Orders) -> Option<bool> {
        self.known.as_ref()?.is_possible(|event: &Event| {
            let (operation, is_last) = match self.events.get(&event.pos) {
                None => return event.ordering.into(),
                // It comes back beside its operation, if these orders have it.
                Some(Part {
                    origin: Origin::AddedFence(_),
                    ..
                }) => return Ordering::Relaxed.into(),
                Some(&Part {
                    origin: Origin::Operation(operation),
                    is_last,
                }) => (operation, is_last),
            };
            let chosen = |part| orders.get(&Site { operation, part }).copied();
            let wanted = catalogue.wanted(operation, orders);
            let mut result = EventOrders::from(match event.kind {
                _ if catalogue.operations[operation].varies
                    && chosen(ChangeKind::Order).is_none() =>
                {
                    event.ordering
                }
                Kind::CasRead if is_last => catalogue.order_on_failure(wanted),
                _ => wanted.order,
            });
            result.fence_before =
                chosen(ChangeKind::FenceBefore).filter(|_| !event.kind.is_rmw_write());
            result.fence_after = chosen(ChangeKind::FenceAfter).filter(|_| is_last);
            result
        })
    }
}

fn sites_of(fix: &Fix, events: &HashMap<Pos, Part>, orders: &Orders) -> Option<Orders> {
    let mut sites = Orders::new();
    for change in &fix.changes {
        for event in &change.events {
            let changed: Vec<_> = match events.get(event)?.origin {
                Origin::Operation(operation) => vec![Site {
                    operation,
                    part: change.kind,
                }],
                Origin::AddedFence(anchor) => (orders.keys().copied())
                    .filter(|site| site.operation == anchor && is_fence_beside(site.part))
                    .collect(),
            };
            for site in changed {
                let order = sites.entry(site).or_insert(change.to);
                *order = order.joined(change.to);
            }
        }
    }
    Some(sites)
}

//! The operations that runs have shown, and what a choice of orders means for each.
//!
//! Code that no client runs never gets in here, and so is never changed.

use crate::program::Client;
use crate::site::{
    Edit, Operation, OperationKind, OperationOrders, Place, Site, for_reading, shown,
};
use analysis::findings::{ChangeKind, ignores_failure_orders};
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use trace::{EventId, Kind, Name, Ordering, Run, Tables};

pub type Orders = BTreeMap<Site, Ordering>;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// From the working folder, if the file is below it.
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub function: String,
}

pub struct Entry {
    pub written: OperationOrders,
    /// One of the stacks that it ran with, innermost first.
    pub stack: Vec<Frame>,
    /// It ran with several orders, as when a variable chooses one. `written` joins them.
    pub varies: bool,
    /// How many distinct events it had in the first run that showed it.
    pub events: usize,
}

impl Entry {
    fn new(written: OperationOrders, stack: Vec<Frame>) -> Self {
        Self {
            written,
            stack,
            varies: false,
            events: 0,
        }
    }
}

/// What made an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Operation(usize),
    /// A trial put this fence beside the operation with that number, or another at its site.
    AddedFence(usize),
}

#[derive(Default)]
pub struct Catalogue {
    pub operations: IndexMap<Operation, Entry>,
    /// The sites of atomic events whose instruction was not found.
    pub unreachable: BTreeSet<Place>,
    /// Whether the explorer gives a compare-exchange that fails its order for failure.
    pub checks_failure_orders: bool,
}

impl Catalogue {
    /// Adds the operations behind the events of a run of `client` with `orders`, and says what made each event.
    pub fn read(
        &mut self,
        client: &Client,
        run: &Run,
        tables: &Tables,
        orders: &Orders,
    ) -> HashMap<EventId, Origin> {
        self.checks_failure_orders = !ignores_failure_orders(run);
        let cas_writes = tables
            .events()
            .filter(|(_, event)| event.kind == Kind::CasWrite);
        let on_success: HashMap<_, _> = cas_writes
            .map(|(id, write)| (tables.stack(id), write.ordering))
            .collect();
        let (mut files, mut seen) = (HashMap::<Name, PathBuf>::new(), HashMap::new());
        let (mut origins, known_before) = (HashMap::new(), self.operations.len());
        for (id, event) in tables.events() {
            let Some(kind) = OperationKind::of(event.kind, event.ordering) else {
                continue;
            };
            let key = (tables.stack(id), event.kind, event.ordering);
            let origin = *seen.entry(key).or_insert_with(|| {
                let (operation, stack) = locate(client, tables, id, kind, &mut files)?;
                // The read of one that has failed may not show the order for success.
                let may_hide_order = event.kind == Kind::CasRead && self.checks_failure_orders;
                let success = on_success.get(&tables.stack(id)).copied();
                if may_hide_order
                    && success.is_none()
                    && let Some(known) = self.operations.get_index_of(&operation)
                {
                    return Some(Origin::Operation(known));
                }
                let order = success.filter(|_| may_hide_order).unwrap_or(event.ordering);
                let failure = tables.failure_ordering(id);
                let failure = (kind == OperationKind::CompareExchange)
                    .then(|| failure.unwrap_or(for_reading(order)));
                self.enter(
                    client,
                    operation,
                    stack,
                    OperationOrders { order, failure },
                    orders,
                )
            });
            if let Some(Origin::Operation(number)) = origin {
                self.operations[number].events += usize::from(number >= known_before);
            }
            origins.extend(origin.map(|origin| (id, origin)));
        }
        origins
    }

    fn enter(
        &mut self,
        client: &Client,
        operation: Operation,
        stack: Vec<Frame>,
        seen: OperationOrders,
        orders: &Orders,
    ) -> Option<Origin> {
        let Some(written) = client.written(&operation, seen) else {
            if !operation.kind.is_atomic() {
                // No trial can put a fence here, but the diff must not put one past it either.
                self.operations
                    .entry(operation)
                    .or_insert(Entry::new(seen, stack));
                return None;
            }
            let is_anchor = |site: &&Site| {
                is_fence_beside(site.part)
                    && self.operation(site.operation).site() == operation.site()
            };
            let anchor = orders
                .keys()
                .find(is_anchor)
                .filter(|_| operation.kind == OperationKind::Fence);
            if anchor.is_none() {
                self.unreachable.insert(operation.site().clone());
            }
            return anchor.map(|site| Origin::AddedFence(site.operation));
        };
        let entry = self.operations.entry(operation);
        let number = entry.index();
        let entry = entry.or_insert(Entry::new(written, stack));
        if written.order != entry.written.order
            && orders.keys().all(|site| site.operation != number)
        {
            entry.varies = true;
            entry.written.order = entry.written.order.joined(written.order);
        }
        Some(Origin::Operation(number))
    }

    pub fn operation(&self, number: usize) -> &Operation {
        self.operations
            .get_index(number)
            .expect("a catalogued number")
            .0
    }

    /// The numbers of the operations that have an order.
    pub fn atomics(&self) -> impl Iterator<Item = usize> {
        (0..self.operations.len()).filter(|&number| self.operation(number).kind.is_atomic())
    }

    /// The frame that a person would edit.
    pub fn site_frame(&self, number: usize) -> &Frame {
        &self.operations[number].stack[self.operation(number).path.len() - 1]
    }

    /// The function that the site calls, if that is a wrapper.
    pub fn wrapper(&self, number: usize) -> Option<&str> {
        let inner = self.operation(number).path.len().checked_sub(2)?;
        Some(&self.operations[number].stack[inner].function)
    }

    pub fn written(&self, site: Site) -> Ordering {
        let Entry {
            written, varies, ..
        } = &self.operations[site.operation];
        match site.part {
            // So that any fix is a change, although some executions may have its order already.
            ChangeKind::Order if *varies => Ordering::Relaxed,
            ChangeKind::Order => written.order,
            ChangeKind::FailureOrder => written.failure.unwrap_or(Ordering::Relaxed),
            _ => Ordering::Relaxed,
        }
    }

    /// The orders that an operation gets. Those of a compare-exchange depend on each other.
    pub fn wanted(&self, operation: usize, orders: &Orders) -> OperationOrders {
        let Entry {
            written, varies, ..
        } = self.operations[operation];
        let chosen = |part| orders.get(&Site { operation, part }).copied();
        let (order, failure) = (chosen(ChangeKind::Order), chosen(ChangeKind::FailureOrder));
        let success = order.map_or(written.order, |order| {
            if varies {
                order.joined(written.order)
            } else {
                order
            }
        });
        let Some(written_failure) = written.failure.filter(|_| order.or(failure).is_some()) else {
            return OperationOrders {
                order: success,
                ..written
            };
        };
        let failure = match failure {
            Some(chosen) => chosen,
            None if self.checks_failure_orders => written_failure,
            // GenMC checks a failure with the order for success, so that is what a fix has verified.
            None if success.covers(written.order) => written_failure.joined(for_reading(success)),
            None => written_failure.min(for_reading(success)),
        };
        // C11 lets no failure be stronger than the success.
        OperationOrders {
            order: success.joined(failure),
            failure: Some(failure),
        }
    }

    /// The order with which a failed compare-exchange is both explored and meant.
    pub fn order_on_failure(&self, orders: OperationOrders) -> Ordering {
        let failure = orders.failure.unwrap_or(orders.order);
        match self.checks_failure_orders {
            true => failure,
            false => failure.min(for_reading(orders.order)),
        }
    }

    pub fn edit(&self, operation: usize, orders: &Orders) -> Edit {
        let Entry {
            written, varies, ..
        } = self.operations[operation];
        let (fence, wanted) = (
            |part| orders.get(&Site { operation, part }).copied(),
            self.wanted(operation, orders),
        );
        let is_set = varies && fence(ChangeKind::Order).is_some();
        Edit {
            operation: self.operation(operation).clone(),
            written: OperationOrders {
                order: if is_set {
                    Ordering::Relaxed
                } else {
                    written.order
                },
                ..written
            },
            wanted,
            fence_before: fence(ChangeKind::FenceBefore),
            fence_after: fence(ChangeKind::FenceAfter),
        }
    }

    pub fn edits(&self, orders: &Orders) -> Vec<Edit> {
        let operations: BTreeSet<_> = orders.keys().map(|site| site.operation).collect();
        operations
            .into_iter()
            .map(|operation| self.edit(operation, orders))
            .collect()
    }
}

pub fn is_fence_beside(part: ChangeKind) -> bool {
    matches!(part, ChangeKind::FenceBefore | ChangeKind::FenceAfter)
}

/// An event's operation and its whole stack, if it has a line.
fn locate(
    client: &Client,
    tables: &Tables,
    id: EventId,
    kind: OperationKind,
    files: &mut HashMap<Name, PathBuf>,
) -> Option<(Operation, Vec<Frame>)> {
    let frames = |stack| tables.frames(stack).filter(|frame| frame.line != 0);
    let callers = frames(tables.site(id)).count().checked_sub(1)?;
    let (mut path, mut stack) = (Vec::new(), Vec::new());
    for trace::Frame {
        file,
        line,
        column,
        function,
        ..
    } in frames(tables.stack(id))
    {
        let file = files
            .entry(file)
            .or_insert_with(|| client.file(tables.name(file)));
        path.push(Place {
            file: file.clone(),
            line,
            column,
        });
        stack.push(Frame {
            file: shown(file),
            line,
            column,
            function: tables.name(function).into(),
        });
    }
    path.truncate(path.len() - callers);
    path.reverse();
    Some((Operation { path, kind }, stack))
}

//! What a search has found, as plain data.

use crate::catalogue::{Frame, Orders, is_fence_beside};
use crate::failure::Failure;
use crate::search::{Obstacle, Search};
use crate::site::{OperationKind, Place, Site, for_reading};
use crate::source::{OtherWrapper, OtherWrappers, Patch};
use crate::trials::Trials;
use analysis::findings::{ChangeKind, OrderChange};
use std::path::PathBuf;
use trace::Ordering;

#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// All clients pass with the orders in `sites`.
    pub verified: bool,
    /// False if the search was stopped, so that some site might be weaker still.
    pub finished: bool,
    pub runs: usize,
    pub model: String,
    pub clients: Vec<PathBuf>,
    /// By place. For `fix` only those that change; for `relax` all that it looked at.
    pub sites: Vec<SiteReport>,
    pub diff: String,
    /// The diff was applied, and the source then passed.
    pub written: bool,
    /// Why nothing is verified, or why the diff was not applied.
    pub problem: Option<Problem>,
    pub notes: Vec<String>,
    /// Holds the traces that this report names.
    pub(crate) folder: tempfile::TempDir,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Problem {
    pub message: String,
    pub notes: Vec<String>,
    pub evidence: Option<Evidence>,
}

/// The step of a trace that shows a failure. The file goes when the report is dropped.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evidence {
    pub trace: PathBuf,
    pub step: u64,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SiteReport {
    pub site: Frame,
    /// Innermost first.
    pub stack: Vec<Frame>,
    pub operation: OperationKind,
    /// The function that the site calls to perform it.
    pub wrapper: Option<String>,
    pub kind: ChangeKind,
    /// `None` for a fence that is absent.
    pub from: Option<Ordering>,
    pub to: Option<Ordering>,
    /// The change in words, if there is one.
    pub advice: Option<String>,
    pub is_in_diff: bool,
    /// One for each order just below `to`.
    pub reasons: Vec<Reason>,
}

/// Why a site cannot have a weaker order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reason {
    /// `None` for no fence.
    pub weaker: Option<Ordering>,
    /// False if the trial neither passed nor failed, and so has no evidence.
    pub fails: bool,
    pub message: String,
    pub evidence: Option<Evidence>,
}

impl Report {
    pub fn changes(&self) -> impl Iterator<Item = &SiteReport> {
        self.sites.iter().filter(|site| site.from != site.to)
    }
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            notes: Vec::new(),
            evidence: None,
        }
    }

    /// `context` comes before the failure's own message.
    pub(crate) fn of(context: &str, failure: &Failure, trials: &Trials) -> Self {
        let finding = &failure.finding;
        Self {
            message: format!("{context}: {}", summary(failure, trials)),
            notes: finding.notes.iter().chain(&finding.help).cloned().collect(),
            evidence: Some(evidence(failure)),
        }
    }
}

fn evidence(failure: &Failure) -> Evidence {
    Evidence {
        trace: failure.trace.clone(),
        step: failure.finding.step,
    }
}

fn summary(failure: &Failure, trials: &Trials) -> String {
    trials.about(failure.client, &failure.finding.message)
}

/// Makes the rows of a report.
pub(crate) struct Rows<'a, 'b> {
    pub search: &'a Search<Trials<'b>>,
    pub orders: &'a Orders,
    pub patch: &'a Patch,
    pub wrappers: &'a OtherWrappers,
}

impl Rows<'_, '_> {
    /// The rows of these operations. A fence that is neither written nor added has none.
    pub fn of(&self, operations: impl Iterator<Item = usize>) -> Vec<SiteReport> {
        use ChangeKind::*;
        let mut operations: Vec<_> = operations.collect();
        operations.sort_by_key(|&operation| self.search.subject.catalogue.operation(operation));
        let sites = |operation| {
            [FenceBefore, Order, FailureOrder, FenceAfter].map(|part| Site { operation, part })
        };
        operations
            .into_iter()
            .flat_map(sites)
            .filter_map(|site| self.row(site))
            .collect()
    }

    fn row(&self, site: Site) -> Option<SiteReport> {
        let (trials, number) = (&self.search.subject, site.operation);
        let (catalogue, edit) = (
            &trials.catalogue,
            trials.catalogue.edit(number, self.orders),
        );
        let is_fence = is_fence_beside(site.part) || edit.operation.kind == OperationKind::Fence;
        let present =
            |order: Ordering| Some(order).filter(|&order| !is_fence || order != Ordering::Relaxed);
        let (from, to) = match site.part {
            ChangeKind::Order if !edit.operation.kind.is_atomic() => return None,
            ChangeKind::Order => (edit.written.order, edit.wanted.order),
            ChangeKind::FailureOrder => (edit.written.failure?, edit.wanted.failure?),
            _ => (Ordering::Relaxed, *self.orders.get(&site)?),
        };
        let reason = |(weaker, obstacle): (Ordering, &Obstacle<Failure>)| {
            let (message, evidence) = match obstacle {
                Obstacle::Failure(failure) => (summary(failure, trials), Some(evidence(failure))),
                Obstacle::Undecided(why) => (why.clone(), None),
            };
            Reason {
                weaker: present(weaker),
                fails: evidence.is_some(),
                message,
                evidence,
            }
        };
        let part = if is_fence_beside(site.part) {
            site.part
        } else {
            ChangeKind::Order
        };
        let mut row = SiteReport {
            site: catalogue.site_frame(number).clone(),
            stack: catalogue.operations[number].stack.clone(),
            operation: edit.operation.kind,
            wrapper: catalogue.wrapper(number).map(String::from),
            kind: site.part,
            from: present(from),
            to: present(to),
            advice: None,
            is_in_diff: from != to && self.patch.sites.contains(&Site { part, ..site }),
            reasons: self
                .search
                .obstacles(site)
                .into_iter()
                .map(reason)
                .collect(),
        };
        row.advice = (from != to).then(|| advice(&row, self.wrappers.get(edit.operation.site())));
        Some(row)
    }
}

fn advice(row: &SiteReport, replacement: Option<&OtherWrapper>) -> String {
    let (operation, name) = (row.operation.name(), OrderChange::order_name);
    let subject = match &row.wrapper {
        Some(wrapper) => format!("the {operation} in this call of {wrapper}"),
        None => format!("this {operation}"),
    };
    let Some(to) = row.to.map(name) else {
        return format!("remove {subject}");
    };
    let change = match row.kind {
        ChangeKind::FenceBefore => {
            return format!("put a fence that is {to} just before {subject}");
        }
        ChangeKind::FenceAfter => return format!("put a fence that is {to} just after {subject}"),
        ChangeKind::FailureOrder => format!("give {subject} the order {to} for failure"),
        _ => format!("give {subject} the order {to}"),
    };
    match replacement {
        Some(other) => format!("{change}, by calling {} instead", other.name),
        None => change,
    }
}

/// What the result leaves unproved or untouched.
pub(crate) fn notes(
    trials: &Trials,
    orders: &Orders,
    wrappers: &OtherWrappers,
    is_relaxing: bool,
) -> Vec<String> {
    let catalogue = &trials.catalogue;
    let place = |place: &Place| format!("{}:{}", crate::site::shown(&place.file), place.line);
    let places = |is_meant: &dyn Fn(usize) -> bool| -> Vec<_> {
        let operations = (0..catalogue.operations.len()).filter(|&operation| is_meant(operation));
        operations
            .map(|operation| place(catalogue.operation(operation).site()))
            .collect()
    };
    let fails_weaker = places(&|operation| {
        let wanted = catalogue.wanted(operation, orders);
        !trials.catalogue.checks_failure_orders
            && wanted
                .failure
                .is_some_and(|failure| !failure.covers(for_reading(wanted.order)))
    });
    let varying = places(&|operation| is_relaxing && catalogue.operations[operation].varies);
    let overshooting = places(&|operation| {
        (wrappers.get(catalogue.operation(operation).site())).is_some_and(|other| other.is_stronger)
    });
    let lists = [
        (
            overshooting,
            "acq_rel would do, but the library has no wrapper for it, so its seq_cst one is advised",
        ),
        (
            fails_weaker,
            "GenMC checks a compare-exchange that fails with its order for success, so the weaker order for failure is not verified",
        ),
        (
            varying,
            "the order differs from one call to the next, and so was left alone",
        ),
        (
            catalogue.unreachable.iter().map(place).collect(),
            "the order was left alone: it is that of a signal fence, or the debug information does not lead to it",
        ),
    ];
    let notes = lists
        .into_iter()
        .filter(|(places, _)| !places.is_empty())
        .map(|(mut places, what)| {
            places.dedup();
            format!("at {}, {what}", places.join(", "))
        });
    trials.caveats.iter().cloned().chain(notes).collect()
}

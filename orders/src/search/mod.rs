//! Decides which orders to try. It knows a program only as a [`Subject`].
//!
//! Both searches rest on one fact: stronger orders only remove executions. So what fails with some
//! orders fails with all weaker ones, and a failure that is still possible needs no new run.

mod strengthen;
#[cfg(test)]
mod tests;
mod weaken;

pub use strengthen::Unfixed;

use std::collections::BTreeMap;
use trace::Ordering;

/// The sites that have another order than the program gives them. A relaxed fence is no fence.
pub type Orders<S> = BTreeMap<<S as Subject>::Site, Ordering>;

pub trait Subject {
    type Site: Copy + Ord;
    /// One execution that goes wrong.
    type Failure;

    /// Runs the program with each of these, perhaps at the same time.
    fn run(&mut self, candidates: &[Orders<Self>]) -> Vec<Trial<Self::Failure>>;
    /// The order that the program gives the site.
    fn written(&self, site: Self::Site) -> Ordering;
    /// The orders that the site can have, none before a weaker one.
    fn legal(&self, site: Self::Site) -> &'static [Ordering];
    /// Whether the failure can still happen with these orders; `None` if only a run can tell.
    fn is_possible(&self, failure: &Self::Failure, orders: &Orders<Self>) -> Option<bool>;
    /// Ways to rule the failure out, best first. Each gives its sites at least these orders.
    fn fixes(&self, failure: &Self::Failure) -> Vec<Orders<Self>>;
}

pub enum Trial<F> {
    Passed,
    /// With at least one failure.
    Failed(Vec<F>),
    /// It neither passed nor failed, for this reason.
    Undecided(String),
    /// The user wants the search to end.
    Stopped,
}

/// Why some orders were given up.
pub enum Obstacle<F> {
    Failure(F),
    Undecided(String),
}

/// A trial that did not pass.
struct Record<S: Subject> {
    orders: Orders<S>,
    obstacle: Obstacle<S::Failure>,
}

pub struct Search<S: Subject> {
    pub subject: S,
    /// How many trials to ask for at once, where there are several to choose from.
    width: usize,
    records: Vec<Record<S>>,
    /// The best orders that have passed.
    verified: Option<Orders<S>>,
}

/// The search was stopped. [`Search::verified`] still holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Stopped;

impl<S: Subject> Search<S> {
    pub fn new(subject: S, width: usize) -> Self {
        Self {
            subject,
            width: width.max(1),
            records: Vec::new(),
            verified: None,
        }
    }

    pub fn verified(&self) -> Option<&Orders<S>> {
        self.verified.as_ref()
    }

    /// Runs the program as it is written.
    pub fn verify_as_written(&mut self) -> Trial<S::Failure> {
        self.try_alone(Orders::<S>::new())
    }

    fn try_alone(&mut self, orders: Orders<S>) -> Trial<S::Failure> {
        let trial = self.subject.run(std::slice::from_ref(&orders)).remove(0);
        if matches!(trial, Trial::Passed) {
            self.verified = Some(orders);
        }
        trial
    }

    fn remember(&mut self, orders: &Orders<S>, obstacle: Obstacle<S::Failure>) {
        let orders = orders.clone();
        self.records.push(Record { orders, obstacle });
    }

    fn order(&self, orders: &Orders<S>, site: S::Site) -> Ordering {
        (orders.get(&site).copied()).unwrap_or_else(|| self.subject.written(site))
    }

    /// Keeps the map free of sites that are as written, so that equal orders are equal maps.
    fn with(&self, orders: &Orders<S>, site: S::Site, order: Ordering) -> Orders<S> {
        let mut changed = orders.clone();
        match order == self.subject.written(site) {
            true => changed.remove(&site),
            false => changed.insert(site, order),
        };
        changed
    }

    /// Whether every site is at least as strong in `strong` as in `weak`.
    fn covers(&self, strong: &Orders<S>, weak: &Orders<S>) -> bool {
        let mut sites = strong.keys().chain(weak.keys());
        sites.all(|&site| self.order(strong, site).covers(self.order(weak, site)))
    }
}

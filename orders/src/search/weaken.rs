//! Weakens verified orders until no single site can be weaker.
//!
//! It tries the weakest orders that no known failure speaks against. If they fail, that failure is
//! known from then on. If they pass, they are the answer, since each further weakening has a failure
//! against it. So the runs number about as many as the orders that must stay, and most end early.
//!
//! A trial that teaches nothing, such as one that times out, is tried again in two halves.

use super::{Obstacle, Orders, Record, Search, Stopped, Subject, Trial};
use std::collections::VecDeque;
use trace::Ordering;

/// A site that may be weakened, and the weakest order that it may get.
type Bound<S> = (<S as Subject>::Site, Ordering);

impl<S: Subject> Search<S> {
    /// Where either of two sites can be weaker, but not both, the earlier in `bounds` is.
    pub fn weaken(&mut self, bounds: Vec<Bound<S>>) -> Result<(), Stopped> {
        let mut groups = VecDeque::from([bounds]);
        while let Some(start) = self.verified.clone().filter(|_| !groups.is_empty()) {
            let (mut chosen, mut candidates) = (Vec::new(), Vec::new());
            while let Some(group) = (chosen.len() < self.width)
                .then(|| groups.pop_front())
                .flatten()
            {
                let candidate = self.weakest(&start, &group);
                if candidate != start {
                    chosen.push(group);
                    candidates.push(candidate);
                }
            }
            let (trials, mut is_stopped) = (self.subject.run(&candidates), false);
            for ((group, candidate), trial) in chosen.into_iter().zip(candidates).zip(trials) {
                match trial {
                    Trial::Stopped => is_stopped = true,
                    Trial::Passed if self.verified.as_ref() == Some(&start) => {
                        self.verified = Some(candidate)
                    }
                    // Two weakenings that each pass need not pass together.
                    Trial::Passed => groups.push_back(group),
                    other => groups.extend(self.learn(&start, &candidate, group, other)),
                }
            }
            if is_stopped {
                return Err(Stopped);
            }
        }
        Ok(())
    }

    /// For each order just below the site's verified one, why the site cannot have it.
    pub fn obstacles(&self, site: S::Site) -> Vec<(Ordering, &Obstacle<S::Failure>)> {
        let Some(verified) = &self.verified else {
            return Vec::new();
        };
        let weaker: Vec<_> = self.weaker(verified, (site, Ordering::Relaxed)).collect();
        let is_nearest = |&&order: &&Ordering| {
            !weaker
                .iter()
                .any(|&other| other != order && other.covers(order))
        };
        let records = self.usable_records(verified);
        let obstacle = |&order: &Ordering| {
            let orders = self.with(verified, site, order);
            let against = records
                .iter()
                .filter(|record| self.speaks_against(record, &orders));
            // The trial that was most like this weakening shows it best.
            let (record, _) = against.min_by_key(|(record, _)| {
                let is_undecided = matches!(record.obstacle, Obstacle::Undecided(_));
                (is_undecided, self.differences(&record.orders, &orders))
            })?;
            Some((order, &record.obstacle))
        };
        weaker
            .iter()
            .filter(is_nearest)
            .filter_map(obstacle)
            .collect()
    }

    /// Keeps what a trial that did not pass has shown, and returns the groups to try in its place.
    fn learn(
        &mut self,
        start: &Orders<S>,
        candidate: &Orders<S>,
        group: Vec<Bound<S>>,
        trial: Trial<S::Failure>,
    ) -> Vec<Vec<Bound<S>>> {
        let (mut weakened, kept): (Vec<_>, Vec<_>) = (group.iter().copied())
            .partition(|&(site, _)| self.order(candidate, site) != self.order(start, site));
        let mut knows_whom_to_blame = weakened.len() == 1;
        match trial {
            Trial::Failed(failures) => {
                for failure in failures {
                    let is_possible = |orders| self.subject.is_possible(&failure, orders);
                    knows_whom_to_blame |=
                        (is_possible(start), is_possible(candidate)) == (Some(false), Some(true));
                    self.remember(candidate, Obstacle::Failure(failure));
                }
            }
            Trial::Undecided(why) if knows_whom_to_blame => {
                self.remember(candidate, Obstacle::Undecided(why))
            }
            _ => {}
        }
        if knows_whom_to_blame {
            return vec![group];
        }
        let second_half = weakened.split_off(weakened.len() / 2);
        vec![weakened, second_half, kept]
    }

    /// Weakens the group's sites one by one, each as far as the records allow.
    fn weakest(&self, start: &Orders<S>, group: &[Bound<S>]) -> Orders<S> {
        let records = self.usable_records(start);
        let is_open = |orders: &Orders<S>| {
            !records
                .iter()
                .any(|record| self.speaks_against(record, orders))
        };
        let mut orders = start.clone();
        // All sites first lose seq_cst, or a site that could be relaxed might make others keep it.
        for &bound in group {
            if self.order(&orders, bound.0) == Ordering::SeqCst {
                let next = self.weaker(&orders, bound).last();
                let next = next.map(|order| self.with(&orders, bound.0, order));
                orders = next.filter(is_open).unwrap_or(orders);
            }
        }
        for &bound in group {
            let weakest = (self.weaker(&orders, bound))
                .map(|order| self.with(&orders, bound.0, order))
                .find(is_open);
            orders = weakest.unwrap_or(orders);
        }
        orders
    }

    /// The orders that a site could have instead of its present one, the weakest first.
    fn weaker(
        &self,
        orders: &Orders<S>,
        (site, weakest): Bound<S>,
    ) -> impl Iterator<Item = Ordering> + use<S> {
        let (present, legal) = (self.order(orders, site), self.subject.legal(site));
        (legal.iter().copied()).filter(move |&order| {
            order != present && present.covers(order) && order.covers(weakest)
        })
    }

    /// Each record, and whether its failure may judge other orders. One that seems possible with
    /// orders that have passed is misunderstood, and says nothing beyond its own trial.
    fn usable_records(&self, verified: &Orders<S>) -> Vec<(&Record<S>, bool)> {
        let may_judge = |record: &Record<S>| match &record.obstacle {
            Obstacle::Failure(failure) => {
                self.subject.is_possible(failure, verified) == Some(false)
            }
            Obstacle::Undecided(_) => false,
        };
        self.records
            .iter()
            .map(|record| (record, may_judge(record)))
            .collect()
    }

    fn speaks_against(
        &self,
        &(record, may_judge): &(&Record<S>, bool),
        orders: &Orders<S>,
    ) -> bool {
        self.covers(&record.orders, orders)
            || matches!(&record.obstacle, Obstacle::Failure(failure)
                if may_judge && self.subject.is_possible(failure, orders) == Some(true))
    }

    fn differences(&self, a: &Orders<S>, b: &Orders<S>) -> usize {
        let sites = a
            .keys()
            .chain(b.keys().filter(|site| !a.contains_key(site)));
        sites
            .filter(|&&site| self.order(a, site) != self.order(b, site))
            .count()
    }
}

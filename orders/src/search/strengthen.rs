//! Applies one fix after another, until the program passes.

use super::{Obstacle, Orders, Search, Subject, Trial};

/// How many of a failure's fixes are tried, if the better ones leave the run undecided.
const MAX_ALTERNATIVES: usize = 3;

pub enum Unfixed<F> {
    /// This failure has no fix that is not already in place.
    NoFix(F),
    Undecided(String),
    Stopped,
}

impl<S: Subject> Search<S> {
    /// On success there are [`verified`](Self::verified) orders, which may be stronger than they
    /// need be. Each round strengthens some site, so it ends.
    pub fn strengthen(&mut self) -> Result<(), Unfixed<S::Failure>> {
        let (mut orders, mut alternatives) = (Orders::<S>::new(), Vec::new());
        loop {
            match self.try_alone(orders.clone()) {
                Trial::Passed => return Ok(()),
                Trial::Stopped => return Err(Unfixed::Stopped),
                Trial::Undecided(why) if alternatives.is_empty() => {
                    return Err(Unfixed::Undecided(why));
                }
                Trial::Undecided(_) => {}
                Trial::Failed(failures) => alternatives = self.mend(&orders, failures)?,
            }
            orders = alternatives.remove(0);
        }
    }

    /// Orders that rule out all of one run's failures, best first. There is at least one.
    fn mend(
        &mut self,
        orders: &Orders<S>,
        mut failures: Vec<S::Failure>,
    ) -> Result<Vec<Orders<S>>, Unfixed<S::Failure>> {
        if let Some(at) =
            (failures.iter()).position(|failure| self.fixed(orders, failure).is_empty())
        {
            return Err(Unfixed::NoFix(failures.swap_remove(at)));
        }
        let mut alternatives = self.fixed(orders, &failures[0]);
        alternatives.truncate(MAX_ALTERNATIVES);
        for orders in &mut alternatives {
            for failure in &failures[1..] {
                if self.subject.is_possible(failure, orders) == Some(true)
                    && let Some(stronger) = self.fixed(orders, failure).into_iter().next()
                {
                    *orders = stronger;
                }
            }
        }
        for failure in failures {
            self.remember(orders, Obstacle::Failure(failure));
        }
        Ok(alternatives)
    }

    /// `orders` with each of the failure's fixes that adds something to them.
    fn fixed(&self, orders: &Orders<S>, failure: &S::Failure) -> Vec<Orders<S>> {
        let apply = |fix: Orders<S>| {
            fix.into_iter()
                .fold(orders.clone(), |orders, (site, least)| {
                    let wanted = self.order(&orders, site).joined(least);
                    let legal = self
                        .subject
                        .legal(site)
                        .iter()
                        .find(|order| order.covers(wanted));
                    self.with(&orders, site, legal.copied().unwrap_or(wanted))
                })
        };
        let fixed = self.subject.fixes(failure).into_iter().map(apply);
        fixed.filter(|fixed| fixed != orders).collect()
    }
}

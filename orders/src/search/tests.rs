//! The search against made-up subjects, which can also time out, mislead and be stopped.

use super::*;
use Ordering::*;

const SITES: usize = 6;

/// A program passes if it meets each need, which is to have one of some sites strong enough.
struct Needs {
    needs: Vec<Vec<(usize, Ordering)>>,
    written: Ordering,
    judge: Judge,
    /// With this site relaxed, a run never ends.
    endless: Option<usize>,
    runs_left: usize,
}

#[derive(Clone, Copy)]
enum Judge {
    Exact,
    CannotTell,
    AlwaysPossible,
    NeverPossible,
}

impl Needs {
    fn new(written: Ordering, judge: Judge) -> Self {
        let needs = vec![
            vec![(0, Release)],
            vec![(1, Acquire), (2, Acquire)],
            vec![(0, Acquire), (3, SeqCst)],
            vec![(4, SeqCst)],
        ];
        Self {
            needs,
            written,
            judge,
            endless: None,
            runs_left: 200,
        }
    }

    fn order(&self, orders: &Orders<Self>, site: usize) -> Ordering {
        orders.get(&site).copied().unwrap_or(self.written)
    }

    fn unmet(&self, orders: &Orders<Self>) -> Vec<usize> {
        let is_met = |&(site, least): &(usize, Ordering)| self.order(orders, site).covers(least);
        (0..self.needs.len())
            .filter(|&need| !self.needs[need].iter().any(is_met))
            .collect()
    }
}

impl Subject for Needs {
    type Site = usize;
    type Failure = usize;

    fn run(&mut self, candidates: &[Orders<Self>]) -> Vec<Trial<usize>> {
        let trial = |orders| {
            self.runs_left = self.runs_left.saturating_sub(1);
            match self.unmet(orders).first() {
                _ if self.runs_left == 0 => Trial::Stopped,
                _ if self
                    .endless
                    .is_some_and(|site| self.order(orders, site) == Relaxed) =>
                {
                    Trial::Undecided("timed out".into())
                }
                Some(&need) => Trial::Failed(vec![need]),
                None => Trial::Passed,
            }
        };
        candidates.iter().map(trial).collect()
    }

    fn written(&self, _: usize) -> Ordering {
        self.written
    }

    fn legal(&self, _: usize) -> &'static [Ordering] {
        &[Relaxed, Acquire, Release, AcqRel, SeqCst]
    }

    fn is_possible(&self, need: &usize, orders: &Orders<Self>) -> Option<bool> {
        match self.judge {
            Judge::Exact => Some(self.unmet(orders).contains(need)),
            Judge::CannotTell => None,
            Judge::AlwaysPossible => Some(true),
            Judge::NeverPossible => Some(false),
        }
    }

    fn fixes(&self, &need: &usize) -> Vec<Orders<Self>> {
        self.needs[need]
            .iter()
            .map(|&change| [change].into())
            .collect()
    }
}

fn relaxed(subject: Needs, width: usize) -> (Search<Needs>, Result<(), Stopped>) {
    let mut search = Search::new(subject, width);
    assert!(matches!(search.verify_as_written(), Trial::Passed));
    let ended = search.weaken((0..SITES).map(|site| (site, Relaxed)).collect());
    (search, ended)
}

#[track_caller]
fn assert_passes_and_is_minimal(search: &Search<Needs>) {
    let (subject, found) = (&search.subject, search.verified().unwrap());
    assert_eq!(subject.unmet(found), [0_usize; 0]);
    for site in 0..SITES {
        let order = subject.order(found, site);
        assert_eq!(search.obstacles(site).is_empty(), order == Relaxed);
        for &weaker in subject
            .legal(site)
            .iter()
            .filter(|&&other| other != order && order.covers(other))
        {
            assert_ne!(
                subject.unmet(&search.with(found, site, weaker)),
                [0_usize; 0],
                "{found:?}"
            );
        }
    }
}

#[test]
fn the_result_is_minimal_however_little_the_failures_tell() {
    for judge in [
        Judge::Exact,
        Judge::CannotTell,
        Judge::AlwaysPossible,
        Judge::NeverPossible,
    ] {
        for width in 1..=4 {
            let (search, ended) = relaxed(Needs::new(SeqCst, judge), width);
            assert_eq!(ended, Ok(()));
            assert_passes_and_is_minimal(&search);
        }
    }
}

#[test]
fn known_failures_leave_one_run_for_each_need() {
    let (search, _) = relaxed(Needs::new(SeqCst, Judge::Exact), 1);
    assert_eq!(
        200 - search.subject.runs_left,
        2 + search.subject.needs.len()
    );
}

#[test]
fn a_timeout_keeps_only_its_own_site_and_is_given_as_the_reason() {
    let subject = Needs {
        endless: Some(5),
        ..Needs::new(SeqCst, Judge::Exact)
    };
    let (search, _) = relaxed(subject, 2);
    let found = search.verified().unwrap();
    assert!(
        found[&5] == Acquire && [found[&1], found[&2]].contains(&Relaxed),
        "{found:?}"
    );
    assert!(matches!(
        search.obstacles(5)[..],
        [(Relaxed, Obstacle::Undecided(_))]
    ));
}

#[test]
fn a_search_that_is_stopped_keeps_orders_that_have_passed() {
    let mut has_weakened = false;
    for runs_left in 2..12 {
        let (search, ended) = relaxed(
            Needs {
                runs_left,
                ..Needs::new(SeqCst, Judge::CannotTell)
            },
            2,
        );
        assert_eq!(
            (ended, search.subject.unmet(search.verified().unwrap())),
            (Err(Stopped), vec![])
        );
        has_weakened |= !search.verified().unwrap().is_empty();
    }
    assert!(has_weakened);
}

#[test]
fn a_fix_that_a_later_one_makes_needless_is_dropped() {
    let needs = vec![vec![(0, Acquire), (1, Acquire)], vec![(1, SeqCst)]];
    let mut search = Search::new(
        Needs {
            needs,
            ..Needs::new(Relaxed, Judge::Exact)
        },
        1,
    );
    assert!(search.strengthen().is_ok());
    assert_eq!(search.weaken(vec![(0, Relaxed), (1, Relaxed)]), Ok(()));
    assert_eq!(search.verified(), Some(&[(1, SeqCst)].into()));
}

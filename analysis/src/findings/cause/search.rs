//! Finds the cheapest sets of options that pass a test, where more options never do harm.
//!
//! A set that fails is grown until any further option would make it pass. Every passing set must
//! then have one of the options that were left out: a *requirement*. The next set to try is the
//! cheapest that meets all requirements so far, so few sets are ever tested.

use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many sets may be considered, tested or not.
const MAX_CANDIDATES: usize = 100_000;

/// Indices of options, in order.
pub type Set = Vec<usize>;

/// The number of edits, and then their weight.
pub type Cost = (usize, u32);

pub trait Problem {
    fn passes(&mut self, set: &[usize]) -> bool;

    /// A set costs more than any that it [includes](Self::includes).
    fn cost(&self, set: &[usize]) -> Cost;

    /// Whether `option` does all that `other` does.
    fn includes(&self, option: usize, other: usize) -> bool;

    /// Whether `option` includes `other`, or is too like it to make a real alternative.
    fn repeats(&self, option: usize, other: usize) -> bool;
}

/// The limit on tests or on candidates was reached.
#[derive(Debug)]
pub struct OutOfWork;

pub struct Search<'a, P> {
    problem: &'a mut P,
    options: usize,
    tests_left: usize,
    requirements: Vec<Set>,
    /// No set here repeats an earlier one.
    pub found: Vec<Set>,
}

impl<'a, P: Problem> Search<'a, P> {
    /// The empty set must fail. Options are numbered from the cheapest up.
    pub fn new(problem: &'a mut P, options: usize, max_tests: usize) -> Self {
        Self {
            problem,
            options,
            tests_left: max_tests,
            requirements: Vec::new(),
            found: Vec::new(),
        }
    }

    /// Adds up to `wanted` sets of the allowed options to `found`, the cheapest first. They have
    /// at most one edit more than the best known.
    pub fn run(
        &mut self,
        is_allowed: impl Fn(usize) -> bool,
        wanted: usize,
    ) -> Result<(), OutOfWork> {
        let wanted = self.found.len() + wanted;
        let allowed: Set = (0..self.options)
            .filter(|&option| is_allowed(option))
            .collect();
        if !self.test(&allowed)? {
            return Ok(());
        }
        let mut queue = BinaryHeap::from([Reverse(((0, 0), Set::new()))]);
        let mut seen = FxHashSet::default();
        while let Some(Reverse((cost, set))) = queue.pop() {
            let edits = self
                .found
                .iter()
                .map(|found| self.problem.cost(found).0)
                .min();
            let max_edits = edits.map_or(usize::MAX, |edits| edits + 1);
            if self.found.len() == wanted || cost.0 > max_edits {
                break;
            }
            if self.found.iter().any(|found| self.repeats_all(&set, found)) {
                continue;
            }
            if self.unmet(&set).is_none() {
                if self.test(&set)? {
                    self.found.push(set);
                    continue;
                }
                self.learn_from(&set)?;
            }
            for &option in self.unmet(&set).into_iter().flatten() {
                // An option that includes one of the set's is tried in its place instead.
                if is_allowed(option) && !set.iter().any(|&own| self.problem.includes(option, own))
                {
                    let mut larger = set.clone();
                    larger.insert(set.partition_point(|&own| own < option), option);
                    let cost = self.problem.cost(&larger);
                    if cost.0 <= max_edits && seen.insert(larger.clone()) {
                        queue.push(Reverse((cost, larger)));
                    }
                }
            }
            if seen.len() > MAX_CANDIDATES {
                return Err(OutOfWork);
            }
        }
        Ok(())
    }

    fn repeats_all(&self, set: &[usize], other: &[usize]) -> bool {
        (other.iter()).all(|&other| set.iter().any(|&own| self.problem.repeats(own, other)))
    }

    /// The smallest requirement that `set` does not meet.
    fn unmet(&self, set: &[usize]) -> Option<&Set> {
        let is_unmet = |required: &&Set| {
            set.iter()
                .all(|option| required.binary_search(option).is_err())
        };
        self.requirements
            .iter()
            .filter(is_unmet)
            .min_by_key(|required| required.len())
    }

    fn test(&mut self, set: &[usize]) -> Result<bool, OutOfWork> {
        self.tests_left = self.tests_left.checked_sub(1).ok_or(OutOfWork)?;
        Ok(self.problem.passes(set))
    }

    /// Most options do not matter, so they are added by halves.
    fn learn_from(&mut self, failing: &[usize]) -> Result<(), OutOfWork> {
        let others: Set = (0..self.options)
            .filter(|option| !failing.contains(option))
            .collect();
        let (mut grown, mut required) = (failing.to_vec(), Set::new());
        let mut pending = vec![&others[..]];
        while let Some(part) = pending.pop() {
            let before = grown.len();
            let is_known = |&option: &usize| {
                required
                    .iter()
                    .any(|&known| self.problem.includes(option, known))
            };
            let (known, unknown): (Set, Set) = part.iter().copied().partition(is_known);
            grown.extend(&unknown);
            if unknown.is_empty() || !self.test(&grown)? {
                required.extend(known);
                continue;
            }
            grown.truncate(before);
            match part {
                [option] => required.push(*option),
                _ => pending.extend([&part[part.len() / 2..], &part[..part.len() / 2]]),
            }
        }
        required.sort_unstable();
        self.requirements.push(required);
        Ok(())
    }
}

/// A passing set from which no option can be dropped, for when the search runs out of work. All
/// options together must pass. It takes the cheapest option that completes the set, again and again.
pub fn any_minimal_set(
    problem: &mut impl Problem,
    options: usize,
    mut tests_left: usize,
) -> Result<Set, OutOfWork> {
    let (mut set, mut candidates) = (Set::new(), Vec::from_iter(0..options));
    while !problem.passes(&set) {
        let bisections = candidates.len().checked_ilog2().ok_or(OutOfWork)? as usize + 2;
        tests_left = tests_left.checked_sub(bisections).ok_or(OutOfWork)?;
        let fails_up_to = |&last: &usize| !problem.passes(&[&set, &candidates[..=last]].concat());
        let needed = candidates
            .partition_point(fails_up_to)
            .min(candidates.len() - 1);
        set.insert(0, needed);
        candidates.truncate(needed);
    }
    Ok(set)
}

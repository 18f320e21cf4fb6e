//! The executions that fit a query.

mod decision;
mod events;
mod operations;
mod parse;
mod plan;
mod query;
mod tokens;

pub use query::{MAX_NESTING, MAX_QUERY_BYTES, Query, QueryError};

use super::QuestionError;
use super::executions::is_execution;
use super::sum::GraphSum;
use crate::scan::scan_all;
use crate::walk::{Observer, WalkPlan};
use decision::Decision;
use plan::{Plan, Test};
use query::Status;
use rustc_hash::FxHashSet;
use std::ops::Range;
use trace::{
    End, EventId, Exploration, Leaf, Progress, Slice, StepId, Summary, Tables, Tree, Vocabulary,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    pub step: u64,
    pub leaf: Option<Leaf>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchResult {
    /// How many executions match.
    pub count: u64,
    /// The first of them, in order.
    pub listed: Vec<Match>,
    /// The executions that were searched.
    pub executions: u64,
    pub notes: Vec<String>,
    pub(super) vocabulary: &'static Vocabulary,
}

/// Counts the matches, and lists the first `limit`. Fails where the query names a variable or a
/// function that the run lacks.
pub fn search(
    run: &impl Exploration,
    query: &Query,
    limit: usize,
    progress: &Progress,
) -> Result<SearchResult, QuestionError> {
    let (summary, events) = (run.summary(), run.events(progress)?);
    let searcher = Searcher::new(&summary, &events, query, limit)?;
    let examine = |slice: Slice| Ok(searcher.examine(slice));
    let found = run.sum(Some(&events), progress, examine, |earlier, later| {
        let room = limit - earlier.listed.len();
        earlier.count_in(&later);
        earlier.listed.extend(later.listed.into_iter().take(room));
    })?;
    Ok(searcher.result(found))
}

/// Like [`search`], but gives the listed matches to `take` as they are found, and keeps none.
pub fn search_each(
    run: &impl Exploration,
    query: &Query,
    limit: usize,
    progress: &Progress,
    mut take: impl FnMut(&[Match]) -> Result<(), QuestionError>,
) -> Result<SearchResult, QuestionError> {
    let (summary, events) = (run.summary(), run.events(progress)?);
    let searcher = Searcher::new(&summary, &events, query, limit)?;
    let (examine, mut found) = (|slice: Slice| searcher.examine(slice), Found::default());
    scan_all(run, Some(&events), progress, examine, |more| {
        let room = (limit as u64).saturating_sub(found.count);
        found.count_in(&more);
        take(&more.listed[..more.listed.len().min(room as usize)])
    })?;
    Ok(searcher.result(found))
}

/// What some consecutive slices hold.
#[derive(Default)]
struct Found {
    executions: u64,
    count: u64,
    listed: Vec<Match>,
    inconsistent_matches: u64,
}

impl Found {
    fn count_in(&mut self, later: &Self) {
        self.executions += later.executions;
        self.count += later.count;
        self.inconsistent_matches += later.inconsistent_matches;
    }
}

/// What the searches of all slices share.
struct Searcher<'a> {
    plan: Plan<'a>,
    formula: Decision<Test>,
    walk: WalkPlan,
    limit: usize,
}

impl<'a> Searcher<'a> {
    fn new(
        summary: &'a Summary,
        events: &'a Tables,
        query: &Query,
        limit: usize,
    ) -> Result<Self, QueryError> {
        let mut plan = Plan::new(summary, events);
        let formula = Decision::new(&query.0, |condition| plan.test(condition))?;
        // A query ignores ranks, so all events are in one series.
        let walk = WalkPlan::new(events, |id| {
            (!plan.terms[id.index()].is_empty()).then_some(0)
        });
        Ok(Self {
            plan,
            formula,
            walk,
            limit,
        })
    }

    fn examine(&self, Slice { trace, .. }: Slice) -> Found {
        let tree = &trace.tree;
        let mut search = Search::new(&self.plan, &self.formula, tree, self.limit);
        (self.walk).walk(tree, |step| is_execution(tree, step), &mut search);
        search.found
    }

    fn result(self, found: Found) -> SearchResult {
        let (mut notes, mut said) = (self.plan.notes, FxHashSet::default());
        notes.retain(|note| said.insert(note.clone()));
        if let count @ 1.. = found.inconsistent_matches {
            notes.push(format!(
                "graphs that the memory model rejects are left out, and {count} would \
                 match; add `and inconsistent` for those"
            ));
        }
        SearchResult {
            count: found.count,
            listed: found.listed,
            executions: found.executions,
            notes,
            vocabulary: self.plan.summary.run.vocabulary(),
        }
    }
}

/// The search of one slice.
struct Search<'a> {
    plan: &'a Plan<'a>,
    formula: &'a Decision<Test>,
    tree: &'a Tree,
    sums: Vec<GraphSum<i64>>,
    /// The outermost subtrees of steps with a warning, in order. Every leaf may have one.
    warned: Vec<Range<u32>>,
    limit: usize,
    found: Found,
}

impl<'a> Search<'a> {
    fn new(plan: &'a Plan, formula: &'a Decision<Test>, tree: &'a Tree, limit: usize) -> Self {
        let warnings = (plan.summary.reports.iter()).filter(|(_, report)| !report.is_error);
        let warned = warnings.filter_map(|&(number, _)| Some(tree.subtree(tree.step(number)?)));
        let mut warned: Vec<_> = warned.collect();
        warned.dedup_by(|inner, outer| outer.contains(&inner.start));
        Self {
            plan,
            formula,
            tree,
            sums: plan.sums.clone(),
            warned,
            limit,
            found: Found::default(),
        }
    }

    #[inline]
    fn has_status(&self, status: Status, step: StepId, leaf: Option<Leaf>) -> bool {
        let end = leaf.filter(|leaf| !leaf.halted).map(|leaf| leaf.end);
        let is_failing = || self.tree.is_failing(step);
        match status {
            Status::Ended(wanted) => end == Some(wanted) && !is_failing(),
            Status::Unfinished => {
                end.is_none() && self.plan.summary.run.has_ends() && !is_failing()
            }
            Status::Error => is_failing(),
            Status::Warning => {
                let next = self.warned.partition_point(|steps| steps.end <= step.0);
                self.warned
                    .get(next)
                    .is_some_and(|steps| steps.contains(&step.0))
            }
            Status::Witness => leaf.is_some_and(|leaf| leaf.witness),
        }
    }
}

impl Observer for Search<'_> {
    const NEEDS_RANKS: bool = false;

    #[inline]
    fn count(&mut self, event: EventId, _: u32, sign: i32) {
        for &(sum, ends, term) in &self.plan.terms[event.index()] {
            self.sums[sum].add(ends, term, sign.into());
        }
    }

    #[inline]
    fn reach(&mut self, step: StepId) {
        let leaf = self.tree.leaf(step);
        let fits = self.formula.evaluate(|test| match *test {
            Test::Counted(sum) => self.sums[sum].total() != 0,
            Test::Status(status) => self.has_status(status, step, leaf),
        });
        // The program cannot do what an inconsistent graph shows.
        let is_inconsistent = leaf.is_some_and(|leaf| leaf.end == End::Inconsistent);
        if is_inconsistent && !self.plan.names_inconsistent {
            self.found.inconsistent_matches += u64::from(fits);
            return;
        }
        self.found.executions += 1;
        self.found.count += u64::from(fits);
        if self.found.listed.len() < self.limit && fits {
            let step = self.tree.number(step);
            self.found.listed.push(Match { step, leaf });
        }
    }
}

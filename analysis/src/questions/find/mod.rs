//! The executions that fit a query.

mod decision;
mod events;
mod operations;
mod parse;
mod query;
mod tokens;

pub use query::{MAX_NESTING, MAX_QUERY_BYTES, Query, QueryError};

use super::QuestionError;
use super::executions::{caveats, is_execution};
use super::sum::{GraphSum, LinkEnds, PositionNumbers, Term};
use crate::scan::scan_all;
use crate::walk::{Observer, WalkPlan};
use decision::Decision;
use events::event_matcher;
use query::{Condition, Status};
use rustc_hash::FxHashSet;
use std::ops::Range;
use trace::{
    End, Event, EventId, Exploration, Leaf, Link, Progress, Slice, StepId, Summary, Tables, Tree,
    Vocabulary,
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
    let mut listed = Vec::new();
    let result = search_each(run, query, limit, progress, |more| {
        listed.extend_from_slice(more);
        Ok(())
    })?;
    Ok(SearchResult { listed, ..result })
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
    let mut plan = Plan::new(&summary, &events);
    let formula = Decision::new(&query.0, |condition| plan.test(condition))?;
    // A query ignores ranks, so all events are in one series.
    let walk = WalkPlan::new(&events, |id| {
        (!plan.terms[id.index()].is_empty()).then_some(0)
    });
    let examine = |Slice { trace, .. }: Slice| {
        let mut search = Search::new(&plan, &formula, &trace.tree, limit);
        walk.walk(
            &trace.tree,
            |step| is_execution(&trace.tree, step),
            &mut search,
        );
        (search.result, search.inconsistent_matches)
    };
    let (mut result, mut inconsistent_matches) = (SearchResult::default(), 0);
    scan_all(
        run,
        Some(&events),
        progress,
        examine,
        |(more, inconsistent)| {
            let room = (limit as u64).saturating_sub(result.count);
            result.count += more.count;
            result.executions += more.executions;
            inconsistent_matches += inconsistent;
            take(&more.listed[..more.listed.len().min(room as usize)])
        },
    )?;

    let mut said = FxHashSet::default();
    (result.notes, result.vocabulary) = (plan.notes, summary.run.vocabulary());
    result.notes.retain(|note| said.insert(note.clone()));
    if inconsistent_matches > 0 {
        result.notes.push(format!(
            "graphs that the memory model rejects are left out, and {inconsistent_matches} would \
             match; add `and inconsistent` for those"
        ));
    }
    Ok(result)
}

enum Test {
    Status(Status),
    /// Holds where the sum with this index counts something.
    Counted(usize),
}

/// A query's conditions in the terms of one run.
struct Plan<'a> {
    summary: &'a Summary,
    events: &'a Tables,
    /// The sums for an empty graph.
    sums: Vec<GraphSum<i64>>,
    /// For each event, the sums that it counts in, and how.
    terms: Vec<Vec<(usize, LinkEnds, Term<i64>)>>,
    names_inconsistent: bool,
    notes: Vec<String>,
}

impl<'a> Plan<'a> {
    fn new(summary: &'a Summary, events: &'a Tables) -> Self {
        let mut notes = caveats(summary);
        if !summary.run.has_ends() {
            notes.push(
                "a text log does not say how its leaves ended, so all are searched, even \
                 inconsistent ones, and words such as `complete` fit none"
                    .into(),
            );
        }
        Self {
            summary,
            events,
            sums: Vec::new(),
            terms: vec![Vec::new(); events.events().len()],
            names_inconsistent: false,
            notes,
        }
    }

    fn test(&mut self, condition: &Condition) -> Result<Test, QueryError> {
        let tables = self.events;
        Ok(match condition {
            Condition::Status(status) => self.status(*status),
            Condition::Event(pattern) => {
                let fits = event_matcher(tables, pattern, &mut self.notes)?;
                self.count(0, |id, _| [fits(id).into(), 0, 0])
            }
            Condition::Final(pattern) => self.final_value(pattern)?,
            Condition::ReadsFrom(read, None) => {
                let fits = event_matcher(tables, read, &mut self.notes)?;
                let is_initial = |event: &Event| event.kind.is_read() && event.link == Link::Init;
                self.count(0, |id, event| {
                    [(is_initial(event) && fits(id)).into(), 0, 0]
                })
            }
            Condition::ReadsFrom(read, Some(write)) => {
                let read_fits = event_matcher(tables, read, &mut self.notes)?;
                let write_fits = event_matcher(tables, write, &mut self.notes)?;
                self.count(0, |id, event| {
                    // Only a receive or a probe has a link among operations, and only to a send.
                    let is_operation = tables.operation(id).is_some();
                    let as_read = (event.kind.is_read() || is_operation) && read_fits(id);
                    let as_write = (event.kind.is_write() || is_operation) && write_fits(id);
                    [0, as_read.into(), as_write.into()]
                })
            }
        })
    }

    /// Counts the variables whose final value fits. Each write adds 1 if it fits and subtracts 1 if
    /// its co predecessor does, so that only the last write counts. The count starts with the
    /// variables whose initial value fits, which only a read from INIT can show.
    fn final_value(&mut self, pattern: &query::Pattern) -> Result<Test, QueryError> {
        let tables = self.events;
        let fits = event_matcher(tables, pattern, &mut self.notes)?;
        let is_ordered = |event: &Event| event.kind.is_write() && event.link != Link::None;
        let writes = tables
            .events()
            .filter(|&(id, event)| is_ordered(event) && fits(id));
        let written: FxHashSet<_> = writes.map(|(_, write)| write.location).collect();
        let asks_for_value_alone = pattern.iter().all(|part| part.is_about_content());
        let initial_reads = tables
            .events()
            .filter(|(_, e)| e.kind.is_read() && e.link == Link::Init);
        let fit_at_first: FxHashSet<_> = initial_reads
            .filter(|&(id, _)| asks_for_value_alone && fits(id))
            .map(|(_, read)| read.location)
            .collect();

        Ok(self.count(fit_at_first.len() as i64, |id, event| {
            let is_write = is_ordered(event);
            let fits = i64::from(is_write && fits(id));
            let is_first = is_write && event.link == Link::Init;
            let ends_initial = i64::from(is_first && fit_at_first.contains(&event.location));
            let cancels = i64::from(is_write && written.contains(&event.location));
            [fits - ends_initial, -cancels, fits]
        }))
    }

    /// Adds a sum that starts at `first`. `weights` gives the three of each event's [`Term`].
    fn count(&mut self, first: i64, weights: impl Fn(EventId, &Event) -> [i64; 3]) -> Test {
        let (sum, mut positions) = (self.sums.len(), PositionNumbers::default());
        for (id, event) in self.events.events() {
            let [alone, as_source, as_target] = weights(id, event);
            let ends = match (alone, as_source, as_target) {
                (0, 0, 0) => continue,
                (_, 0, 0) => LinkEnds::default(),
                _ => positions.ends(event),
            };
            let term = Term {
                alone,
                as_source,
                as_target,
            };
            self.terms[id.index()].push((sum, ends, term));
        }
        self.sums.push(GraphSum::new(first, &positions));
        Test::Counted(sum)
    }

    fn status(&mut self, status: Status) -> Test {
        let run = &self.summary.run;
        self.names_inconsistent |= status == Status::Ended(End::Inconsistent);
        match status {
            Status::Witness if self.summary.tally.witnesses == 0 => {
                (self.notes).push("no execution is marked as satisfying a litmus condition".into());
            }
            Status::Ended(End::Moot | End::Inconsistent | End::Superseded) if !run.has_tree() => {
                (self.notes).push("GenMC prints only complete and blocked executions".into());
            }
            _ => {}
        }
        Test::Status(status)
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
    result: SearchResult,
    inconsistent_matches: u64,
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
            result: SearchResult::default(),
            inconsistent_matches: 0,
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
            self.inconsistent_matches += u64::from(fits);
            return;
        }
        self.result.executions += 1;
        self.result.count += u64::from(fits);
        if self.result.listed.len() < self.limit && fits {
            let step = self.tree.number(step);
            self.result.listed.push(Match { step, leaf });
        }
    }
}

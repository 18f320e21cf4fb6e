//! The executions that fit a query.

mod events;
mod operations;
mod parse;
mod query;
mod tokens;

pub use query::{MAX_NESTING, MAX_QUERY_BYTES, Query, QueryError};

use super::executions::{caveats, is_execution};
use super::sum::{GraphSum, LinkEnds, PositionNumbers, Term, Weight, ZERO};
use super::walk::{Observer, Series, walk};
use events::event_matcher;
use query::{Condition, Formula, Status};
use rustc_hash::FxHashSet;
use std::num::Wrapping;
use trace::{End, Event, EventId, Link, StepId, Trace};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Matches {
    /// In order.
    pub steps: Vec<StepId>,
    /// The executions that were searched.
    pub executions: u64,
    pub notes: Vec<String>,
}

/// Fails where the query names a variable or a function that the trace lacks.
pub fn find(trace: &Trace, query: &Query) -> Result<Matches, QueryError> {
    let mut plan = Plan::new(trace);
    let formula = query.0.try_map(&mut |condition| plan.test(condition))?;
    let mut search = Search {
        plan,
        formula,
        matches: Matches::default(),
        inconsistent_matches: 0,
    };
    let tree = &trace.tree;
    walk(tree, |step| is_execution(tree, step), &mut search);

    let (mut notes, mut said) = (search.plan.notes, FxHashSet::default());
    notes.retain(|note| said.insert(note.clone()));
    if search.inconsistent_matches > 0 {
        notes.push(format!(
            "graphs that the memory model rejects are left out, and {} would match; add `and \
             inconsistent` for those",
            search.inconsistent_matches
        ));
    }
    Ok(Matches {
        notes,
        ..search.matches
    })
}

enum Test {
    Status(Status),
    /// Holds where the sum with this index counts something.
    Counted(usize),
}

/// A query's conditions in the terms of one trace.
struct Plan<'a> {
    trace: &'a Trace,
    sums: Vec<GraphSum>,
    /// For each event, the sums that it counts in, with the three weights of its [`Term`].
    terms: Vec<Vec<(u32, [i8; 3])>>,
    ends: Vec<LinkEnds>,
    names_inconsistent: bool,
    notes: Vec<String>,
}

impl<'a> Plan<'a> {
    fn new(trace: &'a Trace) -> Self {
        let (events, mut positions) = (trace.tree.tables().events(), PositionNumbers::default());
        let mut notes = caveats(trace);
        if !trace.run.has_ends() {
            notes.push(
                "a text log does not say how its leaves ended, so all are searched, even \
                 inconsistent ones, and words such as `complete` fit none"
                    .into(),
            );
        }
        Self {
            trace,
            sums: Vec::new(),
            terms: vec![Vec::new(); events.len()],
            ends: events.map(|(_, event)| positions.ends(event)).collect(),
            names_inconsistent: false,
            notes,
        }
    }

    fn test(&mut self, condition: &Condition) -> Result<Test, QueryError> {
        let tables = self.trace.tree.tables();
        Ok(match condition {
            Condition::Status(status) => self.status(*status),
            Condition::Event(pattern) => {
                let fits = event_matcher(tables, pattern, &mut self.notes)?;
                self.count(|id, _| [fits(id).into(), 0, 0])
            }
            Condition::Final(pattern) => self.final_value(pattern)?,
            Condition::ReadsFrom(read, None) => {
                let fits = event_matcher(tables, read, &mut self.notes)?;
                let is_initial = |event: &Event| event.kind.is_read() && event.link == Link::Init;
                self.count(|id, event| [(is_initial(event) && fits(id)).into(), 0, 0])
            }
            Condition::ReadsFrom(read, Some(write)) => {
                let read_fits = event_matcher(tables, read, &mut self.notes)?;
                let write_fits = event_matcher(tables, write, &mut self.notes)?;
                self.count(|id, event| {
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
        let tables = self.trace.tree.tables();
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

        let test = self.count(|id, event| {
            let is_write = is_ordered(event);
            let fits = i8::from(is_write && fits(id));
            let is_first = is_write && event.link == Link::Init;
            let ends_initial = i8::from(is_first && fit_at_first.contains(&event.location));
            let cancels = i8::from(is_write && written.contains(&event.location));
            [fits - ends_initial, -cancels, fits]
        });
        if let Some(sum) = self.sums.last_mut() {
            *sum = GraphSum::starting_at(Wrapping(fit_at_first.len() as u128));
        }
        Ok(test)
    }

    fn count(&mut self, weights: impl Fn(EventId, &Event) -> [i8; 3]) -> Test {
        let sum = self.sums.len();
        self.sums.push(GraphSum::default());
        for (id, event) in self.trace.tree.tables().events() {
            let weights = weights(id, event);
            if weights != [0; 3] {
                self.terms[id.index()].push((sum as u32, weights));
            }
        }
        Test::Counted(sum)
    }

    fn status(&mut self, status: Status) -> Test {
        let run = &self.trace.run;
        self.names_inconsistent |= status == Status::Ended(End::Inconsistent);
        match status {
            Status::Witness if self.trace.tree.total().witnesses == 0 => {
                (self.notes).push("no execution is marked as satisfying a litmus condition".into());
            }
            Status::Ended(End::Moot | End::Inconsistent | End::Superseded) if !run.has_tree() => {
                (self.notes).push("GenMC prints only complete and blocked executions".into());
            }
            _ => {}
        }
        Test::Status(status)
    }

    fn holds(&self, test: &Test, step: StepId) -> bool {
        let tree = &self.trace.tree;
        let leaf = tree.leaf(step);
        let end = leaf.filter(|leaf| !leaf.halted).map(|leaf| leaf.end);
        match *test {
            Test::Counted(sum) => self.sums[sum].total() != ZERO,
            Test::Status(Status::Ended(wanted)) => end == Some(wanted) && !tree.is_failing(step),
            Test::Status(Status::Unfinished) => {
                end.is_none() && self.trace.run.has_ends() && !tree.is_failing(step)
            }
            Test::Status(Status::Error) => tree.is_failing(step),
            Test::Status(Status::Warning) => (tree.reports().iter())
                .any(|(at, report)| !report.is_error && tree.subtree(*at).contains(&step.0)),
            Test::Status(Status::Witness) => leaf.is_some_and(|leaf| leaf.witness),
        }
    }
}

struct Search<'a> {
    plan: Plan<'a>,
    formula: Formula<Test>,
    matches: Matches,
    inconsistent_matches: u64,
}

impl Observer for Search<'_> {
    /// A query ignores ranks, so all events are in one series.
    fn series(&self, event: EventId) -> Option<Series> {
        (!self.plan.terms[event.index()].is_empty()).then_some(0)
    }

    fn count(&mut self, event: EventId, _: u32, sign: Weight) {
        for &(sum, weights) in &self.plan.terms[event.index()] {
            let [alone, as_source, as_target] = weights.map(|weight| Wrapping(weight as u128));
            let term = Term {
                alone,
                as_source,
                as_target,
            };
            self.plan.sums[sum as usize].add(self.plan.ends[event.index()], term, sign);
        }
    }

    fn reach(&mut self, step: StepId) {
        let fits = self.formula.evaluate(&|test| self.plan.holds(test, step));
        // The program cannot do what an inconsistent graph shows.
        let is_inconsistent = self.plan.trace.tree.end(step) == Some(End::Inconsistent);
        if is_inconsistent && !self.plan.names_inconsistent {
            self.inconsistent_matches += u64::from(fits);
        } else {
            self.matches.executions += 1;
            self.matches.steps.extend(fits.then_some(step));
        }
    }
}

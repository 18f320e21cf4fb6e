//! The distinct results of the complete executions: the values read, and the final values.

mod columns;
mod rows;
mod unnamed;

pub use columns::Column;
pub(super) use columns::ColumnSet;
pub(super) use rows::cell;
pub use rows::{OutcomeRows, SideBySide};

use super::executions::{caveats_on_complete, counts_as_complete};
use super::groups::{Groups, Shortlist, SliceGroups};
use super::sum::{
    GraphSum, LinkEnds, ONE, PositionNumbers, RankWeights, SeriesNames, Term, Weight, ZERO,
    random_weight,
};
use super::variables::Selection;
use super::{Listing, QuestionError};

use crate::walk::{Observer, Series, WalkPlan};
use std::cmp::Reverse;
use std::num::Wrapping;
use trace::{EventId, Exploration, Progress, Slice, StepId, Tables, Tree, Vocabulary};
use unnamed::Unnamed;

/// What tells outcomes apart. By default, everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Observe {
    /// All, if there are none.
    pub variables: Vec<String>,
    pub ignore_reads: bool,
    pub ignore_final_values: bool,
}

/// The executions that have one outcome.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutcomeCount {
    pub executions: u64,
    /// The number of the first of them.
    pub step: u64,
}

#[derive(Debug, Clone)]
pub struct OutcomeCounts {
    /// How many outcomes there are.
    pub count: u64,
    /// The commonest first. Their values are worked out on demand, from their first executions.
    pub listed: Vec<OutcomeCount>,
    /// The complete executions.
    pub executions: u64,
    pub notes: Vec<String>,
    pub vocabulary: &'static Vocabulary,
    pub(super) column_set: ColumnSet,
}

pub fn count_outcomes(
    run: &impl Exploration,
    observe: &Observe,
    listing: Listing,
    progress: &Progress,
) -> Result<OutcomeCounts, QuestionError> {
    let (summary, events) = (run.summary(), run.events(progress)?);
    let [selection] = Selection::in_each([&events], &observe.variables)?;
    // Whoever asks for a made-up name gets just that.
    let unnamed = match observe.variables.is_empty() && !summary.run.has_tree() {
        true => Unnamed::of(run, &events, progress)?,
        false => Unnamed::default(),
    };
    let column_set = ColumnSet::new(&events, observe, &selection, &unnamed);
    let groups = group(run, &events, &column_set, listing, progress)?;
    let (executions, mut groups) = (groups.executions, groups.into_sorted(progress)?);
    let mut commonest = Shortlist::new(listing.limit);
    while let Some(group) = groups.next_group()? {
        commonest.add((Reverse(group.executions), group.step));
    }
    let mut notes = caveats_on_complete(&summary, executions);
    notes.extend(unnamed.note());
    let outcome = |(Reverse(executions), step)| OutcomeCount { executions, step };
    Ok(OutcomeCounts {
        count: commonest.count,
        listed: commonest.into_sorted().into_iter().map(outcome).collect(),
        executions,
        notes,
        vocabulary: summary.run.vocabulary(),
        column_set,
    })
}

impl OutcomeCounts {
    /// The reads by thread and line, then the final values by name.
    pub fn columns(&self) -> &[Column] {
        &self.column_set.columns
    }

    /// The calls that set a column apart from others of its thread and line, innermost first.
    pub fn calls_of(&self, column: &Column) -> &[super::Line] {
        self.column_set
            .calls
            .get(&column.name)
            .map_or(&[], Vec::as_slice)
    }
}

struct ObservedAccess {
    column: Series,
    ends: LinkEnds,
    is_read: bool,
    value: Weight,
}

struct OutcomeGrouper<'a> {
    events: &'a [Option<ObservedAccess>],
    ranks: RankWeights<'a>,
    sum: GraphSum<Weight>,
    groups: SliceGroups,
    tree: &'a Tree,
}

fn group(
    run: &impl Exploration,
    events: &Tables,
    column_set: &ColumnSet,
    listing: Listing,
    progress: &Progress,
) -> Result<Groups, QuestionError> {
    let (mut names, mut positions) = (SeriesNames::default(), PositionNumbers::default());
    for column in 0..column_set.columns.len() {
        names.series(column.to_string());
    }
    let observed = events.events().map(|(id, event)| {
        let column = column_set.column_of(id)?;
        let weigh = |value| random_weight(&format!("{column} {}", events.value_text(value)), 0);
        // A write of the initial value weighs 0, so that it gives the same outcome as no write.
        let initial = column_set.initial_value(column).map_or(ZERO, weigh);
        Some(ObservedAccess {
            column: column as Series,
            ends: positions.ends(event),
            is_read: columns::is_read(events, id),
            value: weigh(event.value) - initial,
        })
    });
    let observed: Vec<_> = observed.collect();
    let plan = WalkPlan::new(events, |id| Some(observed[id.index()].as_ref()?.column));
    let examine = |Slice { trace, .. }: Slice| {
        let mut grouper = OutcomeGrouper {
            events: &observed,
            ranks: RankWeights::new(&names),
            sum: GraphSum::new(ZERO, &positions),
            groups: SliceGroups::default(),
            tree: &trace.tree,
        };
        let is_complete = |step| counts_as_complete(trace, step);
        plan.walk(&trace.tree, is_complete, &mut grouper);
        grouper.groups
    };
    Groups::of_run(run, events, listing, progress, examine)
}

impl Observer for OutcomeGrouper<'_> {
    const NEEDS_RANKS: bool = true;

    fn count(&mut self, event: EventId, rank: u32, sign: i32) {
        let Some(event) = &self.events[event.index()] else {
            return;
        };
        let term = if event.is_read {
            Term {
                alone: self.ranks.weights(event.column, rank)[0] * event.value,
                ..Term::default()
            }
        } else {
            // Each write adds its own value and subtracts that of its co predecessor, so that
            // only the last write of a variable remains in the sum.
            Term {
                alone: event.value,
                as_source: -ONE,
                as_target: event.value,
            }
        };
        self.sum.add(event.ends, term, Wrapping(sign as u128));
    }

    fn reach(&mut self, step: StepId) {
        self.groups.add(self.sum.total(), self.tree.number(step));
    }
}

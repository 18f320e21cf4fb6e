//! The distinct results of the complete executions: the values read, and the final values.

mod columns;
mod table;
mod unnamed;

pub use super::sum::Group as Outcome;
pub use columns::Column;
pub use table::OutcomeTable;
pub(super) use table::cell;

use super::executions::{caveats_on_complete, counts_as_complete};
use super::sum::{
    GraphSum, Groups, LinkEnds, ONE, PositionNumbers, RankWeights, Term, Weight, ZERO,
    random_weight,
};
use super::variables::{Selection, UnknownVariable};
use super::walk::{Observer, Series, walk};
use columns::ColumnSet;
use std::cmp::Reverse;
use trace::{EventId, Graph, StepId, Tables, Trace, Value};
use unnamed::Unnamed;

/// What tells outcomes apart. By default, everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Observe {
    /// All, if there are none.
    pub variables: Vec<String>,
    pub ignore_reads: bool,
    pub ignore_final_values: bool,
}

#[derive(Debug, Clone)]
pub struct Outcomes {
    /// The commonest first. There may be millions, so their values are worked out on demand.
    pub outcomes: Vec<Outcome>,
    /// The complete executions.
    pub executions: u64,
    pub notes: Vec<String>,
    column_set: ColumnSet,
}

pub fn outcomes(trace: &Trace, observe: &Observe) -> Result<Outcomes, UnknownVariable> {
    let tables = trace.tree.tables();
    let [selection] = Selection::in_each([tables], &observe.variables)?;
    // Whoever asks for a made-up name gets just that.
    let unnamed = match observe.variables.is_empty() {
        true => Unnamed::of(trace),
        false => Unnamed::default(),
    };
    let column_set = ColumnSet::new(tables, observe, &selection, &unnamed);
    let mut grouper = OutcomeGrouper::new(tables, &column_set);
    let is_complete = |step| counts_as_complete(trace, step);
    walk(&trace.tree, is_complete, &mut grouper);

    let executions = grouper.groups.executions();
    let mut outcomes: Vec<_> = grouper.groups.0.into_values().collect();
    outcomes.sort_unstable_by_key(|outcome| (Reverse(outcome.executions), outcome.step));
    let mut notes = caveats_on_complete(trace, executions);
    notes.extend(unnamed.note());
    Ok(Outcomes {
        outcomes,
        executions,
        notes,
        column_set,
    })
}

impl Outcomes {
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

    /// The values in the graph of an outcome's step, each with the index of its column. They are
    /// sorted by column, and within one in program order.
    pub fn values(&self, graph: Graph) -> Vec<(usize, Value)> {
        self.column_set.values(graph)
    }
}

struct ObservedAccess {
    column: Series,
    ends: LinkEnds,
    is_read: bool,
    value: Weight,
}

#[derive(Default)]
struct OutcomeGrouper {
    events: Vec<Option<ObservedAccess>>,
    ranks: RankWeights,
    sum: GraphSum,
    groups: Groups,
}

impl OutcomeGrouper {
    fn new(tables: &Tables, column_set: &ColumnSet) -> Self {
        let (mut grouper, mut positions) = (Self::default(), PositionNumbers::default());
        for column in 0..column_set.columns.len() {
            grouper.ranks.series(column.to_string());
        }
        let observed = tables.events().map(|(id, event)| {
            let column = column_set.column_of(id)?;
            let weigh = |value| random_weight(&format!("{column} {}", tables.value_text(value)), 0);
            // A write of the initial value weighs 0, so that it gives the same outcome as no write.
            let initial = column_set.initial_value(column).map_or(ZERO, weigh);
            Some(ObservedAccess {
                column: column as Series,
                ends: positions.ends(event),
                is_read: event.kind.is_read(),
                value: weigh(event.value) - initial,
            })
        });
        grouper.events = observed.collect();
        grouper
    }
}

impl Observer for OutcomeGrouper {
    fn series(&self, event: EventId) -> Option<Series> {
        Some(self.events[event.index()].as_ref()?.column)
    }

    fn count(&mut self, event: EventId, rank: u32, sign: Weight) {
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
        self.sum.add(event.ends, term, sign);
    }

    fn reach(&mut self, step: StepId) {
        self.groups.add(self.sum.total(), step);
    }
}

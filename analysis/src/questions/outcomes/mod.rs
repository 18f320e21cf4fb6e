//! The distinct results of the complete executions: the values read, and the final values.

mod columns;
mod table;

pub use super::sum::Group as Outcome;
pub use columns::Column;
pub use table::OutcomeTable;
pub(super) use table::cell;

use super::executions::{caveats_on_complete, counts_as_complete};
use super::sum::{Ends, Groups, ONE, Positions, Ranks, Sum, Term, Word, ZERO, weight};
use super::variables::{Selection, UnknownVariable};
use super::walk::{Observer, Series, walk};
use columns::Layout;
use std::cmp::Reverse;
use trace::{EventId, Graph, StepId, Tables, Trace, Value};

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
    layout: Layout,
}

pub fn outcomes(trace: &Trace, observe: &Observe) -> Result<Outcomes, UnknownVariable> {
    let tables = trace.tree.tables();
    let [selection] = Selection::in_each([tables], &observe.variables)?;
    let layout = Layout::new(tables, observe, &selection);
    let mut results = Results::new(tables, &layout);
    let is_complete = |step| counts_as_complete(trace, step);
    walk(&trace.tree, is_complete, &mut results);

    let executions = results.groups.executions();
    let mut outcomes: Vec<_> = results.groups.0.into_values().collect();
    outcomes.sort_unstable_by_key(|outcome| (Reverse(outcome.executions), outcome.step));
    Ok(Outcomes {
        outcomes,
        executions,
        notes: caveats_on_complete(trace, executions),
        layout,
    })
}

impl Outcomes {
    /// The reads by thread and line, then the final values by name.
    pub fn columns(&self) -> &[Column] {
        &self.layout.columns
    }

    /// The calls that set a column apart from others of its thread and line, innermost first.
    pub fn calls_of(&self, column: &Column) -> &[super::Line] {
        self.layout
            .calls
            .get(&column.name)
            .map_or(&[], Vec::as_slice)
    }

    /// The values in the graph of an outcome's step, each with the index of its column. They are
    /// sorted by column, and within one in program order.
    pub fn values(&self, graph: Graph) -> Vec<(usize, Value)> {
        self.layout.values(graph)
    }
}

struct Observed {
    column: Series,
    ends: Ends,
    is_read: bool,
    value: Word,
}

#[derive(Default)]
struct Results {
    events: Vec<Option<Observed>>,
    ranks: Ranks,
    sum: Sum,
    groups: Groups,
}

impl Results {
    fn new(tables: &Tables, layout: &Layout) -> Self {
        let (mut results, mut positions) = (Self::default(), Positions::default());
        for column in 0..layout.columns.len() {
            results.ranks.series(column.to_string());
        }
        let observed = tables.events().map(|(id, event)| {
            let column = layout.column_of(id)?;
            let weigh = |value| weight(&format!("{column} {}", tables.value_text(value)), 0);
            // A write of the initial value weighs 0, so that it gives the same outcome as no write.
            let initial = layout.initial_value(column).map_or(ZERO, weigh);
            Some(Observed {
                column: column as Series,
                ends: positions.ends(event),
                is_read: event.kind.is_read(),
                value: weigh(event.value) - initial,
            })
        });
        results.events = observed.collect();
        results
    }
}

impl Observer for Results {
    fn series(&self, event: EventId) -> Option<Series> {
        Some(self.events[event.index()].as_ref()?.column)
    }

    fn count(&mut self, event: EventId, rank: u32, sign: Word) {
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

//! What callers of release 0.1 use: the same questions of a whole trace in memory, whose answers
//! list everything and name steps by their handles.

use super::outcomes::ColumnSet;
use super::{
    Charge, Column, ComparedRun, Counts, EndlessLoop, Line, Listing, Observe, OutcomeCount,
    OutcomeRows, Query, QueryError, QuestionError, UnknownVariable, compare, count_outcomes,
    profile_run, search,
};
use crate::scan::{in_memory, loaded_step};
use std::fmt;
use trace::{Cursor, Graph, Progress, StepId, Trace, Tree, Value};

/// See [`RunProfile`](super::RunProfile).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Profile {
    pub total: Counts,
    pub lines: Vec<LineCost>,
    pub variables: Vec<VariableCost>,
    pub endless_loop: Option<Loop>,
    pub stopped_at: Option<(StepId, Option<Line>)>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineCost {
    pub line: Line,
    pub variables: Vec<String>,
    pub cost: Cost,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VariableCost {
    pub variable: String,
    pub cost: Cost,
}

/// See [`Charge`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cost {
    pub all: Counts,
    pub rf: Counts,
    pub co: Counts,
    pub last: Counts,
    pub choices: u64,
    pub step: StepId,
}

/// See [`EndlessLoop`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loop {
    pub thread: u32,
    pub function: Option<String>,
    pub lines: Vec<Line>,
    pub rounds: u64,
    pub step: StepId,
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let found = EndlessLoop {
            thread: self.thread,
            function: self.function.clone(),
            lines: self.lines.clone(),
            rounds: self.rounds,
            step: self.step.0.into(),
        };
        found.fmt(f)
    }
}

/// See [`profile_run`].
pub fn profile(trace: &Trace) -> Profile {
    let found = in_memory(profile_run(trace, &Progress::default()));
    let step = |number| loaded_step(&trace.tree, number);
    let cost = |charge: Charge| Cost {
        all: charge.all,
        rf: charge.rf,
        co: charge.co,
        last: charge.last,
        choices: charge.choices,
        step: step(charge.step),
    };
    let lines = found.lines.into_iter().map(|entry| LineCost {
        line: entry.line,
        variables: entry.variables,
        cost: cost(entry.cost),
    });
    let variables = found.variables.into_iter().map(|entry| VariableCost {
        variable: entry.variable,
        cost: cost(entry.cost),
    });
    Profile {
        total: found.total,
        lines: lines.collect(),
        variables: variables.collect(),
        endless_loop: found.endless_loop.map(|found| Loop {
            thread: found.thread,
            function: found.function,
            lines: found.lines,
            rounds: found.rounds,
            step: step(found.step),
        }),
        stopped_at: found.stopped_at.map(|(number, line)| (step(number), line)),
        notes: found.notes,
    }
}

/// See [`SearchResult`](super::SearchResult).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Matches {
    pub steps: Vec<StepId>,
    pub executions: u64,
    pub notes: Vec<String>,
}

/// See [`search`].
pub fn find(trace: &Trace, query: &Query) -> Result<Matches, QueryError> {
    let found = match search(trace, query, usize::MAX, &Progress::default()) {
        Ok(found) => found,
        Err(QuestionError::Query(error)) => return Err(error),
        Err(error) => unreachable!("a trace in memory can be searched: {error}"),
    };
    let steps = (found.listed.iter()).map(|found| loaded_step(&trace.tree, found.step));
    Ok(Matches {
        steps: steps.collect(),
        executions: found.executions,
        notes: found.notes,
    })
}

/// See [`OutcomeCount`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub executions: u64,
    pub step: StepId,
}

/// See [`OutcomeCounts`](super::OutcomeCounts).
#[derive(Debug, Clone)]
pub struct Outcomes {
    pub outcomes: Vec<Outcome>,
    pub executions: u64,
    pub notes: Vec<String>,
    column_set: ColumnSet,
}

/// See [`SideBySide`](super::SideBySide).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OutcomeTable {
    pub columns: Vec<Column>,
    pub rows: Vec<(Outcome, Vec<String>)>,
    pub shared: Vec<(Column, String)>,
}

/// See [`count_outcomes`].
pub fn outcomes(trace: &Trace, observe: &Observe) -> Result<Outcomes, UnknownVariable> {
    let found = count_outcomes(trace, observe, Listing::IN_MEMORY, &Progress::default());
    let found = found.map_err(unknown_variable)?;
    let outcome = |OutcomeCount { executions, step }| Outcome {
        executions,
        step: loaded_step(&trace.tree, step),
    };
    Ok(Outcomes {
        outcomes: found.listed.into_iter().map(outcome).collect(),
        executions: found.executions,
        notes: found.notes,
        column_set: found.column_set,
    })
}

impl Outcomes {
    pub fn columns(&self) -> &[Column] {
        &self.column_set.columns
    }

    /// The values in the graph of an outcome's step, each with the index of its column.
    pub fn values(&self, graph: Graph) -> Vec<(usize, Value)> {
        (self.column_set).values(graph.tables(), &Vec::from_iter(graph.ids()))
    }

    /// The table of the first `limit` outcomes. `tree` is the one that they came from.
    pub fn table(&self, tree: &Tree, limit: usize) -> OutcomeTable {
        let (mut rows, mut cursor) = (OutcomeRows::new(self.columns()), Cursor::default());
        for &Outcome { executions, step } in self.outcomes.iter().take(limit) {
            let (values, step) = (self.values(cursor.seek(tree, step)), tree.number(step));
            rows.push(OutcomeCount { executions, step }, tree.tables(), &values);
        }
        let table = rows.side_by_side();
        let cells = table.rows.into_iter().map(|(_, cells)| cells);
        OutcomeTable {
            columns: table.columns,
            rows: self.outcomes.iter().copied().zip(cells).collect(),
            shared: table.shared,
        }
    }
}

/// See [`Comparison`](super::Comparison).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diff {
    pub common: u64,
    pub a: Side,
    pub b: Side,
}

/// See [`ComparedRun`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Side {
    pub executions: u64,
    pub only: Vec<StepId>,
    pub notes: Vec<String>,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.a.only.is_empty() && self.b.only.is_empty()
    }
}

/// See [`compare`].
pub fn diff(a: &Trace, b: &Trace, variables: &[String]) -> Result<Diff, UnknownVariable> {
    let found = compare(a, b, variables, Listing::IN_MEMORY, &Progress::default());
    let found = found.map_err(unknown_variable)?;
    let side = |tree: &Tree, run: ComparedRun| Side {
        executions: run.executions,
        only: (run.listed.iter().map(|&step| loaded_step(tree, step))).collect(),
        notes: run.notes,
    };
    Ok(Diff {
        common: found.common,
        a: side(&a.tree, found.a),
        b: side(&b.tree, found.b),
    })
}

fn unknown_variable(error: QuestionError) -> UnknownVariable {
    match error {
        QuestionError::Variable(error) => error,
        error => unreachable!("a trace in memory is grouped without files: {error}"),
    }
}

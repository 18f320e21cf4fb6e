//! The values of the listed outcomes, which are read off their first executions.

use super::{Column, OutcomeCount, OutcomeCounts};
use crate::scan::loaded_step;
use std::collections::{BTreeMap, BTreeSet};
use trace::{Cursor, Error, Exploration, Progress, Tables, Value};

/// A cell with more values than this ends in a count of the rest.
const VALUES_IN_CELL: usize = 16;
/// The paths to this many outcomes are in memory at a time.
const BATCH: usize = 1 << 14;

/// Each listed outcome with the texts of its values, by the index of their column.
#[derive(Debug, Clone)]
pub struct OutcomeRows {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: Vec<(OutcomeCount, BTreeMap<usize, Vec<String>>)>,
}

/// A cell lists its values with commas, and is empty where an outcome has none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SideBySide {
    /// The columns in which the rows differ.
    pub columns: Vec<Column>,
    /// Each outcome with a cell for each of `columns`.
    pub rows: Vec<(OutcomeCount, Vec<String>)>,
    /// The columns in which all the rows agree, each with its cell.
    pub shared: Vec<(Column, String)>,
}

impl OutcomeCounts {
    /// Visits the listed outcomes of `run` in order. Each value has the index of its column, and
    /// names of the given tables. They are sorted by column, and within one in program order.
    pub fn visit_values<E: From<Error>>(
        &self,
        run: &impl Exploration,
        progress: &Progress,
        mut visit: impl FnMut(OutcomeCount, &Tables, &[(usize, Value)]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut events = run.events(progress)?.into_owned();
        progress.begin(self.listed.len() as u64);
        for batch in self.listed.chunks(BATCH) {
            let numbers: Vec<_> = batch.iter().map(|outcome| outcome.step).collect();
            let (tree, mut cursor) = (&run.paths_to(&numbers)?.tree, Cursor::default());
            // The columns know events by their ids in the whole run.
            let import = |(id, _)| events.import_event(tree.tables(), id);
            let ids_in_run: Vec<_> = tree.tables().events().map(import).collect();
            for &outcome in batch {
                let graph = cursor.seek(tree, loaded_step(tree, outcome.step));
                let graph: Vec<_> = graph.ids().map(|id| ids_in_run[id.index()]).collect();
                visit(outcome, &events, &self.column_set.values(&events, &graph))?;
            }
            progress.advance(batch.len() as u64).map_err(Error::from)?;
        }
        Ok(())
    }

    /// Loads the listed outcomes of `run`.
    pub fn rows(&self, run: &impl Exploration, progress: &Progress) -> Result<OutcomeRows, Error> {
        let mut rows = OutcomeRows::new(self.columns());
        self.visit_values(run, progress, |outcome, tables, values| {
            rows.push(outcome, tables, values);
            Ok::<_, Error>(())
        })?;
        Ok(rows)
    }
}

impl OutcomeRows {
    pub(crate) fn new(columns: &[Column]) -> Self {
        let (columns, rows) = (columns.to_vec(), Vec::new());
        Self { columns, rows }
    }

    pub(crate) fn push(
        &mut self,
        outcome: OutcomeCount,
        tables: &Tables,
        values: &[(usize, Value)],
    ) {
        let mut row = BTreeMap::<_, Vec<_>>::new();
        for &(column, value) in values {
            row.entry(column)
                .or_default()
                .push(tables.value_text(value));
        }
        self.rows.push((outcome, row));
    }

    pub fn side_by_side(&self) -> SideBySide {
        let rows = || self.rows.iter().map(|(_, row)| row);
        let used: BTreeSet<_> = rows().flat_map(BTreeMap::keys).collect();
        let mut table = SideBySide {
            rows: (self.rows.iter().map(|&(outcome, _)| (outcome, Vec::new()))).collect(),
            ..SideBySide::default()
        };
        for index in used {
            let (column, first) = (self.columns[*index].clone(), self.rows[0].1.get(index));
            let mut cells = rows().map(|row| cell(row.get(index).map_or(&[], Vec::as_slice)));
            if rows().all(|row| row.get(index) == first) {
                table.shared.extend(cells.next().map(|cell| (column, cell)));
            } else {
                table.columns.push(column);
                for ((_, row), cell) in table.rows.iter_mut().zip(cells) {
                    row.push(cell);
                }
            }
        }
        table
    }
}

pub fn cell(values: &[String]) -> String {
    let (shown, rest) = values.split_at(values.len().min(VALUES_IN_CELL));
    match rest.len() {
        0 => shown.join(","),
        more => format!("{},({more} more)", shown.join(",")),
    }
}

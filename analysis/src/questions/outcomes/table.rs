//! Some outcomes side by side, as text.

use super::{Column, Outcome, Outcomes};
use std::collections::{BTreeMap, BTreeSet};
use trace::{Cursor, Graph, Tables, Tree, Value};

/// A cell with more values than this ends in a count of the rest.
const VALUES_IN_CELL: usize = 16;

/// A cell lists its values with commas, and is empty where an outcome has none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OutcomeTable {
    /// The columns in which the rows differ.
    pub columns: Vec<Column>,
    /// Each outcome with a cell for each of `columns`.
    pub rows: Vec<(Outcome, Vec<String>)>,
    /// The columns in which all the rows agree, each with its cell.
    pub shared: Vec<(Column, String)>,
}

impl Outcomes {
    pub(crate) fn values_by_column(&self, graph: Graph) -> BTreeMap<usize, Vec<Value>> {
        let mut row = BTreeMap::<usize, Vec<Value>>::new();
        for (column, value) in self.values(graph) {
            row.entry(column).or_default().push(value);
        }
        row
    }

    /// The table of the first `limit` outcomes. `tree` is the one that they came from.
    pub fn table(&self, tree: &Tree, limit: usize) -> OutcomeTable {
        let mut cursor = Cursor::default();
        let outcomes = &self.outcomes[..limit.min(self.outcomes.len())];
        let by_column = |outcome: &Outcome| self.values_by_column(cursor.seek(tree, outcome.step));
        let rows: Vec<_> = outcomes.iter().map(by_column).collect();
        let used: BTreeSet<_> = rows.iter().flat_map(BTreeMap::keys).collect();

        let mut table = OutcomeTable {
            rows: outcomes.iter().map(|&row| (row, Vec::new())).collect(),
            ..OutcomeTable::default()
        };
        for index in used {
            let column = self.columns()[*index].clone();
            let values = rows
                .iter()
                .map(|row| row.get(index).map_or(&[][..], Vec::as_slice));
            let mut cells = values.map(|values| cell(tree.tables(), values));
            if rows.iter().all(|row| row.get(index) == rows[0].get(index)) {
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

pub fn cell(tables: &Tables, values: &[Value]) -> String {
    let (shown, rest) = values.split_at(values.len().min(VALUES_IN_CELL));
    let mut texts: Vec<_> = shown.iter().map(|&v| tables.value_text(v)).collect();
    texts.extend((!rest.is_empty()).then(|| format!("({} more)", rest.len())));
    texts.join(",")
}

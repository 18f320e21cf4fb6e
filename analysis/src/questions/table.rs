//! Answers as sentences and tables, which the command line and the window both show.

use super::{CallTree, Cost, Matches, Outcomes, Profile, ending};
use std::fmt;
use trace::{Cursor, StepId, Trace};

/// Writes a number: plainly for a terminal, say, or with its digits grouped for a window.
pub type NumberFormat = fn(u64) -> String;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The step that the row is about.
    pub step: StepId,
    pub cells: Vec<String>,
}

type RowMaker = dyn Fn(&Trace, usize) -> (StepId, Vec<String>) + Send + Sync;

/// Rows are made on demand, since there may be millions.
pub struct Table {
    pub headings: Vec<String>,
    /// This many columns come first, and are best aligned to the right.
    pub numeric_columns: usize,
    pub row_count: usize,
    make_row: Box<RowMaker>,
}

impl Table {
    pub fn new(
        numeric_headings: &[&str],
        text_headings: &[&str],
        row_count: usize,
        make_row: impl Fn(&Trace, usize) -> (StepId, Vec<String>) + Send + Sync + 'static,
    ) -> Self {
        let headings = numeric_headings.iter().chain(text_headings);
        Self {
            headings: headings.map(|&heading| heading.into()).collect(),
            numeric_columns: numeric_headings.len(),
            row_count,
            make_row: Box::new(make_row),
        }
    }

    /// `trace` is the one that was questioned, and `index` is below `row_count`.
    pub fn row(&self, trace: &Trace, index: usize) -> Row {
        let (step, cells) = (self.make_row)(trace, index);
        Row { step, cells }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} rows of {:?}", self.row_count, self.headings)
    }
}

/// `1 outcome`, `2 outcomes`.
pub fn counted(count: u64, noun: &str, number: NumberFormat) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", number(count))
}

impl Profile {
    /// Such as `10 executions: 8 complete, 2 wasted (2 blocked)`.
    pub fn summary(&self, trace: &Trace, number: NumberFormat) -> String {
        let total = self.total;
        let waste = [
            (total.blocked, "blocked"),
            (total.moot, "moot"),
            (total.inconsistent, "inconsistent"),
        ];
        let waste: Vec<_> = (waste.iter().filter(|(count, _)| *count > 0))
            .map(|(count, end)| format!("{} {end}", number(*count)))
            .collect();
        let mut summary = counted(total.executions, "execution", number);
        if trace.run.has_ends() {
            summary += &format!(": {} complete", number(total.complete));
        }
        if !waste.is_empty() {
            summary += &format!(", {} wasted ({})", number(total.wasted()), waste.join(", "));
        } else if trace.run.has_ends() && trace.run.has_tree() {
            summary += ", none wasted";
        }
        summary
    }

    /// A sentence on where a run that was cut short stopped, and the step that shows it.
    pub fn stop_remark(&self) -> Option<(String, StepId)> {
        if let Some(found) = &self.endless_loop {
            return Some((found.to_string(), found.step));
        }
        let (step, _) = self.stopped_at.as_ref()?;
        let remark = format!("The trace stops in mid-execution, after step {step}.");
        Some((remark, *step))
    }

    pub fn line_table(&self, trace: &Trace, number: NumberFormat) -> Table {
        let rows = self.lines.iter().map(|entry| {
            let text = entry.line.text(trace);
            let text = text.unwrap_or_else(|| entry.variables.join(", "));
            (entry.cost, vec![entry.line.to_string(), text])
        });
        self.cost_table(&["line", "source"], rows.collect(), number)
    }

    pub fn variable_table(&self, number: NumberFormat) -> Table {
        let rows = (self.variables.iter()).map(|entry| (entry.cost, vec![entry.variable.clone()]));
        self.cost_table(&["variable"], rows.collect(), number)
    }

    fn cost_table(
        &self,
        text_headings: &[&str],
        rows: Vec<(Cost, Vec<String>)>,
        number: NumberFormat,
    ) -> Table {
        let headings = [
            "executions",
            "share",
            "factor",
            "rf",
            "co",
            "wasted",
            "last",
            "step",
        ];
        let total = self.total.executions;
        Table::new(&headings, text_headings, rows.len(), move |trace, index| {
            let (cost, texts) = &rows[index];
            let wasted = trace.run.has_ends().then(|| number(cost.all.wasted()));
            let numbers = [
                number(cost.all.executions),
                share(cost, total),
                cost.factor_text(total, number),
                number(cost.rf.executions),
                number(cost.co.executions),
                wasted.unwrap_or("?".into()),
                number(cost.last.executions),
                number(cost.step.0.into()),
            ];
            (cost.step, [&numbers[..], texts].concat())
        })
    }
}

impl CallTree {
    /// The `limit` heaviest sites with the calls that lead to them, indented as a tree.
    pub fn table(&self, limit: usize, number: NumberFormat) -> Table {
        let nodes = self.heaviest(limit).into_iter();
        let nodes: Vec<_> = nodes.map(|node| self.nodes[node].clone()).collect();
        let (headings, total) = (
            ["executions", "share", "factor", "weight", "step"],
            self.executions,
        );
        Table::new(&headings, &["call"], nodes.len(), move |_, index| {
            let node = &nodes[index];
            let cells = vec![
                number(node.cost.all.executions),
                share(&node.cost, total),
                node.cost.factor_text(total, number),
                format!("{:.1}%", 100.0 * node.weight / total as f64),
                number(node.cost.step.0.into()),
                "  ".repeat(node.depth) + &node.name,
            ];
            (node.cost.step, cells)
        })
    }
}

/// Rounded down: the first execution is below no choice, so 100% would be wrong.
fn share(cost: &Cost, total: u64) -> String {
    let permille = 1000 * cost.all.executions / total.max(1);
    format!("{}.{}%", permille / 10, permille % 10)
}

impl Cost {
    /// Its [`factor`](Self::factor), as `×1.25`, `×3.0` or `×116`.
    pub fn factor_text(&self, total: u64, number: NumberFormat) -> String {
        match self.factor(total) {
            factor @ ..1.995 => format!("×{factor:.2}"),
            factor @ ..9.95 => format!("×{factor:.1}"),
            factor => format!("×{}", number(factor.round() as u64)),
        }
    }
}

impl Matches {
    /// Such as `1 of 4 executions matches`.
    pub fn summary(&self, number: NumberFormat) -> String {
        let count = self.steps.len() as u64;
        let executions = counted(self.executions, "execution", number);
        let verb = if count == 1 { "matches" } else { "match" };
        format!("{} of {executions} {verb}", number(count))
    }

    pub fn into_table(self, number: NumberFormat) -> Table {
        let steps = self.steps;
        Table::new(&["step"], &["end"], steps.len(), move |trace, index| {
            let (step, tree) = (steps[index], &trace.tree);
            let is_witness = tree.leaf(step).is_some_and(|leaf| leaf.witness);
            let mut words = vec![ending(trace, step).unwrap_or("?")];
            words.extend(is_witness.then_some("witness"));
            words.extend(tree.reports_at(step).map(|report| &*report.kind));
            (step, vec![number(step.0.into()), words.join(", ")])
        })
    }
}

impl Outcomes {
    /// Such as `3 outcomes in 4 complete executions`.
    pub fn summary(&self, number: NumberFormat) -> String {
        let outcomes = counted(self.outcomes.len() as u64, "outcome", number);
        let executions = counted(self.executions, "complete execution", number);
        format!("{outcomes} in {executions}")
    }

    /// A row for each outcome, with its values in some of [`columns`](Self::columns), given by index.
    pub fn into_table(self, columns: Vec<usize>, number: NumberFormat) -> Table {
        let names: Vec<_> = (columns.iter())
            .map(|&column| self.columns()[column].name.clone())
            .collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let (headings, count) = (["executions", "step"], self.outcomes.len());
        Table::new(&headings, &names, count, move |trace, index| {
            let (outcome, tree) = (self.outcomes[index], &trace.tree);
            let values = self.values_by_column(Cursor::default().seek(tree, outcome.step));
            let cell = |column| match values.get(column) {
                Some(values) => super::outcomes::cell(tree.tables(), values),
                None => "-".into(),
            };
            let numbers = [outcome.executions, outcome.step.0.into()].map(number);
            let cells = numbers.into_iter().chain(columns.iter().map(cell));
            (outcome.step, cells.collect())
        })
    }
}

//! Answers as sentences and tables, which the command line and the window both show.

use super::executions::ending_of;
use super::outcomes::cell;
use super::{CallTree, Charge, Match, OutcomeCounts, OutcomeRows, RunProfile, SearchResult};
use std::fmt;
use trace::{Run, Summary};

/// Writes a number: plainly for a terminal, say, or with its digits grouped for a window.
pub type NumberFormat = fn(u64) -> String;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The number of the step that the row is about.
    pub step: u64,
    pub cells: Vec<String>,
}

type RowMaker = dyn Fn(usize) -> (u64, Vec<String>) + Send + Sync;

/// Rows are made on demand, since there may be many. Making one reads no trace.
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
        make_row: impl Fn(usize) -> (u64, Vec<String>) + Send + Sync + 'static,
    ) -> Self {
        let headings = numeric_headings.iter().chain(text_headings);
        Self {
            headings: headings.map(|&heading| heading.into()).collect(),
            numeric_columns: numeric_headings.len(),
            row_count,
            make_row: Box::new(make_row),
        }
    }

    /// `index` is below `row_count`.
    pub fn row(&self, index: usize) -> Row {
        let (step, cells) = (self.make_row)(index);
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

impl RunProfile {
    /// Such as `10 executions: 8 complete, 2 wasted (2 blocked)`.
    pub fn summary(&self, run: &Run, number: NumberFormat) -> String {
        let total = self.total;
        let waste = [
            (total.blocked, "blocked"),
            (total.moot, "moot"),
            (total.inconsistent, "inconsistent"),
        ];
        let waste: Vec<_> = (waste.iter().filter(|(count, _)| *count > 0))
            .map(|(count, end)| format!("{} {end}", number(*count)))
            .collect();
        let vocabulary = run.vocabulary();
        let mut summary = counted(total.executions, vocabulary.execution, number);
        if run.has_ends() {
            summary += &format!(": {} complete", number(total.complete));
        }
        if !vocabulary.has_memory {
            // A deadlock is a finding, and no waste.
            summary += &format!(", {} blocked", number(total.blocked));
        } else if !waste.is_empty() {
            summary += &format!(", {} wasted ({})", number(total.wasted()), waste.join(", "));
        } else if run.has_ends() && run.has_tree() {
            summary += ", none wasted";
        }
        summary
    }

    /// A sentence on where a run that was cut short stopped, and the step that shows it.
    pub fn stop_remark(&self) -> Option<(String, u64)> {
        if let Some(found) = &self.endless_loop {
            return Some((found.to_string(), found.step));
        }
        let (step, _) = self.stopped_at.as_ref()?;
        let remark = format!("The trace stops in mid-execution, after step {step}.");
        Some((remark, *step))
    }

    pub fn line_table(&self, run: &Run, number: NumberFormat) -> Table {
        let rows = self.lines.iter().map(|entry| {
            let text = entry.line.text_in(run);
            let text = text.unwrap_or_else(|| entry.variables.join(", "));
            (entry.cost, vec![entry.line.to_string(), text])
        });
        self.cost_table(run, &["line", "source"], rows.collect(), number)
    }

    pub fn variable_table(&self, run: &Run, number: NumberFormat) -> Table {
        let rows = (self.variables.iter()).map(|entry| (entry.cost, vec![entry.variable.clone()]));
        self.cost_table(run, &[run.vocabulary().location], rows.collect(), number)
    }

    fn cost_table(
        &self,
        run: &Run,
        text_headings: &[&str],
        rows: Vec<(Charge, Vec<String>)>,
        number: NumberFormat,
    ) -> Table {
        let vocabulary = run.vocabulary();
        let executions = format!("{}s", vocabulary.execution);
        let middle: &[_] = match vocabulary.has_memory {
            true => &["rf", "co", "wasted"],
            false => &["blocked"],
        };
        let headings = [
            &[&*executions, "share", "factor"],
            middle,
            &["last", "step"],
        ]
        .concat();
        let (total, has_ends) = (self.total.executions, run.has_ends());
        Table::new(&headings, text_headings, rows.len(), move |index| {
            let (cost, texts) = &rows[index];
            let wasted = has_ends.then(|| number(cost.all.wasted()));
            let mut cells = vec![
                number(cost.all.executions),
                share(cost, total),
                cost.factor_text(total, number),
            ];
            if vocabulary.has_memory {
                cells.extend([cost.rf.executions, cost.co.executions].map(number));
            }
            cells.push(wasted.unwrap_or("?".into()));
            cells.extend([cost.last.executions, cost.step].map(number));
            cells.extend_from_slice(texts);
            (cost.step, cells)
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
        Table::new(&headings, &["call"], nodes.len(), move |index| {
            let node = &nodes[index];
            let cells = vec![
                number(node.cost.all.executions),
                share(&node.cost, total),
                node.cost.factor_text(total, number),
                format!("{:.1}%", 100.0 * node.weight / total as f64),
                number(node.cost.step),
                "  ".repeat(node.depth) + &node.name,
            ];
            (node.cost.step, cells)
        })
    }
}

/// Rounded down: the first execution is below no choice, so 100% would be wrong.
fn share(cost: &Charge, total: u64) -> String {
    let permille = 1000 * cost.all.executions / total.max(1);
    format!("{}.{}%", permille / 10, permille % 10)
}

impl Charge {
    /// Its [`factor`](Self::factor), as `×1.25`, `×3.0` or `×116`.
    pub fn factor_text(&self, total: u64, number: NumberFormat) -> String {
        match self.factor(total) {
            factor @ ..1.995 => format!("×{factor:.2}"),
            factor @ ..9.95 => format!("×{factor:.1}"),
            factor => format!("×{}", number(factor.round() as u64)),
        }
    }
}

impl SearchResult {
    /// Such as `1 of 4 executions matches`.
    pub fn summary(&self, number: NumberFormat) -> String {
        let executions = counted(self.executions, self.vocabulary.execution, number);
        let verb = if self.count == 1 { "matches" } else { "match" };
        format!("{} of {executions} {verb}", number(self.count))
    }

    /// A row for each listed match. `summary` is that of the run that was searched.
    pub fn into_table(self, summary: Summary, number: NumberFormat) -> Table {
        let (listed, Summary { run, reports, .. }) = (self.listed, summary);
        Table::new(&["step"], &["end"], listed.len(), move |index| {
            let Match { step, leaf } = listed[index];
            let later = &reports[reports.partition_point(|(at, _)| *at < step)..];
            let own = later.iter().take_while(|(at, _)| *at == step);
            let is_failing = own.clone().any(|(_, report)| report.is_error);
            let mut words = vec![ending_of(&run, leaf, is_failing).unwrap_or("?")];
            words.extend(leaf.filter(|leaf| leaf.witness).map(|_| "witness"));
            words.extend(own.map(|(_, report)| &*report.kind));
            words.dedup();
            (step, vec![number(step), words.join(", ")])
        })
    }
}

impl OutcomeCounts {
    /// Such as `3 outcomes in 4 complete executions`.
    pub fn summary(&self, number: NumberFormat) -> String {
        let outcomes = counted(self.count, "outcome", number);
        let noun = format!("complete {}", self.vocabulary.execution);
        let executions = counted(self.executions, &noun, number);
        format!("{outcomes} in {executions}")
    }
}

impl OutcomeRows {
    /// A row for each outcome, with its values in some of the
    /// [`columns`](OutcomeCounts::columns), given by index.
    pub fn into_table(self, columns: Vec<usize>, number: NumberFormat) -> Table {
        let names = columns.iter().map(|&column| &*self.columns[column].name);
        let (names, rows): (Vec<_>, _) = (names.collect(), self.rows);
        Table::new(&["executions", "step"], &names, rows.len(), move |index| {
            let (outcome, values) = &rows[index];
            let cell = |column| values.get(column).map_or("-".into(), |values| cell(values));
            let numbers = [outcome.executions, outcome.step].map(number);
            let cells = numbers.into_iter().chain(columns.iter().map(cell));
            (outcome.step, cells.collect())
        })
    }
}

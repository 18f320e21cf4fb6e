//! Puts each analysis's result as a sentence and a table.

use std::sync::Arc;

use analysis::questions::{self, Cost, Observe, Query, QueryError, UnknownVariable};
use figure::text::{counted, grouped};
use rustc_hash::FxHashSet;
use trace::{Cursor, StepId, Trace};

use super::{Answer, Inquiry, Mistake, Question, Row, StepOf, Table};
use crate::open;

/// Up to this many outcomes are compared, to leave out the columns in which all agree.
const COMPARED_OUTCOMES: usize = 2000;
const MOST_COLUMNS: usize = 64;
const MOST_SHARED: usize = 12;

pub fn answer(inquiry: &Inquiry) -> Result<Answer, Mistake> {
    let trace = inquiry.trace.clone();
    match (&inquiry.question, &inquiry.other) {
        (Question::Profile { by_variable }, _) => Ok(profile(&trace, *by_variable)),
        (
            Question::Outcomes {
                variables,
                reads,
                final_values,
            },
            _,
        ) => {
            let observe = Observe {
                variables: names(variables),
                ignore_reads: !reads,
                ignore_final_values: !final_values,
            };
            outcomes(trace, &observe)
        }
        (Question::Find { query }, _) if !query.trim().is_empty() => find(trace, query),
        (Question::Diff { variables }, Some(other)) => diff(&trace, other, &names(variables)),
        (Question::Find { .. } | Question::Diff { .. }, _) => Ok(Answer::default()),
    }
}

impl From<UnknownVariable> for Mistake {
    fn from(error: UnknownVariable) -> Mistake {
        let (message, span) = (error.to_string(), None);
        Mistake { message, span }
    }
}

impl From<QueryError> for Mistake {
    fn from(error: QueryError) -> Mistake {
        let (message, span) = (error.message, Some(error.span));
        Mistake { message, span }
    }
}

fn names(list: &str) -> Vec<String> {
    let names = list.split([',', ' ']).filter(|name| !name.is_empty());
    names.map(String::from).collect()
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn number(step: StepId) -> String {
    grouped(step.0.into())
}

fn profile(trace: &Trace, by_variable: bool) -> Answer {
    let profile = questions::profile(trace);
    let (total, has_ends) = (profile.total, trace.run.has_ends());
    let mut headings = strings(&["executions", "share", "rf", "co", "wasted", "last", "step"]);
    let costs: Vec<(Cost, Vec<String>)> = if by_variable || profile.lines.is_empty() {
        headings.push("variable".into());
        let variables = profile.variables.into_iter();
        variables
            .map(|entry| (entry.cost, vec![entry.variable]))
            .collect()
    } else {
        headings.extend(strings(&["line", "source"]));
        let lines = profile.lines.into_iter().map(|entry| {
            let text = entry.line.text(trace);
            let text = text.unwrap_or_else(|| entry.variables.join(", "));
            (entry.cost, vec![entry.line.to_string(), text])
        });
        lines.collect()
    };
    let mut summary = counted(total.executions, "execution");
    if has_ends {
        summary += &format!(", {} wasted", grouped(total.wasted()));
    }
    if costs.is_empty() && trace.run.has_tree() {
        summary += "; no choice was revisited";
    }
    let stop = profile.stopped_at.map(|(step, line)| {
        let place = line.map(|line| format!(", at {line}")).unwrap_or_default();
        (format!("The trace stops in mid-execution{place}."), step)
    });
    Answer {
        summary,
        remark: (profile
            .endless_loop
            .map(|found| (found.to_string(), found.step)))
        .or(stop),
        notes: profile.notes,
        table: Table::new(headings, 7, costs.len(), move |index| {
            let (cost, names) = &costs[index];
            let permille = 1000 * cost.all.executions / total.executions.max(1);
            let numbers = [
                grouped(cost.all.executions),
                format!("{}.{}%", permille / 10, permille % 10),
                grouped(cost.rf.executions),
                grouped(cost.co.executions),
                if has_ends {
                    grouped(cost.all.wasted())
                } else {
                    "?".into()
                },
                grouped(cost.last.executions),
                number(cost.step),
            ];
            Row {
                target: StepOf::ThisRun(cost.step),
                cells: [&numbers[..], names].concat(),
            }
        }),
    }
}

fn outcomes(trace: Arc<Trace>, observe: &Observe) -> Result<Answer, Mistake> {
    let mut found = questions::outcomes(&trace, observe)?;
    let (count, mut notes) = (found.outcomes.len(), std::mem::take(&mut found.notes));
    let mut columns: Vec<_> = (0..found.columns().len()).collect();
    let outcome_count = counted(count as u64, "outcome");
    let mut summary = format!(
        "{outcome_count} in {}",
        counted(found.executions, "complete execution")
    );
    if (2..=COMPARED_OUTCOMES).contains(&count) {
        let table = found.table(&trace.tree, count);
        let differing: FxHashSet<_> = table.columns.iter().map(|c| &c.name).collect();
        columns.retain(|&index| differing.contains(&found.columns()[index].name));
        let shared = table.shared.iter().take(MOST_SHARED);
        let mut shared: Vec<_> = shared
            .map(|(at, cell)| format!("{} = {cell}", at.name))
            .collect();
        let rest = table.shared.len() - shared.len();
        shared.extend((rest > 0).then(|| format!("and {rest} more")));
        if !shared.is_empty() {
            summary += &format!(". In all of them: {}", shared.join("; "));
        }
    }
    if columns.len() > MOST_COLUMNS {
        let all = columns.len();
        notes.push(format!(
            "{MOST_COLUMNS} of {all} columns are shown; name the variables to see"
        ));
        columns.truncate(MOST_COLUMNS);
    }
    let mut headings = strings(&["executions", "step"]);
    let shown = columns.iter().map(|&index| &found.columns()[index]);
    let files: FxHashSet<_> = (shown.clone())
        .filter_map(|column| Some(&column.line.as_ref()?.file))
        .collect();
    headings.extend(shown.map(|column| match (column.thread, &column.line) {
        (Some(thread), Some(at)) if files.len() == 1 => {
            format!("T{thread} L{} {}", at.line, column.variable)
        }
        _ => column.name.clone(),
    }));
    let table = Table::new(headings, 2, count, move |index| {
        let (outcome, tree) = (found.outcomes[index], &trace.tree);
        let values = found.values(Cursor::default().seek(tree, outcome.step));
        let cells = columns.iter().map(|&column| {
            let own = values.iter().filter(|(at, _)| *at == column);
            let texts: Vec<_> = own
                .map(|&(_, value)| tree.tables().value_text(value))
                .collect();
            if texts.is_empty() {
                "-".into()
            } else {
                texts.join(",")
            }
        });
        let start = [grouped(outcome.executions), number(outcome.step)];
        Row {
            target: StepOf::ThisRun(outcome.step),
            cells: start.into_iter().chain(cells).collect(),
        }
    });
    Ok(Answer {
        summary,
        remark: None,
        notes,
        table,
    })
}

fn find(trace: Arc<Trace>, query: &str) -> Result<Answer, Mistake> {
    let found = questions::find(&trace, &query.parse::<Query>()?)?;
    let (count, executions) = (found.steps.len(), counted(found.executions, "execution"));
    let verb = if count == 1 { "matches" } else { "match" };
    Ok(Answer {
        summary: format!("{} of {executions} {verb}", grouped(count as u64)),
        remark: None,
        notes: found.notes,
        table: Table::new(strings(&["step", "end"]), 1, count, move |index| {
            let (step, tree) = (found.steps[index], &trace.tree);
            let mut words = vec![questions::ending(&trace, step).unwrap_or("?")];
            words.extend(
                tree.leaf(step)
                    .filter(|leaf| leaf.witness)
                    .map(|_| "witness"),
            );
            words.extend(tree.reports_at(step).map(|report| &*report.kind));
            Row {
                target: StepOf::ThisRun(step),
                cells: vec![number(step), words.join(", ")],
            }
        }),
    })
}

fn diff(own: &Trace, other: &Trace, variables: &[String]) -> Result<Answer, Mistake> {
    let found = questions::diff(own, other, variables)?;
    let (only_own, only_other) = (found.a.only, found.b.only);
    let other_notes = open::remarks(other, false).into_iter().chain(found.b.notes);
    let other_notes = other_notes.map(|note| format!("the other run: {note}"));
    let count = only_own.len() + only_other.len();
    Ok(Answer {
        summary: format!(
            "{} common, {} only in this run, {} only in the other",
            grouped(found.common),
            grouped(only_own.len() as u64),
            grouped(only_other.len() as u64)
        ),
        remark: None,
        notes: found.a.notes.into_iter().chain(other_notes).collect(),
        table: Table::new(strings(&["step", "only in"]), 1, count, move |index| {
            let (target, step, side): (fn(_) -> _, _, _) = match index.checked_sub(only_own.len()) {
                None => (StepOf::ThisRun, only_own[index], "this run"),
                Some(index) => (StepOf::OtherRun, only_other[index], "the other run"),
            };
            Row {
                target: target(step),
                cells: vec![number(step), side.into()],
            }
        }),
    })
}

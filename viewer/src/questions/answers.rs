//! Puts each analysis's result as a sentence and a table.

use analysis::questions::{self, Observe, Query, QueryError, Table, UnknownVariable};
use figure::text::grouped;
use rustc_hash::FxHashSet;
use trace::Trace;

use super::{Answer, Mistake, ProfileForm, Question, QuestionInput};
use crate::open;

/// Up to this many outcomes are compared, to leave out the columns in which all agree.
const COMPARED_OUTCOMES: usize = 2000;
const MOST_COLUMNS: usize = 64;
const MOST_SHARED: usize = 12;

pub fn answer(input: &QuestionInput) -> Result<Answer, Mistake> {
    let trace = &*input.trace;
    match (&input.question, &input.other) {
        (Question::Profile(form), _) => Ok(profile(trace, *form)),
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
        (Question::Diff { variables }, Some(other)) => diff(trace, other, &names(variables)),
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

fn profile(trace: &Trace, form: ProfileForm) -> Answer {
    let (profile, calls) = questions::profile_with_calls(trace);
    let has_lines = !profile.lines.is_empty();
    let table = match form {
        ProfileForm::Flame | ProfileForm::Calls if has_lines => calls.table(usize::MAX, grouped),
        ProfileForm::Lines if has_lines => profile.line_table(trace, grouped),
        _ => profile.variable_table(grouped),
    };
    let mut summary = profile.summary(trace, grouped);
    if table.row_count == 0 && trace.run.has_tree() {
        summary += "; no choice was revisited";
    }
    Answer {
        summary,
        remark: profile.stop_remark(),
        notes: profile.notes,
        calls: (form == ProfileForm::Flame && has_lines).then_some(calls),
        table: Some(table),
        ..Answer::default()
    }
}

fn outcomes(trace: &Trace, observe: &Observe) -> Result<Answer, Mistake> {
    let mut found = questions::outcomes(trace, observe)?;
    let (count, mut notes) = (found.outcomes.len(), std::mem::take(&mut found.notes));
    let mut columns: Vec<_> = (0..found.columns().len()).collect();
    let mut summary = found.summary(grouped);
    if (2..=COMPARED_OUTCOMES).contains(&count) {
        let table = found.table(&trace.tree, count);
        let differing: FxHashSet<_> = table.columns.iter().map(|c| &c.name).collect();
        columns.retain(|&index| differing.contains(&found.columns()[index].name));
        let shared = table.shared.iter().take(MOST_SHARED);
        let mut shared: Vec<_> = shared
            .map(|(at, value)| format!("{} = {value}", at.name))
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
    let shown = columns.iter().map(|&index| &found.columns()[index]);
    let files: FxHashSet<_> = (shown.clone())
        .filter_map(|column| Some(&column.line.as_ref()?.file))
        .collect();
    let headings: Vec<_> = shown
        .map(|column| match (column.thread, &column.line) {
            (Some(thread), Some(at)) if files.len() == 1 => {
                format!("T{thread} L{} {}", at.line, column.variable)
            }
            _ => column.name.clone(),
        })
        .collect();
    let mut table = found.into_table(columns, grouped);
    table.headings.splice(table.numeric_columns.., headings);
    Ok(Answer {
        summary,
        notes,
        table: Some(table),
        ..Answer::default()
    })
}

fn find(trace: &Trace, query: &str) -> Result<Answer, Mistake> {
    let mut found = questions::find(trace, &query.parse::<Query>()?)?;
    Ok(Answer {
        summary: found.summary(grouped),
        notes: std::mem::take(&mut found.notes),
        table: Some(found.into_table(grouped)),
        ..Answer::default()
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
        calls: None,
        notes: found.a.notes.into_iter().chain(other_notes).collect(),
        other_run_from: Some(only_own.len()),
        table: Some(Table::new(
            &["step"],
            &["only in"],
            count,
            move |_, index| {
                let (step, side) = match index.checked_sub(only_own.len()) {
                    None => (only_own[index], "this run"),
                    Some(index) => (only_other[index], "the other run"),
                };
                (step, vec![grouped(step.0.into()), side.into()])
            },
        )),
    })
}

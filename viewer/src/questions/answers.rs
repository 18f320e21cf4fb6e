//! Puts each analysis's result as a sentence and a table.

use analysis::questions::{self, Listing, Observe, Query, QueryError, QuestionError, Table};
use figure::text::grouped;
use rustc_hash::FxHashSet;
use trace::{Exploration, Progress};

use super::{Answer, Mistake, ProfileForm, Question, QuestionInput};
use crate::open;

/// The execution of each listed outcome has to be read, for its values.
const MOST_OUTCOMES: usize = 2000;
const MOST_STEPS: usize = 1_000_000;
const MOST_COLUMNS: usize = 64;
const MOST_SHARED: usize = 12;

pub fn answer(input: &QuestionInput, progress: &Progress) -> Result<Answer, Mistake> {
    let (run, other) = (
        &input.reading.store,
        input.other.as_ref().map(|it| &it.store),
    );
    match (&input.question, other) {
        (Question::Profile(form), _) => profile(run, *form, progress),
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
            outcomes(run, &observe, progress)
        }
        (Question::Find { query }, _) if !query.trim().is_empty() => find(run, query, progress),
        (Question::Diff { variables }, Some(other)) => {
            diff(run, other, &names(variables), progress)
        }
        (Question::Find { .. } | Question::Diff { .. }, _) => Ok(Answer::default()),
    }
}

impl From<QuestionError> for Mistake {
    fn from(error: QuestionError) -> Mistake {
        if let QuestionError::Query(error) = error {
            return error.into();
        }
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

/// A note for a list that stops short.
fn unlisted(count: u64, listed: usize, which: &str) -> Option<String> {
    (count > listed as u64)
        .then(|| format!("only the {} {which} are listed", grouped(listed as u64)))
}

fn profile(
    run: &impl Exploration,
    form: ProfileForm,
    progress: &Progress,
) -> Result<Answer, Mistake> {
    let profile = questions::profile_run(run, progress).map_err(QuestionError::from)?;
    let (run, has_lines) = (&run.summary().run, !profile.lines.is_empty());
    let table = match form {
        ProfileForm::Flame | ProfileForm::Calls if has_lines => {
            profile.calls.table(usize::MAX, grouped)
        }
        ProfileForm::Lines if has_lines => profile.line_table(run, grouped),
        _ => profile.variable_table(run, grouped),
    };
    let mut summary = profile.summary(run, grouped);
    if table.row_count == 0 && run.has_tree() {
        summary += "; no choice was revisited";
    }
    Ok(Answer {
        summary,
        remark: profile.stop_remark(),
        notes: profile.notes,
        calls: (form == ProfileForm::Flame && has_lines).then_some(profile.calls),
        table: Some(table),
        ..Answer::default()
    })
}

fn outcomes(
    run: &impl Exploration,
    observe: &Observe,
    progress: &Progress,
) -> Result<Answer, Mistake> {
    let mut found =
        questions::count_outcomes(run, observe, Listing::first(MOST_OUTCOMES), progress)?;
    let rows = found.rows(run, progress).map_err(QuestionError::from)?;
    let mut notes = std::mem::take(&mut found.notes);
    notes.extend(unlisted(found.count, found.listed.len(), "commonest"));
    let mut columns: Vec<_> = (0..found.columns().len()).collect();
    let mut summary = found.summary(grouped);
    if (2..=MOST_OUTCOMES as u64).contains(&found.count) {
        let table = rows.side_by_side();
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
    let vocabulary = run.summary().run.vocabulary();
    let headings: Vec<_> = shown
        .map(|column| match (column.thread, &column.line) {
            (Some(thread), Some(at)) if files.len() == 1 => {
                let thread = figure::short_heading(vocabulary, thread);
                format!("{thread} L{} {}", at.line, column.variable)
            }
            _ => column.name.clone(),
        })
        .collect();
    let mut table = rows.into_table(columns, grouped);
    table.headings.splice(table.numeric_columns.., headings);
    Ok(Answer {
        summary,
        notes,
        table: Some(table),
        ..Answer::default()
    })
}

fn find(run: &impl Exploration, query: &str, progress: &Progress) -> Result<Answer, Mistake> {
    let mut found = questions::search(run, &query.parse::<Query>()?, MOST_STEPS, progress)?;
    let mut notes = std::mem::take(&mut found.notes);
    notes.extend(unlisted(found.count, found.listed.len(), "earliest"));
    Ok(Answer {
        summary: found.summary(grouped),
        notes,
        table: Some(found.into_table(run.summary(), grouped)),
        ..Answer::default()
    })
}

fn diff<E: Exploration>(
    own: &E,
    other: &E,
    variables: &[String],
    progress: &Progress,
) -> Result<Answer, Mistake> {
    let found = questions::compare(own, other, variables, Listing::first(MOST_STEPS), progress)?;
    let (only_own, only_other) = (found.a.listed, found.b.listed);
    let other_notes = open::remarks(&other.summary(), false)
        .into_iter()
        .chain(found.b.notes);
    let other_notes = other_notes.map(|note| format!("the other run: {note}"));
    let rest = unlisted(
        found.a.only.max(found.b.only),
        MOST_STEPS,
        "earliest of each run",
    );
    let count = only_own.len() + only_other.len();
    Ok(Answer {
        summary: format!(
            "{} common, {} only in this run, {} only in the other",
            grouped(found.common),
            grouped(found.a.only),
            grouped(found.b.only)
        ),
        remark: None,
        calls: None,
        notes: (found.a.notes.into_iter().chain(other_notes).chain(rest)).collect(),
        other_run_from: Some(only_own.len()),
        table: Some(Table::new(&["step"], &["only in"], count, move |index| {
            let (step, side) = match index.checked_sub(only_own.len()) {
                None => (only_own[index], "this run"),
                Some(index) => (only_other[index], "the other run"),
            };
            (step, vec![grouped(step), side.into()])
        })),
    })
}

//! Why a run is as big as it is.
//!
//! A revisit is a choice, and belongs to the event that it revisits. An execution is charged, once,
//! to each line, variable and call with a choice on the way to it. So a line's charge is what the
//! run would lose if that line's events kept their first rf and their first place in co, and does
//! not depend on whether the line comes early or late in an execution.

mod accounts;
mod calls;
mod cost;
mod ledger;
mod loops;
mod place;

pub use calls::{CallKind, CallNode, CallTree};
pub use cost::{Charge, Counts};
pub use loops::EndlessLoop;

use super::Line;
use super::executions::caveats;
use crate::scan::loaded_step;
use accounts::{Accounts, Subject};
use loops::Extremes;
use place::{EventFinder, Found};
use trace::{Cursor, Error, Exploration, Progress, Slice, Summary};

#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct RunProfile {
    pub total: Counts,
    /// The costliest first.
    pub lines: Vec<LineCharge>,
    /// The costliest first.
    pub variables: Vec<VariableCharge>,
    /// The same choices, charged to the calls that they were made in.
    pub calls: CallTree,
    /// The loop that kept a run from ending, as far as its trace can show.
    pub endless_loop: Option<EndlessLoop>,
    /// In a run cut short, the last step of an unfinished execution, and that step's line.
    pub stopped_at: Option<(u64, Option<Line>)>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCharge {
    pub line: Line,
    /// Those that the line's choices were about.
    pub variables: Vec<String>,
    pub cost: Charge,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VariableCharge {
    /// A field of all the allocations of one type is one variable.
    pub variable: String,
    pub cost: Charge,
}

pub fn profile_run(run: &impl Exploration, progress: &Progress) -> Result<RunProfile, Error> {
    let (summary, finder) = (run.summary(), EventFinder::new(run));
    let is_cut_short = summary.run.has_tree() && summary.run.has_ends() && !summary.is_finished();
    let examine = |slice: Slice| {
        let extremes = is_cut_short.then(|| Extremes::of(&slice, summary.steps));
        Ok((
            ledger::charge(&slice, &finder)?,
            extremes.unwrap_or_default(),
        ))
    };
    let (accounts, extremes) = run.sum(None, progress, examine, |earlier, later| {
        earlier.0.merge(later.0);
        earlier.1.merge(later.1);
    })?;
    let mut profile = RunProfile {
        notes: notes(&summary),
        ..RunProfile::of(&accounts)
    };
    // A log of operations is written an execution at a time, so it never stops inside one.
    if summary.run.vocabulary().has_own_log {
        return Ok(profile);
    }
    if let Some(step) = extremes.last_unfinished {
        profile.stopped_at = Some((step, line_of_step(run, &finder, step)?));
    }
    if is_cut_short {
        profile.endless_loop = extremes.endless_loop(run)?;
    }
    Ok(profile)
}

impl RunProfile {
    fn of(accounts: &Accounts) -> Self {
        let mut profile = Self {
            total: accounts.total,
            calls: calls::call_tree(accounts),
            ..Self::default()
        };
        for (_, subject, account) in accounts.ranked() {
            let cost = account.charge();
            match subject.clone() {
                Subject::Line(line) => profile.lines.push(LineCharge {
                    line,
                    variables: account.variables.iter().cloned().collect(),
                    cost,
                }),
                Subject::Variable(variable) => {
                    profile.variables.push(VariableCharge { variable, cost });
                }
                Subject::Call(..) => {}
            }
        }
        profile
    }
}

fn notes(summary: &Summary) -> Vec<String> {
    let mut notes = caveats(summary);
    if !summary.run.has_tree() {
        notes.push(
            "a flat list of printed executions has no tree, so it does not say which choices led \
             to them; record the run with a patched GenMC"
                .into(),
        );
    } else if !summary.run.has_ends() {
        notes.push(
            "a text log has neither source lines nor ends, so its leaves are charged to variables \
             alone, and waste is not known"
                .into(),
        );
    }
    notes
}

fn line_of_step<E: Exploration>(
    run: &E,
    finder: &EventFinder<E>,
    number: u64,
) -> Result<Option<Line>, Error> {
    let tree = &run.paths_to(&[number])?.tree;
    let event = finder.event_of(tree, loaded_step(tree, number), &mut Cursor::default())?;
    Ok(match event {
        Found::InTree(id) => Line::of(tree.tables(), tree.tables().event(id).source),
        Found::Elsewhere(place) => place.line,
    })
}

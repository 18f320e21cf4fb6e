//! Runs in which finding no error proves little.

use super::{Explanation, FindingKind, MarkRole, blocked, words};
use crate::scan::{first_leaves, loaded_step};
use trace::{Cursor, End, Error, Event, Exploration, Graph, Progress, Summary, Tally};

/// For a run without an error. `others` are its other findings.
pub fn of_run(
    exploration: &impl Exploration,
    summary: &Summary,
    others: &[Explanation],
    progress: &Progress,
) -> Result<Option<Explanation>, Error> {
    let Summary { run, tally, .. } = summary;
    let reason = if !run.has_ends() {
        "a text log holds no errors and no ends".into()
    } else if let Some(sampling) = run.sampling() {
        format!("the run only sampled {}", sampling.contents())
    } else if run.end.is_none() {
        "the trace breaks off before the end of the run".into()
    } else if let Some(reason) = run.why_unfinished() {
        reason
    } else if tally.complete == 0 {
        return nothing_completes(exploration, *tally, others, progress).map(Some);
    } else {
        return Ok(None);
    };
    let message = format!("{reason}, so finding no error proves little");
    let mut finding = Explanation::new(FindingKind::Vacuous, summary.steps - 1, message);
    if !run.has_ends() {
        finding
            .help
            .push("record a trace to have them explained".into());
    }
    Ok(Some(finding))
}

fn nothing_completes(
    run: &impl Exploration,
    tally: Tally,
    others: &[Explanation],
    progress: &Progress,
) -> Result<Explanation, Error> {
    let first = |end| first_leaves(run, 1, progress, |tree, leaf| tree.end(leaf) == Some(end));
    let step = match (tally.blocked, tally.moot) {
        (0, 0) => None,
        (0, _) => first(End::Moot)?.pop(),
        _ => first(End::Blocked)?.pop(),
    };
    let message = format!(
        "no execution is complete ({} blocked), so finding no error proves little",
        tally.blocked
    );
    let mut finding = Explanation::new(FindingKind::Vacuous, step.unwrap_or(0), message);
    let (trace, mut cursor) = (run.paths_to(&[finding.step])?, Cursor::default());
    let graph = cursor.seek(&trace.tree, loaded_step(&trace.tree, finding.step));
    blocked::mark_all(&mut finding, graph);
    let is_cause =
        |other: &Explanation| (other.kind, other.step) == (FindingKind::Deadlock, finding.step);
    if others.iter().any(is_cause) {
        finding.marks.truncate(1);
        finding.notes = vec!["this execution ends in a deadlock".into()];
    }
    Ok(finding)
}

pub fn cut_off(graph: Graph, step: u64, kill: &Event, unroll: Option<u32>) -> Explanation {
    let by = unroll.map(|bound| format!(" by -unroll={bound}"));
    let message = format!("a thread is cut off{}", by.unwrap_or_default());
    let mut finding = Explanation::new(FindingKind::Vacuous, step, message);
    finding.mark(graph, kill, MarkRole::CutOff, words::clause(graph, kill));
    let note = "nothing that the thread would do from here on was checked";
    finding.note(note);
    let help = unroll.map(|_| "raise -unroll until no thread is cut off, if the loop has a bound");
    finding.help.extend(help.map(String::from));
    finding
}

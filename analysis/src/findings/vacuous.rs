//! Runs in which finding no error proves little.

use super::{Explanation, FindingKind, MarkRole, blocked, words};
use trace::{Cursor, End, Event, Graph, StepId, Trace};

/// For a run without an error. `others` are its other findings.
pub fn of_run(trace: &Trace, others: &[Explanation]) -> Option<Explanation> {
    let Trace { tree, run, .. } = trace;
    let reason = if !run.has_ends() {
        "a text log holds no errors and no ends".into()
    } else if let Some(sampling) = run.sampling() {
        format!("the run only sampled {}", sampling.contents())
    } else if run.end.is_none() {
        "the trace breaks off before the end of the run".into()
    } else if let Some(reason) = run.why_unfinished() {
        reason
    } else {
        return (tree.total().complete == 0).then(|| nothing_completes(trace, others));
    };
    let last = tree.steps().next_back().unwrap_or_default();
    let message = format!("{reason}, so finding no error proves little");
    let mut finding = Explanation::new(FindingKind::Vacuous, last, message);
    if !run.has_ends() {
        finding
            .help
            .push("record a trace to have them explained".into());
    }
    Some(finding)
}

fn nothing_completes(trace: &Trace, others: &[Explanation]) -> Explanation {
    let tree = &trace.tree;
    let first = |end| tree.steps().find(|&step| tree.end(step) == Some(end));
    let step = first(End::Blocked).or_else(|| first(End::Moot));
    let message = format!(
        "no execution is complete ({} blocked), so finding no error proves little",
        tree.total().blocked
    );
    let mut finding = Explanation::new(FindingKind::Vacuous, step.unwrap_or_default(), message);
    let mut cursor = Cursor::default();
    let graph = cursor.seek(tree, finding.step);
    blocked::mark_all(&mut finding, graph);
    let is_cause =
        |other: &Explanation| (other.kind, other.step) == (FindingKind::Deadlock, finding.step);
    if others.iter().any(is_cause) {
        finding.marks.truncate(1);
        finding.notes = vec!["this execution ends in a deadlock".into()];
    }
    finding
}

pub fn cut_off(graph: Graph, step: StepId, kill: &Event, unroll: Option<u32>) -> Explanation {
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

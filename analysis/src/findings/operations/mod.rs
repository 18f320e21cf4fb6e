//! Findings in a run whose events are [operations](trace::Operation), such as MPI's calls.
//!
//! The explorer's reader has stated the errors, leaks and warnings as reports, and whom each stuck
//! operation waits for. What is left is to group them, and to set each failure against an
//! execution that passes. The nouns and the advice come from the run's [`trace::Vocabulary`].

mod contrast;
pub(super) mod deadlock;
mod groups;
pub(super) mod phrases;
mod reports;

pub use contrast::paths_with_contrasts;

use super::{Explanation, FindingKind, vacuous, words};
use crate::scan::{loaded_step, scan_all};
use groups::{Group, Groups, Subject};
use trace::{Cursor, Error, Exploration, Progress, Slice, StepId, Summary, Trace};

pub fn explain(
    exploration: &impl Exploration,
    summary: &Summary,
    progress: &Progress,
) -> Result<Vec<Explanation>, Error> {
    let Summary { run, tally, .. } = summary;
    let mut groups = Groups::default();
    let examine = |slice: Slice| Groups::of(&slice.trace.tree, slice.own_steps());
    scan_all(exploration, None, progress, examine, |later| {
        groups.append(later);
        Ok::<_, Error>(())
    })?;
    let firsts: Vec<_> = groups.iter().map(|(_, group)| group.first).collect();
    let trace = paths_with_contrasts(exploration, &firsts, progress)?;
    let total = words::count(tally.complete + tally.blocked, run.vocabulary().execution);
    let counted = |(subject, group): (&Subject, &Group)| {
        let mut finding = finding(&trace, subject, loaded_step(&trace.tree, group.first));
        // An error ends the run, and the explorer may look for a warning in one execution only.
        let is_counted = matches!(finding.kind, FindingKind::Deadlock | FindingKind::Leak);
        if is_counted || group.executions > 1 {
            finding.message += &format!(", in {} of {total}", group.executions);
            finding.executions = Some(group.executions);
        }
        finding
    };
    let mut findings: Vec<_> = groups.iter().map(counted).collect();
    if tally.failing == 0 && (run.sample || !run.is_finished()) {
        findings.extend(vacuous::of_run(exploration, summary, &[], progress)?);
    }
    findings.sort_by_key(|finding| (finding.kind, finding.step));
    Ok(findings)
}

pub fn explain_step(trace: &Trace, step: StepId) -> Vec<Explanation> {
    let groups = Groups::of(&trace.tree, [step].into_iter());
    let findings = groups
        .iter()
        .map(|(subject, _)| finding(trace, subject, step));
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| finding.kind);
    findings
}

fn finding(trace: &Trace, subject: &Subject, step: StepId) -> Explanation {
    let (tree, mut cursor) = (&trace.tree, Cursor::default());
    let graph = cursor.seek(tree, step);
    let mut finding = match subject {
        Subject::Deadlock(_) => deadlock::finding(graph, tree.number(step)),
        Subject::Report { .. } => {
            let reports = tree.reports_at(step);
            let reports = reports.filter(|report| Subject::of_report(graph, report) == *subject);
            reports::finding(trace, graph, step, &reports.collect::<Vec<_>>())
        }
    };
    if finding.kind <= FindingKind::Deadlock {
        contrast::add(&mut finding, tree, graph, step);
    }
    finding
}

//! Gathers the findings of a run or of a step, from its reports and its leaves.

use super::blocked::site;
use super::cause::{self, Failure};
use super::{
    ChangeKind, Explanation, FindingKind, failed_cas, hidden_races, leaves, operations, reports,
    vacuous,
};
use crate::scan::{in_memory, loaded_step};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use trace::{Cursor, Error, Exploration, Progress, Report, StepId, Summary, Trace};

/// All findings, the gravest kind first. Time is linear in the run, and memory is bounded.
pub fn explain_run(run: &impl Exploration, progress: &Progress) -> Result<Vec<Explanation>, Error> {
    explain_rest(run, explain_errors(run)?, progress)
}

/// [`explain_run`], for a trace that is in memory.
pub fn explain(trace: &Trace) -> Vec<Explanation> {
    in_memory(explain_run(trace, &Progress::default()))
}

/// The findings that [`explain_run`] begins with: the explorer's own errors, which need no scan.
pub fn explain_errors(run: &impl Exploration) -> Result<Vec<Explanation>, Error> {
    let summary = run.summary();
    // Among operations, errors are counted, and set against the executions that pass.
    let stands_alone = !summary.run.vocabulary().has_operations;
    explain_reports(run, &summary, |report| report.is_error && stands_alone)
}

/// Adds all other findings to those of [`explain_errors`].
pub fn explain_rest(
    run: &impl Exploration,
    mut findings: Vec<Explanation>,
    progress: &Progress,
) -> Result<Vec<Explanation>, Error> {
    let summary = run.summary();
    if summary.run.vocabulary().has_operations {
        return operations::explain(run, &summary, progress);
    }
    findings.extend(explain_reports(run, &summary, |report| !report.is_error)?);
    drop_warnings_that_became_errors(&mut findings);
    let events = run.events(progress)?;
    findings.extend(leaves::of_run(run, &summary, &events, progress)?);
    if summary.tally.failing == 0 {
        findings.extend(hidden_races::of_run(run, &summary.run, &events, progress)?);
        findings.splice(..0, vacuous::of_run(run, &summary, &findings, progress)?);
    } else {
        findings.retain(|finding| finding.kind != FindingKind::Vacuous);
    }
    sort(&mut findings);
    Ok(findings)
}

/// The findings of one step alone: its reports and, at a leaf, its waits and leaks.
pub fn explain_step(trace: &Trace, step: StepId) -> Vec<Explanation> {
    if trace.run.vocabulary().has_operations {
        return operations::explain_step(trace, step);
    }
    let tree = &trace.tree;
    let mut findings = reported(trace, tree.reports_at(step).map(|report| (step, report)));
    drop_warnings_that_became_errors(&mut findings);
    if tree.leaf(step).is_some() {
        findings.extend(leaves::of_step(trace, step));
        findings.extend(hidden_races::of_step(trace, step));
    }
    sort(&mut findings);
    findings
}

/// [`explain_step`], for the step of a run that has this number.
pub fn explain_number(run: &impl Exploration, number: u64) -> Result<Vec<Explanation>, Error> {
    explain_paths(run, &[number], |trace, steps| explain_step(trace, steps[0]))
}

/// Takes the whole execution of a step for an error, as when it satisfies a litmus test's
/// condition, and finds the changes that forbid it.
pub fn explain_outcome(trace: &Trace, step: StepId) -> Explanation {
    let (number, message) = (trace.tree.number(step), "An unwanted outcome".into());
    let mut finding = Explanation::new(FindingKind::Error, number, message);
    let mut cursor = Cursor::default();
    let graph = cursor.seek(&trace.tree, step);
    match cause::flaw(trace, step, graph) {
        Some(flaw) => finding.note(flaw),
        None => cause::diagnose(&mut finding, &trace.run, graph, Failure::Whole),
    }
    finding
}

/// Loads the paths to some steps, and gives `explain` a trace that holds them, with their handles.
/// Its findings are those that it would have for the whole trace.
pub fn explain_paths(
    run: &impl Exploration,
    numbers: &[u64],
    explain: impl Fn(&Trace, &[StepId]) -> Vec<Explanation>,
) -> Result<Vec<Explanation>, Error> {
    if numbers.is_empty() {
        return Ok(Vec::new());
    }
    let summary = run.summary();
    let mut trace = match summary.run.vocabulary().has_operations {
        true => operations::paths_with_contrasts(run, numbers, &Progress::default())?,
        false => run.paths_to(numbers)?,
    };
    let handle = |&number: &u64| loaded_step(&trace.tree, number);
    let steps: Vec<_> = numbers.iter().map(handle).collect();
    let findings = explain(&trace, &steps);
    let fixes = findings.iter().flat_map(|finding| &finding.fixes);
    let mut changes = fixes.flat_map(|fix| &fix.changes);
    let is_whole = trace.tree.unloaded_parts().is_empty();
    if is_whole
        || failed_cas::ignores_failure_orders(&trace.run)
        || !changes.any(|change| change.kind == ChangeKind::FailureOrder)
    {
        return Ok(findings);
    }
    // The advice for a compare-exchange that failed depends on its order for success, which
    // perhaps only other executions show.
    let events = run.events(&Progress::default())?;
    trace.to_mut().tree.import_events(&events);
    Ok(explain(&trace, &steps))
}

fn sort(findings: &mut [Explanation]) {
    findings.sort_by_key(|finding| {
        // The leaks of one execution are found in no particular order.
        let allocation = (finding.marks.first()).filter(|_| finding.kind == FindingKind::Leak);
        (finding.kind, finding.step, allocation.map(|at| at.event))
    });
}

fn explain_reports(
    run: &impl Exploration,
    summary: &Summary,
    is_wanted: impl Fn(&Report) -> bool,
) -> Result<Vec<Explanation>, Error> {
    let wanted = (summary.reports.iter()).filter(|(_, report)| is_wanted(report));
    let mut numbers: Vec<_> = wanted.map(|&(number, _)| number).collect();
    numbers.dedup();
    explain_paths(run, &numbers, |trace, steps| {
        let reports_at = |&step: &StepId| trace.tree.reports_at(step).map(move |at| (step, at));
        let reports = steps.iter().flat_map(reports_at);
        reported(trace, reports.filter(|(_, report)| is_wanted(report)))
    })
}

/// Each worker reports a warning anew; reports about the same lines are given once.
fn reported<'a>(
    trace: &Trace,
    reports: impl Iterator<Item = (StepId, &'a Report)>,
) -> Vec<Explanation> {
    let (mut cursor, mut seen) = (Cursor::default(), FxHashSet::default());
    let explain = |(step, report): (StepId, &'a Report)| {
        let graph = cursor.seek(&trace.tree, step);
        let mut sites = [report.event, report.conflicting].map(|pos| graph.get(pos?).map(site));
        sites.sort_unstable();
        seen.insert((report.is_error, &report.kind, &report.line, sites))
            .then(|| reports::explain(trace, graph, step, report))
    };
    reports.filter_map(explain).collect()
}

/// GenMC warns of unordered writes, and may later stop at the same ones.
fn drop_warnings_that_became_errors(findings: &mut Vec<Explanation>) {
    let gist = |finding: &Explanation| {
        (
            finding.message.clone(),
            BTreeSet::from_iter(finding.lines().into_iter().cloned()),
        )
    };
    let errors = findings
        .iter()
        .filter(|finding| finding.kind == FindingKind::Error);
    let errors: FxHashSet<_> = errors.map(gist).collect();
    findings
        .retain(|finding| finding.kind == FindingKind::Error || !errors.contains(&gist(finding)));
}

//! Compares the printed executions with GenMC's totals, to tell which of them it counted.

use super::Execution;
use super::remarks::Remarks;
use super::report::PrintedReport;
use crate::omissions::is_gap;
use crate::{End, Event, Pos, Sampling, Tables};

pub fn count(executions: &[Execution], end: End) -> u64 {
    executions.iter().filter(|at| at.leaf.end == end).count() as u64
}

/// `None` if the text shows a verification, or does not tell.
pub fn sampling(
    tables: &Tables,
    executions: &[Execution],
    reports: &[PrintedReport],
    remarks: &Remarks,
) -> Option<Sampling> {
    let is_pruned = |event: &Event| event.pos == Pos::new(0, 1) && is_gap(tables, event);
    let printed = executions.iter().filter_map(|at| at.events.first());
    let reported = reports.iter().filter_map(|at| at.events.as_ref()?.first());
    let mut first_events = printed.map(|&id| tables.event(id)).chain(reported);
    if remarks.is_random && first_events.any(is_pruned) {
        Some(Sampling::Pruned)
    } else if remarks.is_random {
        Some(Sampling::Random)
    } else if remarks.only_estimates {
        Some(Sampling::Estimate)
    } else {
        (remarks.estimation_failed).then_some(Sampling::BeforeVerification)
    }
}

/// Estimation prints its samples unmarked, ahead of the real executions. Returns a note.
pub fn leave_out(executions: &mut Vec<Execution>, remarks: &Remarks) -> Option<String> {
    if !remarks.estimates || remarks.only_estimates || executions.is_empty() {
        return None;
    }
    let samples = match remarks.estimation_failed {
        true => Some(executions.len()),
        false => remarks.samples.or_else(|| by_totals(executions, remarks)),
    };
    let Some(samples) = samples else {
        return Some(
            "the first graphs are random samples from GenMC's estimation, and cannot be told from \
             the executions; run GenMC with -disable-estimation"
                .into(),
        );
    };
    executions.drain(..samples.min(executions.len()));
    None
}

/// The real executions are the last ones that add up to the totals.
fn by_totals(executions: &[Execution], remarks: &Remarks) -> Option<usize> {
    // The blocked total then leaves out an unknown number of graphs.
    if executions.iter().any(|at| at.has_optional) {
        return None;
    }
    // Either flag for printing may have been left out.
    let wanted = |end, total| total * u64::from(count(executions, end) > 0);
    let mut complete = wanted(End::Complete, remarks.complete?);
    let mut blocked = wanted(End::Blocked, remarks.blocked);
    let mut first = executions.len();
    while complete > 0 || blocked > 0 {
        first = first.checked_sub(1)?;
        match executions[first].leaf.end {
            End::Complete => complete = complete.checked_sub(1)?,
            _ => blocked = blocked.saturating_sub(1),
        }
    }
    Some(first)
}

/// When GenMC revisits an optional block, it no longer counts the blocked execution that skipped it.
/// Marks as many of those as the text has beyond the total.
pub fn mark_superseded(executions: &mut [Execution], remarks: &Remarks) {
    if remarks.complete.is_some() {
        let excess = count(executions, End::Blocked).saturating_sub(remarks.blocked);
        let is_candidate = |at: &&mut Execution| at.has_optional && at.leaf.end == End::Blocked;
        let mut candidates: Vec<_> = executions.iter_mut().filter(is_candidate).collect();
        candidates.sort_by_key(|at| !at.skips_optional);
        candidates
            .into_iter()
            .take(excess as usize)
            .for_each(|execution| execution.leaf.end = End::Superseded);
    }
}

/// A note for each total that the graphs do not bear out.
pub fn disagreements(executions: &[Execution], remarks: &Remarks) -> Vec<String> {
    let Some(complete) = remarks.complete else {
        return Vec::new();
    };
    let totals = [
        (End::Complete, complete, "-print-exec-graphs"),
        (End::Blocked, remarks.blocked, "-print-blocked-execs"),
    ];
    let note = |(end, total, flag): (End, u64, &str)| {
        let (graphs, end) = (count(executions, end), end.name());
        let advice = match graphs {
            0 => format!("; GenMC prints them to standard error with {flag}"),
            _ => String::new(),
        };
        (graphs != total).then(|| {
            format!(
                "GenMC's total of {end} executions is {total}, but the text has {graphs}{advice}"
            )
        })
    };
    totals.into_iter().filter_map(note).collect()
}

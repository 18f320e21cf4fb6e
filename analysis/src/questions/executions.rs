//! Which steps are executions, and how far a trace's executions can be relied on.

use trace::{Leaf, Run, StepId, Summary, Trace, Tree};

/// Any leaf, but for the root of a trace in which nothing happened.
#[inline]
pub fn is_execution(tree: &Tree, step: StepId) -> bool {
    tree.is_leaf(step) && (step != StepId::ROOT || tree.leaf(step).is_some())
}

/// In a text log any leaf may be complete, so all of them count.
#[inline]
pub fn counts_as_complete(trace: &Trace, step: StepId) -> bool {
    trace.tree.ran_to_completion(step) || (!trace.run.has_ends() && is_execution(&trace.tree, step))
}

/// How an execution ended, in a word. A text log does not say.
pub fn ending(trace: &Trace, step: StepId) -> Option<&'static str> {
    ending_of(
        &trace.run,
        trace.tree.leaf(step),
        trace.tree.is_failing(step),
    )
}

pub fn ending_of(run: &Run, leaf: Option<Leaf>, is_failing: bool) -> Option<&'static str> {
    match leaf {
        _ if is_failing => Some("error"),
        Some(leaf) if !leaf.halted => Some(leaf.end.name()),
        _ => run.has_ends().then_some("unfinished"),
    }
}

/// Why the trace may hold other executions than the program has, beside what loading warns of.
pub fn caveats(summary: &Summary) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(sampling) = summary.run.sampling() {
        notes.push(sampling.caveat());
    } else if let Some((step, _)) = summary.reports.iter().find(|(_, report)| report.is_error) {
        let execution = summary.run.vocabulary().execution;
        notes.push(format!(
            "the run stopped at the error in step {step}, so the program may have more {execution}s"
        ));
    }
    notes
}

/// [`caveats`], for a question about the complete executions.
pub fn caveats_on_complete(summary: &Summary, complete: u64) -> Vec<String> {
    let (mut notes, vocabulary) = (caveats(summary), summary.run.vocabulary());
    let (execution, blocked) = (vocabulary.execution, summary.tally.blocked);
    if !summary.run.has_ends() {
        notes.push(
            "a text log does not say how its leaves ended, so all count as complete, even \
             blocked and inconsistent ones"
                .into(),
        );
    } else if complete == 0 {
        notes.push(format!("no {execution} ran to completion"));
    } else if blocked > 0 && vocabulary.blocks_only_in_deadlock {
        notes.push(format!(
            "the {execution}s that end in a deadlock are left out: {blocked}"
        ));
    }
    notes
}

//! Which steps are executions, and how far a trace's executions can be relied on.

use trace::{StepId, Trace, Tree};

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
    match trace.tree.leaf(step) {
        _ if trace.tree.is_failing(step) => Some("error"),
        Some(leaf) if !leaf.halted => Some(leaf.end.name()),
        _ => trace.run.has_ends().then_some("unfinished"),
    }
}

pub fn is_cut_short(trace: &Trace) -> bool {
    !trace.run.is_finished() || trace.warnings.iter().any(|warning| warning.is_loss())
}

/// Why the trace may hold other executions than the program has, beside what loading warns of.
pub fn caveats(trace: &Trace) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(sampling) = trace.run.sampling() {
        notes.push(sampling.caveat());
    } else if let Some(step) = trace.tree.failing_steps().first() {
        notes.push(format!(
            "the run stopped at the error in step {step}, so the program may have more executions"
        ));
    }
    notes
}

/// [`caveats`], for a question about the complete executions.
pub fn caveats_on_complete(trace: &Trace, complete: u64) -> Vec<String> {
    let mut notes = caveats(trace);
    if !trace.run.has_ends() {
        notes.push(
            "a text log does not say how its leaves ended, so all count as complete, even \
             blocked and inconsistent ones"
                .into(),
        );
    } else if complete == 0 {
        notes.push("no execution ran to completion".into());
    }
    notes
}

//! Finds the match that led to a failure, by setting it against an execution that passes.
//!
//! The tree is in preorder, so the passing executions that share most with a failing one are the
//! nearest before it and after it. All that share more with it fail too.

use super::phrases::{title, whose};
use crate::findings::{Explanation, MarkRole, words};
use crate::scan::scan_all;
use std::borrow::Cow;
use trace::{
    Cursor, Error, Event, Exploration, Graph, Progress, Slice, StepId, Topic, Trace, Tree,
};

/// Loads the paths to these steps, and to the nearest passing executions on both sides of each.
pub fn paths_with_contrasts<'a>(
    run: &'a impl Exploration,
    numbers: &[u64],
    progress: &Progress,
) -> Result<Cow<'a, Trace>, Error> {
    let mut nearest = vec![[None; 2]; numbers.len()];
    let passing = |slice: Slice| -> Vec<u64> {
        let tree = &slice.trace.tree;
        let steps = slice
            .own_steps()
            .filter(|&step| tree.ran_to_completion(step));
        steps.map(|step| tree.number(step)).collect()
    };
    scan_all(run, None, progress, passing, |passing| {
        for (number, [before, after]) in numbers.iter().zip(&mut nearest) {
            let (earlier, later) = passing.split_at(passing.partition_point(|at| at < number));
            *before = earlier.last().copied().or(*before);
            *after = after.or(later.first().copied());
        }
        Ok::<_, Error>(())
    })?;
    let others = nearest.into_iter().flatten().flatten();
    run.paths_to(&Vec::from_iter(others.chain(numbers.iter().copied())))
}

/// The first choice at which another execution differs.
struct Parting<'a> {
    choice: &'a Event,
    /// How many choices before it are the same in both.
    shared: usize,
    other: StepId,
    /// What the choice matches there.
    instead: String,
}

/// `tree` should come from [`paths_with_contrasts`], or be whole.
pub fn add(finding: &mut Explanation, tree: &Tree, graph: Graph, step: StepId) {
    let vocabulary = graph.tables().vocabulary();
    let (execution, wildcard, link) = (vocabulary.execution, vocabulary.choice, vocabulary.link);
    let mut choices: Vec<_> = graph.operations().collect();
    choices.retain(|(event, operation)| operation.is_choice && event.link.pos().is_some());
    choices.sort_by_key(|(_, operation)| operation.issued);
    let choices: Vec<_> = choices.into_iter().map(|(event, _)| event).collect();
    let own = format!("this is {execution} {}", ordinal(tree, step));
    if choices.is_empty() {
        return finding.note(format!("{own}, in which no {wildcard} has a {link}"));
    }
    let passes = |&other: &StepId| tree.ran_to_completion(other);
    let nearest = [
        (step.0 + 1..tree.step_count() as u32)
            .map(StepId)
            .find(passes),
        (0..step.0).map(StepId).rfind(passes),
    ];
    let partings = (nearest.iter().flatten()).filter_map(|&other| parting(tree, &choices, other));
    let Some(parting) = partings.max_by_key(|parting| parting.shared) else {
        let total = tree.total();
        let rest = match nearest {
            // Those that pass are not loaded.
            [None, None] if total.complete > total.failing => return finding.note(own),
            [None, None] => format!("no {execution} that was explored passes"),
            _ => format!("another passes with the same {}", vocabulary.links),
        };
        return finding.note(format!("{own}; {rest}"));
    };

    let Parting { choice, other, .. } = parting;
    let send = choice.link.pos().unwrap_or(choice.pos);
    let (receiver, sender) = (choice.pos.thread, graph.thread_title(send.thread));
    let label = format!(
        "{}'s {wildcard} ({}) matches {sender}",
        graph.thread_title(receiver),
        title(graph, choice)
    );
    finding.mark(graph, choice, MarkRole::Conflicting, label);
    if let Some(send) = graph.get(send).filter(|send| !finding.has_mark(send.pos)) {
        let label = format!("{sender} sends the message that the {wildcard} matches");
        finding.mark(graph, send, MarkRole::Link, label);
    }
    let agreement = match parting.shared {
        0 => String::new(),
        1 => format!("; the {wildcard} before it has the same {link} in both"),
        count => format!("; the {count} {wildcard}s before it have the same {link} in both"),
    };
    finding.note(format!(
        "{own}, in which the {wildcard} at {} matches {}",
        words::place(graph, choice),
        whose(graph, send)
    ));
    finding.note(format!(
        "{execution} {} (step {}) passes: there it {}{agreement}",
        ordinal(tree, other),
        tree.number(other),
        parting.instead
    ));
    (finding.help).extend(vocabulary.advice(Topic::Choice).map(String::from));
}

fn parting<'a>(tree: &Tree, choices: &[&'a Event], other: StepId) -> Option<Parting<'a>> {
    let mut cursor = Cursor::default();
    let graph = cursor.seek(tree, other);
    let link_there = |choice: &Event| graph.get(choice.pos).and_then(|same| same.link.pos());
    let shared = (choices.iter()).position(|choice| link_there(choice) != choice.link.pos())?;
    Some(Parting {
        choice: choices[shared],
        shared,
        other,
        instead: match link_there(choices[shared]) {
            Some(send) => format!("matches {}", whose(graph, send)),
            None => "matches nothing".into(),
        },
    })
}

/// A leaf's number among the executions, from 1, as the explorer prints it.
fn ordinal(tree: &Tree, leaf: StepId) -> u64 {
    let before = tree.tally(0..leaf.0);
    before.complete + before.blocked + 1
}

//! Names the loop of a run that would never have ended.
//!
//! Such a run has one endless execution, or ever longer ones. Either way some line repeats far more
//! often in its deepest execution than in those that ended early on.

use crate::questions::Line;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use trace::{Cursor, Graph, Source, StepId, Tree};

/// A loop with fewer rounds than this is never reported.
const MIN_ROUNDS: u64 = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loop {
    pub thread: u32,
    /// The function that the thread runs.
    pub function: Option<String>,
    /// The lines of the loop that make events, in order. There is at least one.
    pub lines: Vec<Line>,
    /// How often the busiest of them made the same kind of event.
    pub rounds: u64,
    /// The deepest step of the run.
    pub step: StepId,
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.lines.iter().map(Line::to_string).collect();
        let function = self.function.as_ref().map(|name| format!(" ({name})"));
        write!(
            f,
            "The loop at {} may never end: thread {}{} has gone round it {} times by step {}. \
             If it has no bound, give it one with GenMC's -unroll=N.",
            lines.join(", "),
            self.thread,
            function.unwrap_or_default(),
            self.rounds,
            self.step
        )
    }
}

pub fn endless(tree: &Tree) -> Option<Loop> {
    let (deepest, early) = deepest_steps(tree);
    let mut cursor = Cursor::default();
    let usual = early.map(|step| rounds(cursor.seek(tree, step)));
    let usual = usual.unwrap_or_default();
    let graph = cursor.seek(tree, deepest);
    let all = rounds(graph);
    // A line is suspect if it ran over a quarter more often than in the early execution.
    let is_growing = |key| {
        let rounds = all.get(&key).copied().unwrap_or(0);
        rounds >= MIN_ROUNDS && 4 * rounds > 5 * usual.get(&key).unwrap_or(&0)
    };
    // With no execution to compare with, only the thread that is running is suspect.
    let running = tree.delta(deepest).event.thread;
    let suspects = graph.threads().filter(|&t| early.is_some() || t == running);
    let candidates = suspects.filter_map(|thread| {
        let keys: Vec<_> = graph.thread(thread).map(|e| (thread, e.source)).collect();
        // Look only at recent events, since the thread may have finished other loops earlier.
        let recent = &keys[keys.len() / 2..];
        let latest = recent.iter().rfind(|&&key| is_growing(key))?;
        let body = recent.iter().skip_while(|&key| key != latest);
        let body = body.filter(|key| all.get(key).is_some_and(|&rounds| rounds > 2));
        let body: BTreeSet<_> = body.map(|&(_, source)| source).collect();
        let most = body.iter().map(|&source| all[&(thread, source)]).max()?;
        Some((most, Reverse(thread), body))
    });
    let (rounds, Reverse(thread), body) = candidates.max()?;
    let lines = body.iter().filter_map(|&at| Line::of(tree.tables(), at));
    Some(Loop {
        thread,
        function: graph.thread_name(thread).map(String::from),
        lines: BTreeSet::from_iter(lines).into_iter().collect(),
        rounds,
        step: deepest,
    })
}

/// The deepest step, and the deepest execution that ended in the first half of the run or else the
/// first that ended at all.
fn deepest_steps(tree: &Tree) -> (StepId, Option<StepId>) {
    let (mut deepest, mut early) = ((0, StepId::ROOT), None);
    let mut subtree_ends = Vec::new();
    for step in tree.steps() {
        while subtree_ends.pop_if(|end| *end <= step.0).is_some() {}
        subtree_ends.push(tree.subtree(step).end);
        let here = (subtree_ends.len(), step);
        deepest = deepest.max(here);
        if tree.leaf(step).is_some() && (early.is_none() || step.index() < tree.step_count() / 2) {
            early = early.max(Some(here));
        }
    }
    (deepest.1, early.map(|(_, step)| step))
}

/// How often each thread ran each line. The read and the write of one update are one round.
fn rounds(graph: Graph) -> FxHashMap<(u32, Source), u64> {
    let (mut by_kind, mut rounds) = (FxHashMap::default(), FxHashMap::default());
    for event in graph.events().filter(|event| event.source.is_known()) {
        let key = (event.pos.thread, event.source);
        let count = by_kind.entry((key, event.kind)).or_insert(0);
        *count += 1;
        let most = rounds.entry(key).or_insert(0);
        *most = u64::max(*most, *count);
    }
    rounds
}

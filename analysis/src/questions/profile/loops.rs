//! Names the loop of a run that would never have ended.
//!
//! Such a run has one endless execution, or ever longer ones. Either way some line repeats far more
//! often in its deepest execution than in those that ended early on.

use crate::questions::Line;
use crate::questions::executions::is_execution;
use crate::scan::loaded_step;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;
use trace::{Cursor, Error, Exploration, Graph, Slice, Source, StepId, Tree};

/// A loop with fewer rounds than this is never reported.
const MIN_ROUNDS: u64 = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EndlessLoop {
    pub thread: u32,
    /// The function that the thread runs.
    pub function: Option<String>,
    /// The lines of the loop that make events, in order. There is at least one.
    pub lines: Vec<Line>,
    /// How often the busiest of them made the same kind of event.
    pub rounds: u64,
    /// The number of the deepest step of the run.
    pub step: u64,
}

impl fmt::Display for EndlessLoop {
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

/// Compares the deepest step with an execution that ended early on.
fn endless(tree: &Tree, deepest: StepId, early: Option<StepId>) -> Option<EndlessLoop> {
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
    Some(EndlessLoop {
        thread,
        function: graph.thread_name(thread).map(String::from),
        lines: BTreeSet::from_iter(lines).into_iter().collect(),
        rounds,
        step: tree.number(deepest),
    })
}

/// Where a run that was cut short got to, as step numbers. Depths come before them.
#[derive(Default)]
pub struct Extremes {
    deepest: (usize, u64),
    first_ended: Option<u64>,
    /// Of the executions that ended in the first half of the run.
    deepest_early: Option<(usize, u64)>,
    /// The last execution that has no end.
    pub last_unfinished: Option<u64>,
}

impl Extremes {
    pub fn of(slice: &Slice, steps_of_run: u64) -> Self {
        let (tree, mut found) = (&slice.trace.tree, Self::default());
        let mut subtree_ends = Vec::new();
        for step in tree.steps() {
            while subtree_ends.pop_if(|end| *end <= step.0).is_some() {}
            subtree_ends.push(tree.subtree(step).end);
            if is_execution(tree, step) {
                let (number, has_ended) = (tree.number(step), tree.leaf(step).is_some());
                let here = (subtree_ends.len(), number);
                found.merge(Self {
                    deepest: here,
                    first_ended: has_ended.then_some(number),
                    deepest_early: (has_ended && number < steps_of_run / 2).then_some(here),
                    last_unfinished: (!has_ended).then_some(number),
                });
            }
        }
        found
    }

    pub fn merge(&mut self, later: Self) {
        self.deepest = self.deepest.max(later.deepest);
        self.first_ended = self.first_ended.or(later.first_ended);
        self.deepest_early = self.deepest_early.max(later.deepest_early);
        self.last_unfinished = later.last_unfinished.or(self.last_unfinished);
    }

    pub fn endless_loop(&self, run: &impl Exploration) -> Result<Option<EndlessLoop>, Error> {
        let deepest = self.deepest.1;
        let early = (self.deepest_early.map(|(_, step)| step)).or(self.first_ended);
        let trace = run.paths_to(&Vec::from_iter(early.into_iter().chain([deepest])))?;
        let step = |number| loaded_step(&trace.tree, number);
        Ok(endless(&trace.tree, step(deepest), early.map(step)))
    }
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

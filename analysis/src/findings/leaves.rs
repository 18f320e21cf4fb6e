//! Looks at how each execution ended, and groups what executions have in common.

use super::blocked::{self, Reason, Site, last_events, site};
use super::census::{Census, CensusPlan};
use super::{Explanation, FindingKind, deadlock, hang, leak, vacuous, words};
use crate::walk::{Observer, WalkPlan};
use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::{Mutex, PoisonError};
use trace::{
    Cursor, End, Error, Event, EventId, Exploration, Graph, Kind, Progress, Slice, StepId, Summary,
    Tables, Trace,
};

/// Each group's finding, with the number of its executions. `events` are all those of the run.
pub fn of_run(
    run: &impl Exploration,
    summary: &Summary,
    events: &Tables,
    progress: &Progress,
) -> Result<Vec<Explanation>, Error> {
    let (blocked, has_kills) = (summary.tally.blocked, has(events, Kind::ThreadKill));
    if blocked == 0 && !has_kills && !has(events, Kind::Malloc) {
        return Ok(Vec::new());
    }
    let (plan, firsts) = (CensusPlan::new(events), FirstSteps::default());
    let walk = WalkPlan::new(events, |id| plan.counts(id, blocked > 0).then_some(0));
    let examine = |Slice { trace, .. }: Slice| {
        let mut visitor = Visitor::new(&plan, Survey::new(trace, has_kills, &firsts));
        let is_counted = |step| matches!(trace.tree.end(step), Some(End::Complete | End::Blocked));
        walk.walk(&trace.tree, is_counted, &mut visitor);
        Ok(visitor.survey.groups)
    };
    let all = run.sum(Some(events), progress, examine, Groups::merge)?;
    Ok(all.counted_findings(blocked).collect())
}

pub fn of_step(trace: &Trace, step: StepId) -> Vec<Explanation> {
    let (tree, tables) = (&trace.tree, trace.tree.tables());
    let (plan, firsts) = (CensusPlan::new(tables), FirstSteps::default());
    let survey = Survey::new(trace, has(tables, Kind::ThreadKill), &firsts);
    let mut visitor = Visitor::new(&plan, survey);
    for event in visitor.cursor.seek(tree, step).ids() {
        visitor.census.count(event, 1);
    }
    visitor.reach(step);
    let groups = visitor.survey.groups.by_key.into_values();
    groups.filter_map(|group| group.finding).collect()
}

fn has(tables: &Tables, kind: Kind) -> bool {
    tables.events().any(|(_, event)| event.kind == kind)
}

/// What the executions of a group have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Deadlock(Vec<(Site, Option<Site>)>),
    Hang(Vec<Site>),
    /// With the thread.
    Blocked(u32, Reason, Site),
    Leak(Site),
    CutOff(Site),
}

struct Group {
    /// That of the first execution. A slice leaves it out if an earlier one has it.
    finding: Option<Explanation>,
    executions: u64,
    /// The last step that was counted.
    last: StepId,
    /// The threads that the first execution's message names.
    threads: Vec<u32>,
    has_other_threads: bool,
}

#[derive(Default)]
struct Groups {
    by_key: IndexMap<Key, Group, FxBuildHasher>,
    complete: u64,
}

impl Groups {
    fn merge(&mut self, later: Self) {
        self.complete += later.complete;
        for (key, more) in later.by_key {
            match self.by_key.entry(key) {
                Entry::Vacant(entry) => drop(entry.insert(more)),
                Entry::Occupied(entry) => {
                    let group = entry.into_mut();
                    group.executions += more.executions;
                    group.has_other_threads |=
                        more.has_other_threads || more.threads != group.threads;
                }
            }
        }
    }

    fn counted_findings(self, blocked: u64) -> impl Iterator<Item = Explanation> {
        self.by_key.into_values().filter_map(move |group| {
            let mut finding = group.finding?;
            let (total, noun) = match finding.kind {
                FindingKind::Leak => (self.complete, "complete execution"),
                FindingKind::Vacuous => (self.complete + blocked, "execution"),
                _ => (blocked, "blocked execution"),
            };
            let share = format!("{} of {}", group.executions, words::count(total, noun));
            finding.message += &match group.has_other_threads {
                true => format!("; these or other threads do so in {share}"),
                false => format!(", in {share}"),
            };
            finding.executions = Some(group.executions);
            Some(finding)
        })
    }
}

/// The number of each group's first step so far, in any slice. A finding may take a search for
/// fixes, so a slice looks here before it makes one.
#[derive(Default)]
struct FirstSteps(Mutex<FxHashMap<Key, u64>>);

impl FirstSteps {
    /// Returns whether this step is now the first.
    fn offer(&self, key: &Key, number: u64) -> bool {
        let mut firsts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first = firsts.entry(key.clone()).or_insert(number);
        *first = number.min(*first);
        *first == number
    }
}

/// Most executions need only the census, so the cursor is moved to the others alone.
struct Visitor<'a> {
    census: Census<'a>,
    cursor: Cursor,
    survey: Survey<'a>,
}

impl<'a> Visitor<'a> {
    fn new(plan: &'a CensusPlan, survey: Survey<'a>) -> Self {
        Self {
            census: Census::new(plan),
            cursor: Cursor::default(),
            survey,
        }
    }
}

impl Observer for Visitor<'_> {
    const NEEDS_RANKS: bool = false;

    #[inline]
    fn count(&mut self, event: EventId, _: u32, sign: i32) {
        self.census.count(event, sign);
    }

    fn reach(&mut self, step: StepId) {
        self.survey.visit(&self.census, &mut self.cursor, step);
    }
}

/// Groups the executions of one slice.
struct Survey<'a> {
    trace: &'a Trace,
    has_kills: bool,
    firsts: &'a FirstSteps,
    groups: Groups,
}

impl<'a> Survey<'a> {
    fn new(trace: &'a Trace, has_kills: bool, firsts: &'a FirstSteps) -> Self {
        Self {
            trace,
            has_kills,
            firsts,
            groups: Groups::default(),
        }
    }

    fn count(
        &mut self,
        key: Key,
        step: StepId,
        threads: &[u32],
        finding: impl FnOnce() -> Explanation,
    ) {
        let group = self.groups.by_key.entry(key).or_insert_with_key(|key| {
            let is_first = self.firsts.offer(key, self.trace.tree.number(step));
            Group {
                finding: is_first.then(finding),
                executions: 0,
                last: StepId::ROOT,
                threads: threads.to_vec(),
                has_other_threads: false,
            }
        });
        if std::mem::replace(&mut group.last, step) != step {
            group.executions += 1;
            group.has_other_threads |= group.threads != threads;
        }
    }

    fn visit(&mut self, census: &Census, cursor: &mut Cursor, step: StepId) {
        let Trace { tree, run, .. } = self.trace;
        let Some(leaf) = tree.leaf(step).filter(|leaf| !leaf.halted) else {
            return;
        };
        let is_complete = tree.ran_to_completion(step);
        if !is_complete && leaf.end != End::Blocked {
            return;
        }
        self.groups.complete += u64::from(is_complete);
        let mut is_cut = false;
        if self.has_kills {
            let graph = cursor.seek(tree, step);
            for kill in last_events(graph).filter(|last| last.kind == Kind::ThreadKill) {
                is_cut = true;
                let finding =
                    || vacuous::cut_off(graph, tree.number(step), kill, run.header.unroll);
                self.count(Key::CutOff(site(kill)), step, &[], finding);
            }
        }
        if !is_complete {
            return self.visit_blocked(census, cursor.seek(tree, step), step);
        }
        // A thread that was cut off had no chance to free. A printed graph names no allocation.
        if !is_cut && run.has_tree() {
            for site in census.leaking_sites() {
                self.count(Key::Leak(site), step, &[], || {
                    leak::finding(cursor.seek(tree, step), tree.number(step), site)
                });
            }
        }
    }

    fn visit_blocked(&mut self, census: &Census, graph: Graph, step: StepId) {
        let trace @ Trace { tree, run, .. } = self.trace;
        let waits: Vec<_> = blocked::waits(graph).collect();
        let is_stale = |read: &Event| census.is_stale(graph, read);
        let deadlocks = deadlock::find(graph, &waits, run.has_tree(), is_stale);
        for deadlock in &deadlocks {
            let finding = || deadlock.finding(graph, tree.number(step));
            self.count(
                Key::Deadlock(deadlock.key()),
                step,
                &deadlock.threads(),
                finding,
            );
        }
        if !deadlocks.is_empty() || tree.is_failing(step) {
            return;
        }
        if hang::is_hang(trace, step, graph, &waits, is_stale) {
            let finding = || hang::finding(trace, graph, step, &waits);
            return self.count(
                Key::Hang(hang::key(&waits)),
                step,
                &hang::threads(&waits),
                finding,
            );
        }
        // A join is only ever the consequence of something else.
        let only_joins = waits.iter().all(|wait| wait.reason == Reason::Join);
        for wait in (waits.iter()).filter(|wait| only_joins || wait.reason != Reason::Join) {
            let key = Key::Blocked(wait.thread(), wait.reason, site(wait.subject()));
            self.count(key, step, &[], || wait.finding(graph, tree.number(step)));
        }
    }
}

//! Goes through a trace once, and groups what its executions have in common.

use super::blocked::{self, Reason, Site, last_events, site};
use super::cause::{self, Failure};
use super::census::Census;
use super::{
    Explanation, FindingKind, deadlock, failed_cas, hang, leak, operations, reports, vacuous, words,
};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::collections::BTreeSet;
use trace::{Cursor, End, Event, Graph, Kind, Report, StepId, Trace};

/// How many events of complete executions are searched for races that GenMC misses.
const MAX_EVENTS_RECHECKED: usize = 2_000_000;

/// All findings, the gravest kind first. Time is linear in the trace.
pub fn explain(trace: &Trace) -> Vec<Explanation> {
    if !trace.run.vocabulary().has_memory {
        return operations::explain(trace);
    }
    let tree = &trace.tree;
    let mut survey = Survey::new(trace);
    let may_leak = |(_, event): (_, &Event)| event.kind == Kind::Malloc;
    if tree.total().blocked > 0
        || survey.has_kills
        || survey.events_to_recheck > 0
        || tree.tables().events().any(may_leak)
    {
        let mut census = Census::new(tree);
        for step in tree.steps().skip(1) {
            census.enter(tree, step);
            survey.visit(&census, step);
        }
    }
    let mut findings = reported(
        trace,
        tree.reports().iter().map(|(at, report)| (*at, report)),
    );
    findings.extend(survey.counted_findings());
    if tree.failing_steps().is_empty() {
        findings.splice(..0, vacuous::of_run(trace, &findings));
    } else {
        findings.retain(|finding| finding.kind != FindingKind::Vacuous);
    }
    findings.sort_by_key(|finding| (finding.kind, finding.step));
    findings
}

/// The findings of one step alone: its reports and, at a leaf, its waits and leaks.
pub fn explain_step(trace: &Trace, step: StepId) -> Vec<Explanation> {
    if !trace.run.vocabulary().has_memory {
        return operations::explain_step(trace, step);
    }
    let tree = &trace.tree;
    let mut findings = reported(trace, tree.reports_at(step).map(|report| (step, report)));
    if tree.leaf(step).is_some() {
        let mut path: Vec<_> = std::iter::successors(Some(step), |&at| tree.parent(at)).collect();
        path.pop();
        let (mut census, mut survey) = (Census::new(tree), Survey::new(trace));
        path.iter().rev().for_each(|&at| census.enter(tree, at));
        survey.visit(&census, step);
        findings.extend(survey.groups.into_values().map(|group| group.finding));
    }
    findings.sort_by_key(|finding| finding.kind);
    findings
}

/// Takes the whole execution of a step for an error, as when it satisfies a litmus test's
/// condition, and finds the changes that forbid it.
pub fn explain_outcome(trace: &Trace, step: StepId) -> Explanation {
    let mut finding = Explanation::new(FindingKind::Error, step, "An unwanted outcome".into());
    let mut cursor = Cursor::default();
    let graph = cursor.seek(&trace.tree, step);
    match cause::flaw(trace, step, graph) {
        Some(flaw) => finding.note(flaw),
        None => cause::diagnose(&mut finding, &trace.run, graph, Failure::Whole),
    }
    finding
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
    let mut findings: Vec<_> = reports.filter_map(explain).collect();
    // GenMC warns of unordered writes, and may later stop at the same ones.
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
    findings
}

/// What the executions of a group have in common.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Deadlock(Vec<(Site, Option<Site>)>),
    Hang(Vec<Site>),
    /// With the thread.
    Blocked(u32, Reason, Site),
    Leak(Site),
    CutOff(Site),
    HiddenRace([Option<Site>; 2]),
}

struct Group {
    /// That of the first execution.
    finding: Explanation,
    executions: u64,
    /// The last step that was counted.
    last: StepId,
    /// The threads that the finding's message names.
    threads: Vec<u32>,
    has_other_threads: bool,
}

struct Survey<'a> {
    trace: &'a Trace,
    has_kills: bool,
    events_to_recheck: usize,
    complete: u64,
    groups: IndexMap<Key, Group, FxBuildHasher>,
}

impl<'a> Survey<'a> {
    fn new(trace: &'a Trace) -> Self {
        let tables = trace.tree.tables();
        let may_hide_races =
            trace.tree.failing_steps().is_empty() && failed_cas::may_hide_races(&trace.run, tables);
        Self {
            trace,
            has_kills: tables
                .events()
                .any(|(_, event)| event.kind == Kind::ThreadKill),
            events_to_recheck: if may_hide_races {
                MAX_EVENTS_RECHECKED
            } else {
                0
            },
            complete: 0,
            groups: IndexMap::default(),
        }
    }

    fn count(
        &mut self,
        key: Key,
        step: StepId,
        threads: &[u32],
        finding: impl FnOnce() -> Explanation,
    ) {
        let group = self.groups.entry(key).or_insert_with(|| Group {
            finding: finding(),
            executions: 0,
            last: StepId::ROOT,
            threads: threads.to_vec(),
            has_other_threads: false,
        });
        if std::mem::replace(&mut group.last, step) != step {
            group.executions += 1;
            group.has_other_threads |= group.threads != threads;
        }
    }

    /// Each group's finding, with the number of its executions.
    fn counted_findings(self) -> impl Iterator<Item = Explanation> {
        let (complete, blocked) = (self.complete, self.trace.tree.total().blocked);
        self.groups.into_values().map(
            move |Group {
                      mut finding,
                      executions,
                      has_other_threads,
                      ..
                  }| {
                let (total, noun) = match finding.kind {
                    // The search for these may have stopped early.
                    FindingKind::Warning => return finding,
                    FindingKind::Leak => (complete, "complete execution"),
                    FindingKind::Vacuous => (complete + blocked, "execution"),
                    _ => (blocked, "blocked execution"),
                };
                let share = format!("{executions} of {}", words::count(total, noun));
                finding.message += &match has_other_threads {
                    true => format!("; these or other threads do so in {share}"),
                    false => format!(", in {share}"),
                };
                finding.executions = Some(executions);
                finding
            },
        )
    }

    fn visit(&mut self, census: &Census, step: StepId) {
        let Trace { tree, run, .. } = self.trace;
        let Some(leaf) = tree.leaf(step).filter(|leaf| !leaf.halted) else {
            return;
        };
        let is_complete = tree.ran_to_completion(step);
        if !is_complete && leaf.end != End::Blocked {
            return;
        }
        self.complete += u64::from(is_complete);
        let graph = census.graph(tree);
        let mut is_cut = false;
        if self.has_kills {
            for kill in last_events(graph).filter(|last| last.kind == Kind::ThreadKill) {
                is_cut = true;
                let finding = || vacuous::cut_off(graph, step, kill, run.header.unroll);
                self.count(Key::CutOff(site(kill)), step, &[], finding);
            }
        }
        if !is_complete {
            return self.visit_blocked(census, step);
        }
        // A thread that was cut off had no chance to free. A printed graph names no allocation.
        if !is_cut && run.has_tree() {
            for site in census.leaking_sites() {
                self.count(Key::Leak(site), step, &[], || {
                    leak::finding(graph, step, site)
                });
            }
        }
        if self.events_to_recheck > 0 {
            self.recheck(graph, step);
        }
    }

    fn recheck(&mut self, graph: Graph, step: StepId) {
        let run = &self.trace.run;
        self.events_to_recheck = self.events_to_recheck.saturating_sub(graph.ids().count());
        if let Some(race) = failed_cas::hidden_race(run, graph) {
            let key = Key::HiddenRace([race.0, race.1].map(|pos| graph.get(pos).map(site)));
            self.count(key, step, &[], || {
                failed_cas::explain_hidden_race(run, graph, step, race)
            });
        }
    }

    fn visit_blocked(&mut self, census: &Census, step: StepId) {
        let trace @ Trace { tree, run, .. } = self.trace;
        let graph = census.graph(tree);
        let waits: Vec<_> = blocked::waits(graph).collect();
        let is_stale = |read: &Event| census.is_stale(tree, read);
        let deadlocks = deadlock::find(graph, &waits, run.has_tree(), is_stale);
        for deadlock in &deadlocks {
            let finding = || deadlock.finding(graph, step);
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
        if hang::is_hang(run, graph, &waits, is_stale) {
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
            self.count(key, step, &[], || wait.finding(graph, step));
        }
    }
}

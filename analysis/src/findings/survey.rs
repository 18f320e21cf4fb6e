//! Goes through a trace once, and groups what its executions have in common.

use super::blocked::{self, Reason, Site, last_events, site};
use super::census::{Census, is_free};
use super::{Finding, FindingKind, MarkRole, deadlock, reports, words};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use trace::relations::Model;
use trace::{Cursor, End, Event, Graph, Kind, Report, StepId, Trace, Value};

/// All findings, the gravest kind first. Time is linear in the trace.
pub fn find(trace: &Trace) -> Vec<Finding> {
    let (tree, run) = (&trace.tree, &trace.run);
    let mut survey = Survey::new(trace);
    let may_leak = |(_, event): (_, &Event)| event.kind == Kind::Malloc;
    if tree.total().blocked > 0 || survey.has_kills || tree.tables().events().any(may_leak) {
        let mut census = Census::new(tree);
        for step in tree.steps().skip(1) {
            census.enter(tree, step);
            survey.visit(&census, step);
        }
    }
    let complete = survey.complete;
    let mut findings = reported(
        trace,
        tree.reports().iter().map(|(at, report)| (*at, report)),
    );
    findings.extend(
        survey
            .groups
            .into_values()
            .map(|(mut finding, executions)| {
                let (total, noun) = match finding.kind {
                    FindingKind::Leak => (complete, "complete execution"),
                    FindingKind::Vacuous => (complete + tree.total().blocked, "execution"),
                    _ => (tree.total().blocked, "blocked execution"),
                };
                finding.message += &format!(", in {executions} of {}", words::count(total, noun));
                finding.executions = Some(executions);
                finding
            }),
    );
    let has_failed = !tree.failing_steps().is_empty();
    let is_whole = run.is_finished() && !run.sample && run.has_ends() && run.has_tree();
    if has_failed {
        findings.retain(|finding| finding.kind != FindingKind::Vacuous);
    } else if is_whole && tree.total().complete == 0 {
        findings.insert(0, nothing_completes(trace, &findings));
    }
    findings.sort_by_key(|finding| (finding.kind, finding.step));
    findings
}

/// The findings of one step alone: its reports and, at a leaf, its waits and leaks.
pub fn at_step(trace: &Trace, step: StepId) -> Vec<Finding> {
    let tree = &trace.tree;
    let mut findings = reported(trace, tree.reports_at(step).map(|report| (step, report)));
    if tree.leaf(step).is_some() {
        let mut path: Vec<_> = std::iter::successors(Some(step), |&at| tree.parent(at)).collect();
        path.pop();
        let (mut census, mut survey) = (Census::new(tree), Survey::new(trace));
        path.iter().rev().for_each(|&at| census.enter(tree, at));
        survey.visit(&census, step);
        findings.extend(survey.groups.into_values().map(|(finding, _)| finding));
    }
    findings.sort_by_key(|finding| finding.kind);
    findings
}

/// Each worker reports a warning anew; reports about the same lines are given once.
fn reported<'a>(
    trace: &Trace,
    reports: impl Iterator<Item = (StepId, &'a Report)>,
) -> Vec<Finding> {
    let model = Model::named(&trace.run.header.model);
    let (mut cursor, mut seen) = (Cursor::default(), FxHashSet::default());
    let explain = |(step, report): (StepId, &'a Report)| {
        let graph = cursor.seek(&trace.tree, step);
        let mut sites = [report.event, report.conflicting].map(|pos| graph.get(pos?).map(site));
        sites.sort_unstable();
        seen.insert((report.is_error, &report.kind, &report.line, sites))
            .then(|| reports::explain(graph, model, step, report))
    };
    reports.filter_map(explain).collect()
}

fn nothing_completes(trace: &Trace, others: &[Finding]) -> Finding {
    let tree = &trace.tree;
    let first = |end| tree.steps().find(|&step| tree.end(step) == Some(end));
    let step = first(End::Blocked).or_else(|| first(End::Moot));
    let message = format!(
        "no execution is complete ({} blocked), so finding no error proves little",
        tree.total().blocked
    );
    let mut finding = Finding::new(FindingKind::Vacuous, step.unwrap_or_default(), message);
    let mut cursor = Cursor::default();
    let graph = cursor.seek(tree, finding.step);
    blocked::mark_all(&mut finding, graph);
    let is_cause =
        |other: &Finding| (other.kind, other.step) == (FindingKind::Deadlock, finding.step);
    if others.iter().any(is_cause) {
        finding.marks.truncate(1);
        finding.notes = vec!["this execution ends in a deadlock".into()];
    }
    finding
}

#[derive(PartialEq, Eq, Hash)]
enum Group {
    Deadlock(Vec<(Site, Option<Site>)>),
    Blocked(Reason, Site, bool),
    Leak(Site),
    CutOff(Site),
}

struct Survey<'a> {
    trace: &'a Trace,
    has_kills: bool,
    complete: u64,
    /// The finding of each group's first execution, and the number of its executions.
    groups: IndexMap<Group, (Finding, u64), FxBuildHasher>,
    /// The last step that counted for each group.
    counted: Vec<StepId>,
}

impl<'a> Survey<'a> {
    fn new(trace: &'a Trace) -> Self {
        let mut events = trace.tree.tables().events();
        Self {
            trace,
            has_kills: events.any(|(_, event)| event.kind == Kind::ThreadKill),
            complete: 0,
            groups: IndexMap::default(),
            counted: Vec::new(),
        }
    }

    fn count(&mut self, group: Group, step: StepId, finding: impl FnOnce() -> Finding) {
        let entry = self.groups.entry(group);
        let index = entry.index();
        let (_, executions) = entry.or_insert_with(|| (finding(), 0));
        self.counted
            .resize(self.counted.len().max(index + 1), StepId::ROOT);
        *executions += u64::from(std::mem::replace(&mut self.counted[index], step) != step);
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
                let finding = || cut_off(graph, step, kill, run.header.unroll);
                self.count(Group::CutOff(site(kill)), step, finding);
            }
        }
        if !is_complete {
            self.visit_blocked(census, step);
        } else if !is_cut && run.has_tree() {
            // A thread that was cut off had no chance to free. A printed graph names no allocation.
            for site in census.leaking_sites() {
                self.count(Group::Leak(site), step, || leak(graph, step, site));
            }
        }
    }

    fn visit_blocked(&mut self, census: &Census, step: StepId) {
        let Trace { tree, run, .. } = self.trace;
        let graph = census.graph(tree);
        let waits: Vec<_> = blocked::waits(graph).collect();
        let is_stale = |read: &Event| census.is_stale(tree, read);
        let deadlocks = deadlock::find(graph, &waits, run.has_tree(), is_stale);
        for deadlock in &deadlocks {
            let finding = || deadlock.finding(graph, step);
            self.count(Group::Deadlock(deadlock.key()), step, finding);
        }
        if !deadlocks.is_empty() || tree.is_failing(step) {
            return;
        }
        // A join is only ever the consequence of something else.
        let only_joins = waits.iter().all(|wait| wait.reason == Reason::Join);
        for wait in (waits.iter()).filter(|wait| only_joins || wait.reason != Reason::Join) {
            let is_stale = wait.read.is_some_and(is_stale);
            let group = Group::Blocked(wait.reason, site(wait.subject()), is_stale);
            self.count(group, step, || wait.finding(graph, step));
        }
    }
}

fn cut_off(graph: Graph, step: StepId, kill: &Event, unroll: Option<u32>) -> Finding {
    let by = unroll.map(|bound| format!(" by -unroll={bound}"));
    let message = format!("a thread is cut off{}", by.unwrap_or_default());
    let mut finding = Finding::new(FindingKind::Vacuous, step, message);
    finding.mark(graph, kill, MarkRole::CutOff, words::clause(graph, kill));
    let note = "nothing that the thread would do from here on was checked";
    finding.notes.push(note.into());
    let help = unroll.map(|_| "raise -unroll until no thread is cut off, if the loop has a bound");
    finding.help.extend(help.map(String::from));
    finding
}

fn leak(graph: Graph, step: StepId, at: Site) -> Finding {
    let frees = graph.events().filter(|event| is_free(event));
    let freed: FxHashSet<_> = frees.map(|free| free.object).collect();
    let mut finding = Finding::new(FindingKind::Leak, step, "memory is never freed".into());
    let allocations = graph.events().filter(|event| event.kind == Kind::Malloc);
    for leaked in allocations.filter(|event| site(event) == at && !freed.contains(&event.object)) {
        let size = match leaked.value {
            Value::Unsigned(bytes) => format!(" ({})", words::count(bytes, "byte")),
            _ => String::new(),
        };
        let label = words::clause(graph, leaked) + &size;
        finding.mark(graph, leaked, MarkRole::Allocation, label);
    }
    finding
}

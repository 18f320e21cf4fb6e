//! A finding, as plain data.

use super::cause::Failure;
use super::{CallStack, CycleEdge, Fix, words};
use crate::Line;
use indexmap::IndexSet;
use trace::relations::Edge;
use trace::{Event, Graph, Pos, Report, StepId, Tree, printable};

/// From the gravest to the least grave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FindingKind {
    Error,
    Deadlock,
    Vacuous,
    Leak,
    Warning,
    /// Why executions are blocked. Correct programs have these too.
    Blocked,
}

impl FindingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Deadlock => "deadlock",
            Self::Vacuous => "vacuous",
            Self::Leak => "leak",
            Self::Warning => "warning",
            Self::Blocked => "blocked",
        }
    }
}

/// The part that an event plays in a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkRole {
    /// Where GenMC's error or warning arose.
    Reported,
    /// The other event of that report.
    Conflicting,
    /// The best fix changes this write, or puts a fence next to it.
    NeedsRelease,
    /// The best fix changes this read, or puts a fence next to it.
    NeedsAcquire,
    /// The end of a weak rf edge that is strong enough, or another event on the way.
    Link,
    StaleRead,
    NewerWrite,
    /// The last read of a thread that fails or is blocked.
    LastRead,
    /// The write that such a read saw.
    SeenWrite,
    Waits,
    Holds,
    Assumption,
    Allocation,
    CutOff,
}

/// An event that a finding points at, with its place in the source.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceMarker {
    pub role: MarkRole,
    /// In the graph of the finding's step. A failed assertion has a line, but no event.
    pub event: Option<Pos>,
    /// The line of its site.
    pub line: Option<Line>,
    pub stack: CallStack,
    pub label: String,
}

impl SourceMarker {
    pub(super) fn new(graph: Graph, event: &Event, role: MarkRole, label: String) -> Self {
        Self {
            role,
            event: Some(event.pos),
            line: Line::of(graph, event),
            stack: CallStack::of_event(graph, event),
            label,
        }
    }

    /// For a report that has a place of its own, such as a failed assertion.
    pub(super) fn of_report(
        tree: &Tree,
        step: StepId,
        report: &Report,
        role: MarkRole,
        label: String,
    ) -> Self {
        let line = (report.line.clone()).map(|(file, line)| Line { file, line });
        let (stack, site) = (
            tree.report_stack(step, report),
            tree.report_site(step, report),
        );
        let stack = Some(CallStack::new(tree.tables(), stack, site))
            .filter(|stack| !stack.frames.is_empty());
        Self {
            role,
            event: None,
            stack: (stack.or_else(|| line.clone().map(CallStack::of_line))).unwrap_or_default(),
            line,
            label,
        }
    }
}

/// A finding: what went wrong, why, and what to change.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    pub kind: FindingKind,
    /// The number of the first step that shows it.
    pub step: u64,
    /// One line.
    pub message: String,
    /// The one to show first comes first.
    pub marks: Vec<SourceMarker>,
    /// The alternatives, best first. Each was checked to rule this execution out.
    pub fixes: Vec<Fix>,
    /// The best fix's [`chain`](Fix::chain).
    pub chain: Vec<Edge>,
    /// The best fix's [`cycle`](Fix::cycle).
    pub cycle: Vec<CycleEdge>,
    /// Where no ordering helps: what the threads share on the way to the failure, in an order
    /// in which they can run.
    pub interleaving: Vec<SourceMarker>,
    /// Why it happened.
    pub notes: Vec<String>,
    /// What to change: the advice of the best fix, or other advice.
    pub help: Vec<String>,
    /// How many executions it stands for, if it is a group.
    pub executions: Option<u64>,
    /// What the fixes were checked against.
    pub(super) failure: Option<Failure>,
}

impl Explanation {
    pub(super) fn new(kind: FindingKind, step: u64, message: String) -> Self {
        Self {
            kind,
            step,
            message,
            marks: Vec::new(),
            fixes: Vec::new(),
            chain: Vec::new(),
            cycle: Vec::new(),
            interleaving: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            executions: None,
            failure: None,
        }
    }

    /// An error or a warning, with the report's kind as its message.
    pub(super) fn of_report(step: u64, report: &Report) -> Self {
        let kind = match report.is_error {
            true => FindingKind::Error,
            false => FindingKind::Warning,
        };
        Self::new(kind, step, printable(&report.kind).into())
    }

    /// The lines of the marks, each once.
    pub fn lines(&self) -> Vec<&Line> {
        let lines = self.marks.iter().filter_map(|mark| mark.line.as_ref());
        lines.collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The events that a picture of it must show, by position: those of the marks, the chain and
    /// the cycle. The interleaving has more.
    pub fn events(&self) -> Vec<Pos> {
        let mut events: Vec<_> = self.marks.iter().filter_map(|mark| mark.event).collect();
        events.extend(self.chain.iter().flat_map(|edge| [edge.from, edge.to]));
        events.extend(self.cycle.iter().map(|edge| edge.from));
        events.sort_unstable();
        events.dedup();
        events
    }

    /// The fixes that a short list shows after the best, each with its index.
    pub fn alternatives(&self) -> impl Iterator<Item = (usize, &Fix)> {
        (self.fixes.iter().enumerate().skip(1)).filter(|(_, fix)| !fix.is_variation)
    }

    /// Whether it is about threads that spin for ever, and not about those that wait for mutexes.
    pub fn is_hang(&self) -> bool {
        self.kind == FindingKind::Deadlock && self.failure.is_some()
    }

    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(super) fn mark(&mut self, graph: Graph, event: &Event, role: MarkRole, label: String) {
        self.marks
            .push(SourceMarker::new(graph, event, role, label));
    }

    pub(super) fn has_mark(&self, event: Pos) -> bool {
        self.marks.iter().any(|mark| mark.event == Some(event))
    }

    /// Marks an event with what it does, unless it has a mark.
    pub(super) fn mention(&mut self, graph: Graph, event: &Event, role: MarkRole) {
        if !self.has_mark(event.pos) {
            self.mark(graph, event, role, words::with_ordering(graph, event));
        }
    }
}

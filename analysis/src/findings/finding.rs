//! A finding, as plain data.

use crate::Line;
use indexmap::IndexSet;
use trace::relations::Edge;
use trace::{Event, Graph, Pos, StepId};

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
    NeedsRelease,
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

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub role: MarkRole,
    /// In the graph of the finding's step. A failed assertion has a line, but no event.
    pub event: Option<Pos>,
    pub line: Option<Line>,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The first step that shows it.
    pub step: StepId,
    /// One line.
    pub message: String,
    /// The one to show first comes first.
    pub marks: Vec<Mark>,
    /// The po and rf edges that should have ordered two of the marked events.
    pub chain: Vec<Edge>,
    /// Why it happened.
    pub notes: Vec<String>,
    /// What to change.
    pub help: Vec<String>,
    /// How many executions it stands for, if it is a group.
    pub executions: Option<u64>,
}

impl Finding {
    pub(super) fn new(kind: FindingKind, step: StepId, message: String) -> Self {
        Self {
            kind,
            step,
            message,
            marks: Vec::new(),
            chain: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            executions: None,
        }
    }

    /// The lines of the marks, each once.
    pub fn lines(&self) -> Vec<&Line> {
        let lines = self.marks.iter().filter_map(|mark| mark.line.as_ref());
        lines.collect::<IndexSet<_>>().into_iter().collect()
    }

    pub(super) fn mark(&mut self, graph: Graph, event: &Event, role: MarkRole, label: String) {
        self.marks.push(Mark {
            role,
            event: Some(event.pos),
            line: Line::of(graph, event),
            label,
        });
    }

    pub(super) fn has_mark(&self, event: Pos) -> bool {
        self.marks.iter().any(|mark| mark.event == Some(event))
    }
}

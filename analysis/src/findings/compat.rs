//! What callers of release 0.1 use in place of [`Explanation`], which also has stacks and fixes.

use super::{Explanation, FindingKind, Line, MarkRole, SourceMarker, explain, explain_step};
use crate::scan::loaded_step;
use indexmap::IndexSet;
use trace::relations::Edge;
use trace::{Pos, StepId, Trace};

/// A [`SourceMarker`] without its stack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub role: MarkRole,
    pub event: Option<Pos>,
    pub line: Option<Line>,
    pub label: String,
}

/// A part of an [`Explanation`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    pub step: StepId,
    pub message: String,
    pub marks: Vec<Mark>,
    pub chain: Vec<Edge>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    pub executions: Option<u64>,
}

impl Finding {
    /// The lines of the marks, each once.
    pub fn lines(&self) -> Vec<&Line> {
        let lines = self.marks.iter().filter_map(|mark| mark.line.as_ref());
        lines.collect::<IndexSet<_>>().into_iter().collect()
    }
}

/// See [`explain`].
pub fn find(trace: &Trace) -> Vec<Finding> {
    convert(trace, explain(trace))
}

/// See [`explain_step`].
pub fn at_step(trace: &Trace, step: StepId) -> Vec<Finding> {
    convert(trace, explain_step(trace, step))
}

fn convert(trace: &Trace, all: Vec<Explanation>) -> Vec<Finding> {
    all.into_iter().map(|whole| finding(trace, whole)).collect()
}

fn finding(trace: &Trace, whole: Explanation) -> Finding {
    let mark = |marker: SourceMarker| Mark {
        role: marker.role,
        event: marker.event,
        line: marker.line,
        label: marker.label,
    };
    Finding {
        kind: whole.kind,
        step: loaded_step(&trace.tree, whole.step),
        message: whole.message,
        marks: whole.marks.into_iter().map(mark).collect(),
        chain: whole.chain,
        notes: whole.notes,
        help: whole.help,
        executions: whole.executions,
    }
}

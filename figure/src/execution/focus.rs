//! What a picture is about: the events, edges and fix of a finding.

use std::collections::BTreeMap;

use analysis::Line;
use analysis::findings::{Finding, MarkRole};
use trace::relations::EdgeKind;
use trace::{Pos, Trace};

use super::arrow_kind::ArrowKind;
use super::tile_kind::TileKind;

/// The default is about nothing, and gives a picture of the whole execution.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    pub(super) events: BTreeMap<Pos, Annotation>,
    pub(super) edges: Vec<(ArrowKind, Pos, Pos)>,
    pub(super) failure: Option<Failure>,
    /// Where GenMC's report arose. A list ends with it if it can.
    pub(super) last: Option<Pos>,
}

/// What is said about one event.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Annotation {
    pub kind: TileKind,
    /// Each mark's number in its finding, from 1, and its words.
    pub marks: Vec<(usize, String)>,
    /// Such as `relaxed → release`.
    pub fixes: Vec<String>,
    /// Such as `seq_cst fence`.
    pub fence_before: Option<String>,
    pub fence_after: Option<String>,
}

/// A failed assertion, which has a line but is no event.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Failure {
    pub thread: u32,
    pub number: usize,
    pub line: Option<Line>,
    pub words: String,
}

impl Focus {
    pub fn of(trace: &Trace, finding: &Finding) -> Focus {
        let reports = trace.tree.reports_at(finding.step);
        let last = reports.filter_map(|report| report.event).last();
        let mut focus = Focus {
            last,
            ..Focus::default()
        };
        for (mark, number) in finding.marks.iter().zip(1..) {
            if let Some(event) = mark.event {
                let annotation = focus.events.entry(event).or_default();
                annotation.kind = annotation.kind.max(tile_kind(mark.role));
                annotation.marks.push((number, mark.label.clone()));
            } else if let Some(last) = last {
                focus.failure = Some(Failure {
                    thread: last.thread,
                    number,
                    line: mark.line.clone(),
                    words: mark.label.clone(),
                });
            }
        }
        for edge in &finding.chain {
            let kind = match edge.kind {
                EdgeKind::Po => ArrowKind::Po,
                EdgeKind::Rf if edge.is_weak() => ArrowKind::WeakRf,
                EdgeKind::Rf => ArrowKind::Rf,
                EdgeKind::Create => ArrowKind::Create,
                EdgeKind::Join => ArrowKind::Join,
            };
            focus.add_edge(kind, edge.from, edge.to);
        }
        let marked = |role| {
            let mut marks = finding.marks.iter();
            marks.find(|mark| mark.role == role)?.event
        };
        for (kind, from, to) in [
            (
                ArrowKind::Conflict,
                MarkRole::Conflicting,
                MarkRole::Reported,
            ),
            (ArrowKind::Fr, MarkRole::StaleRead, MarkRole::NewerWrite),
        ] {
            if let Some((from, to)) = marked(from).zip(marked(to)) {
                focus.add_edge(kind, from, to);
            }
        }
        focus
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.failure.is_none()
    }

    /// The events that are never filtered out or folded, by position.
    pub fn events(&self) -> impl Iterator<Item = Pos> + '_ {
        self.events.keys().copied()
    }

    fn add_edge(&mut self, kind: ArrowKind, from: Pos, to: Pos) {
        for end in [from, to] {
            self.events.entry(end).or_default();
        }
        if !self.edges.contains(&(kind, from, to)) {
            self.edges.push((kind, from, to));
        }
    }
}

fn tile_kind(role: MarkRole) -> TileKind {
    use MarkRole::*;
    match role {
        Reported | Conflicting | StaleRead | Waits => TileKind::Failure,
        NeedsRelease | NeedsAcquire => TileKind::TooWeak,
        _ => TileKind::Involved,
    }
}

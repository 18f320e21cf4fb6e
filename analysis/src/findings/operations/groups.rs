//! Gathers the executions that have a finding in common.

use super::deadlock;
use crate::Line;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use trace::{Cursor, End, Graph, Report, StepId, Tree};

/// What a finding is about, whichever threads run into it.
#[derive(PartialEq, Eq, Hash)]
pub enum Subject {
    Deadlock(Vec<Option<Line>>),
    Report {
        kind: String,
        lines: [Option<Line>; 2],
    },
}

impl Subject {
    pub fn of_report(graph: Graph, report: &Report) -> Self {
        let line_at = |pos: Option<_>| Line::of(graph, graph.get(pos?)?);
        let own = (report.line.clone()).map(|(file, line)| Line { file, line });
        Self::Report {
            kind: report.kind.clone(),
            lines: [own.or(line_at(report.event)), line_at(report.conflicting)],
        }
    }

    fn of_deadlock(graph: Graph) -> Self {
        let culprits = deadlock::culprits(graph).into_iter();
        let mut lines: Vec<_> = culprits.map(|(event, _)| Line::of(graph, event)).collect();
        lines.sort_unstable();
        lines.dedup();
        Self::Deadlock(lines)
    }
}

pub struct Group {
    /// Step numbers.
    pub first: u64,
    last: u64,
    pub executions: u64,
}

/// In the order of their first steps.
#[derive(Default)]
pub struct Groups(IndexMap<Subject, Group, FxBuildHasher>);

impl Groups {
    /// `steps` rise.
    pub fn of(tree: &Tree, steps: impl Iterator<Item = StepId>) -> Self {
        let (mut groups, mut cursor) = (Self::default(), Cursor::default());
        for step in steps.filter(|&step| tree.is_leaf(step)) {
            let number = tree.number(step);
            for report in tree.reports_at(step) {
                groups.count(Subject::of_report(cursor.seek(tree, step), report), number);
            }
            if tree.end(step) == Some(End::Blocked) {
                groups.count(Subject::of_deadlock(cursor.seek(tree, step)), number);
            }
        }
        groups
    }

    /// Takes in the groups of later steps.
    pub fn append(&mut self, later: Self) {
        for (subject, group) in later.0 {
            let executions = group.executions;
            let known = self
                .0
                .entry(subject)
                .and_modify(|known| known.executions += executions);
            known.or_insert(group);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Subject, &Group)> {
        self.0.iter()
    }

    fn count(&mut self, subject: Subject, step: u64) {
        let group = self.0.entry(subject).or_insert(Group {
            first: step,
            last: step,
            executions: 1,
        });
        group.executions += u64::from(std::mem::replace(&mut group.last, step) != step);
    }
}

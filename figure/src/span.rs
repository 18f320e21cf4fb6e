//! Runs of steps that are drawn as one graph.

use std::ops::Range;

use trace::{StepId, StepKind, Tree};

/// The unbranched run of steps that one box stands for. The box shows the graph of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub first: StepId,
    pub last: StepId,
}

impl Span {
    /// The span that ends at `step`. Unless bookkeeping is shown, it starts at the latest step
    /// that added more than a bookkeeping event.
    pub fn up_to(tree: &Tree, step: StepId, bookkeeping: bool) -> Span {
        let mut first = step;
        while !bookkeeping && continues_chain(tree, first) && is_bookkeeping(tree, first) {
            first.0 -= 1;
        }
        Span { first, last: step }
    }

    pub fn steps(self) -> impl DoubleEndedIterator<Item = StepId> {
        self.range().map(StepId)
    }

    pub fn range(self) -> Range<u32> {
        self.first.0..self.last.0 + 1
    }

    /// The numbers of its steps, which stay the same whatever part of the run is loaded.
    pub fn numbers(self, tree: &Tree) -> Range<u64> {
        let first = tree.number(self.first);
        first..first + self.range().len() as u64
    }

    /// The step that a click on the box means: one with a report, a leaf, or the last real change.
    pub fn main_step(self, tree: &Tree) -> StepId {
        if has_report(tree, self.first) {
            return self.first;
        }
        let matters = |&step: &StepId| tree.is_leaf(step) || !is_bookkeeping(tree, step);
        self.steps().rfind(matters).unwrap_or(self.first)
    }
}

/// Whether `step` may share its parent's box: an extension, an only child, and with no report.
pub fn continues_chain(tree: &Tree, step: StepId) -> bool {
    tree.parent(step)
        .is_some_and(|parent| tree.subtree(parent).len() == tree.subtree(step).len() + 1)
        && tree.delta(step).kind == StepKind::Extension
        && !has_report(tree, step)
}

pub fn has_report(tree: &Tree, step: StepId) -> bool {
    tree.reports_at(step).next().is_some()
}

pub fn is_bookkeeping(tree: &Tree, step: StepId) -> bool {
    tree.delta(step)
        .puts()
        .all(|id| tree.tables().is_bookkeeping(id))
}

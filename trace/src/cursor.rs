//! Moves one graph about a tree.

use crate::{Checkpoint, EventId, Graph, Pos, Replay, StepId, Tree};

/// Starts at the root. A move costs the changes between the two steps, so visiting steps in order
/// is linear. Give one cursor the same tree every time.
#[derive(Debug, Clone, Default)]
pub struct Cursor {
    replay: Replay,
    /// The steps below the root, each with the log's state before it.
    path: Vec<(StepId, Checkpoint)>,
    descent: Vec<StepId>,
}

impl Cursor {
    #[inline]
    pub fn step(&self) -> StepId {
        self.path.last().map_or(StepId::ROOT, |&(step, _)| step)
    }

    /// 0 at the root.
    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// The steps from below the root down to the current one.
    pub fn path(&self) -> impl DoubleEndedIterator<Item = StepId> + '_ {
        self.path.iter().map(|&(step, _)| step)
    }

    #[inline]
    pub fn graph<'a>(&'a self, tree: &'a Tree) -> Graph<'a> {
        self.replay.graph(tree.tables())
    }

    /// Each position that the current step changed, with what the parent's graph has there.
    pub fn changed(&self) -> &[(Pos, Option<EventId>)] {
        self.path
            .last()
            .map_or(&[], |&(_, mark)| self.replay.edits_since(mark))
    }

    #[inline]
    pub fn seek<'a>(&'a mut self, tree: &'a Tree, target: StepId) -> Graph<'a> {
        let mut rewind_to = None;
        while !tree.subtree(self.step()).contains(&target.0)
            && let Some((_, mark)) = self.path.pop()
        {
            rewind_to = Some(mark);
        }
        if let Some(mark) = rewind_to {
            self.replay.rewind(tree.tables(), mark);
        }
        let ancestor = self.step();
        let lineage = std::iter::successors(Some(target), |&step| tree.parent(step));
        self.descent
            .extend(lineage.take_while(|&step| step != ancestor));
        while let Some(step) = self.descent.pop() {
            self.path.push((step, self.replay.mark()));
            self.replay.apply(tree.tables(), tree.delta(step));
        }
        self.graph(tree)
    }
}

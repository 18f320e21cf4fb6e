//! Folding a tree of which only a part is loaded.

use std::ops::Range;

use trace::{StepId, Tree};

use super::Folding;
use crate::tree::step_set::StepSet;

impl Folding {
    /// The placeholders that are not on show, but that an expansion is waiting for.
    /// Those on show are [`Node::is_awaited`](crate::Node::is_awaited).
    pub fn awaited(&self, tree: &Tree) -> Vec<StepId> {
        // The box of a step that was revealed may go on below it.
        let below = self.revealed.and_then(|step| {
            let mut children = tree.children(step);
            let only = children.next().filter(|_| children.next().is_none());
            only.filter(|&child| tree.unloaded(child).is_some())
        });
        let paused = self.openings.iter().flat_map(|opening| &opening.awaited);
        paused.copied().chain(below).collect()
    }

    /// Whether an expansion has paused at a placeholder.
    pub fn is_expanding(&self) -> bool {
        !self.openings.is_empty()
    }

    /// This folding of `old`, for `new`, which has other steps of the same run loaded. Expansions
    /// go on where they had paused. What is known of steps that `new` lacks is forgotten.
    pub fn carried_over(&self, old: &Tree, new: &Tree) -> Folding {
        let moved = |step: &StepId| new.step(old.number(*step));
        let moved_set = |set: &StepSet| {
            let mut moved = StepSet::default();
            for steps in set.ranges() {
                moved.set(steps_within(new, old.numbers(steps)), true);
            }
            moved
        };
        let moved_page = |(parent, first)| Some((moved(parent)?, moved(first)?));
        let mut folding = Folding {
            compact: self.compact,
            bookkeeping: self.bookkeeping,
            open: moved_set(&self.open),
            collapsed: self.collapsed.iter().filter_map(moved).collect(),
            hidden: moved_set(&self.hidden),
            focus: self.focus.iter().filter_map(moved).collect(),
            pages: (self.pages.as_ref()).map(|pages| pages.iter().filter_map(moved_page).collect()),
            openings: Vec::new(),
            revealed: None,
        };
        for part in new.unloaded_parts() {
            if folding.is_open(part.step) {
                folding.open.set(part.step.0..part.step.0 + 1, false);
            }
        }
        for part in old.unloaded_parts() {
            if (old.parent(part.step)).is_some_and(|parent| self.is_open(parent)) {
                folding.open_chains(new, steps_within(new, part.numbers.clone()));
            }
        }
        if let Some(step) = self.revealed.as_ref().and_then(moved) {
            folding.reveal(new, step);
        }
        for mut opening in self.openings.iter().cloned() {
            if let Some(first) = moved(&opening.first) {
                opening.first = first;
                folding.carry_out(new, opening);
            }
        }
        folding
    }

    /// `steps` are the subtrees of some siblings.
    fn open_chains(&mut self, tree: &Tree, mut steps: Range<u32>) {
        while !steps.is_empty() {
            let sibling = StepId(steps.start);
            self.open_chain(tree, sibling);
            steps.start = tree.subtree(sibling).end;
        }
    }
}

/// The steps and placeholders that lie wholly among these numbers.
fn steps_within(tree: &Tree, numbers: Range<u64>) -> Range<u32> {
    let past_all = tree.step_count() as u32;
    let start = (tree.step_or_placeholder(numbers.start)).map_or(past_all, |step| {
        step.0 + u32::from(tree.number(step) < numbers.start)
    });
    start..(tree.step_or_placeholder(numbers.end)).map_or(past_all, |step| step.0)
}

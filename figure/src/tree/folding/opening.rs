//! Opens a box's descendants breadth first, and pauses where they are not loaded yet.

use std::collections::VecDeque;

use trace::{StepId, Tree};

use super::Folding;
use crate::outcome::Outcome;
use crate::span::Span;

/// A tree or subtree of up to this many boxes opens whole.
const SMALL_TREE_BOXES: usize = 16;
/// About how many boxes of a larger one open at a time.
const BOXES_PER_OPENING: usize = 7;

/// An expansion that is under way. Going on with it in a tree that has more loaded ends in the same
/// boxes as if all had been loaded from the start.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Opening {
    /// The first step of the box.
    pub first: StepId,
    /// A small subtree opens whole, however many boxes that takes.
    is_whole_if_small: bool,
    boxes: usize,
    /// How many of them it has shown so far.
    added: usize,
    /// The placeholders at which it has paused.
    pub awaited: Vec<StepId>,
}

impl Opening {
    pub fn of_boxes(first: StepId, boxes: usize) -> Opening {
        Opening {
            first,
            is_whole_if_small: false,
            boxes,
            added: 0,
            awaited: Vec::new(),
        }
    }

    pub fn of_a_few(first: StepId) -> Opening {
        Opening {
            is_whole_if_small: true,
            ..Opening::of_boxes(first, BOXES_PER_OPENING)
        }
    }
}

impl Folding {
    /// Goes as far as the tree allows, and remembers the rest.
    pub(super) fn carry_out(&mut self, tree: &Tree, mut opening: Opening) {
        self.openings.retain(|other| other.first != opening.first);
        opening.awaited.clear();
        let opens_whole = match opening.is_whole_if_small {
            true => self.is_small(tree, opening.first),
            false => Ok(false),
        };
        match opens_whole {
            Ok(true) => self.open.set(tree.subtree(opening.first), true),
            Ok(false) => self.open_breadth_first(tree, &mut opening),
            Err(placeholder) => opening.awaited.push(placeholder),
        }
        if !opening.awaited.is_empty() {
            self.openings.push(opening);
        }
    }

    /// The error is a placeholder that has to be loaded before one can tell.
    pub(super) fn is_small(&self, tree: &Tree, first: StepId) -> Result<bool, StepId> {
        let subtree = tree.subtree(first);
        let (mut next, mut boxes) = (first, 0);
        while next.0 < subtree.end {
            if tree.unloaded(next).is_some() {
                // Each leaf takes a box.
                let ends = Outcome::counts(tree.tally(subtree));
                let leaves = ends.filter(|(outcome, _)| *outcome != Outcome::Error);
                let leaves: u64 = leaves.map(|(_, count)| count).sum();
                return (leaves > SMALL_TREE_BOXES as u64)
                    .then_some(false)
                    .ok_or(next);
            }
            if boxes == SMALL_TREE_BOXES {
                return Ok(false);
            }
            next = StepId(self.span_within(tree, next, u32::MAX).last.0 + 1);
            boxes += 1;
        }
        Ok(true)
    }

    fn open_breadth_first(&mut self, tree: &Tree, opening: &mut Opening) {
        let mut queue = VecDeque::from([self.open_chain(tree, opening.first)]);
        while let Some(&span) = queue.front() {
            let children = self.page(tree, span.last).children;
            let added = match self.is_collapsed(tree, span) {
                true => children.len(),
                false => 0,
            };
            if added > 0 && opening.added > 0 && opening.added + added > opening.boxes {
                return;
            }
            if children.iter().any(|&child| tree.unloaded(child).is_some()) {
                let room = opening.boxes.saturating_sub(opening.added);
                opening.awaited = self.placeholders_ahead(tree, queue, room);
                return;
            }
            queue.pop_front();
            opening.added += added;
            self.open.set(span.range(), true);
            queue.extend(
                children
                    .into_iter()
                    .map(|child| self.open_chain(tree, child)),
            );
        }
    }

    /// The placeholders that the next `room` boxes are likely to be in, so that they load together.
    fn placeholders_ahead(
        &self,
        tree: &Tree,
        mut queue: VecDeque<Span>,
        mut room: usize,
    ) -> Vec<StepId> {
        let mut ahead = Vec::new();
        while let Some(span) = queue.pop_front() {
            let children = self.page(tree, span.last).children.into_iter();
            let (unloaded, loaded): (Vec<_>, Vec<_>) =
                children.partition(|&child| tree.unloaded(child).is_some());
            ahead.extend(&unloaded);
            if !self.is_collapsed(tree, span) {
                queue.extend(loaded.into_iter().map(|child| self.span(tree, child)));
                continue;
            }
            // A placeholder at the end of a chain stands for at least two branches.
            room = room.saturating_sub(loaded.len() + 2 * unloaded.len());
            if room == 0 {
                break;
            }
        }
        ahead
    }
}

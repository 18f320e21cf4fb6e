//! Which steps are shown, and in which boxes. The tree itself never changes.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use trace::{StepId, Tree};

use super::step_set::StepSet;
use crate::span::{Span, continues_chain, has_report, is_bookkeeping};

/// A tree or subtree of up to this many boxes opens whole.
const SMALL_TREE_BOXES: usize = 16;
/// About how many boxes of a larger one open at a time.
const BOXES_PER_OPENING: usize = 7;
/// The children of one step that are shown at a time. A list of executions has thousands.
const CHILDREN_PER_PAGE: usize = 100;

/// The children of a step that are on show, and the steps under those before and after them.
pub(crate) struct ChildPage {
    pub before: Range<u32>,
    pub children: Vec<StepId>,
    pub after: Range<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Folding {
    /// Folds each unbranched chain of extensions into one box.
    pub compact: bool,
    /// Gives steps that only add a bookkeeping event boxes of their own, and shows such events.
    pub bookkeeping: bool,
    /// The steps whose children are shown, unless they or an ancestor are `collapsed`.
    open: StepSet,
    collapsed: FxHashSet<StepId>,
    hidden: StepSet,
    /// The roots of the subtrees that were singled out, innermost last.
    focus: Vec<StepId>,
    /// Which page of a step's children is shown, if not the first. `None` shows them all.
    pages: Option<FxHashMap<StepId, usize>>,
}

impl Folding {
    /// The whole subtree of `root`, however large.
    pub fn all_below(tree: &Tree, root: StepId) -> Folding {
        let mut folding = Folding::default();
        folding.open.set(tree.subtree(root), true);
        folding.focus.extend(tree.parent(root).map(|_| root));
        folding
    }

    /// A small tree whole; a large one compact, and collapsed but for the path to its first error.
    pub fn readable(tree: &Tree) -> Folding {
        let mut folding = Folding {
            pages: Some(FxHashMap::default()),
            ..Folding::default()
        };
        // Operations are added in an order of the explorer's own, so only the branches matter.
        let has_operations = !tree.tables().vocabulary().has_memory;
        folding.compact = has_operations || !folding.is_small(tree, StepId::ROOT);
        folding.open_a_few(tree, StepId::ROOT);
        if let Some(&error) = tree.failing_steps().first() {
            folding.reveal(tree, error);
        }
        folding
    }

    /// The step at the left of the picture.
    pub fn root(&self) -> StepId {
        self.focus.last().copied().unwrap_or_default()
    }

    /// The box that starts at `first`.
    pub fn span(&self, tree: &Tree, first: StepId) -> Span {
        self.span_within(tree, first, self.open.first_missing(first.0))
    }

    /// Whether the box has descendants that are not shown.
    pub fn is_collapsed(&self, tree: &Tree, span: Span) -> bool {
        let is_open =
            self.open.covers(span.last.0..span.last.0 + 1) && !self.collapsed.contains(&span.last);
        !is_open && !tree.is_leaf(span.last)
    }

    /// Collapses or expands a box's descendants. Collapses among them are remembered.
    pub fn toggle_children(&mut self, tree: &Tree, span: Span) {
        if !self.is_collapsed(tree, span) {
            self.collapsed.insert(span.last);
            return;
        }
        self.collapsed.remove(&span.last);
        if !self.open.covers(span.last.0..span.last.0 + 1) {
            self.open_a_few(tree, span.first);
        }
    }

    /// Expands everything below a box, breadth first, until about `boxes` more are shown.
    pub fn expand_below(&mut self, tree: &Tree, span: Span, boxes: usize) {
        let below = tree.subtree(span.first);
        self.collapsed.retain(|step| !below.contains(&step.0));
        self.open_breadth_first(tree, span.first, boxes);
    }

    /// Hides all but the subtree of a box, or undoes that.
    pub fn toggle_focus(&mut self, span: Span) {
        if span.first == self.root() {
            self.focus.pop();
        } else {
            self.focus.push(span.first);
        }
    }

    /// Whether the graphs of all these steps are hidden.
    pub fn is_hidden(&self, steps: Range<u32>) -> bool {
        self.hidden.covers(steps)
    }

    /// Hides the graphs of these steps, or shows them if all are hidden.
    pub fn toggle_hidden(&mut self, steps: Range<u32>) {
        self.hidden.set(steps.clone(), !self.is_hidden(steps));
    }

    /// Expands just enough for `step` to have a box.
    pub fn reveal(&mut self, tree: &Tree, step: StepId) {
        self.focus
            .retain(|&root| tree.subtree(root).contains(&step.0));
        let mut child = step;
        while let Some(parent) = tree.parent(child).filter(|_| child != self.root()) {
            self.collapsed.remove(&parent);
            self.open.set(parent.0..parent.0 + 1, true);
            if tree.subtree(parent).len() > tree.subtree(child).len() + 1 {
                let rank = tree
                    .children(parent)
                    .take_while(|&sibling| sibling != child)
                    .count();
                if let Some(pages) = &mut self.pages {
                    pages.insert(parent, rank / CHILDREN_PER_PAGE);
                }
                for sibling in self.page(tree, parent).children {
                    self.open_chain(tree, sibling);
                }
            }
            child = parent;
        }
    }

    pub(crate) fn page(&self, tree: &Tree, parent: StepId) -> ChildPage {
        let (skipped, shown) = match &self.pages {
            Some(pages) => (
                pages
                    .get(&parent)
                    .map_or(0, |page| page * CHILDREN_PER_PAGE),
                CHILDREN_PER_PAGE,
            ),
            None => (0, usize::MAX),
        };
        let children: Vec<_> = tree.children(parent).skip(skipped).take(shown).collect();
        let Range { start, end } = tree.subtree(parent);
        ChildPage {
            before: start + 1..children.first().map_or(end, |first| first.0),
            after: children.last().map_or(end, |&last| tree.subtree(last).end)..end,
            children,
        }
    }

    fn bookkeeping_folds(&self, tree: &Tree, step: StepId) -> bool {
        !self.bookkeeping && is_bookkeeping(tree, step)
    }

    /// The box that starts at `first`, if the steps before `closed` are open.
    fn span_within(&self, tree: &Tree, first: StepId, closed: u32) -> Span {
        // A report is about its own step's graph, so its box takes in no further change.
        let compact = self.compact && !has_report(tree, first);
        let mut last = first;
        while !tree.is_leaf(last) {
            let next = StepId(last.0 + 1);
            let chains = || compact && last.0 < closed && !self.collapsed.contains(&last);
            if !(continues_chain(tree, next) && (chains() || self.bookkeeping_folds(tree, next))) {
                break;
            }
            last = next;
        }
        Span { first, last }
    }

    /// Makes the box at `first` as long as it can be.
    fn open_chain(&mut self, tree: &Tree, first: StepId) -> Span {
        let span = self.span_within(tree, first, u32::MAX);
        self.open.set(span.first.0..span.last.0, true);
        span
    }

    fn is_small(&self, tree: &Tree, first: StepId) -> bool {
        let mut next = first.0;
        (0..SMALL_TREE_BOXES).any(|_| {
            next = self.span_within(tree, StepId(next), u32::MAX).last.0 + 1;
            next == tree.subtree(first).end
        })
    }

    fn open_a_few(&mut self, tree: &Tree, first: StepId) {
        if self.is_small(tree, first) {
            self.open.set(tree.subtree(first), true);
        } else {
            self.open_breadth_first(tree, first, BOXES_PER_OPENING);
        }
    }

    fn open_breadth_first(&mut self, tree: &Tree, first: StepId, boxes: usize) {
        let mut added = 0;
        let mut queue = VecDeque::from([self.open_chain(tree, first)]);
        while let Some(span) = queue.pop_front() {
            let children = self.page(tree, span.last).children;
            if self.is_collapsed(tree, span) {
                if added > 0 && added + children.len() > boxes {
                    break;
                }
                added += children.len();
            }
            self.open.set(span.range(), true);
            queue.extend(
                children
                    .into_iter()
                    .map(|child| self.open_chain(tree, child)),
            );
        }
    }
}

//! Which steps are shown, and in which boxes. The tree itself never changes.

mod opening;
mod partial;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use trace::{StepId, Tree};

use self::opening::Opening;
use super::step_set::StepSet;
use crate::span::{Span, continues_chain, has_report, is_bookkeeping};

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
    /// The child that a step's page starts with, if not its first. `None` shows all children.
    pages: Option<FxHashMap<StepId, StepId>>,
    /// The expansions that wait for steps to be loaded.
    openings: Vec<Opening>,
    /// In a partial tree, the step to keep on show while those around it are loaded.
    revealed: Option<StepId>,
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
        let has_operations = tree.tables().vocabulary().has_operations;
        folding.compact = has_operations || folding.is_small(tree, StepId::ROOT) != Ok(true);
        folding.carry_out(tree, Opening::of_a_few(StepId::ROOT));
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
        let is_open = self.is_open(span.last) && !self.collapsed.contains(&span.last);
        !is_open && !tree.is_leaf(span.last)
    }

    /// Collapses or expands a box's descendants. Collapses among them are remembered.
    pub fn toggle_children(&mut self, tree: &Tree, span: Span) {
        if !self.is_collapsed(tree, span) {
            self.collapsed.insert(span.last);
            let below = tree.subtree(span.first);
            (self.openings).retain(|opening| !below.contains(&opening.first.0));
            self.revealed.take_if(|step| below.contains(&step.0));
            return;
        }
        self.collapsed.remove(&span.last);
        if !self.is_open(span.last) {
            self.carry_out(tree, Opening::of_a_few(span.first));
        }
    }

    /// Expands everything below a box, breadth first, until about `boxes` more are shown.
    pub fn expand_below(&mut self, tree: &Tree, span: Span, boxes: usize) {
        let below = tree.subtree(span.first);
        self.collapsed.retain(|step| !below.contains(&step.0));
        self.carry_out(tree, Opening::of_boxes(span.first, boxes));
    }

    /// Hides all but the subtree of a box, or undoes that.
    pub fn toggle_focus(&mut self, span: Span) {
        self.revealed = None;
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
        self.revealed = Some(step).filter(|_| !tree.unloaded_parts().is_empty());
        self.focus
            .retain(|&root| tree.subtree(root).contains(&step.0));
        let mut child = step;
        while let Some(parent) = tree.parent(child).filter(|_| child != self.root()) {
            self.collapsed.remove(&parent);
            self.open.set(parent.0..parent.0 + 1, true);
            if tree.subtree(parent).len() > tree.subtree(child).len() + 1 {
                self.turn_page(tree, parent, child);
                for sibling in self.page(tree, parent).children {
                    self.open_chain(tree, sibling);
                }
            }
            child = parent;
        }
    }

    /// Turns to the page that has `child`.
    fn turn_page(&mut self, tree: &Tree, parent: StepId, child: StepId) {
        let Some(pages) = &mut self.pages else { return };
        let siblings = tree.children(parent);
        let siblings: Vec<_> = siblings.take_while(|&sibling| sibling <= child).collect();
        if siblings.len() <= CHILDREN_PER_PAGE {
            pages.remove(&parent);
            return;
        }
        // To count pages from the first child, all that lie between would have to be loaded.
        let mut runs = siblings.rsplit(|&sibling| tree.unloaded(sibling).is_some());
        let page = (runs.next()).and_then(|loaded| loaded.chunks(CHILDREN_PER_PAGE).last());
        pages.insert(parent, page.map_or(child, |page| page[0]));
    }

    pub(crate) fn page(&self, tree: &Tree, parent: StepId) -> ChildPage {
        let (first, shown) = match &self.pages {
            Some(pages) => (pages.get(&parent).copied(), CHILDREN_PER_PAGE),
            None => (None, usize::MAX),
        };
        let children = (tree.children(parent)).skip_while(|&child| Some(child) < first);
        let children: Vec<_> = children.take(shown).collect();
        let Range { start, end } = tree.subtree(parent);
        ChildPage {
            before: start + 1..children.first().map_or(end, |first| first.0),
            after: children.last().map_or(end, |&last| tree.subtree(last).end)..end,
            children,
        }
    }

    fn is_open(&self, step: StepId) -> bool {
        self.open.covers(step.0..step.0 + 1)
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
}

//! Drawings of trees. One that is too large is refused before it is drawn.

use crate::{Error, MAX_SHAPES, TOO_MANY_SHAPES};
use figure::{Drawing, Folding, Layout, TreeLayouter, TreeStyle};
use trace::{StepId, Tree};

pub const MAX_BOXES: usize = 5_000;
const TOO_MANY_BOXES: Error = Error::TooLarge {
    limit: MAX_BOXES,
    unit: "boxes",
};

#[derive(Debug, Clone, Default)]
pub struct Subtree {
    pub root: StepId,
    /// Boxes this far below the root are collapsed.
    pub depth: Option<usize>,
    /// Folds each unbranched chain of extensions into one box.
    pub compact: bool,
    /// Shows only the numbers of the steps.
    pub hide_graphs: bool,
    pub style: TreeStyle,
}

pub fn subtree_drawing(tree: &Tree, part: &Subtree) -> Result<Drawing, Error> {
    let mut folding = Folding::all_below(tree, part.root);
    (folding.compact, folding.bookkeeping) = (part.compact, part.style.graph.bookkeeping);
    if part.hide_graphs {
        folding.toggle_hidden(tree.subtree(part.root));
    }
    let (mut pending, mut boxes) = (vec![(part.root, 0)], 0);
    while let Some((first, depth)) = pending.pop() {
        boxes += 1;
        let span = folding.span(tree, first);
        if part.depth != Some(depth) {
            let children = tree.children(span.last).take(MAX_BOXES);
            pending.extend(children.map(|child| (child, depth + 1)));
        } else if !tree.is_leaf(span.last) {
            folding.toggle_children(tree, span);
        }
        if boxes + pending.len() > MAX_BOXES {
            return Err(TOO_MANY_BOXES);
        }
    }
    let mut layouter = TreeLayouter::default();
    let layout = layouter.layout(tree, &folding, &part.style);
    layout_drawing(tree, &mut layouter, &layout)
}

/// What a window shows. `layout` must be the layouter's latest.
pub fn layout_drawing(
    tree: &Tree,
    layouter: &mut TreeLayouter,
    layout: &Layout,
) -> Result<Drawing, Error> {
    if layout.nodes.len() > MAX_BOXES {
        return Err(TOO_MANY_BOXES);
    }
    layouter
        .whole_tree(tree, layout, MAX_SHAPES)
        .ok_or(TOO_MANY_SHAPES)
}

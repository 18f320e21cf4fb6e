//! Drawings of trees. One that is too large is refused before it is drawn.

use crate::{Error, MAX_SHAPES, TOO_MANY_SHAPES};
use figure::{Drawing, Folding, Layout, TreeLayouter, TreeStyle};
use std::sync::Arc;
use trace::{StepId, Store, Trace, Tree, Wanted};

pub const MAX_BOXES: usize = 5_000;
/// A part that is no larger is loaded at once, and not level by level.
const STEPS_LOADED_WHOLE: u64 = 2_000;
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
    let (folding, _) = fold(tree, part)?;
    let mut layouter = TreeLayouter::default();
    let layout = layouter.layout(tree, &folding, &part.style);
    layout_drawing(tree, &mut layouter, &layout)
}

/// Loads what [`subtree_drawing`] needs to draw or to refuse the subtree of the step with this
/// number, and makes that step the root of `part`.
pub fn load_subtree(
    store: &Store,
    root: u64,
    part: &mut Subtree,
) -> Result<Arc<Trace>, trace::Error> {
    let (mut trace, mut wanted) = (store.load_paths(&[root])?, Wanted::default());
    wanted.whole_up_to = STEPS_LOADED_WHOLE;
    loop {
        let tree = &trace.tree;
        part.root = tree.step(root).unwrap_or_default();
        let mut placeholders = fold(tree, part).map_or(Vec::new(), |(_, shown)| shown);
        // Even a root that is collapsed shows its chain.
        let children = tree.children(part.root).take(1);
        placeholders.extend(children.filter(|&child| tree.unloaded(child).is_some()));
        wanted.open = placeholders.iter().map(|&at| tree.number(at)).collect();
        if wanted.open.is_empty() {
            return Ok(trace);
        }
        trace = store.load_more(&trace, &wanted)?;
    }
}

/// Also returns the placeholders among the boxes.
fn fold(tree: &Tree, part: &Subtree) -> Result<(Folding, Vec<StepId>), Error> {
    let ends = tree.tally(tree.subtree(part.root));
    if part.depth.is_none() && ends.complete + ends.blocked > MAX_BOXES as u64 {
        return Err(TOO_MANY_BOXES);
    }
    let mut folding = Folding::all_below(tree, part.root);
    (folding.compact, folding.bookkeeping) = (part.compact, part.style.graph.bookkeeping);
    if part.hide_graphs {
        folding.toggle_hidden(tree.subtree(part.root));
    }
    let (mut pending, mut boxes, mut placeholders) = (vec![(part.root, 0)], 0, Vec::new());
    while let Some((first, depth)) = pending.pop() {
        boxes += 1;
        placeholders.extend(tree.unloaded(first).map(|_| first));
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
    Ok((folding, placeholders))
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

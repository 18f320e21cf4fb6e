//! Scenes of trees. One that is too large is refused before it is drawn.

use crate::{Error, check_shapes};
use figure::{Drafter, Folding, Layout, Scene, Transform, TreeStyle};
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

pub fn subtree(tree: &Tree, part: &Subtree) -> Result<Scene, Error> {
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
    let mut drafter = Drafter::default();
    let layout = drafter.layout(tree, &folding, &part.style);
    visible_tree(tree, &mut drafter, &layout)
}

/// What a window shows. `layout` must be the drafter's latest.
pub fn visible_tree(tree: &Tree, drafter: &mut Drafter, layout: &Layout) -> Result<Scene, Error> {
    if layout.nodes.len() > MAX_BOXES {
        return Err(TOO_MANY_BOXES);
    }
    let mut scene = Scene::default();
    for node in &layout.nodes {
        scene.append(layout.edge(node), Transform::IDENTITY);
    }
    for node in &layout.nodes {
        scene.append(drafter.scene(tree, node), layout.placement(node));
        check_shapes(&scene)?;
    }
    Ok(scene)
}

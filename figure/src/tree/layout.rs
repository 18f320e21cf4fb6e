//! The visible tree: which boxes there are, and where.

use std::ops::Range;

use trace::StepId;

use super::edges::edge_stroke;
use crate::geometry::{Point, Rect, Transform, point};
use crate::graph::style::GraphStyle;
use crate::outcome::Outcome;
use crate::scene::{Scene, s_curve};
use crate::span::Span;
use crate::text::LABEL;

#[derive(Clone, Debug, PartialEq)]
pub struct TreeStyle {
    /// The least space between two boxes.
    pub margin: f64,
    /// The font size of event labels. Boxes scale with it; margins do not.
    pub text_size: f64,
    /// Whether bookkeeping events are shown is up to the [`crate::Folding`].
    pub graph: GraphStyle,
}

impl Default for TreeStyle {
    fn default() -> TreeStyle {
        TreeStyle {
            margin: 20.0,
            text_size: LABEL,
            graph: GraphStyle {
                excerpt: true,
                ..GraphStyle::default()
            },
        }
    }
}

/// A box, or a stub for siblings that are too many to show or not loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    /// An index into [`Layout::nodes`].
    pub parent: Option<usize>,
    /// One past the index of its last descendant.
    pub subtree_end: usize,
    pub is_stub: bool,
    /// The stub is a placeholder, whose steps will get boxes once they are loaded.
    pub is_awaited: bool,
    /// The box is there, but not its graph.
    pub is_hidden: bool,
    pub is_revisit: bool,
    pub outcome: Option<Outcome>,
    /// The steps summed up to its right: a collapsed box's descendants, or all of a stub's.
    pub summarised: Range<u32>,
    /// The box. A stub's has no width.
    pub rect: Rect,
    /// The box with its summary.
    pub extent: Rect,
    /// The extents of the node and all its descendants.
    pub reach: Rect,
    /// Where the edges to it and its siblings stop fanning out.
    pub(crate) fan_end: f64,
}

impl Node {
    pub fn is_collapsed(&self) -> bool {
        !self.summarised.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// In preorder, and so in the order of their steps. Never empty.
    pub nodes: Vec<Node>,
    /// The size of boxes, relative to their own scenes.
    pub scale: f64,
}

impl Layout {
    pub fn bounds(&self) -> Rect {
        self.nodes[0].reach
    }

    /// The box that stands for `step`.
    pub fn box_of(&self, step: StepId) -> Option<&Node> {
        self.node_of(step)
            .filter(|node| !node.is_stub && step <= node.span.last)
    }

    /// The box that stands for `step`, or the node that sums it up.
    pub fn node_of(&self, step: StepId) -> Option<&Node> {
        let node = &self.nodes[self
            .nodes
            .partition_point(|node| node.span.first <= step)
            .checked_sub(1)?];
        (step <= node.span.last || node.summarised.contains(&step.0)).then_some(node)
    }

    /// The node whose box or summary is at a point.
    pub fn node_at(&self, at: Point) -> Option<&Node> {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if node.extent.contains(at) {
                return Some(node);
            }
            index = if node.reach.contains(at) {
                index + 1
            } else {
                node.subtree_end
            };
        }
        None
    }

    /// Takes the coordinates of [`crate::TreeLayouter::scene`] to the tree's.
    pub fn placement(&self, node: &Node) -> Transform {
        Transform {
            scale: self.scale,
            offset: node.rect.min,
        }
    }

    /// The line from a node's parent to it.
    pub fn edge_line(&self, node: &Node) -> Option<Vec<Point>> {
        let (from, to) = (
            self.nodes[node.parent?].rect.right_center(),
            node.rect.left_center(),
        );
        let mut line = s_curve(from, point(node.fan_end, to.y));
        line.push(to);
        Some(line)
    }

    pub fn edge(&self, node: &Node) -> Scene {
        let mut scene = Scene::default();
        if let Some(line) = self.edge_line(node) {
            scene.arrow(line, edge_stroke(node.is_revisit));
        }
        scene
    }
}

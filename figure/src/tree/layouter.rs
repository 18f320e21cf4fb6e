//! Measures the boxes that a folding shows, places them, and draws each.

use std::ops::Range;

use rustc_hash::FxHashMap;
use trace::{Cursor, StepId, Tree};

use super::edges::{CAPTION_HEIGHT, caption_width, draw_caption, edge_stroke};
use super::folding::Folding;
use super::layout::{Layout, Node, TreeStyle};
use super::summary::Summary;
use super::tidy::{TidyNode, tidy};
use crate::drawing::{Drawing, Subject};
use crate::geometry::{Point, Rect, point};
use crate::graph::card::Card;
use crate::graph::style::GraphStyle;
use crate::outcome::Outcome;
use crate::scene::Scene;
use crate::span::Span;
use crate::text::LABEL;

/// The room that edges need to fan out.
const FAN: f64 = 40.0;
/// The straight end of an edge.
const HEAD: f64 = 16.0;
/// Past this many, the sizes of boxes that are no longer loaded are forgotten.
const REMEMBERED_SIZES: usize = 100_000;

/// Lays out and draws one tree. It remembers the sizes of boxes, so a second layout is quick.
#[derive(Clone, Debug, Default)]
pub struct TreeLayouter {
    cursor: Cursor,
    style: GraphStyle,
    // These go by the steps' numbers, so that they outlast a partial tree.
    card_sizes: FxHashMap<(Range<u64>, bool), Point>,
    summary_sizes: FxHashMap<Range<u64>, Point>,
    caption_widths: FxHashMap<u64, f64>,
}

impl TreeLayouter {
    pub fn layout(&mut self, tree: &Tree, folding: &Folding, style: &TreeStyle) -> Layout {
        let graph_style = GraphStyle {
            bookkeeping: folding.bookkeeping,
            ..style.graph.clone()
        };
        if self.style != graph_style {
            self.style = graph_style;
            self.card_sizes.clear();
        }
        let scale = style.text_size / LABEL;
        let mut nodes = visible_nodes(tree, folding);

        // Siblings start level with each other, after the longest of their captions.
        let mut captions = vec![0.0_f64; nodes.len()];
        let mut children = vec![0_usize; nodes.len()];
        for (node, parent) in nodes.iter().filter_map(|node| Some((node, node.parent?))) {
            children[parent] += 1;
            if node.is_revisit {
                let known = self.caption_widths.entry(tree.number(node.span.first));
                captions[parent] = captions[parent]
                    .max(*known.or_insert_with(|| caption_width(tree, node.span.first)) * scale);
            }
        }
        let straight = |parent: usize| captions[parent].max(HEAD);
        let edge_length = |node: &Node| {
            node.parent.map_or(0.0, |parent| {
                style.margin + straight(parent) + if children[parent] > 1 { FAN } else { 4.0 }
            })
        };

        // The room that a node takes includes its incoming edge, so that no other box is put on the edge.
        let mut places = Vec::with_capacity(nodes.len());
        for node in &mut nodes {
            let (card, summary) = (
                self.card_size(tree, node) * scale,
                self.summary_size(tree, node) * scale,
            );
            let extent = point(card.x + summary.x, card.y.max(summary.y));
            (node.rect.max, node.extent.max) = (card, extent);
            let height = extent.y.max(if node.is_revisit {
                CAPTION_HEIGHT * scale
            } else {
                0.0
            });
            places.push(TidyNode {
                parent: node.parent.unwrap_or(0),
                size: point(edge_length(node) + extent.x, height + style.margin),
            });
        }
        for (node, place) in nodes.iter_mut().zip(tidy(&places)) {
            let left = place.left_center() + point(edge_length(node), 0.0);
            let put = |size: Point| Rect::new(left - point(0.0, size.y / 2.0), size);
            (node.rect, node.extent) = (put(node.rect.max), put(node.extent.max));
            node.reach = node.extent;
            node.fan_end = left.x - node.parent.map_or(0.0, straight);
        }
        for index in (0..nodes.len()).rev() {
            let Node {
                parent: Some(parent),
                reach,
                subtree_end,
                ..
            } = nodes[index]
            else {
                continue;
            };
            nodes[parent].reach = nodes[parent].reach.union(reach);
            nodes[parent].subtree_end = nodes[parent].subtree_end.max(subtree_end);
        }
        Layout { nodes, scale }
    }

    /// Goes on with `tree`, which has other steps of the same run loaded than the last one had.
    pub fn carry_over(&mut self, tree: &Tree) {
        self.cursor = Cursor::default();
        if self.card_sizes.len() + self.summary_sizes.len() > REMEMBERED_SIZES {
            let is_loaded = |number| tree.step(number).is_some();
            (self.card_sizes).retain(|(numbers, _), _| is_loaded(numbers.start));
            (self.summary_sizes).retain(|numbers, _| is_loaded(numbers.start));
            self.caption_widths.retain(|&number, _| is_loaded(number));
        }
    }

    /// What the graphs of the latest layout show.
    pub fn style(&self) -> &GraphStyle {
        &self.style
    }

    /// The box of a node of the latest layout.
    pub fn card(&mut self, tree: &Tree, node: &Node) -> Card {
        if node.is_hidden {
            Card::without_graph(tree, node.span)
        } else {
            Card::new(tree, &mut self.cursor, node.span, &self.style)
        }
    }

    /// A node's box, caption and summary. The box's top left corner is the origin.
    pub fn scene(&mut self, tree: &Tree, node: &Node) -> Scene {
        self.drawing(tree, node).scene
    }

    /// All the boxes and edges of the latest layout, or `None` once they pass `max_shapes`.
    pub fn whole_tree(
        &mut self,
        tree: &Tree,
        layout: &Layout,
        max_shapes: usize,
    ) -> Option<Drawing> {
        let (mut drawing, mut boxes) = (Drawing::default(), Vec::new());
        for (index, node) in layout.nodes.iter().enumerate() {
            boxes.push(drawing.nodes.len());
            drawing.append(self.drawing(tree, node), layout.placement(node));
            if let Some((parent, line)) = node.parent.zip(layout.edge_line(node)) {
                drawing.edge(
                    [boxes[parent], boxes[index]],
                    line,
                    edge_stroke(node.is_revisit),
                );
            }
            if drawing.scene.shapes.len() > max_shapes {
                return None;
            }
        }
        Some(drawing)
    }

    /// Its first node is the box, or a stub's summary.
    fn drawing(&mut self, tree: &Tree, node: &Node) -> Drawing {
        let (mut drawing, mut size) = (Drawing::default(), Point::default());
        if !node.is_stub {
            let card = self.card(tree, node);
            (drawing, size) = (card.drawing(tree), card.size);
        }
        if node.is_revisit {
            draw_caption(
                tree,
                node.span.first,
                point(0.0, size.y / 2.0),
                &mut drawing.scene,
            );
        }
        if node.is_collapsed() {
            let (summary, apex) = (
                Summary::new(tree, node.summarised.clone()),
                point(size.x + 1.0, size.y / 2.0),
            );
            drawing.node(Subject::Other, |scene| summary.draw(apex, scene));
        }
        drawing
    }

    fn card_size(&mut self, tree: &Tree, node: &Node) -> Point {
        if node.is_stub {
            return Point::default();
        }
        let key = (node.span.numbers(tree), node.is_hidden);
        self.card_sizes.get(&key).copied().unwrap_or_else(|| {
            let size = self.card(tree, node).size;
            self.card_sizes.insert(key, size);
            size
        })
    }

    fn summary_size(&mut self, tree: &Tree, node: &Node) -> Point {
        if !node.is_collapsed() {
            return Point::default();
        }
        let steps = node.summarised.clone();
        *self
            .summary_sizes
            .entry(tree.numbers(steps.clone()))
            .or_insert_with(|| Summary::new(tree, steps).size() + point(1.0, 0.0))
    }
}

/// The nodes in preorder, not yet placed.
fn visible_nodes(tree: &Tree, folding: &Folding) -> Vec<Node> {
    let mut nodes = Vec::new();
    // A parent, a first step, and for a stub the end of its steps.
    let mut pending = vec![(None, folding.root(), None)];
    while let Some((parent, first, stub_end)) = pending.pop() {
        let is_awaited = stub_end.is_none() && tree.unloaded(first).is_some();
        let stub_end = stub_end.or(is_awaited.then_some(first.0 + 1));
        let is_stub = stub_end.is_some();
        let span = if is_stub {
            Span { first, last: first }
        } else {
            folding.span(tree, first)
        };
        let summarised = match stub_end {
            Some(end) => first.0..end,
            None if folding.is_collapsed(tree, span) => span.last.0 + 1..tree.subtree(first).end,
            None => 0..0,
        };
        if summarised.is_empty() && !tree.is_leaf(span.last) {
            let (page, index) = (folding.page(tree, span.last), Some(nodes.len()));
            let stub = |steps: Range<u32>| {
                (!steps.is_empty()).then_some((index, StepId(steps.start), Some(steps.end)))
            };
            pending.extend(stub(page.after));
            pending.extend(
                page.children
                    .into_iter()
                    .rev()
                    .map(|child| (index, child, None)),
            );
            pending.extend(stub(page.before));
        }
        nodes.push(Node {
            span,
            parent,
            subtree_end: nodes.len() + 1,
            is_stub,
            is_awaited,
            is_hidden: folding.is_hidden(span.range()),
            is_revisit: !is_stub && parent.is_some() && tree.delta(first).kind.is_revisit(),
            outcome: Outcome::of_span(tree, span).filter(|_| !is_stub),
            summarised,
            rect: Rect::default(),
            extent: Rect::default(),
            reach: Rect::default(),
            fan_end: 0.0,
        });
    }
    nodes
}

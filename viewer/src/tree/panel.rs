//! The tree. The cost of a frame depends on what is in sight, and detail drops with the zoom.

use std::ops::Range;

use eframe::egui::{CursorIcon, Response, Sense, Ui};
use figure::{GraphStyle, Ink, Layout, Node, Outcome, Rect, Scene, Stroke, Transform, edge_stroke};
use rustc_hash::FxHashMap;
use trace::Tree;

use super::{Control, Document, TreeMessage, controls};
use crate::camera::Camera;
use crate::paint::{Brush, LINE_SCALE, from_vec};
use crate::widgets::gestures::{self, Wheel};
use crate::widgets::{View, picture};
use crate::window::legend::LegendEntries;

/// Below this scale a box is empty. Edges lose their heads before that, and their curves after.
const GRAPH_SCALE: f64 = 0.08;
/// A subtree that is thinner, in points, is one block.
const THINNEST_SUBTREE: f64 = 3.0;
/// Boxes past this many stay empty until the next frame.
const NEW_SCENES_PER_FRAME: usize = 24;
const KEPT_SCENES: usize = 3000;

#[derive(Default)]
pub struct Canvas {
    scenes: FxHashMap<SceneKey, (Appearance, Scene)>,
    /// The document, its numbering and its style when the scenes were made.
    scenes_of: (u64, u64, GraphStyle),
    pub boxes_in_sight: usize,
    /// No box of the last frame had to wait for its scene.
    pub is_complete: bool,
}

/// What a node's scene depends on besides its steps.
type Appearance = (bool, bool, Option<Outcome>, Range<u64>);

/// The numbers of a node's steps, and whether it is a stub.
type SceneKey = (Range<u64>, bool);

fn scene_key(tree: &Tree, node: &Node) -> SceneKey {
    (node.span.numbers(tree), node.is_stub)
}

impl Canvas {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View, document: &Document) {
        let response = picture(ui, ui.available_size(), Sense::CLICK | Sense::DRAG, "Tree");
        let (motions, camera) = gestures::motions(ui, &response, &document.camera, Wheel::Zooms);
        motions
            .into_iter()
            .for_each(|motion| view.send(TreeMessage::Camera(motion)));
        click(ui, view, document, &response, &camera);

        let scenes_of = (document.id, document.numberings, document.graph_style());
        if self.scenes_of != scenes_of {
            self.scenes_of = scenes_of;
            self.scenes.clear();
        }
        let (layout, to_screen) = (&document.layout, camera.to_screen());
        let mut brush = view.brush(ui, response.rect);
        let in_sight = draw_edges(layout, &camera, &mut brush);
        self.draw_boxes(document, &in_sight, to_screen, &mut brush);
        if let Some(node) = document.selected.and_then(|step| layout.node_of(step)) {
            let ring = to_screen.rect(node.rect).expand(2.0 + 2.0 * camera.zoom);
            brush.rect(
                ring,
                2.0 + 10.0 * camera.zoom * layout.scale,
                None,
                Some(Stroke::solid(Ink::Selection, 2.5)),
            );
        }
        mark_loading(document, &camera, &mut brush);
        if in_sight.is_empty() && camera.zoom >= GRAPH_SCALE {
            let hint = "No box is in sight. F shows them all.";
            let half = figure::point(figure::text::width(hint, 14.0) / 2.0, 0.0);
            brush.text(camera.area.center() - half, hint, 14.0, Ink::Muted);
        }
        let used = controls::show(ui, document, &in_sight, to_screen, &mut brush);
        brush.finish(ui);
        if let Some(message) = used {
            view.send(message);
        }
        if let Some(legend) = &mut view.legend {
            self.explain(legend, document, &in_sight, &camera);
        }
        self.boxes_in_sight = in_sight.len();
        if !self.is_complete {
            ui.ctx().request_repaint();
        }
    }

    fn explain(
        &self,
        legend: &mut LegendEntries,
        document: &Document,
        nodes: &[&Node],
        camera: &Camera,
    ) {
        let (layout, tree) = (&document.layout, &document.trace.tree);
        // Edges and outcomes show at any zoom, with or without a box's own shapes.
        let mut outlines = Scene::default();
        for node in nodes {
            if node.parent.is_some() {
                outlines.line(Vec::new(), edge_stroke(node.is_revisit));
            }
            if let Some(outcome) = node.outcome {
                outlines.text(node.rect.min, outcome.sign(), 0.0, outcome.ink());
            }
        }
        let is_detailed = camera.zoom * layout.scale >= LINE_SCALE;
        let boxes = nodes.iter().filter(|_| is_detailed).filter_map(|node| {
            let (_, scene) = self.scenes.get(&scene_key(tree, node))?;
            let sight = layout.placement(node).inverse().rect(camera.sight());
            let is_whole = camera.sight().encloses(node.extent);
            let shapes = scene.shapes.iter();
            Some(shapes.filter(move |shape| is_whole || shape.bounds().overlaps(sight)))
        });
        legend.explain(outlines.shapes.iter().chain(boxes.flatten()));
    }

    fn draw_boxes(
        &mut self,
        document: &Document,
        nodes: &[&Node],
        to_screen: Transform,
        brush: &mut Brush,
    ) {
        let is_detailed = to_screen.scale * document.layout.scale >= GRAPH_SCALE;
        let (tree, mut made) = (&document.trace.tree, 0);
        self.is_complete = true;
        for node in nodes {
            let (key, summarised) = (scene_key(tree, node), tree.numbers(node.summarised.clone()));
            let appearance = (node.is_hidden, node.is_revisit, node.outcome, summarised);
            if is_detailed
                && self
                    .scenes
                    .get(&key)
                    .is_none_or(|(known, _)| *known != appearance)
            {
                if made == NEW_SCENES_PER_FRAME {
                    self.is_complete = false;
                    draw_outline(node, to_screen, brush);
                    continue;
                }
                made += 1;
                self.scenes
                    .insert(key.clone(), (appearance, document.scene(node)));
            }
            match self.scenes.get(&key).filter(|_| is_detailed) {
                Some((_, scene)) => {
                    brush.scene(scene, document.layout.placement(node).then(to_screen))
                }
                None => draw_outline(node, to_screen, brush),
            }
        }
        if made > 0 && self.scenes.len() > KEPT_SCENES {
            // A few at a time, since freeing them all would stall a frame. `nodes` is sorted.
            let is_far = |(numbers, _): &SceneKey, _: &mut _| {
                nodes
                    .binary_search_by_key(&numbers.start, |node| tree.number(node.span.first))
                    .is_err()
            };
            self.scenes.extract_if(is_far).take(made).for_each(drop);
        }
    }
}

/// Tags the summaries of the steps that are being loaded.
fn mark_loading(document: &Document, camera: &Camera, brush: &mut Brush) {
    let (to_screen, size) = (
        camera.to_screen(),
        15.0 * camera.zoom * document.layout.scale,
    );
    for node in (document.loading_nodes()).filter(|node| node.extent.overlaps(camera.sight())) {
        let summary = to_screen.rect(node.extent);
        let words = "loading…";
        let tag = figure::point(figure::text::width(words, size) + size, 1.5 * size);
        let tag = Rect::around(
            summary.right_center() + figure::point(tag.x / 2.0 + 0.4 * size, 0.0),
            tag,
        );
        brush.rect(tag, 0.75 * size, Some(Ink::Selection), None);
        if size >= 6.0 {
            brush.text(
                tag.left_center() + figure::point(size / 2.0, 0.0),
                words,
                size,
                Ink::Paper,
            );
        }
    }
}

fn click(ui: &Ui, view: &mut View, document: &Document, response: &Response, camera: &Camera) {
    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
        return;
    };
    let at = camera
        .to_screen()
        .inverse()
        .point(from_vec(pointer.to_vec2()));
    let node = document.layout.node_at(at);
    if node.is_some() && !response.dragged() {
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    if response.clicked() {
        view.send(match node {
            None => TreeMessage::Deselect,
            Some(node) if node.is_stub => {
                // The nearer end of the siblings that it stands for.
                let is_before = node.span.first.0
                    == document.layout.nodes[node.parent.unwrap_or(0)].span.last.0 + 1;
                let numbers = document.trace.tree.numbers(node.summarised.clone());
                TreeMessage::SelectNumber(match is_before && !node.is_awaited {
                    true => numbers.end - 1,
                    false => numbers.start,
                })
            }
            Some(node) if at.x > node.rect.max.x => {
                TreeMessage::Use(Control::ChildConnector, node.span.first)
            }
            Some(node) => TreeMessage::Select(node.span.main_step(&document.trace.tree)),
        });
    }
}

/// Draws the edges and the subtrees too thin to tell apart. Returns the nodes that remain to be drawn.
fn draw_edges<'a>(layout: &'a Layout, camera: &Camera, brush: &mut Brush) -> Vec<&'a Node> {
    let (sight, to_screen) = (
        camera.sight().expand(20.0 * layout.scale),
        camera.to_screen(),
    );
    let mut in_sight = Vec::new();
    let mut index = 0;
    while let Some(node) = layout.nodes.get(index) {
        let tip = node.rect.left_center();
        let edge = [
            node.parent
                .map_or(tip, |parent| layout.nodes[parent].rect.right_center()),
            tip,
        ];
        let is_edge_in_sight = Rect::holding(&edge).expand(1.0).overlaps(sight);
        if is_edge_in_sight && camera.zoom >= 2.0 * GRAPH_SCALE {
            brush.scene(&layout.edge(node), to_screen);
        } else if is_edge_in_sight && camera.zoom >= GRAPH_SCALE / 2.0 {
            brush.line(
                &layout.edge_line(node).unwrap_or(edge.into()),
                to_screen,
                edge_stroke(node.is_revisit).scaled(camera.zoom),
            );
        } else if is_edge_in_sight {
            brush.hairline(
                to_screen.point(edge[0]),
                to_screen.point(tip),
                edge_stroke(node.is_revisit).ink,
            );
        }
        if node.reach.height() * camera.zoom < THINNEST_SUBTREE {
            brush.block(
                to_screen.rect(node.reach),
                node.outcome.map_or(Ink::Border, Outcome::ink),
            );
            index = node.subtree_end;
            continue;
        }
        // A caption belongs to its node's scene, but lies along the edge.
        if node.extent.overlaps(sight)
            || (node.is_revisit && is_edge_in_sight && (sight.min.y..sight.max.y).contains(&tip.y))
        {
            in_sight.push(node);
        }
        index = if node.reach.overlaps(sight) {
            index + 1
        } else {
            node.subtree_end
        };
    }
    in_sight
}

fn draw_outline(node: &Node, to_screen: Transform, brush: &mut Brush) {
    let rect = to_screen.rect(node.rect);
    if node.is_collapsed() {
        let summary = Rect::around(
            rect.right_center(),
            figure::point(0.0, 40.0 * to_screen.scale),
        );
        brush.block(
            Rect {
                max: figure::point(to_screen.rect(node.extent).max.x, summary.max.y),
                ..summary
            },
            Ink::Subtree,
        );
    }
    let (border, fill) = node
        .outcome
        .map_or((Ink::Border, Ink::Paper), Outcome::inks);
    brush.block(rect, border);
    if rect.height().min(rect.width()) > 4.0 {
        brush.block(rect.expand(-1.0), fill);
    }
    if let Some(outcome) = node.outcome.filter(|_| rect.height() > 10.0) {
        brush.text(
            rect.center() - figure::point(3.0, 0.0),
            outcome.sign().encode_utf8(&mut [0; 4]),
            10.0,
            border,
        );
    }
}

//! An open trace: how it is folded, laid out and looked at.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use figure::{Folding, GraphStyle, Layout, Node, Scene, TreeLayouter, TreeStyle};
use trace::{StepId, Trace, Wrappers};

use super::{Control, TreeMessage, navigation};
use crate::camera::{Camera, Motion};
use crate::follow::growth::{self, Growth};
use crate::inspector::Inspector;

/// The zoom at which a step is shown when the whole tree cannot be.
const READABLE_ZOOM: f64 = 0.62;
/// A tree that fits at this zoom opens fitted, unless it is one step that matters.
const OVERVIEW_ZOOM: f64 = 0.36;
/// How many boxes [`Control::ExpandBelow`] adds at a time.
const EXPANSION: usize = 300;

#[derive(Debug)]
pub struct Document {
    pub name: String,
    /// The file that it was read from.
    pub path: Option<PathBuf>,
    pub trace: Arc<Trace>,
    pub folding: Folding,
    pub layout: Layout,
    pub camera: Camera,
    pub selected: Option<StepId>,
    pub inspector: Inspector,
    /// Tells documents apart, for what panels cache.
    pub id: u64,
    /// How often the trace has been read again, because it had grown.
    pub readings: u64,
    /// Counts the layouts made so far.
    pub layouts: u64,
    style: TreeStyle,
    /// Only a cache, so panels may draw with it.
    layouter: RefCell<TreeLayouter>,
    /// Until the user acts, the picture is framed anew whenever its area changes.
    is_untouched: bool,
}

impl Document {
    pub fn new(
        name: String,
        trace: Arc<Trace>,
        style: TreeStyle,
        selected: Option<StepId>,
    ) -> Document {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut folding = Folding::readable(&trace.tree);
        let mut inspector = Inspector::new();
        if let Some(step) = selected {
            folding.reveal(&trace.tree, step);
            inspector.show(&trace.tree, step);
        }
        let mut layouter = TreeLayouter::default();
        let layout = layouter.layout(&trace.tree, &folding, &style);
        let mut document = Document {
            name,
            path: None,
            trace,
            folding,
            layout,
            camera: Camera::default(),
            selected,
            inspector,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            readings: 0,
            layouts: 0,
            style,
            layouter: layouter.into(),
            is_untouched: true,
        };
        document.frame();
        document
    }

    /// The error is an answer for the user, such as that there is no blocked execution.
    pub(crate) fn apply(&mut self, message: TreeMessage) -> Result<(), String> {
        self.is_untouched &= matches!(message, TreeMessage::Camera(Motion::Resize(_)));
        match message {
            TreeMessage::Camera(motion) => self.move_camera(motion),
            TreeMessage::Select(step) => self.select(step),
            TreeMessage::Deselect => self.selected = None,
            TreeMessage::Move(to) => {
                if let Some(step) = navigation::target(self, to)? {
                    self.select(step);
                }
            }
            TreeMessage::Use(control, step) => self.use_control(control, step),
            TreeMessage::ToggleCompact => self.switch_mode(|folding| folding.compact ^= true),
            TreeMessage::ToggleBookkeeping => {
                self.switch_mode(|folding| folding.bookkeeping ^= true)
            }
            TreeMessage::Reset => {
                (self.folding, self.selected) = (Folding::readable(&self.trace.tree), None);
                self.lay_out(StepId::ROOT);
                self.is_untouched = true;
                self.frame();
            }
        }
        Ok(())
    }

    /// Takes a later reading of the same run. What the user was looking at stays in its place.
    pub(crate) fn grow(&mut self, trace: Arc<Trace>, growth: Growth) {
        let anchor = self.step_in_sight();
        let before = self
            .layout
            .node_of(anchor)
            .map(|node| (node.span.first, node.rect.left_center()));
        let old = std::mem::replace(&mut self.trace, trace.clone());
        let (old, tree) = (&old.tree, &trace.tree);
        let moved = |step| match growth {
            Growth::Appended => Some(step),
            _ => growth::same_step(old, tree, step),
        };
        self.selected = self.selected.and_then(moved);
        if self.is_untouched {
            self.folding = Folding::readable(tree);
            self.selected
                .inspect(|&step| self.folding.reveal(tree, step));
        } else if growth != Growth::Appended {
            self.folding = growth::refold(old, tree, &self.folding, &self.layout);
        }
        if growth != Growth::Appended {
            self.inspector
                .renumber(tree, self.selected.unwrap_or_default());
        }
        let mut layouter = TreeLayouter::default();
        self.layout = layouter.layout(tree, &self.folding, &self.style);
        self.layouter = layouter.into();
        (self.readings, self.layouts) = (self.readings + 1, self.layouts + 1);
        if self.is_untouched {
            self.frame();
        } else if let Some((first, before)) = before
            && let Some(node) = moved(first).and_then(|step| self.layout.node_of(step))
        {
            self.camera.center = self.camera.center + (node.rect.left_center() - before);
        }
    }

    /// Steps and events keep their numbers, so only what names a line is out of date.
    pub(crate) fn set_wrappers(&mut self, wrappers: &Wrappers) {
        Arc::make_mut(&mut self.trace).tree.set_wrappers(wrappers);
        self.inspector.outdate();
    }

    /// Whether the user has neither selected nor moved anything yet.
    pub(crate) fn is_untouched(&self) -> bool {
        self.is_untouched && self.selected.is_none()
    }

    pub fn style(&self) -> &TreeStyle {
        &self.style
    }

    pub(crate) fn restyle(&mut self, style: TreeStyle) {
        self.style = style;
        self.lay_out(self.step_in_sight());
    }

    /// The box that shows the selected step.
    pub fn selected_box(&self) -> Option<&Node> {
        self.layout.box_of(self.selected?)
    }

    /// A node's box, caption and summary; see [`Layout::placement`].
    pub fn scene(&self, node: &Node) -> Scene {
        self.layouter.borrow_mut().scene(&self.trace.tree, node)
    }

    /// What the graphs in boxes show.
    pub fn graph_style(&self) -> GraphStyle {
        self.layouter.borrow().style().clone()
    }

    fn move_camera(&mut self, motion: Motion) {
        let selected = self.selected_box().map(|node| node.extent);
        let selected_in_sight = selected.filter(|&rect| self.camera.sight().encloses(rect));
        self.camera.apply(motion, self.layout.bounds());
        if self.is_untouched {
            self.frame();
        } else if let (Motion::Resize(_), Some(rect)) = (motion, selected_in_sight) {
            // The inspector must not open on top of the box that was clicked.
            self.camera.show(rect);
        }
    }

    fn frame(&mut self) {
        let focus = self
            .selected
            .or(self.trace.tree.failing_steps().first().copied());
        let node = focus
            .and_then(|step| self.layout.node_of(step))
            .unwrap_or(&self.layout.nodes[0]);
        let bounds = self.layout.bounds();
        let is_overview = focus.is_none() && self.camera.fitting_zoom(bounds) >= OVERVIEW_ZOOM;
        self.camera.frame(
            bounds,
            node.rect,
            if is_overview {
                OVERVIEW_ZOOM
            } else {
                READABLE_ZOOM
            },
        );
    }

    fn select(&mut self, step: StepId) {
        if self.layout.box_of(step).is_none() {
            let anchor = self.step_in_sight();
            self.folding.reveal(&self.trace.tree, step);
            self.lay_out(anchor);
        }
        self.selected = Some(step);
        self.inspector.show(&self.trace.tree, step);
        let Some(rect) = self.selected_box().map(|node| node.extent) else {
            return;
        };
        if self.camera.zoom < READABLE_ZOOM / 2.0 {
            (self.camera.center, self.camera.zoom) = (rect.center(), READABLE_ZOOM);
        } else if !self.camera.sight().encloses(rect) {
            self.camera.show(rect);
        }
    }

    fn use_control(&mut self, control: Control, step: StepId) {
        let Some(span) = self.layout.box_of(step).map(|node| node.span) else {
            return;
        };
        let tree = &self.trace.tree;
        match control {
            Control::ChildConnector if tree.is_leaf(span.last) => return,
            Control::ParentConnector if span.first == StepId::ROOT => return,
            Control::ChildConnector => self.folding.toggle_children(tree, span),
            Control::ParentConnector => self.folding.toggle_focus(span),
            Control::HideGraph => self.folding.toggle_hidden(span.range()),
            Control::HideSubtreeGraphs => self.folding.toggle_hidden(tree.subtree(span.first)),
            Control::ExpandBelow => self.folding.expand_below(tree, span, EXPANSION),
        }
        // A box that changes size keeps its buttons under the pointer.
        let corner = |node: &Node| figure::point(node.rect.max.x, node.rect.min.y);
        match control {
            Control::HideGraph | Control::HideSubtreeGraphs => {
                self.lay_out_around(span.first, corner)
            }
            _ => self.lay_out(span.first),
        }
    }

    fn switch_mode(&mut self, switch: impl FnOnce(&mut Folding)) {
        let anchor = self.step_in_sight();
        switch(&mut self.folding);
        self.folding.reveal(&self.trace.tree, anchor);
        self.lay_out(anchor);
    }

    /// The selected step if its box can be seen, else that of the box nearest the middle.
    fn step_in_sight(&self) -> StepId {
        let selected = self.selected.filter(|_| {
            self.selected_box()
                .is_some_and(|node| node.rect.overlaps(self.camera.sight()))
        });
        selected.unwrap_or_else(|| {
            let distance = |node: &Node| (node.rect.center() - self.camera.center).length();
            let boxes = self.layout.nodes.iter().filter(|node| !node.is_stub);
            boxes
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .map_or(self.folding.root(), |node| node.span.last)
        })
    }

    /// Lays the tree out again. The box of `anchor` stays where it is in the window.
    fn lay_out(&mut self, anchor: StepId) {
        self.lay_out_around(anchor, |node| node.rect.left_center());
    }

    fn lay_out_around(&mut self, anchor: StepId, spot: impl Fn(&Node) -> figure::Point) {
        let before = self.layout.node_of(anchor).map(&spot);
        self.layout = self
            .layouter
            .get_mut()
            .layout(&self.trace.tree, &self.folding, &self.style);
        self.layouts += 1;
        if let Some((before, after)) = before.zip(self.layout.node_of(anchor).map(&spot)) {
            self.camera.center = self.camera.center + (after - before);
        }
    }
}

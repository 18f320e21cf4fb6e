//! Moves a document's camera, and keeps the picture still when the layout changes.

use std::sync::Arc;

use figure::{Folding, Node, Point, TreeLayouter};
use trace::{StepId, Trace};

use super::Document;
use crate::camera::Motion;
use crate::follow::growth::Growth;

/// The zoom at which a step is shown when the whole tree cannot be.
const READABLE_ZOOM: f64 = 0.62;
/// A tree that fits at this zoom opens fitted, unless it is one step that matters.
const OVERVIEW_ZOOM: f64 = 0.36;

impl Document {
    pub(super) fn move_camera(&mut self, motion: Motion) {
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

    pub(super) fn frame(&mut self) {
        let focus = self
            .selected
            .or(self.trace.tree.failing_steps().first().copied());
        let node = focus
            .and_then(|step| self.layout.node_of(step))
            .unwrap_or(&self.layout.nodes[0]);
        let bounds = self.layout.bounds();
        let is_overview = focus.is_none() && self.camera.fitting_zoom(bounds) >= OVERVIEW_ZOOM;
        let zoom = match is_overview {
            true => OVERVIEW_ZOOM,
            false => READABLE_ZOOM,
        };
        self.camera.frame(bounds, node.rect, zoom);
    }

    pub(super) fn show_selected(&mut self) {
        let Some(rect) = self.selected_box().map(|node| node.extent) else {
            return;
        };
        if self.camera.zoom < READABLE_ZOOM / 2.0 {
            (self.camera.center, self.camera.zoom) = (rect.center(), READABLE_ZOOM);
        } else if !self.camera.sight().encloses(rect) {
            self.camera.show(rect);
        }
    }

    /// The selected step if its box can be seen, else that of the box nearest the middle.
    pub(super) fn step_in_sight(&self) -> StepId {
        let selected = self.selected.filter(|&step| self.is_in_sight(step));
        selected.unwrap_or_else(|| {
            let distance = |node: &Node| (node.rect.center() - self.camera.center).length();
            let boxes = self.layout.nodes.iter().filter(|node| !node.is_stub);
            boxes
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .map_or(self.folding.root(), |node| node.span.last)
        })
    }

    fn is_in_sight(&self, step: StepId) -> bool {
        (self.layout.box_of(step)).is_some_and(|node| node.rect.overlaps(self.camera.sight()))
    }

    /// Lays the tree out again. The box of `anchor` stays where it is in the window.
    pub(super) fn lay_out(&mut self, anchor: StepId) {
        self.lay_out_around(anchor, |node| node.rect.left_center());
    }

    pub(super) fn lay_out_around(&mut self, anchor: StepId, spot: impl Fn(&Node) -> Point) {
        let before = self.layout.node_of(anchor).map(&spot);
        self.lay_out_from(before.map(|before| (anchor, before)), spot);
    }

    /// `pinned` is a step, and where its box was in the last layout.
    fn lay_out_from(&mut self, pinned: Option<(StepId, Point)>, spot: impl Fn(&Node) -> Point) {
        let layouter = self.layouter.get_mut();
        self.layout = layouter.layout(&self.trace.tree, &self.folding, &self.style);
        self.layouts += 1;
        self.note_placeholders();
        if let Some((anchor, before)) = pinned
            && let Some(node) = self.layout.node_of(anchor)
        {
            self.camera.center = self.camera.center + (spot(node) - before);
        }
    }

    /// Takes a trace in which other steps of the same reading are loaded.
    pub(super) fn carry_over(&mut self, trace: Arc<Trace>) {
        let old = self.trace.clone();
        let (old, new) = (&old.tree, &trace.tree);
        self.folding = self.folding.carried_over(old, new);
        self.layouter.get_mut().carry_over(new);
        self.replace_trace(trace.clone(), |step| new.step(old.number(step)));
    }

    /// Takes a later reading of the same run.
    pub(super) fn take_growth(&mut self, growth: Growth) {
        let trace = &growth.loaded.trace;
        if self.is_untouched {
            self.folding = Folding::readable(&trace.tree);
            if let Some(step) = self.selected.and_then(|step| growth.moved(step)) {
                self.folding.reveal(&trace.tree, step);
            }
        } else {
            self.folding = growth.refold(&self.trace.tree, &self.folding, &self.layout);
        }
        self.reading = growth.loaded.reading.clone();
        self.layouter = TreeLayouter::default().into();
        self.readings += 1;
        self.numberings += u64::from(growth.is_renumbered);
        self.replace_trace(trace.clone(), |step| growth.moved(step));
    }

    /// What the user was looking at stays in its place. The folding is that of `trace` already.
    fn replace_trace(&mut self, trace: Arc<Trace>, moved: impl Fn(StepId) -> Option<StepId>) {
        let anchor = self.acted_on.filter(|&step| self.is_in_sight(step));
        let node = self
            .layout
            .box_of(anchor.unwrap_or_else(|| self.step_in_sight()));
        let pinned = node.and_then(|node| Some((moved(node.span.first)?, node.rect.left_center())));
        let selected = self.selected_box().map(|node| node.rect);
        let showed_selected = selected.is_some_and(|rect| self.camera.sight().encloses(rect));
        self.trace = trace;
        self.acted_on = self.acted_on.and_then(&moved);
        self.selected = self.selected.and_then(&moved);
        (self.inspector).renumber(&self.trace.tree, self.selected.unwrap_or_default());
        self.lay_out_from(pinned, |node| node.rect.left_center());
        if self.is_untouched {
            self.frame();
        } else if let Some(node) = self.selected_box()
            && showed_selected
            && self.acted_on == self.selected
            && !self.camera.sight().encloses(node.rect)
        {
            // The box has grown by the rest of its chain.
            self.camera.show(node.rect);
        }
    }
}

//! The selected step's whole graph, large.

pub(crate) mod annotation;
mod bar;
mod key;
pub(crate) mod overlay;
pub(crate) mod panel;

use figure::{Diagram, Drawing, GraphStyle, Overlay, Point, Rect, Row, Span};
pub use overlay::OVERLAYS;
use trace::{Cursor, EventId, Pos, StepId, Tree};

use crate::camera::{Camera, Motion};

const READABLE_ZOOM: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InspectorMessage {
    Camera(Motion),
    TogglePo,
    ToggleRf,
    ToggleCo,
    ToggleFarArrows,
    ToggleBookkeeping,
    ToggleThread(u32),
}

#[derive(Debug, Default)]
pub struct Inspector {
    pub style: GraphStyle,
    pub camera: Camera,
    /// At the inspected step.
    pub cursor: Cursor,
    /// `None` until a step has been selected.
    pub diagram: Option<Diagram>,
    pub drawing: Drawing,
    /// The user has moved the camera since the step was selected.
    is_moved: bool,
    overlay: Overlay,
    /// The event to keep in sight.
    focus: Option<Pos>,
    /// The scene was drawn anew since the last [`Inspector::annotate`].
    needs_annotation: bool,
}

impl Inspector {
    pub(crate) fn new() -> Inspector {
        Inspector {
            style: GraphStyle {
                far_arrows: false,
                ..GraphStyle::default()
            },
            ..Inspector::default()
        }
    }

    pub(crate) fn show(&mut self, tree: &Tree, step: StepId) {
        (self.is_moved, self.overlay, self.focus) = (false, Overlay::default(), None);
        self.draw(tree, step);
    }

    pub(crate) fn needs_annotation(&self) -> bool {
        self.needs_annotation
    }

    /// Adds an overlay to the diagram, lets `paint` make its scene, and brings `focus` into sight.
    pub(crate) fn annotate(
        &mut self,
        tree: &Tree,
        overlay: Overlay,
        focus: Option<Pos>,
        paint: impl FnOnce(&Diagram) -> Drawing,
    ) {
        let is_new_focus = std::mem::replace(&mut self.focus, focus) != focus;
        if self.overlay != overlay {
            self.overlay = overlay;
            self.draw(tree, self.cursor.step());
        }
        let Some(diagram) = &self.diagram else { return };
        (self.drawing, self.needs_annotation) = (paint(diagram), false);
        if let Some(rect) = focus.and_then(|pos| diagram.rect_of(pos))
            && is_new_focus
            && !self.camera.sight().encloses(rect)
        {
            self.camera.show(rect);
        }
    }

    pub(crate) fn apply(&mut self, tree: &Tree, message: InspectorMessage) {
        match message {
            InspectorMessage::Camera(motion) => {
                self.is_moved |= !matches!(motion, Motion::Resize(_));
                self.camera.apply(motion, self.bounds());
                return self.frame();
            }
            InspectorMessage::TogglePo => self.style.po ^= true,
            InspectorMessage::ToggleRf => self.style.rf ^= true,
            InspectorMessage::ToggleCo => self.style.co ^= true,
            InspectorMessage::ToggleFarArrows => self.style.far_arrows ^= true,
            InspectorMessage::ToggleBookkeeping => self.style.bookkeeping ^= true,
            InspectorMessage::ToggleThread(thread) => {
                if !self.style.hidden_threads.remove(&thread) {
                    self.style.hidden_threads.insert(thread);
                }
                self.is_moved = false;
            }
        }
        self.draw(tree, self.cursor.step());
    }

    /// The event at a point of the diagram, and its place.
    pub fn event_at(&self, at: Point) -> Option<(EventId, Rect)> {
        self.diagram
            .as_ref()?
            .rows()
            .find_map(|(row, rect)| match row {
                Row::Event { id, .. } if rect.contains(at) => Some((*id, rect)),
                _ => None,
            })
    }

    fn bounds(&self) -> Rect {
        Rect::new(
            Point::default(),
            self.diagram
                .as_ref()
                .map_or(figure::point(1.0, 1.0), Diagram::size),
        )
    }

    fn draw(&mut self, tree: &Tree, step: StepId) {
        let diagram = Diagram::with_overlay(
            tree,
            &mut self.cursor,
            Span::up_to(tree, step, self.style.bookkeeping),
            &self.style,
            &self.overlay,
        );
        self.drawing = diagram.drawing_so_far(tree, |_| true);
        (self.diagram, self.needs_annotation) = (Some(diagram), true);
        self.frame();
    }

    /// A graph too large to read whole is shown at its focus, its report or else its change.
    fn frame(&mut self) {
        let Some(diagram) = self.diagram.as_ref().filter(|_| !self.is_moved) else {
            return;
        };
        let interest = |row: &Row| match row {
            Row::Event {
                pos,
                reported,
                mark,
                ..
            } => (
                self.focus == Some(*pos),
                reported.is_some(),
                mark.is_some() && !row.is_ghost(),
            ),
            Row::Gap { .. } => (false, false, false),
        };
        let focus = diagram
            .rows()
            .max_by_key(|(row, _)| interest(row))
            .map(|(_, rect)| rect);
        self.camera
            .frame(self.bounds(), focus.unwrap_or_default(), READABLE_ZOOM);
    }
}

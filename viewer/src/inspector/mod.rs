//! The selected step's execution, large: what the step changed, a finding's picture, or a list.

pub(crate) mod annotation;
mod arranged;
pub(crate) mod bar;
mod framing;
mod overlay;
pub(crate) mod panel;

use analysis::findings::Explanation;
use figure::{
    Diagram, Drawing, ExecutionView, Filter, Focus, Item, Overlay, Picture, Point, Rect, Relation,
    Span,
};
use trace::{Cursor, Pos, StepId, Trace, Tree};

use self::annotation::LegendEntry;
pub use self::arranged::Arranged;
pub use self::framing::READABLE_ZOOM;
pub use self::overlay::OVERLAYS;
use crate::camera::{Camera, Motion};
use crate::stepping::Execution;

/// An interleaving can have a million calls, and every frame looks at each that has a row.
pub const MOST_CALLS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As in the tree's boxes: what the step added, re-pointed and deleted.
    Changes,
    Graph,
    List,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InspectorMessage {
    Camera(Motion),
    SetForm(Form),
    /// Folds all but the finding's events into gaps, or shows them all.
    ToggleOnlyFinding,
    SetFilter(Filter),
    ToggleFoldCalls,
    ToggleFoldedFunction(String),
    /// Shows what a gap or a folded call holds.
    Open(Item),
    FoldAgain,
    TogglePo,
    ToggleRf,
    ToggleCo,
    ToggleOverlay(Relation),
    ToggleFarArrows,
    ToggleBookkeeping,
    ToggleThread(u32),
}

#[derive(Debug, Default)]
pub struct Inspector {
    pub view: ExecutionView,
    /// Those of [`OVERLAYS`] that are on.
    pub overlays: Vec<Relation>,
    pub camera: Camera,
    /// At the inspected step.
    pub cursor: Cursor,
    /// `None` until a step has been selected.
    pub arranged: Option<Arranged>,
    /// `arranged`, with the marks of stepping and of the selected event.
    pub drawing: Drawing,
    /// Explains those marks.
    pub legend: Vec<LegendEntry>,
    /// The finding that the picture is about, if any.
    focus: Focus,
    /// The form that suits that finding.
    finding_form: Option<Form>,
    chosen_form: Option<Form>,
    /// Calls are known by their lines, which the picture of changes lacks.
    shows_operations: bool,
    /// The user has moved the camera since the step was selected.
    is_moved: bool,
    /// The event to keep in sight.
    watched: Option<Pos>,
    /// An event that was in a gap that has just opened, and where that was in the window.
    opened: Option<(Pos, Point)>,
    /// The [`room`](Self::room) that `arranged` was made for.
    arranged_for: (f64, f64),
    is_outdated: bool,
}

impl Inspector {
    pub(crate) fn new() -> Inspector {
        let mut inspector = Inspector::default();
        inspector.view.style.far_arrows = false;
        inspector
    }

    pub fn form(&self) -> Form {
        let plain = if self.shows_operations {
            Form::Graph
        } else {
            Form::Changes
        };
        (self.chosen_form.or(self.finding_form)).unwrap_or(plain)
    }

    pub fn has_finding(&self) -> bool {
        !self.focus.is_empty()
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub(crate) fn outdate(&mut self) {
        self.is_outdated = true;
    }

    pub(crate) fn show(&mut self, tree: &Tree, step: StepId) {
        self.cursor.seek(tree, step);
        (self.focus, self.finding_form, self.watched) = Default::default();
        (self.view.filter.causes_of, self.view.middle) = (None, None);
        self.view.show_other_matches(tree, step);
        self.shows_operations = tree.tables().vocabulary().has_operations;
        self.start_afresh();
    }

    /// The same execution has another id in a tree that has grown, or has other steps loaded.
    pub(crate) fn renumber(&mut self, tree: &Tree, step: StepId) {
        (self.cursor, self.is_outdated) = (Cursor::default(), true);
        self.cursor.seek(tree, step);
        self.view.show_other_matches(tree, step);
    }

    pub(crate) fn set_finding(&mut self, trace: &Trace, finding: Option<&Explanation>) {
        let focus = finding.map_or_else(Focus::default, |finding| Focus::of(trace, finding));
        if focus == self.focus {
            return;
        }
        // Where no ordering helps, the order of the events is the explanation.
        let form = |finding: &Explanation| match finding.interleaving.is_empty() {
            true => Form::Graph,
            false => Form::List,
        };
        self.finding_form = finding.filter(|_| !focus.is_empty()).map(form);
        if self.finding_form.is_some() {
            self.chosen_form.take_if(|form| *form == Form::Changes);
        }
        (self.focus, self.view.only_focus) = (focus, true);
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        self.view.close_all();
        self.view.overlay = Overlay::default();
        (self.is_moved, self.is_outdated) = (false, true);
    }

    pub(crate) fn update(&mut self, message: InspectorMessage) {
        let style = &mut self.view.style;
        match message {
            InspectorMessage::Camera(motion) => return self.move_camera(motion),
            InspectorMessage::SetForm(form) => {
                (self.chosen_form, self.is_moved) = (Some(form), false);
            }
            InspectorMessage::ToggleOnlyFinding => {
                self.view.only_focus ^= true;
                self.start_afresh();
            }
            InspectorMessage::SetFilter(filter) => self.narrow(|view| view.filter = filter),
            InspectorMessage::ToggleFoldCalls => self.narrow(|view| view.fold_calls ^= true),
            InspectorMessage::ToggleFoldedFunction(function) => self.narrow(|view| {
                if !view.folded_functions.remove(&function) {
                    view.folded_functions.insert(function);
                }
            }),
            InspectorMessage::Open(item) => self.open(&item),
            InspectorMessage::FoldAgain => self.start_afresh(),
            InspectorMessage::TogglePo => style.po ^= true,
            InspectorMessage::ToggleRf => style.rf ^= true,
            InspectorMessage::ToggleCo => style.co ^= true,
            InspectorMessage::ToggleOverlay(relation) => match self.overlays.contains(&relation) {
                true => self.overlays.retain(|&other| other != relation),
                false => self.overlays.push(relation),
            },
            InspectorMessage::ToggleFarArrows => style.far_arrows ^= true,
            InspectorMessage::ToggleBookkeeping => style.bookkeeping ^= true,
            InspectorMessage::ToggleThread(thread) => {
                if !style.hidden_threads.remove(&thread) {
                    style.hidden_threads.insert(thread);
                }
                self.is_moved = false;
            }
        }
        self.is_outdated = true;
    }

    /// Changes a filter or the folding of calls, and shows the whole execution, since neither has
    /// an effect on the picture of changes, or a visible one on gaps.
    fn narrow(&mut self, change: impl FnOnce(&mut ExecutionView)) {
        change(&mut self.view);
        self.view.only_focus = false;
        if self.form() == Form::Changes {
            self.chosen_form = Some(Form::Graph);
        }
        self.start_afresh();
    }

    /// Arranges the execution if need be, marks it, and brings `watched` into sight.
    pub(crate) fn redraw(
        &mut self,
        trace: &Trace,
        execution: &Execution,
        finding: Option<&Explanation>,
        watched: Option<Pos>,
    ) {
        let is_newly_watched = std::mem::replace(&mut self.watched, watched) != watched;
        // The picture of a finding has these marks of its own.
        let finding = finding.filter(|_| self.form() == Form::Changes || !self.has_finding());
        let mut needed = overlay::of_finding(finding, self.view.style.rf);
        needed.events.extend(execution.event);
        let is_missing = |arranged: &Arranged, event: &Pos| !arranged.has_label(*event);
        if std::mem::take(&mut self.is_outdated)
            || (self.arranged.as_ref())
                .is_none_or(|old| needed.events.iter().any(|event| is_missing(old, event)))
            || !(needed.arrows.iter()).all(|arrow| self.view.overlay.arrows.contains(arrow))
        {
            self.arrange(trace, execution, needed);
        }
        let Some(arranged) = &self.arranged else {
            return;
        };
        (self.drawing, self.legend) =
            annotation::annotated(&trace.tree, arranged, execution, finding);
        if let Some(rect) = watched.and_then(|event| arranged.rect_of(event))
            && is_newly_watched
            && !self.camera.sight().encloses(rect)
        {
            self.camera.show(rect);
        }
    }

    fn arrange(&mut self, trace: &Trace, execution: &Execution, needed: Overlay) {
        self.arranged_for = self.room();
        (self.view.width, self.view.height) = self.arranged_for;
        // An event that was brought out stays out, so that the next selection moves nothing.
        self.view.overlay.events.extend(needed.events);
        if self.shows_operations {
            self.view.most_rows = MOST_CALLS;
            self.view.middle = execution.event.or(self.view.middle);
        }
        self.view.overlay.arrows = needed.arrows;
        let mut arranged = self.arranged_anew(trace);
        let zoom = (self.camera).fitting_zoom(Rect::new(Point::default(), arranged.size()));
        if self.form() != Form::Changes && (READABLE_ZOOM..1.0).contains(&zoom) {
            // A picture that has to shrink gains room for its text.
            self.view.width /= zoom;
            arranged = self.arranged_anew(trace);
        }
        if !self.overlays.is_empty() {
            // Which hb arrows are needed depends on which events are shown.
            let mut shown: Vec<Pos> = arranged.events().map(|(event, _)| event).collect();
            shown.sort_unstable();
            let arrows = overlay::arrows(
                &self.overlays,
                execution.graph(&trace.tree),
                &execution.relations,
                &shown,
            );
            self.view.overlay.arrows.extend(arrows);
            arranged = self.arranged_anew(trace);
        }
        self.arranged = Some(arranged);
        self.frame_new_picture();
    }

    fn arranged_anew(&mut self, trace: &Trace) -> Arranged {
        let (tree, form, view) = (&trace.tree, self.form(), &mut self.view);
        view.form = match form {
            Form::Changes => {
                let span = Span::up_to(tree, self.cursor.step(), view.style.bookkeeping);
                let (cursor, overlay) = (&mut self.cursor, &view.overlay);
                let diagram = Diagram::with_overlay(tree, cursor, span, &view.style, overlay);
                return Arranged::Changes(diagram);
            }
            Form::Graph => figure::Form::Graph,
            Form::List => figure::Form::List,
        };
        let graph = self.cursor.graph(tree);
        Arranged::Events(Picture::new(trace, graph, &self.focus, view))
    }
}

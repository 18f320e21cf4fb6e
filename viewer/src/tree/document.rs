//! An open trace: how it is folded, laid out and looked at.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use figure::{Folding, GraphStyle, Layout, Node, Scene, TreeLayouter, TreeStyle};
use trace::{StepId, Trace, Wrappers};

use super::loading::{Errand, Loader};
use super::navigation::{self, Target};
use super::{Control, TreeMessage, go_to};
use crate::camera::{Camera, Motion};
use crate::follow::Stamp;
use crate::inspector::Inspector;
use crate::open::reading::{Loaded, Reading};

/// How many boxes [`Control::ExpandBelow`] adds at a time.
const EXPANSION: usize = 300;

#[derive(Debug)]
pub struct Document {
    pub name: String,
    /// The file that it was read from.
    pub path: Option<PathBuf>,
    /// That file's, from before it was opened.
    pub(crate) stamp: Option<Stamp>,
    pub reading: Arc<Reading>,
    /// All of a small run, and of a large one what is on show. Loading replaces it, and with it
    /// the meaning of every [`StepId`]; only the steps' numbers last.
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
    /// How often that has changed the numbers of steps.
    pub numberings: u64,
    /// Counts the layouts made so far.
    pub layouts: u64,
    pub(super) style: TreeStyle,
    /// Only a cache, so panels may draw with it.
    pub(super) layouter: RefCell<TreeLayouter>,
    /// Until the user acts, the picture is framed anew whenever its area changes.
    pub(super) is_untouched: bool,
    /// The step that was last selected or expanded. Its box stays still while others are loaded.
    pub(super) acted_on: Option<StepId>,
    pub(super) loader: Loader,
    /// Since the last read that found its file changed, there was an attempt to open that again.
    pub(crate) has_tried_reopening: bool,
}

impl Document {
    /// Selects the step with the number `step`, if there is one.
    pub fn new(name: String, loaded: Loaded, style: TreeStyle, step: Option<u64>) -> Document {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let Loaded { reading, trace } = loaded;
        let selected = step.and_then(|number| trace.tree.step(number));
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
            stamp: None,
            reading,
            trace,
            folding,
            layout,
            camera: Camera::default(),
            selected,
            inspector,
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            readings: 0,
            numberings: 0,
            layouts: 0,
            style,
            layouter: layouter.into(),
            is_untouched: true,
            acted_on: None,
            loader: Loader::default(),
            has_tried_reopening: false,
        };
        document.note_placeholders();
        document.frame();
        if let Some(number) = step.filter(|_| selected.is_none()) {
            document.select_number(number).ok();
        }
        document
    }

    /// The error is an answer for the user, such as that there is no blocked execution.
    pub(crate) fn apply(&mut self, message: TreeMessage) -> Result<(), String> {
        self.is_untouched &= matches!(message, TreeMessage::Camera(Motion::Resize(_)));
        if !matches!(message, TreeMessage::Camera(_)) {
            self.retry_loading();
        }
        match message {
            TreeMessage::Camera(motion) => self.move_camera(motion),
            TreeMessage::Select(step) => self.select(step),
            TreeMessage::SelectNumber(number) => self.select_number(number)?,
            TreeMessage::Deselect => {
                self.set_errand(None);
                self.selected = None;
            }
            TreeMessage::Move(to) => match navigation::target(self, to)? {
                Some(Target::Step(step)) => self.select(step),
                Some(Target::Number(number)) => self.select_number(number)?,
                Some(Target::Unknown(errand)) => self.set_errand(Some(errand)),
                None => {}
            },
            TreeMessage::Use(control, step) => self.use_control(control, step),
            TreeMessage::ToggleCompact => self.switch_mode(|folding| folding.compact ^= true),
            TreeMessage::ToggleBookkeeping => {
                self.switch_mode(|folding| folding.bookkeeping ^= true)
            }
            TreeMessage::Reset => {
                self.set_errand(None);
                (self.folding, self.selected) = (Folding::readable(&self.trace.tree), None);
                self.lay_out(StepId::ROOT);
                self.is_untouched = true;
                self.frame();
            }
        }
        Ok(())
    }

    pub fn loaded(&self) -> Loaded {
        Loaded {
            reading: self.reading.clone(),
            trace: self.trace.clone(),
        }
    }

    pub fn selected_number(&self) -> Option<u64> {
        self.selected.map(|step| self.trace.tree.number(step))
    }

    /// Steps and events keep their numbers, so only what names a line is out of date.
    pub(crate) fn set_wrappers(&mut self, wrappers: &Wrappers) {
        Loaded {
            reading: self.reading,
            trace: self.trace,
        } = self.loaded().with_wrappers(wrappers);
        self.restart_loading();
        self.inspector.outdate();
    }

    /// Whether the user has neither selected nor moved anything yet.
    pub(crate) fn is_untouched(&self) -> bool {
        self.is_untouched && self.selected.is_none() && !self.has_errand()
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

    fn select_number(&mut self, number: u64) -> Result<(), String> {
        match self.trace.tree.step(number) {
            Some(step) => self.select(step),
            None if number < self.reading.summary.steps => {
                let again = TreeMessage::SelectNumber(number).into();
                self.set_errand(Some(Errand::Path(number, again)));
            }
            None => return Err(go_to::no_such_step(&self.reading, number)),
        }
        Ok(())
    }

    fn select(&mut self, step: StepId) {
        self.set_errand(None);
        if self.layout.box_of(step).is_none() {
            let anchor = self.step_in_sight();
            self.folding.reveal(&self.trace.tree, step);
            self.lay_out(anchor);
        }
        (self.selected, self.acted_on) = (Some(step), Some(step));
        self.inspector.show(&self.trace.tree, step);
        self.show_selected();
    }

    fn use_control(&mut self, control: Control, step: StepId) {
        let Some(span) = self.layout.box_of(step).map(|node| node.span) else {
            return;
        };
        self.acted_on = Some(span.first);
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
}

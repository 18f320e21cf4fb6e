//! The exploration tree: folding it, looking at it and moving through it.

pub(crate) mod bar;
mod controls;
mod document;
mod framing;
pub(crate) mod go_to;
mod icicle;
pub(crate) mod loading;
mod navigation;
pub(crate) mod overview;
pub(crate) mod panel;

pub use document::Document;
use trace::StepId;

use crate::camera::Motion;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeMessage {
    Camera(Motion),
    /// Selects a step, opens the path to it and brings it into sight.
    Select(StepId),
    /// Likewise for a step that need not be loaded.
    SelectNumber(u64),
    Deselect,
    Move(Move),
    /// Uses a control of the box that shows a step.
    Use(Control, StepId),
    ToggleCompact,
    ToggleBookkeeping,
    /// Folds the tree as it was when it was opened.
    Reset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    /// Collapses or expands the descendants.
    ChildConnector,
    /// Hides all but this subtree.
    ParentConnector,
    HideGraph,
    HideSubtreeGraphs,
    /// Expands many levels at once.
    ExpandBelow,
}

/// Moves the selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Root,
    Parent,
    Child,
    Sibling(Direction),
    Execution(Sought, Direction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Previous,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sought {
    Complete,
    Blocked,
    Failing,
    Warned,
    /// One that satisfies the litmus test's condition.
    Witness,
}

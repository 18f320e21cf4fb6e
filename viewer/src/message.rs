//! Everything that can happen to the viewer.

use std::path::PathBuf;
use std::sync::Arc;

use figure::Theme;
use trace::{StepId, Trace};

use crate::camera::Motion;
use crate::workbench::Tool;
use crate::workbench::export::ExportMessage;
use crate::workbench::follow::Stamp;
use crate::workbench::litmus::LitmusMessage;
use crate::workbench::questions::QuestionMessage;
use crate::workbench::run::RunMessage;

#[derive(Clone, Debug)]
pub enum Message {
    /// Loads a trace, runs a program or explores a litmus test, and then goes to `step`.
    Open {
        path: PathBuf,
        step: Option<u64>,
    },
    /// Shows the system's file dialog.
    Browse(Purpose),
    /// Shows a file that has been read. `stamp` is from before that.
    Loaded {
        path: PathBuf,
        stamp: Option<Stamp>,
        trace: Arc<Trace>,
        step: Option<u64>,
    },
    StopFollowing,
    /// Shows a trace in place of the current one.
    Show {
        name: String,
        trace: Arc<Trace>,
        step: Option<u64>,
    },
    /// Goes to a step, given by its number or its graph's hash as a user typed it.
    GoTo(String),
    /// Gives up the work in the background.
    Cancel,
    Fail(String),
    Dismiss,
    /// Answers the [`Confirmation`](crate::Confirmation).
    Confirm(bool),
    /// Closes the window, after asking if that would lose edits.
    Close,
    /// Does not ask.
    Quit,
    Toggle(Panel),
    ShowTool(Tool),
    SetTheme(Theme),
    SetMargin(f64),
    SetTextSize(f64),
    /// Whole graphs in boxes, or excerpts of the large ones.
    ToggleWholeGraphs,
    Tree(TreeMessage),
    Inspector(InspectorMessage),
    Debugger(crate::debugger::Message),
    Litmus(LitmusMessage),
    Run(RunMessage),
    Question(QuestionMessage),
    Export(ExportMessage),
}

/// What a file is chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Compare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Open,
    Overview,
    Legend,
    Inspector,
    Help,
    Tools,
    Export,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeMessage {
    Camera(Motion),
    /// Selects a step, opens the path to it and brings it into sight.
    Select(StepId),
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
}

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

impl From<TreeMessage> for Message {
    fn from(message: TreeMessage) -> Message {
        Message::Tree(message)
    }
}

impl From<InspectorMessage> for Message {
    fn from(message: InspectorMessage) -> Message {
        Message::Inspector(message)
    }
}

//! Everything that can happen to the viewer.

use std::path::PathBuf;
use std::sync::Arc;

use figure::Theme;

use crate::export::ExportMessage;
use crate::findings::FindingsMessage;
use crate::follow::Stamp;
use crate::inspector::InspectorMessage;
use crate::litmus::LitmusMessage;
use crate::questions::QuestionMessage;
use crate::run::{RunMessage, Trial};
use crate::source::SourceMessage;
use crate::stack::StackMessage;
use crate::stepping::SteppingMessage;
use crate::tools::Tool;
use crate::tree::TreeMessage;
use crate::wrappers::WrappersMessage;
use crate::{Arrangement, Confirmation, Loaded, Notice, Reading};

#[derive(Clone, Debug)]
pub enum Message {
    /// Loads a trace, runs a program or explores a litmus test, and then goes to `step`.
    Open {
        path: PathBuf,
        step: Option<u64>,
    },
    /// Runs the program that these files make up. One of them may be a `compile_commands.json`.
    OpenSeveral {
        files: Vec<PathBuf>,
        step: Option<u64>,
    },
    /// Shows the system's file dialog.
    Browse(Purpose),
    /// Shows a file that has been read. `stamp` is from before that.
    Loaded {
        path: PathBuf,
        stamp: Option<Stamp>,
        loaded: Loaded,
        step: Option<u64>,
    },
    /// Shows the trace that a run is writing, and goes to `step` when it is whole.
    Follow {
        path: PathBuf,
        name: String,
        step: Option<u64>,
    },
    /// Reads the followed file one last time.
    FollowToEnd,
    StopFollowing,
    /// Loads the run for Diff to compare with.
    Compare(PathBuf),
    /// Stops all else that would replace the trace on show, since this tool is about to.
    MakeWayFor(Tool),
    /// Shows a trace in place of the current one.
    Show {
        name: String,
        loaded: Loaded,
        step: Option<u64>,
    },
    /// Goes back to the run and the finding from which a fix was tried.
    ShowAgain(Box<Trial>),
    /// Goes to a step, given by its number or its graph's hash as a user typed it.
    GoTo(String),
    /// Goes to a step of an earlier reading of the trace on show, whatever its number is now.
    GoToStepOf(Arc<Reading>, u64),
    /// Gives up the work in the background.
    Cancel,
    Notify(Notice),
    Dismiss,
    Ask(Confirmation),
    /// Answers the [`Confirmation`].
    Confirm(bool),
    /// Closes the window, after asking if that would lose edits.
    Close,
    /// Does not ask.
    Quit,
    Toggle(Panel),
    Arrange(Arrangement),
    /// Gives the window to the first finding of a trace that has just opened.
    ShowFailure,
    /// Fills the window with the one complete execution of a trace that was just opened.
    ShowOnlyExecution,
    ResetLayout,
    ShowTool(Tool),
    SetTheme(Theme),
    SetMargin(f64),
    SetTextSize(f64),
    /// Whole graphs in boxes, or excerpts of the large ones.
    ToggleWholeGraphs,
    Tree(TreeMessage),
    Inspector(InspectorMessage),
    Findings(FindingsMessage),
    Source(SourceMessage),
    Stepping(SteppingMessage),
    Stack(StackMessage),
    Wrappers(WrappersMessage),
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

/// A part of the window that is either open or closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Panel {
    Open,
    Tree,
    Overview,
    Legend,
    Inspector,
    Details,
    Stack,
    Help,
    Tools,
    Export,
}

impl Panel {
    /// The others open and close with the task at hand.
    pub(crate) const OPEN_AT_FIRST: [Panel; 6] = [
        Panel::Tree,
        Panel::Overview,
        Panel::Legend,
        Panel::Inspector,
        Panel::Details,
        Panel::Stack,
    ];
}

/// Lets a feature's own message be sent wherever a [`Message`] can.
macro_rules! feature_messages {
    ($($variant:ident($message:ty)),*) => {$(
        impl From<$message> for Message {
            fn from(message: $message) -> Message {
                Message::$variant(message)
            }
        }
    )*};
}

feature_messages!(
    Notify(Notice),
    Tree(TreeMessage),
    Inspector(InspectorMessage),
    Findings(FindingsMessage),
    Source(SourceMessage),
    Stepping(SteppingMessage),
    Stack(StackMessage),
    Wrappers(WrappersMessage),
    Litmus(LitmusMessage),
    Run(RunMessage),
    Question(QuestionMessage),
    Export(ExportMessage)
);

//! What the window tells the user, and what it asks before anything is lost.

pub(crate) mod panel;

use trace::printable;

use crate::Message;

/// A question to answer before edits or a file are lost.
#[derive(Clone, Debug)]
pub struct Confirmation {
    pub question: String,
    /// On the button that goes ahead.
    pub verb: &'static str,
    pub(crate) then: Box<Message>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Error(String),
    /// About the trace, such as that it is cut short.
    Warning(String),
    /// An answer to the last action, which the next one clears.
    Hint(String),
}

impl Notice {
    pub(crate) fn hint(text: impl Into<String>) -> Notice {
        Notice::Hint(text.into())
    }

    /// The reason may quote users' text.
    pub(crate) fn error(reason: &str) -> Notice {
        let lines: Vec<_> = reason.lines().map(printable).collect();
        Notice::Error(lines.join(" "))
    }
}

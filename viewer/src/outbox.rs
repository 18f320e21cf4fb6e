//! How a tool reaches the rest of the window, of which it knows nothing else.

use std::path::Path;

use trace::printable;

use crate::job::Waker;
use crate::{Confirmation, Message, Notice};

/// Its messages are applied, in order, when the tool has returned.
#[derive(Debug, Default)]
pub struct Outbox {
    pub waker: Waker,
    pub messages: Vec<Message>,
}

impl Outbox {
    pub fn send(&mut self, message: impl Into<Message>) {
        self.messages.push(message.into());
    }

    pub fn fail(&mut self, reason: &str) {
        self.send(Notice::error(reason));
    }

    pub fn tell_saved(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or(path.into());
        let hint = format!("wrote {}", printable(&path.to_string_lossy()));
        self.send(Notice::Hint(hint));
    }

    pub fn ask(&mut self, question: String, verb: &'static str, then: impl Into<Message>) {
        let then = Box::new(then.into());
        self.send(Message::Ask(Confirmation {
            question,
            verb,
            then,
        }));
    }

    pub fn ask_to_overwrite(&mut self, path: &Path, then: impl Into<Message>) {
        let question = format!("{} exists already.", printable(&path.to_string_lossy()));
        self.ask(question, "Overwrite", then);
    }
}

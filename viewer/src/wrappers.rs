//! The user's word on which functions are wrappers. It holds for every trace that is opened.

use trace::{Wrappers, printable};

use crate::outbox::Outbox;
use crate::{Document, Notice};

#[derive(Clone, Debug)]
pub enum WrappersMessage {
    /// Takes the rules of the command line.
    Replace(Wrappers),
    Set {
        functions: Vec<String>,
        is_wrapper: bool,
    },
    Forget,
}

#[derive(Debug, Default)]
pub struct WrapperChoices {
    rules: Wrappers,
    /// The rules were typed, and no whole trace has shown yet that they match something.
    may_be_mistyped: bool,
}

impl WrapperChoices {
    /// The rules as a command line has them.
    pub fn flags(&self) -> String {
        let flag = |(glob, is_wrapper): (&str, bool)| {
            let negation = if is_wrapper { "" } else { "no-" };
            let glob = shlex::try_quote(glob).unwrap_or(glob.into());
            format!("--{negation}wrappers {glob}")
        };
        self.rules.rules().map(flag).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn update(&mut self, message: WrappersMessage) {
        match message {
            WrappersMessage::Replace(rules) => (self.rules, self.may_be_mistyped) = (rules, true),
            WrappersMessage::Set {
                functions,
                is_wrapper,
            } => {
                for function in functions {
                    self.rules.add_name(&function, is_wrapper);
                }
            }
            WrappersMessage::Forget => self.rules = Wrappers::default(),
        }
    }

    pub(crate) fn apply_to(&mut self, document: &mut Document, is_growing: bool, out: &mut Outbox) {
        if *document.trace.tree.tables().wrappers() != self.rules {
            document.set_wrappers(&self.rules);
        }
        if !is_growing && std::mem::take(&mut self.may_be_mistyped) {
            for glob in self.rules.unmatched(document.trace.tree.tables()) {
                let glob = printable(glob);
                let text = format!("`{glob}` matches no file or function of this trace");
                out.send(Notice::Warning(text));
            }
        }
    }
}

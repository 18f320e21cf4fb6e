//! The user's word on which functions are wrappers. It holds for every trace that is opened.

use trace::{Exploration, Wrappers, printable};

use crate::job::Job;
use crate::open::reading::unreadable;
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
    /// Finds those that do not, which takes a pass through a large run.
    check: Option<Job<Vec<String>>>,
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

    pub(crate) fn is_busy(&self) -> bool {
        self.check.is_some()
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
        let has_rules = self.rules.rules().next().is_some();
        if !is_growing && std::mem::take(&mut self.may_be_mistyped) && has_rules {
            let (rules, reading) = (self.rules.clone(), document.reading.clone());
            self.check = Some(Job::start(&out.waker, move |context| {
                reading.give_way();
                let tables = reading
                    .store
                    .events(&context.progress)
                    .map_err(unreadable)?;
                Ok(rules.unmatched(&tables).map(Into::into).collect())
            }));
        }
        if let Some(result) = self.check.as_ref().and_then(|check| check.poll().1) {
            self.check = None;
            // The scan for findings reads the same, and reports what cannot be read.
            for glob in result.unwrap_or_default() {
                let glob = printable(&glob);
                let text = format!("`{glob}` matches no file or function of this trace");
                out.send(Notice::Warning(text));
            }
        }
    }
}

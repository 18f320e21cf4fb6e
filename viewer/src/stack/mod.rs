//! The call stack of the selected event, and which of its functions count as wrappers.

pub(crate) mod panel;

use analysis::findings::{CallStack, StackFrame};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackMessage {
    /// Turns the source to a frame. The innermost is 0.
    Select(usize),
    ToCaller,
    ToCallee,
}

#[derive(Debug, Default)]
pub struct Stack {
    pub calls: CallStack,
    /// The frame that the source shows.
    pub current: usize,
}

impl Stack {
    pub(crate) fn at_site(calls: CallStack) -> Stack {
        Stack {
            current: calls.site,
            calls,
        }
    }

    pub fn current_frame(&self) -> Option<&StackFrame> {
        self.calls.frames.get(self.current)
    }

    pub(crate) fn update(&mut self, message: StackMessage) {
        let wanted = match message {
            StackMessage::Select(frame) => frame,
            StackMessage::ToCaller => self.current + 1,
            StackMessage::ToCallee => self.current.saturating_sub(1),
        };
        self.current = wanted.min(self.calls.frames.len().saturating_sub(1));
    }
}

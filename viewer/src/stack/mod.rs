//! The call stack of the selected event, and which of its functions count as wrappers.

pub(crate) mod panel;

use analysis::Line;
use trace::{StackId, Tables};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StackMessage {
    /// Turns the source to a frame. The innermost is 0.
    Select(usize),
    ToCaller,
    ToCallee,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StackFrame {
    pub function: String,
    pub line: Line,
    /// In bytes, from 1; 0 if unknown.
    pub column: u32,
}

#[derive(Debug, Default)]
pub struct CallStack {
    /// Innermost first.
    pub frames: Vec<StackFrame>,
    /// The frames before this one are wrappers.
    pub site: usize,
    /// The frame that the source shows.
    pub current: usize,
}

impl CallStack {
    /// `site` is `stack` without its wrappers.
    pub(crate) fn new(tables: &Tables, stack: StackId, site: StackId) -> CallStack {
        let frames = tables.frames(stack).map(|frame| StackFrame {
            function: tables.name(frame.function).into(),
            line: Line {
                file: tables.name(frame.file).into(),
                line: frame.line,
            },
            column: frame.column,
        });
        let mut callers = tables.stack_and_callers(stack);
        let site = callers.position(|outer| outer == site).unwrap_or(0);
        CallStack {
            frames: frames.collect(),
            site,
            current: site,
        }
    }

    pub fn current_frame(&self) -> Option<&StackFrame> {
        self.frames.get(self.current)
    }

    pub(crate) fn update(&mut self, message: StackMessage) {
        let wanted = match message {
            StackMessage::Select(frame) => frame,
            StackMessage::ToCaller => self.current + 1,
            StackMessage::ToCallee => self.current.saturating_sub(1),
        };
        self.current = wanted.min(self.frames.len().saturating_sub(1));
    }
}

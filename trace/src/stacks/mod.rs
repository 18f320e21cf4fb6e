//! Call stacks, and the choice of the frame that a person would edit: an event's *site*.

mod facts;
mod wrappers;

pub use facts::Facts;
pub use wrappers::{BadGlob, Wrappers};

use crate::{Kind, Name, Source, StackId, Tables};

/// One place in a call stack: a call, inlined or real, or the operation itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Frame {
    pub file: Name,
    /// From 1; 0 if unknown.
    pub line: u32,
    /// In bytes, from 1; 0 if unknown.
    pub column: u32,
    /// The function that this place is in.
    pub function: Name,
    /// What that function's code does.
    pub facts: Facts,
}

impl Frame {
    pub fn new(file: Name, line: u32, column: u32, function: Name) -> Self {
        Self {
            file,
            line,
            column,
            function,
            facts: Facts::empty(),
        }
    }

    pub fn with_facts(self, facts: Facts) -> Self {
        Self { facts, ..self }
    }

    pub fn source(self) -> Source {
        Source {
            file: self.file,
            line: self.line,
            function: self.function,
        }
    }
}

impl From<Source> for Frame {
    fn from(source: Source) -> Self {
        Self::new(source.file, source.line, 0, source.function)
    }
}

impl StackId {
    /// The stack with no frames, which is the caller of a thread's own function.
    pub const EMPTY: Self = Self(0);
}

impl Tables {
    /// A stack, then its caller's, and so on out to the thread's own function.
    pub fn stack_and_callers(&self, stack: StackId) -> impl Iterator<Item = StackId> + '_ {
        std::iter::successors(Some(stack), |&stack| Some(self.caller(stack)))
            .take_while(|&stack| stack != StackId::EMPTY)
    }

    /// Innermost first.
    pub fn frames(&self, stack: StackId) -> impl Iterator<Item = Frame> + '_ {
        self.stack_and_callers(stack).map(|stack| self.frame(stack))
    }

    /// `stack` without the wrappers at its inner end, for an event of this kind.
    /// The outermost frame always stays.
    pub fn site_of(&self, stack: StackId, kind: Kind) -> StackId {
        let is_site = |&stack: &StackId| {
            self.caller(stack) == StackId::EMPTY || !self.is_wrapper(self.frame(stack), kind)
        };
        self.stack_and_callers(stack)
            .find(is_site)
            .unwrap_or(StackId::EMPTY)
    }

    fn is_wrapper(&self, frame: Frame, kind: Kind) -> bool {
        self.wrappers()
            .verdict(self.name(frame.file), self.name(frame.function))
            .unwrap_or_else(|| frame.facts.suggest_wrapper(kind))
    }

    /// The stack whose only frame is `source`; empty if that says nothing.
    pub(crate) fn intern_lone_frame(&mut self, source: Source) -> StackId {
        if source == Source::default() {
            return StackId::EMPTY;
        }
        self.intern_stack(StackId::EMPTY, source.into())
    }

    /// Interns here what `stack` stands for in `other`.
    pub fn import_stack(&mut self, other: &Self, stack: StackId) -> StackId {
        let frames: Vec<_> = other.frames(stack).collect();
        frames.iter().rfold(StackId::EMPTY, |caller, frame| {
            let frame = Frame {
                file: self.intern_name(other.name(frame.file)),
                function: self.intern_name(other.name(frame.function)),
                ..*frame
            };
            self.intern_stack(caller, frame)
        })
    }
}

//! What a query says, before it meets a trace.

use std::cmp::Ordering;
use std::ops::Range;
use trace::{End, Pos};

/// How deep brackets and `not` may nest.
pub const MAX_NESTING: usize = 64;
pub const MAX_QUERY_BYTES: usize = 4096;

/// Made with [`str::parse`].
#[derive(Debug, Clone, PartialEq)]
pub struct Query(pub(super) Formula<Condition>);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct QueryError {
    pub message: String,
    /// The bytes of the query that are at fault; empty where something is missing at its end.
    pub span: Range<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Formula<T> {
    Holds(T),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    Status(Status),
    /// Some event fits.
    Event(Pattern),
    /// Some write that fits is the last of its location.
    Final(Pattern),
    /// Some read that fits reads from a write that fits; `None` is the initial value.
    ReadsFrom(Pattern, Option<Pattern>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Ended(End),
    Unfinished,
    Error,
    Warning,
    Witness,
}

/// What must all hold of one event.
pub type Pattern = Vec<Part>;

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Action(Action),
    Thread(u32),
    /// The threads that run this function.
    Function(Spanned),
    /// Any frame of the event's stack is on this line.
    Line(Option<String>, u32),
    /// Like `Line`, but it may be repeated, and names a function too.
    Within(Spanned),
    At(Pos),
    /// Among operations, a name, a role or a channel.
    Variable(Spanned),
    /// A part of an operation's label, such as `tag 5`.
    Detail(String),
    /// With the orders in which the event's value may stand to this one.
    Number(&'static [Ordering], i128),
    Pointer {
        is_equal: bool,
        target: String,
    },
}

impl Part {
    /// Whether it could hold of an initial value, which no event wrote.
    pub fn is_about_content(&self) -> bool {
        matches!(
            self,
            Self::Variable(_) | Self::Number(..) | Self::Pointer { .. }
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Read,
    Write,
    Rmw,
    Fence,
    Malloc,
    Free,
    Block,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Spanned {
    pub text: String,
    pub span: Range<usize>,
}

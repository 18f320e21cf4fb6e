//! One node of an execution graph.

use crate::{Kind, Name, Ordering, Pos};
use std::fmt;

impl Pos {
    pub const fn new(thread: u32, index: u32) -> Self {
        Self { thread, index }
    }
}

impl fmt::Display for Pos {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})", self.thread, self.index)
    }
}

/// The other end of an rf, co or creation edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Link {
    /// For a read, GenMC's BOTTOM; for a write, no place in coherence yet.
    #[default]
    None,
    Init,
    Event(Pos),
}

impl Link {
    pub fn pos(self) -> Option<Pos> {
        match self {
            Self::Event(pos) => Some(pos),
            _ => None,
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("BOTTOM"),
            Self::Init => f.write_str("INIT"),
            Self::Event(pos) => pos.fmt(f),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    #[default]
    None,
    /// Build one with [`Value::number`], so that equal numbers are equal values.
    Negative(i64),
    Unsigned(u64),
    /// The name of what it points to.
    Pointer(Name),
}

impl Value {
    pub fn number(number: i64) -> Self {
        u64::try_from(number).map_or(Self::Negative(number), Self::Unsigned)
    }
}

/// A line of the user's program.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Source {
    pub file: Name,
    /// From 1; 0 if unknown.
    pub line: u32,
    pub function: Name,
}

impl Source {
    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// An event with its position and its rf or co edge, so that a graph is just a set of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Event {
    pub pos: Pos,
    pub kind: Kind,
    pub ordering: Ordering,
    /// What is accessed, allocated, freed or waited for. No two locations have one name.
    pub location: Name,
    /// The variable or allocation that holds the location: `node#2` for `node#2.next`.
    pub object: Name,
    /// What is read or written, an allocation's size, or the [`child`](Self::child) thread.
    pub value: Value,
    /// A read's rf, a write's immediate co predecessor, or the creation of a starting thread.
    pub link: Link,
    /// Its [site](crate::Tables::site). For the start of a thread, where its function is defined.
    pub source: Source,
    /// Empty, unless the kind is printed otherwise than as [`Kind::spelling`].
    pub spelling: Name,
}

impl Event {
    pub fn new(pos: Pos, kind: Kind) -> Self {
        Self {
            pos,
            kind,
            ordering: Ordering::NotAtomic,
            location: Name::EMPTY,
            object: Name::EMPTY,
            value: Value::None,
            link: Link::None,
            source: Source::default(),
            spelling: Name::EMPTY,
        }
    }

    /// The write that this reads from, if it is a read and that is not INIT.
    pub fn rf(&self) -> Option<Pos> {
        self.link.pos().filter(|_| self.kind.is_read())
    }

    /// The write just before this one in coherence, if it is a write and that is not INIT.
    pub fn co_predecessor(&self) -> Option<Pos> {
        self.link.pos().filter(|_| self.kind.is_write())
    }

    /// The thread that this creates, joins or waits to join.
    pub fn child(&self) -> Option<u32> {
        match (self.kind, self.value) {
            (Kind::ThreadCreate | Kind::ThreadJoin | Kind::BlockJoin, Value::Unsigned(thread)) => {
                thread.try_into().ok()
            }
            _ => None,
        }
    }
}

//! What can be wrong with an input.

use std::ops::Range;

/// Why an input cannot be read. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Frame(#[from] proto::FrameError),
    #[error("line {line}: {reason}")]
    Line { line: u64, reason: String },
    /// A fault of the input as a whole.
    #[error("{0}")]
    Content(String),
}

impl Error {
    /// Whether this is a trace of a known version whose content is wrong.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Frame(proto::FrameError::Malformed { .. }))
    }

    /// Blames a fault of content on the frame at this offset.
    pub(crate) fn in_frame(self, offset: u64) -> Self {
        match self {
            Self::Content(reason) => proto::FrameError::Malformed { offset, reason }.into(),
            error => error,
        }
    }

    pub(crate) fn own_ancestors() -> Self {
        Self::Content("some steps are their own ancestors".into())
    }

    #[cold]
    pub(crate) fn undefined(what: &str, number: u64) -> Self {
        Self::Content(format!("{what} {number} is not defined"))
    }
}

/// Something that a user should know about an input that could be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Warning {
    #[error("the trace is cut short: it has no end record, and is whole up to offset {offset}")]
    Cut { offset: u64 },
    #[error(
        "the trace is damaged between offset {} and offset {}; the steps that depend on those \
         bytes are left out",
        .0.start, .0.end
    )]
    Damage(Range<u64>),
    #[error("a chunk is missing before offset {offset}; the steps that depend on it are left out")]
    MissingChunk { offset: u64 },
    #[error("line {line}: the last block is cut short, and is left out")]
    CutBlock { line: u64 },
    /// A remark on an input that is sound.
    #[error("{0}")]
    Note(String),
}

impl Warning {
    /// Whether a part of the input was lost.
    pub fn is_loss(&self) -> bool {
        !matches!(self, Self::Note(_))
    }
}

//! Why a question has no answer.

use super::{QueryError, UnknownVariable};
use std::io;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QuestionError {
    /// The run cannot be read, or the question was cancelled.
    #[error(transparent)]
    Read(#[from] trace::Error),
    /// The same, for the second run of a comparison.
    #[error(transparent)]
    ReadOther(trace::Error),
    #[error(transparent)]
    Query(#[from] QueryError),
    #[error(transparent)]
    Variable(#[from] UnknownVariable),
    #[error(
        "cannot keep a temporary file in {}: {}; TMPDIR names another folder",
        tempfile::env::temp_dir().display(),
        .0
    )]
    Spill(io::Error),
}

//! Findings and answers about a recorded exploration.

pub mod findings;
mod line;
pub mod questions;

pub use line::{Line, ShortLine, SourceLine};

//! Findings and answers about a recorded exploration.

mod callers;
pub mod findings;
mod line;
pub mod questions;
mod scan;
mod walk;

pub use callers::{Callers, called_from};
pub use line::{Line, ShortLine, SourceLine};
pub use scan::first_leaves;

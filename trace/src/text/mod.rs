//! The text formats. docs/text-format.md specifies them.

pub(crate) mod label;
mod read;
mod write;

pub use label::printable;
pub use read::PrintedReader;
pub(crate) use read::read;
pub use write::TextWriter;

/// The first line of each block of a text log.
const BLOCK_START: &str = "ExecutionGraph:";

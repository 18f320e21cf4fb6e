//! The text formats. docs/text-format.md specifies them.

#[cfg(feature = "readers")]
mod decode;
pub(crate) mod label;
#[cfg(feature = "readers")]
mod own_log;
#[cfg(feature = "readers")]
mod read;
#[cfg(feature = "readers")]
mod write;

pub use label::printable;
#[cfg(feature = "readers")]
pub(crate) use {decode::decompressed, read::Lines, read::read};
#[cfg(feature = "readers")]
pub use {decode::read_to_string, own_log::write_own_log, read::PrintedReader, write::TextWriter};

/// The first line of each block of a text log.
#[cfg(feature = "readers")]
const BLOCK_START: &str = "ExecutionGraph:";

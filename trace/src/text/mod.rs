//! The text formats. docs/text-format.md specifies them.

mod block;
pub(crate) mod label;
mod lines;
mod log;
mod parse;
mod write;

pub use label::printable;
pub use write::TextWriter;

use crate::{Error, Input, Trace};
use lines::Lines;

/// Skips whatever precedes the first graph, such as GenMC's banner.
pub(crate) fn read(input: Input) -> Result<Trace, Error> {
    let mut lines = Lines::new(input);
    while let Some(line) = lines.next_line()? {
        if line == log::BLOCK_START {
            return log::read(lines);
        }
        if parse::position(line).is_some_and(|(_, rest)| rest.starts_with(':'))
            || line.starts_with("Hash:")
        {
            return Err(lines.error(format!("expected `{}` before this line", log::BLOCK_START)));
        }
    }
    Err(Error::Content(format!(
        "it is neither a trace nor a text log: no line says `{}`",
        log::BLOCK_START
    )))
}

//! The text formats. docs/text-format.md specifies them.

mod block;
pub(crate) mod label;
mod lines;
mod log;
mod parse;
mod printed;
mod write;

pub use label::printable;
pub use printed::PrintedReader;
pub use write::TextWriter;

use crate::{Error, Input, Trace};
use lines::Lines;

/// The first graph tells a text log from GenMC's own output. Both may begin with its banner.
pub(crate) fn read(input: Input) -> Result<Trace, Error> {
    let mut lines = Lines::new(input);
    let mut printed = PrintedReader::default();
    while let Some((number, line)) = lines.next_numbered_line()? {
        if !printed.has_graphs() {
            if line == log::BLOCK_START {
                return log::read(lines);
            }
            if parse::labelled(line).is_some() || line.starts_with("Hash:") {
                return Err(lines.error(format!(
                    "expected `{}` or `<-1, 0> main:` before this line",
                    log::BLOCK_START
                )));
            }
        }
        printed.line(number, line)?;
    }
    if !printed.is_genmc_output() {
        return Err(Error::Content(format!(
            "it is neither a trace, a text log nor GenMC's output: no line says `{}` or \
             `<-1, 0> main:`",
            log::BLOCK_START
        )));
    }
    printed.finish(lines.breaks())
}

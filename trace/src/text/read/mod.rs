//! Reads a text log, or what an unpatched GenMC prints.

mod block;
mod lines;
mod log;
mod parse;
mod printed;

pub use printed::PrintedReader;

use super::BLOCK_START;
use crate::{Error, Input, Trace};
use lines::Lines;

/// The first graph tells a text log from GenMC's own output. Both may begin with its banner.
pub fn read(input: Input) -> Result<Trace, Error> {
    let mut lines = Lines::new(input);
    let mut printed = PrintedReader::default();
    while let Some((number, line)) = lines.next_numbered_line()? {
        if !printed.has_graphs() {
            if line == BLOCK_START {
                return log::read(lines);
            }
            if parse::labelled(line).is_some() || line.starts_with("Hash:") {
                return Err(lines.error(format!(
                    "expected `{}` or `<-1, 0> main:` before this line",
                    BLOCK_START
                )));
            }
        }
        printed.line(number, line)?;
    }
    if !printed.is_genmc_output() {
        return Err(Error::Content(format!(
            "it is neither a trace, a text log nor GenMC's output: no line says `{}` or \
             `<-1, 0> main:`",
            BLOCK_START
        )));
    }
    printed.finish(lines.breaks())
}

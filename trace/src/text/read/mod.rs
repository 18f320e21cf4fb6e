//! Reads a text log, or what an unpatched GenMC prints.

mod block;
mod lines;
mod log;
mod log_tree;
mod parse;
mod prefix;
mod printed;

pub use printed::PrintedReader;

use super::BLOCK_START;
use crate::{Error, Input, Trace, Warning};
use lines::Lines;

pub fn read(input: Input) -> Result<Trace, Error> {
    let mut lines = Lines::new(input);
    let mut trace = read_either(&mut lines)?;
    if lines.is_archive_cut() {
        let note = "the compressed file is cut short, so the end of its text is missing";
        trace.warnings.push(Warning::Note(note.into()));
        trace.run.end = None;
    }
    Ok(trace)
}

/// The first execution tells a text log from GenMC's own output. Both may begin with its banner.
fn read_either(lines: &mut Lines) -> Result<Trace, Error> {
    let mut printed = PrintedReader::default();
    while let Some(line) = lines.next_line()? {
        let is_cut_start =
            line.number == 1 && !line.has_break && BLOCK_START.starts_with(line.text);
        if (line.text == BLOCK_START || is_cut_start) && !printed.has_executions() {
            let first_line = line.number;
            printed.refuse_stray_events()?;
            return log::read(lines, first_line, printed);
        }
        printed.line(line.number, line.text)?;
    }
    if !printed.is_genmc_output() {
        printed.refuse_stray_events()?;
        return Err(Error::Content(format!(
            "it is neither a trace, a text log nor GenMC's output: no line says `{BLOCK_START}` \
             or `<-1, 0> main:`"
        )));
    }
    printed.finish(lines.breaks())
}

//! Reads a text log, what an unpatched GenMC prints, or another explorer's log.

mod block;
mod lines;
mod log;
mod log_tree;
mod parse;
mod prefix;
mod printed;

pub use lines::Lines;
pub use printed::PrintedReader;

use super::BLOCK_START;
use crate::{Error, Input, Trace, Warning, isp};
use std::path::Path;

pub fn read(input: Input) -> Result<Trace, Error> {
    let folder = input.folder().map(Path::to_owned);
    let mut lines = Lines::new(input);
    let mut trace = read_either(&mut lines)?;
    if lines.is_archive_cut() {
        let note = "the compressed file is cut short, so the end of its text is missing";
        trace.warnings.push(Warning::Note(note.into()));
        trace.run.end = None;
    }
    if trace.run.vocabulary().has_own_log {
        (folder.as_deref().into_iter().chain([Path::new(".")]))
            .for_each(|folder| trace.find_sources(folder));
    }
    Ok(trace)
}

/// The first execution tells a text log from GenMC's own output. Both may begin with its banner.
fn read_either(lines: &mut Lines) -> Result<Trace, Error> {
    let mut printed = PrintedReader::default();
    let mut other = isp::Detector::default();
    while let Some(line) = lines.next_line()? {
        if !printed.has_executions()
            && let Some(start) = other.line(line.number, line.text, line.has_break)
        {
            return start.read(lines);
        }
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
        if let Some(result) = other.finish() {
            return result;
        }
        printed.refuse_stray_events()?;
        return Err(Error::Content(format!(
            "it is neither a trace, a text log nor GenMC's output: no line says `{BLOCK_START}` \
             or `<-1, 0> main:`, and none is a call of ISP's log"
        )));
    }
    printed.finish(lines.breaks())
}

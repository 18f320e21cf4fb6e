//! An error or a warning, with the graph and the words that GenMC prints for it.

use crate::limits::MAX_LINE_BYTES;
use crate::text::read::parse;
use crate::{Event, Pos, Report};

#[derive(Default)]
pub struct PrintedReport {
    pub report: Report,
    pub events: Option<Vec<Event>>,
    /// The files and lines that -print-error-trace lists.
    pub traced: Vec<(String, u32)>,
    pub is_over: bool,
    /// The line that ends `in graph:` has come. A heading without it is the program's own output.
    announces_graph: bool,
    in_trace: bool,
}

/// Where `Error: Safety violation!` begins in a line, and the report that it opens.
pub fn heading(line: &str) -> Option<(usize, PrintedReport)> {
    let line = line.strip_suffix('!')?;
    let at = line.rfind("Error: ").max(line.rfind("Warning: "))?;
    let (severity, kind) = line[at..].split_once(": ")?;
    let report = Report {
        is_error: severity == "Error",
        kind: kind.into(),
        ..Report::default()
    };
    let printed = PrintedReport {
        report,
        ..PrintedReport::default()
    };
    Some((at, printed))
}

impl PrintedReport {
    pub fn awaits_graph(&self) -> bool {
        self.announces_graph && self.events.is_none() && !self.is_over
    }

    /// Takes a line that follows the heading and is no part of the graph.
    pub fn add_line(&mut self, line: &str) {
        if self.is_over || line.is_empty() {
            return;
        }
        if !self.announces_graph {
            self.announces_graph = line.ends_with("in graph:");
            self.is_over = !self.announces_graph;
            self.report.event = position_after(line, "Event ");
            self.report.conflicting = position_after(line, "conflicts with event ");
        } else if position_after(line, "Trace to ").is_some() {
            self.in_trace = true;
        } else if let Some(traced) = traced_line(line).filter(|_| self.in_trace) {
            self.traced.push(traced);
        } else if self.report.message.len() < MAX_LINE_BYTES {
            // The heading says "Warning" all the same.
            self.report.is_error |= line.starts_with("This warning is treated as an error");
            let message = &mut self.report.message;
            message.extend((!message.is_empty()).then_some('\n'));
            message.push_str(line);
        }
    }
}

fn position_after(line: &str, words: &str) -> Option<Pos> {
    Some(parse::position(line.split_once(words)?.1)?.0)
}

/// The file and line of `[worker] stack.c: 27: n->value = value;`.
fn traced_line(line: &str) -> Option<(String, u32)> {
    let place = match line.strip_prefix('[') {
        Some(rest) => rest.split_once("] ")?.1,
        None => line,
    };
    let (file, rest) = place.split_once(": ")?;
    Some((file.into(), rest.split_once(':')?.0.parse().ok()?))
}

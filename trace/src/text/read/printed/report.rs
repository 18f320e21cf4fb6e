//! An error or a warning, with the graph and the words that GenMC prints for it.

use crate::limits::MAX_LINE_BYTES;
use crate::text::read::parse;
use crate::{Event, Pos, Report};

/// How a report begins, and whether it is an error. Releases before v0.10 use the first.
const HEADINGS: [(&str, bool); 3] = [
    ("Error detected: ", true),
    ("Error: ", true),
    ("Warning: ", false),
];

/// GenMC's errors. A heading with any other words may be the checked program's own output, and
/// counts only if a graph is announced after it.
const ERRORS: [&str; 19] = [
    "Safety violation",
    "Liveness violation",
    "Non-atomic race",
    "Malloc-free race",
    "Double-free error",
    "Allocation error",
    "Annotation error",
    "Linearizability error",
    "Recovery error",
    "Mixed-size accesses",
    "Attempt to free non-allocated memory",
    "Attempt to read from uninitialized memory",
    "Attempt to access non-allocated memory",
    "Attempt to access freed memory",
    "Invalid create() operation",
    "Invalid join() operation",
    "Invalid unlock() operation",
    "Invalid barrier_init() operation",
    "Execution not barrier-well-formed",
];

#[derive(Default)]
pub struct PrintedReport {
    /// Its kind is empty if the text lacks the heading.
    pub report: Report,
    pub events: Option<Vec<Event>>,
    /// The files and lines that -print-error-trace lists.
    pub traced: Vec<(String, u32)>,
    /// Later lines are no part of its message.
    pub is_over: bool,
    /// The line that ends `in graph:` has come.
    pub is_announced: bool,
    is_known_error: bool,
    in_trace: bool,
}

/// Where `Error: Safety violation!` begins in a line, and the report that it opens.
pub fn heading(line: &str) -> Option<(usize, PrintedReport)> {
    let found = HEADINGS.map(|(words, is_error)| Some((line.rfind(words)?, words, is_error)));
    let (at, words, is_error) = found.into_iter().max()??;
    let (kind, rest) = line[at + words.len()..].split_once('!')?;
    // Older releases write `Non-Atomic race`.
    let known = ERRORS.into_iter().find(|at| at.eq_ignore_ascii_case(kind));
    let is_known_error = known.is_some() || words == HEADINGS[0].0;
    let printed = PrintedReport {
        report: Report {
            is_error,
            kind: known.unwrap_or(kind).into(),
            ..Report::default()
        },
        is_known_error: is_known_error && is_error,
        ..PrintedReport::default()
    };
    (is_known_error || rest.is_empty()).then_some((at, printed))
}

/// Whether the line is like `Event (2, 1) conflicts with event (1, 1) in graph:`.
pub fn announces_graph(line: &str) -> bool {
    line == "in graph:" || line.ends_with("in graph:") && position_after(line, "vent ").is_some()
}

impl PrintedReport {
    pub fn is_genmcs(&self) -> bool {
        self.is_announced || self.is_known_error
    }

    pub fn awaits_graph(&self) -> bool {
        self.is_genmcs() && self.events.is_none() && !self.is_over
    }

    pub fn announce(&mut self, line: &str) {
        (self.is_announced, self.is_over) = (true, false);
        self.report.event = position_after(line, "Event ");
        self.report.conflicting = position_after(line, "conflicts with event ");
    }

    /// Takes a line that follows the heading and is no part of the graph.
    pub fn add_line(&mut self, line: &str) {
        if self.is_over || line.is_empty() {
            return;
        }
        if position_after(line, "Trace to ").is_some() {
            self.in_trace = true;
        } else if let Some(traced) = traced_line(line).filter(|_| self.in_trace) {
            self.traced.push(traced);
        } else if self.report.message.len() < MAX_LINE_BYTES {
            // The heading says "Warning" all the same.
            self.report.is_error |= line.starts_with("This warning is treated as an error")
                || line.starts_with("Warning treated as an error");
            add_to_message(&mut self.report, line);
        }
    }
}

pub fn add_to_message(report: &mut Report, line: &str) {
    let message = &mut report.message;
    message.extend((!message.is_empty()).then_some('\n'));
    message.push_str(line);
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

//! What GenMC has printed.

use std::collections::VecDeque;

use trace::printable;

/// The console keeps the last lines.
pub const CONSOLE_LINES: usize = 100_000;
const LINE_CHARACTERS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
    /// A remark of our own.
    Note,
}

#[derive(Debug, Default)]
pub struct Console {
    pub lines: VecDeque<(Stream, String)>,
    /// The earlier lines that were dropped.
    pub dropped: u64,
}

impl Console {
    pub(super) fn print(&mut self, stream: Stream, text: &str) {
        for line in text.lines() {
            let line = printable(&line.replace('\t', "    ")).into_owned();
            self.push((stream, figure::text::one_line(&line, LINE_CHARACTERS)));
        }
    }

    pub(super) fn push(&mut self, line: (Stream, String)) {
        if self.lines.len() == CONSOLE_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        self.lines.push_back(line);
    }
}

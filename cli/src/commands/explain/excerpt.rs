//! An embedded source file, made safe for a terminal.

use std::ops::Range;
use trace::printable;

pub struct Excerpt {
    pub text: String,
    /// Each line as the file has it, and where it starts in `text`.
    lines: Vec<(String, usize)>,
}

fn shown(raw: &str) -> String {
    printable(&raw.replace('\t', "    ")).into()
}

impl Excerpt {
    pub fn new(raw: &str) -> Self {
        let (mut text, mut lines) = (String::new(), Vec::new());
        for line in raw
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_end)
        {
            lines.push((line.into(), text.len()));
            text.extend([&shown(line), "\n"]);
        }
        Self { text, lines }
    }

    /// What to underline in `text`: the call that starts at this column, or else the whole line.
    pub fn span(&self, line: u32, column: u32) -> Option<Range<usize>> {
        let (raw, start) = self.lines.get((line as usize).checked_sub(1)?)?;
        let call = (column as usize)
            .checked_sub(1)
            .and_then(|at| call_at(raw, at));
        let span = call.unwrap_or(raw.len() - raw.trim_start().len()..raw.len());
        let [from, to] = [span.start, span.end].map(|at| start + shown(&raw[..at]).len());
        Some(from..to)
    }
}

/// A name and its arguments, or as much of them as the line has.
fn call_at(line: &str, start: usize) -> Option<Range<usize>> {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let (before, call) = line.split_at_checked(start)?;
    let arguments = call.trim_start_matches(is_in_name);
    if before.ends_with(is_in_name) || arguments == call || !arguments.starts_with('(') {
        return None;
    }
    let mut depth = 0;
    let close = arguments.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    Some(start..close.map_or(line.len(), |close| line.len() - arguments.len() + close + 1))
}

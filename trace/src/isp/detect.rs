//! Tells a log from other text, and finds where it starts.

use super::line;
use super::read::Reader;
use crate::limits::MAX_THREADS;
use crate::text::Lines;
use crate::{Error, Trace};

/// Looks at the lines of a text until one shows that it is a log.
#[derive(Default)]
pub struct Detector {
    /// The number that ended the line before, which in a log is that of the ranks.
    last_number: Option<u64>,
    is_after_lone_number: bool,
    /// The latest line that followed a number alone. If a log shows later, this was its bad start.
    likely_start: Option<Start>,
    lines: u64,
    /// All lines so far may be the beginning of a log.
    may_be_cut_log: bool,
    is_console_output: bool,
}

/// The first line of a log after the number of ranks.
pub struct Start {
    ranks: Option<u64>,
    number: u64,
    /// What a job's log or a quotation puts before each line.
    prefix: String,
    text: String,
    has_break: bool,
}

impl Detector {
    pub fn line(&mut self, number: u64, text: &str, has_break: bool) -> Option<Start> {
        let is_lone_number = text.parse::<u32>().is_ok();
        self.lines += 1;
        self.is_console_output |= text.contains("ISP - Insitu Partial Order");
        self.may_be_cut_log = match self.lines {
            1 => is_lone_number,
            2 => self.may_be_cut_log && !has_break && (text == "1" || text.starts_with("1 ")),
            _ => false,
        };
        let last_word = text.split_whitespace().next_back();
        let last_number = last_word.and_then(|word| word.parse().ok());
        let ranks = std::mem::replace(&mut self.last_number, last_number);
        let start_at = |at| Start {
            ranks,
            number,
            prefix: text[..at].into(),
            text: text[at..].into(),
            has_break,
        };
        if std::mem::replace(&mut self.is_after_lone_number, is_lone_number) {
            self.likely_start = Some(start_at(0));
        }
        if !text.contains("File:") || !(text.contains("Match:") || text.contains("ASSERT")) {
            return None;
        }
        // A prefix has few words, and the bound keeps a long line from being parsed at each.
        let words = text.match_indices(char::is_whitespace);
        let starts = std::iter::once(0).chain(words.map(|(at, space)| at + space.len()));
        match starts.take(32).find(|&at| line::parse(&text[at..]).is_ok()) {
            Some(0) => self.likely_start.take().or(Some(start_at(0))),
            Some(at) => Some(start_at(at)),
            None => self.likely_start.take_if(|start| start.number == number),
        }
    }

    /// For a text in which no line was the start of a log.
    pub fn finish(self) -> Option<Result<Trace, Error>> {
        if self.is_console_output {
            let reason =
                "it is what ISP printed, and not its log; have ISP write one with `-l FILE`";
            return Some(Err(Error::Content(reason.into())));
        }
        let empty = || Reader::new(0).finish(Some(self.lines));
        self.may_be_cut_log.then(empty)
    }
}

impl Start {
    /// Reads the rest of the log.
    pub fn read(self, lines: &mut Lines) -> Result<Trace, Error> {
        let limit = u64::from(MAX_THREADS);
        let Some(ranks) = self.ranks.filter(|ranks| (1..=limit).contains(ranks)) else {
            return Err(Error::Line {
                line: self.number,
                reason: format!(
                    "the line before a log's first call must be the number of ranks, from 1 to the \
                     limit of {limit}"
                ),
            });
        };
        lines.learn_prefix(&self.prefix);
        let mut reader = Reader::new(ranks as u32);
        let mut cut = reader.take(self.number, &self.text, self.has_break)?;
        while let Some(line) = lines.next_line()? {
            cut = reader.take(line.number, line.text, line.has_break)?;
        }
        reader.finish(cut)
    }
}

//! Lines of text, however they were saved, logged or pasted.

use super::prefix::Prefix;
use crate::limits::MAX_LINE_BYTES;
use crate::text::decode::{as_utf8, push_uncoloured};
use crate::{Error, Input};
use encoding_rs_io::DecodeReaderBytes;
use std::io::{self, BufRead, BufReader, ErrorKind};

/// A line that is not blank, without its colours, its prefix and the spaces around it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1.
    pub number: u64,
    pub text: &'a str,
    /// Only the last line can lack a line break, and it may then be cut short.
    pub has_break: bool,
}

pub struct Lines<'a> {
    reader: BufReader<DecodeReaderBytes<Input<'a>, Vec<u8>>>,
    prefix: Prefix,
    bytes: Vec<u8>,
    text: String,
    number: u64,
    breaks: u64,
    is_archive_cut: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self {
            reader: BufReader::new(as_utf8(input)),
            prefix: Prefix::default(),
            bytes: Vec::new(),
            text: String::new(),
            number: 0,
            breaks: 0,
            is_archive_cut: false,
        }
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>, Error> {
        while self.read_line()? {
            self.number += 1;
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(Error::Line {
                    line: self.number,
                    reason: format!("it is past the limit of {MAX_LINE_BYTES} bytes for a line"),
                });
            }
            self.text.clear();
            push_uncoloured(&mut self.text, &self.bytes);
            self.text.truncate(self.text.trim_end().len());
            let length = self.prefix.strip(self.text.trim_start()).len();
            if length > 0 {
                return Ok(Some(Line {
                    number: self.number,
                    text: &self.text[self.text.len() - length..],
                    has_break: self.breaks == self.number,
                }));
            }
        }
        Ok(None)
    }

    /// From here on, lines lose a prefix of the same shape as this one.
    pub fn learn_prefix(&mut self, prefix: &str) {
        self.prefix.learn(prefix);
    }

    /// Reads up to LF, CRLF or CR, or to just past the limit. False at the end of the input.
    fn read_line(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        while self.bytes.len() <= MAX_LINE_BYTES {
            self.fill()?;
            let buffer = self.reader.buffer();
            if buffer.is_empty() {
                break;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let Some(end) = end else {
                self.bytes.extend_from_slice(buffer);
                self.reader.consume(self.reader.buffer().len());
                continue;
            };
            let is_return = buffer[end] == b'\r';
            self.bytes.extend_from_slice(&buffer[..end]);
            self.reader.consume(end + 1);
            if is_return && self.fill()?.starts_with(b"\n") {
                self.reader.consume(1);
            }
            self.breaks += 1;
            return Ok(true);
        }
        Ok(!self.bytes.is_empty())
    }

    /// A compressed file that is cut short ends where its text does.
    fn fill(&mut self) -> io::Result<&[u8]> {
        match self.reader.fill_buf() {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.is_archive_cut = true;
                Ok(&[])
            }
            result => result,
        }
    }

    /// The number of line breaks so far.
    pub fn breaks(&self) -> u64 {
        self.breaks
    }

    pub fn is_archive_cut(&self) -> bool {
        self.is_archive_cut
    }
}

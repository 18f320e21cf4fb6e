//! Lines of text, however they were saved.

use crate::limits::MAX_LINE_BYTES;
use crate::{Error, Input};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, BufRead, BufReader};

pub struct Lines<'a> {
    reader: BufReader<DecodeReaderBytes<Input<'a>, Vec<u8>>>,
    bytes: Vec<u8>,
    line: String,
    number: u64,
    breaks: u64,
}

impl<'a> Lines<'a> {
    pub fn new(input: Input<'a>) -> Self {
        let reader = BufReader::new(DecodeReaderBytesBuilder::new().build(input));
        Self {
            reader,
            bytes: Vec::new(),
            line: String::new(),
            number: 0,
            breaks: 0,
        }
    }

    /// The next line that is not blank, trimmed.
    pub fn next_line(&mut self) -> Result<Option<&str>, Error> {
        loop {
            if !self.read_line()? {
                return Ok(None);
            }
            self.number += 1;
            if self.bytes.len() > MAX_LINE_BYTES {
                return Err(self.error(format!(
                    "it is past the limit of {MAX_LINE_BYTES} bytes for a line"
                )));
            }
            self.line.clear();
            self.line
                .push_str(String::from_utf8_lossy(&self.bytes).trim());
            if !self.line.is_empty() {
                return Ok(Some(&self.line));
            }
        }
    }

    /// Reads up to LF, CRLF or CR, or to just past the limit. False at the end of the input.
    fn read_line(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        while self.bytes.len() <= MAX_LINE_BYTES {
            let buffer = self.reader.fill_buf()?;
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
            if is_return && self.reader.fill_buf()?.starts_with(b"\n") {
                self.reader.consume(1);
            }
            self.breaks += 1;
            return Ok(true);
        }
        Ok(!self.bytes.is_empty())
    }

    pub fn next_numbered_line(&mut self) -> Result<Option<(u64, &str)>, Error> {
        let is_line = self.next_line()?.is_some();
        Ok(is_line.then_some((self.number, &self.line)))
    }

    /// The number of the latest line, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The number of line breaks so far.
    pub fn breaks(&self) -> u64 {
        self.breaks
    }

    /// An error at the latest line.
    pub fn error(&self, reason: String) -> Error {
        Error::Line {
            line: self.number,
            reason,
        }
    }
}

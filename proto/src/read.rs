//! Splits a file into its frames, skipping what is damaged.

use crate::Trace;
use crate::frame::{
    FORMAT_VERSION, MARKER_MAGIC, MAX_FRAME_BYTES, PREAMBLE_MAGIC, SKIPPABLE_BYTES, TAG,
    parse_skippable,
};
use prost::{DecodeError, Message};
use std::io::{self, Read};
use std::ops::Range;
use xxhash_rust::xxh64::xxh64;

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "the trace has format version {major}.{minor}, and this release reads version {}: \
         upgrade genmc-trace",
        FORMAT_VERSION.0
    )]
    Version { major: u16, minor: u16 },
    #[error("the frame at offset {offset} is past the limit of {MAX_FRAME_BYTES} bytes")]
    TooLarge { offset: u64 },
    #[error("the frame at offset {offset} is malformed: {reason}")]
    Malformed { offset: u64, reason: String },
}

#[derive(Debug, PartialEq)]
pub enum Piece<T = Trace> {
    Frame {
        offset: u64,
        content: Box<T>,
    },
    /// Bytes that fail their checksum.
    Damage(Range<u64>),
    /// The input has no further whole frame. If it grows, the next call goes on from here.
    End {
        offset: u64,
        leftover: usize,
    },
}

pub struct FrameReader<R> {
    input: R,
    /// Bytes read ahead. Those before `start` are used up.
    buffer: Vec<u8>,
    start: usize,
    offset: u64,
    decompressor: zstd::bulk::Decompressor<'static>,
    plain: Vec<u8>,
}

impl<R: Read> FrameReader<R> {
    pub fn new(input: R) -> io::Result<Self> {
        Self::starting_at(0, input)
    }

    /// For an input that is the rest of a file from `offset` on.
    pub fn starting_at(offset: u64, input: R) -> io::Result<Self> {
        let decompressor = zstd::bulk::Decompressor::new()?;
        Ok(Self {
            input,
            buffer: Vec::new(),
            start: 0,
            offset,
            decompressor,
            plain: Vec::new(),
        })
    }

    pub fn next_piece(&mut self) -> Result<Piece, FrameError> {
        self.next_piece_as()
    }

    /// Decodes the frame as `T`, such as [`latest::Trace`](crate::latest::Trace).
    pub fn next_piece_as<T: Message + Default>(&mut self) -> Result<Piece<T>, FrameError> {
        self.next_piece_with(|message| T::decode(message))
    }

    /// Gives the frame's encoded `Trace` to `decode`.
    pub fn next_piece_with<T>(
        &mut self,
        decode: impl FnOnce(&[u8]) -> Result<T, DecodeError>,
    ) -> Result<Piece<T>, FrameError> {
        self.take_piece(|this, frame, offset| {
            decode(this.unpack(frame, offset)?).map_err(|error| FrameError::Malformed {
                offset,
                reason: error.to_string(),
            })
        })
    }

    /// Tests the frame's checksum, and does not unpack it.
    pub fn skip_piece(&mut self) -> Result<Piece<()>, FrameError> {
        self.take_piece(|_, _, _| Ok(()))
    }

    /// Where the next piece starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    fn take_piece<T>(
        &mut self,
        content: impl FnOnce(&mut Self, Range<usize>, u64) -> Result<T, FrameError>,
    ) -> Result<Piece<T>, FrameError> {
        let offset = self.offset;
        if !self.fill(SKIPPABLE_BYTES)? {
            return Ok(self.end());
        }
        if offset == 0
            && let Some((TAG, [a, b, c, d])) = parse_skippable(PREAMBLE_MAGIC, self.ahead())
        {
            let (major, minor) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
            if major != FORMAT_VERSION.0 {
                return Err(FrameError::Version { major, minor });
            }
            self.advance(SKIPPABLE_BYTES);
            return self.take_piece(content);
        }
        let Some((length, checksum)) = parse_skippable(MARKER_MAGIC, self.ahead()) else {
            self.skip_to_marker()?;
            return Ok(Piece::Damage(offset..self.offset));
        };
        let length = u32::from_le_bytes(length) as usize;
        if length > MAX_FRAME_BYTES {
            return Err(FrameError::TooLarge { offset });
        }
        if !self.fill(SKIPPABLE_BYTES + length)? {
            return Ok(self.end());
        }
        let frame = self.start + SKIPPABLE_BYTES..self.start + SKIPPABLE_BYTES + length;
        self.advance(SKIPPABLE_BYTES + length);
        if xxh64(&self.buffer[frame.clone()], 0) as u32 != u32::from_le_bytes(checksum) {
            return Ok(Piece::Damage(offset..self.offset));
        }
        Ok(Piece::Frame {
            offset,
            content: Box::new(content(self, frame, offset)?),
        })
    }

    fn unpack(&mut self, frame: Range<usize>, offset: u64) -> Result<&[u8], FrameError> {
        let malformed = |reason: String| FrameError::Malformed { offset, reason };
        let frame = &self.buffer[frame];
        let Ok(Some(size)) = zstd::zstd_safe::get_frame_content_size(frame) else {
            return Err(malformed("it does not state its size".into()));
        };
        if size > MAX_FRAME_BYTES as u64 {
            return Err(FrameError::TooLarge { offset });
        }
        self.plain.clear();
        self.plain.reserve(size as usize);
        self.decompressor
            .decompress_to_buffer(frame, &mut self.plain)
            .map_err(|error| malformed(error.to_string()))?;
        Ok(&self.plain)
    }

    fn skip_to_marker(&mut self) -> io::Result<()> {
        loop {
            self.advance(1);
            if !self.fill(SKIPPABLE_BYTES)? {
                self.advance(self.ahead().len());
                return Ok(());
            }
            if parse_skippable(MARKER_MAGIC, self.ahead()).is_some() {
                return Ok(());
            }
        }
    }

    fn end<T>(&self) -> Piece<T> {
        Piece::End {
            offset: self.offset,
            leftover: self.ahead().len(),
        }
    }

    fn ahead(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    fn advance(&mut self, bytes: usize) {
        self.start += bytes;
        self.offset += bytes as u64;
    }

    /// Reads until `wanted` bytes lie ahead, and says whether the input had them.
    fn fill(&mut self, wanted: usize) -> io::Result<bool> {
        if self.ahead().len() < wanted {
            self.buffer.drain(..self.start);
            self.start = 0;
            let missing = wanted - self.buffer.len();
            (&mut self.input)
                .take(missing as u64)
                .read_to_end(&mut self.buffer)?;
        }
        Ok(self.ahead().len() >= wanted)
    }
}

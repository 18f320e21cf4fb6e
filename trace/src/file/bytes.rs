//! The bytes of a trace file, which any thread can read at any offset.

use super::chunk::{ChunkParser, FrameContent};
use crate::Error;
use proto::{FrameReader, Piece};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use xxhash_rust::xxh64::xxh64;

/// How much of each end of a file its fingerprint covers.
const FINGERPRINT_BYTES: u64 = 64 << 10;

trait ReadAndSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadAndSeek for T {}

pub struct FileBytes {
    file: Mutex<Box<dyn ReadAndSeek>>,
    /// When it was opened; what was written since then is not read.
    pub length: u64,
}

impl FileBytes {
    pub fn new(mut file: impl Read + Seek + Send + 'static) -> io::Result<Self> {
        Ok(Self {
            length: file.seek(SeekFrom::End(0))?,
            file: Mutex::new(Box::new(file)),
        })
    }

    pub fn frames(&self, offsets: Range<u64>) -> io::Result<Frames<'_>> {
        FrameReader::starting_at(offsets.start, BufReader::new(self.part(offsets)))
    }

    /// Tells the first `length` bytes from those of another trace.
    pub fn fingerprint(&self, length: u64) -> io::Result<u64> {
        let (mut sample, part) = (length.to_le_bytes().to_vec(), length.min(FINGERPRINT_BYTES));
        self.part(0..part).read_to_end(&mut sample)?;
        self.part(length - part..length).read_to_end(&mut sample)?;
        Ok(xxh64(&sample, 0))
    }

    fn part(&self, offsets: Range<u64>) -> Part<'_> {
        Part {
            bytes: self,
            offsets,
        }
    }
}

pub struct Part<'a> {
    bytes: &'a FileBytes,
    offsets: Range<u64>,
}

impl Read for Part<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self
            .offsets
            .end
            .min(self.bytes.length)
            .saturating_sub(self.offsets.start);
        let mut file = self
            .bytes
            .file
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.offsets.start))?;
        let count = file.by_ref().take(left).read(buffer)?;
        self.offsets.start += count as u64;
        Ok(count)
    }
}

pub type Frames<'a> = FrameReader<BufReader<Part<'a>>>;

pub fn next_frame(frames: &mut Frames, parse: ChunkParser) -> Result<Piece<FrameContent>, Error> {
    match frames.next_piece_with(|message| FrameContent::parse(message, parse))? {
        Piece::Frame { offset, content } if content.chunks.len() > 1 => {
            Err(Error::Content("it holds several chunks".into()).in_frame(offset))
        }
        piece => Ok(piece),
    }
}

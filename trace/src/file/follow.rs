//! Counts the steps of a trace file while it grows.

use crate::{End, Error, Leaf};
use proto::{FrameReader, Piece};
use std::io::Read;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub steps: u64,
    pub complete: u64,
    pub blocked: u64,
}

pub struct Follower<R> {
    frames: FrameReader<R>,
    counts: Counts,
}

impl<R: Read> Follower<R> {
    pub fn new(input: R) -> Result<Self, Error> {
        Ok(Self {
            frames: FrameReader::new(input)?,
            counts: Counts {
                steps: 1,
                ..Counts::default()
            },
        })
    }

    /// Reads what was added since the last call, and returns the totals.
    pub fn catch_up(&mut self) -> Result<Counts, Error> {
        loop {
            let chunks = match self.frames.next_piece()? {
                Piece::Frame { content, .. } => content.chunks,
                Piece::Damage(_) => continue,
                Piece::End { .. } => return Ok(self.counts),
            };
            for chunk in chunks {
                let ends = chunk
                    .ends
                    .iter()
                    .filter_map(|&entry| Leaf::unpack(entry as u8));
                let count = |end| ends.clone().filter(|leaf| leaf.end == end).count() as u64;
                self.counts.steps += chunk.steps.len() as u64;
                self.counts.complete += count(End::Complete);
                self.counts.blocked = (self.counts.blocked + count(End::Blocked))
                    .saturating_sub(chunk.superseded.len() as u64);
            }
        }
    }
}

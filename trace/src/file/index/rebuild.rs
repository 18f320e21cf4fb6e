//! Makes the index of a file that has none, in a scan that can go on when the file has grown.

use super::{IndexBuilder, Indexed};
use crate::file::bytes::{FileBytes, next_frame};
use crate::file::chunk::{Chunk, FrameContent};
use crate::limits::MAX_WORKERS;
use crate::{Error, Progress, Run};
use proto::Piece;
use proto::latest::{Flaw, flaw::Kind};
use std::ops::Range;

#[derive(Clone)]
pub struct Rebuilder {
    builder: IndexBuilder,
    run: Run,
    flaws: Vec<Flaw>,
    /// Where the file says that its own index starts.
    index_offset: Option<u64>,
    /// What comes before this has been read.
    offset: u64,
}

impl Rebuilder {
    pub fn new(builder: IndexBuilder) -> Self {
        Self {
            builder,
            run: Run::default(),
            flaws: Vec::new(),
            index_offset: None,
            offset: 0,
        }
    }

    pub fn file_claims_index(&self) -> bool {
        self.index_offset.is_some()
    }

    /// Reads what is new, and gives the index of all that was read.
    pub fn catch_up(&mut self, bytes: &FileBytes, progress: &Progress) -> Result<Indexed, Error> {
        loop {
            self.read_on(bytes, progress)?;
            // The last block stays open here, since more of it may come.
            let mut builder = self.builder.clone();
            builder.close()?;
            if let Some(builder) = builder.second_attempt() {
                *self = Self::new(builder);
                continue;
            }
            let mut index = builder.finish()?;
            index.flaws = self.flaws_of_whole_file(bytes.length);
            return Indexed::new(self.run.clone(), index);
        }
    }

    fn read_on(&mut self, bytes: &FileBytes, progress: &Progress) -> Result<(), Error> {
        let mut frames = bytes.frames(self.offset..bytes.length)?;
        progress.begin(bytes.length - self.offset);
        loop {
            match next_frame(&mut frames, Chunk::parse_without_tables)? {
                Piece::Frame { offset, content } => self.take(offset..frames.offset(), *content)?,
                Piece::Damage(offsets) => self.flaws.push(flaw(Kind::Damage, offsets)),
                Piece::End { offset, .. } => {
                    self.offset = offset;
                    return Ok(());
                }
            }
            progress
                .advance(frames.offset() - std::mem::replace(&mut self.offset, frames.offset()))?;
        }
    }

    fn take(&mut self, offsets: Range<u64>, frame: FrameContent) -> Result<(), Error> {
        let FrameContent { chunks, mut rest } = frame;
        self.run.take_in(&mut rest);
        self.index_offset = Some(rest.index_offset)
            .filter(|&offset| offset > 0)
            .or(self.index_offset);
        let workers = if self.run.header.workers == 1 {
            1
        } else {
            MAX_WORKERS
        };
        for whole in &chunks {
            let chunk = &whole.records;
            if chunk.worker >= workers {
                let reason = format!(
                    "worker {} is past the limit of {workers} workers",
                    chunk.worker
                );
                return Err(Error::Content(reason).in_frame(offsets.start));
            }
            if self.builder.finds_gap(chunk) && self.flaws.is_empty() {
                self.flaws.push(flaw(Kind::MissingChunk, offsets.clone()));
            }
            self.builder.add(offsets.clone(), whole)?;
        }
        rest.pause
            .map_or(Ok(()), |pause| self.builder.pause(&pause))
    }

    fn flaws_of_whole_file(&self, length: u64) -> Vec<Flaw> {
        let mut flaws = self.flaws.clone();
        let is_in_index = |flaw: &&mut Flaw| {
            flaw.kind() == Kind::Damage
                && self
                    .index_offset
                    .is_some_and(|offset| flaw.start >= offset && flaw.end < self.offset)
        };
        flaws
            .iter_mut()
            .filter(is_in_index)
            .for_each(|flaw| flaw.set_kind(Kind::DamagedIndex));
        let ends_in_damage = flaws
            .last()
            .is_some_and(|flaw| flaw.kind() == Kind::Damage && flaw.end == self.offset);
        if self.run.end.is_none() && !ends_in_damage {
            flaws.push(flaw(Kind::Cut, self.offset..length));
        } else if self.offset < length {
            flaws.push(flaw(Kind::Damage, self.offset..length));
        }
        flaws
    }
}

fn flaw(kind: Kind, Range { start, end }: Range<u64>) -> Flaw {
    Flaw {
        kind: kind.into(),
        start,
        end,
    }
}

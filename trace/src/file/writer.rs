//! Writes the frames of a trace file, and makes its index on the way.

use super::chunk::Chunk;
use super::index::{BLOCK_STEPS, IndexBuilder};
use super::write_opening;
use crate::{Error, Header, RunEnd, SourceFile};
use prost::Message;
use proto::{Compressor, latest};
use std::io::{self, Write};

/// An index takes a frame for each part of this size.
const INDEX_PART_BYTES: usize = 4 << 20;

/// The output is given whole frames, and is flushed after each.
pub struct FileWriter<W> {
    out: W,
    compressor: Compressor,
    frame: Vec<u8>,
    offset: u64,
    /// A file can do without an index, so a failure of the builder only takes it away.
    index: Option<IndexBuilder>,
}

impl<W: Write> FileWriter<W> {
    /// The steps between restarts bound those of a block.
    pub fn new(out: W, restart_steps: u64) -> io::Result<Self> {
        Ok(Self {
            out,
            compressor: Compressor::new()?,
            frame: Vec::new(),
            offset: 0,
            index: Some(IndexBuilder::new(restart_steps.min(BLOCK_STEPS))),
        })
    }

    pub fn open(&mut self, header: &Header, files: &[SourceFile]) -> io::Result<()> {
        write_opening(&mut self.frame, &mut self.compressor, header, files)?;
        self.send()
    }

    /// Writes the fields of a worker's chunk, which is its `index`th.
    pub fn chunk(&mut self, worker: u32, index: u64, fields: &[u8]) -> io::Result<()> {
        let (mut prefix, start) = ([0; 32], self.offset);
        let prefix = proto::chunk_prefix(&mut prefix, worker, index, fields.len());
        self.write(&[prefix, fields])?;
        let offsets = start..self.offset;
        self.build_index(|builder| {
            let mut chunk = Chunk::parse_without_tables(fields).map_err(io::Error::other)?;
            (chunk.records.worker, chunk.records.index) = (worker, index);
            builder.add(offsets, &chunk)
        });
        Ok(())
    }

    /// Whether it is time for every worker to write its chunk, and then for a [`pause`](Self::pause).
    pub fn wants_pause(&self) -> bool {
        self.index.as_ref().is_some_and(IndexBuilder::is_block_full)
    }

    /// Ends a block. A run of several workers begins with a pause. `bases` are the worker and the
    /// step that each task starts from, for those that are waiting or running.
    pub fn pause(&mut self, bases: impl IntoIterator<Item = (u32, u64)>) -> io::Result<()> {
        let bases = bases
            .into_iter()
            .map(|(worker, step)| latest::StepName { worker, step });
        let pause = latest::Pause {
            bases: bases.collect(),
        };
        self.build_index(|builder| builder.pause(&pause));
        self.write_message(latest::Trace {
            pause: Some(pause),
            ..Default::default()
        })
    }

    /// Writes the index and the end record.
    pub fn finish(mut self, end: RunEnd) -> io::Result<()> {
        self.build_index(IndexBuilder::close);
        let builder = self
            .index
            .take()
            .filter(|builder| builder.second_attempt().is_none());
        let index = builder.and_then(|builder| builder.finish().ok());
        self.finish_with(index.as_ref(), Some(end))
    }

    pub(crate) fn finish_with(
        mut self,
        index: Option<&latest::Index>,
        end: Option<RunEnd>,
    ) -> io::Result<()> {
        let index_offset = index.map_or(0, |_| self.offset);
        for part in index
            .map_or(Vec::new(), Message::encode_to_vec)
            .chunks(INDEX_PART_BYTES)
        {
            self.write_message(latest::Trace {
                index: vec![part.to_vec()],
                ..Default::default()
            })?;
        }
        self.write_message(latest::Trace {
            end,
            index_offset,
            ..Default::default()
        })
    }

    fn build_index(&mut self, step: impl FnOnce(&mut IndexBuilder) -> Result<(), Error>) {
        self.index.take_if(|builder| step(builder).is_err());
    }

    fn write_message(&mut self, message: latest::Trace) -> io::Result<()> {
        self.write(&[&message.encode_to_vec()])
    }

    fn write(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        self.compressor.write(&mut self.frame, parts)?;
        self.send()
    }

    fn send(&mut self) -> io::Result<()> {
        self.offset += self.frame.len() as u64;
        self.out.write_all(&self.frame)?;
        self.frame.clear();
        self.out.flush()
    }
}

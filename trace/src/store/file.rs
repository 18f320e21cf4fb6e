//! An open trace file: its index, and its blocks and tables as they are asked for.

use super::StoreOptions;
use super::cache::Cache;
use crate::file::block::Block;
use crate::file::bytes::{FileBytes, next_frame};
use crate::file::chunk::{Chunk, ChunkParser, Entries};
use crate::file::decode::{BlockDecoder, enter_chunk};
use crate::file::index::{Index, IndexBuilder, Indexed, Rebuilder};
use crate::{Error, Progress, Run, Warning};
use proto::Piece;
use proto::latest::{ChunkPlace, WorkerState};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// What one frame appends to a worker's tables.
#[derive(Clone)]
pub struct FrameEntries {
    /// `None` for a frame without a chunk.
    pub worker: Option<u32>,
    pub entries: Arc<Entries>,
    pub next_offset: u64,
}

/// By offsets, so that they stay true while the file grows.
pub struct Caches {
    blocks: Cache<Range<u64>, Arc<Block>>,
    entries: Cache<u64, FrameEntries>,
}

impl Caches {
    fn new(options: &StoreOptions) -> Arc<Self> {
        Arc::new(Self {
            blocks: Cache::new(options.cache_bytes / 4 * 3),
            entries: Cache::new(options.cache_bytes / 4),
        })
    }
}

pub struct TraceFile {
    pub path: Option<PathBuf>,
    pub bytes: Arc<FileBytes>,
    pub options: StoreOptions,
    pub run: Run,
    pub warnings: Vec<Warning>,
    pub index: Index,
    /// `None` if the index was stored.
    pub rebuilder: Option<Rebuilder>,
    pub fingerprint: u64,
    caches: Arc<Caches>,
    /// Two threads often want one block, and the second should wait for the first. Blocks share
    /// these locks by their numbers.
    decoding: [Mutex<()>; 32],
    is_stale: AtomicBool,
}

impl TraceFile {
    pub fn open(
        bytes: Arc<FileBytes>,
        path: Option<PathBuf>,
        options: &StoreOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let stored = options
            .use_index
            .then(|| Indexed::find(&bytes, path.as_deref()));
        let (found, rebuilder) = match stored.flatten() {
            Some(found) => (found, None),
            None => {
                let mut rebuilder = Rebuilder::new(IndexBuilder::new(options.block_steps));
                (rebuilder.catch_up(&bytes, progress)?, Some(rebuilder))
            }
        };
        Self::new(
            bytes,
            path,
            *options,
            found,
            rebuilder,
            Caches::new(options),
        )
    }

    /// The same file as its stored index has it, if there is a sound one.
    pub fn by_stored_index(&self) -> Option<Self> {
        let (bytes, path) = (self.bytes.clone(), self.path.clone());
        let found = Indexed::find(&bytes, path.as_deref())?;
        Self::new(
            bytes,
            path,
            self.options,
            found,
            None,
            Caches::new(&self.options),
        )
        .ok()
    }

    /// `bytes` start with those of this file.
    pub fn grown(&self, bytes: Arc<FileBytes>, progress: &Progress) -> Result<Self, Error> {
        let Some(mut rebuilder) = self.rebuilder.clone() else {
            return Self::open(bytes, self.path.clone(), &self.options, progress);
        };
        let found = rebuilder.catch_up(&bytes, progress)?;
        Self::new(
            bytes,
            self.path.clone(),
            self.options,
            found,
            Some(rebuilder),
            self.caches.clone(),
        )
    }

    fn new(
        bytes: Arc<FileBytes>,
        path: Option<PathBuf>,
        options: StoreOptions,
        found: Indexed,
        rebuilder: Option<Rebuilder>,
        caches: Arc<Caches>,
    ) -> Result<Self, Error> {
        Ok(Self {
            path,
            fingerprint: bytes.fingerprint(bytes.length)?,
            bytes,
            options,
            run: found.run,
            warnings: found.warnings,
            index: found.index,
            rebuilder,
            caches,
            decoding: Default::default(),
            is_stale: AtomicBool::new(false),
        })
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Relaxed)
    }

    /// The error for a file that is not what its index says.
    #[cold]
    pub fn stale(&self, offset: u64) -> Error {
        self.is_stale.store(true, Relaxed);
        let reason = "it is not what the index says, so it is damaged or has changed";
        Error::Content(reason.into()).in_frame(offset)
    }

    /// Block 0 has one step without a delta, which serves for the root and for stand-ins.
    pub fn block(&self, number: u32) -> Result<Arc<Block>, Error> {
        if number == 0 {
            let (levels, deltas, leaves) = (vec![0], vec![0], vec![0]);
            return Ok(Block {
                levels,
                deltas,
                leaves,
                ..Block::default()
            }
            .into());
        }
        let offsets = self.index.offsets(number);
        let _others_wait = self.decoding[number as usize % self.decoding.len()].lock();
        if let Some(block) = self.caches.blocks.get(&offsets) {
            return Ok(block);
        }
        let block = self
            .decode(number)
            .ok()
            .filter(|block| self.index.describes(number, block));
        let block = Arc::new(block.ok_or_else(|| self.stale(offsets.start))?);
        self.caches
            .blocks
            .put(offsets, block.clone(), block.memory());
        Ok(block)
    }

    pub fn has_decoded(&self, block: u32) -> bool {
        block == 0 || self.caches.blocks.get(&self.index.offsets(block)).is_some()
    }

    /// The chunks of a block other than 0. This is quicker than decoding it.
    pub fn chunks_of(&self, block: u32) -> Result<Vec<ChunkPlace>, Error> {
        let (mut states, mut places) = (self.starts_of(block).to_vec(), Vec::new());
        let read = self.read_chunks(
            block,
            Chunk::parse_without_steps,
            |offset, Chunk { records, .. }| {
                let state = states
                    .iter_mut()
                    .find(|state| state.worker == records.worker);
                places.extend(enter_chunk(
                    state.ok_or_else(|| self.stale(offset))?,
                    offset,
                    records,
                )?);
                Ok(())
            },
        );
        read.map(|()| places)
            .map_err(|_| self.stale(self.index.offsets(block).start))
    }

    fn decode(&self, block: u32) -> Result<Block, Error> {
        let mut decoder = BlockDecoder::resume(self.starts_of(block), self.index.steps_in(block));
        self.read_chunks(block, Chunk::parse_without_bases, |offset, chunk| {
            decoder.add(offset, chunk)
        })?;
        Ok(decoder.close()?.0)
    }

    fn starts_of(&self, block: u32) -> &[WorkerState] {
        &self.index.stored.blocks[block as usize - 1].workers
    }

    fn read_chunks(
        &self,
        block: u32,
        parse: ChunkParser,
        mut take: impl FnMut(u64, &Chunk) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut frames = self.bytes.frames(self.index.offsets(block))?;
        loop {
            match next_frame(&mut frames, parse)? {
                Piece::Frame {
                    offset,
                    mut content,
                } => {
                    let chunk = content.chunks.pop();
                    chunk.iter().try_for_each(|chunk| take(offset, chunk))?;
                    self.remember(offset..frames.offset(), chunk);
                }
                Piece::Damage(offsets) => self.expect_damage(offsets)?,
                Piece::End { .. } => return Ok(()),
            }
        }
    }

    pub fn entries_at(&self, offset: u64) -> Result<FrameEntries, Error> {
        if let Some(known) = self.caches.entries.get(&offset) {
            return Ok(known);
        }
        let mut frames = self.bytes.frames(offset..self.bytes.length)?;
        let chunk = match next_frame(&mut frames, Chunk::parse_without_steps)? {
            Piece::Frame { mut content, .. } => content.chunks.pop(),
            Piece::Damage(offsets) => self.expect_damage(offsets).map(|()| None)?,
            Piece::End { .. } => return Err(self.stale(offset)),
        };
        Ok(self.remember(offset..frames.offset(), chunk))
    }

    fn remember(&self, offsets: Range<u64>, chunk: Option<Chunk>) -> FrameEntries {
        let (worker, entries) = chunk.map_or_else(Default::default, |chunk| {
            (Some(chunk.records.worker), chunk.entries)
        });
        let bytes = entries.memory() + size_of::<Entries>();
        let frame = FrameEntries {
            worker,
            entries: entries.into(),
            next_offset: offsets.end,
        };
        self.caches.entries.put(offsets.start, frame.clone(), bytes);
        frame
    }

    fn expect_damage(&self, offsets: Range<u64>) -> Result<(), Error> {
        let is_known = self.warnings.contains(&Warning::Damage(offsets.clone()));
        is_known
            .then_some(())
            .ok_or_else(|| self.stale(offsets.start))
    }
}

//! Finds what the numbers in a chunk stand for, among the tables of its worker's stretch.

use super::file::TraceFile;
use crate::file::definitions::Definitions;
use crate::{DeltaId, Error, EventId, StackId, Tables};
use indexmap::IndexMap;
use proto::latest::ChunkPlace;
use rustc_hash::FxBuildHasher;

/// The definitions of so many stretches are kept, which may take some megabytes each.
const STRETCHES_KEPT: usize = 24;

/// Interns into its own tables.
pub struct Resolver<'a> {
    pub file: &'a TraceFile,
    pub tables: Tables,
    /// By the offset at which they start, each with the offset of the first frame that it lacks.
    /// The one that was used last comes last.
    stretches: IndexMap<u64, (Definitions, u64), FxBuildHasher>,
}

impl<'a> Resolver<'a> {
    pub fn new(file: &'a TraceFile, tables: Tables) -> Self {
        Self {
            file,
            tables,
            stretches: IndexMap::default(),
        }
    }

    pub fn deltas(
        &mut self,
        chunk: ChunkPlace,
        numbers: &[u32],
        ids: &mut Vec<DeltaId>,
    ) -> Result<(), Error> {
        // Most deltas are defined early in their stretch, so the rest of it need not be read.
        let last = numbers.iter().copied().fold(0, u32::max);
        self.with_definitions(
            chunk,
            |known| known.has_delta(last),
            |known, tables| known.deltas(tables, numbers, ids),
        )
    }

    pub fn events(&mut self, chunk: ChunkPlace, numbers: &[u32]) -> Result<Vec<EventId>, Error> {
        self.with_definitions(
            chunk,
            |_| false,
            |known, tables| {
                numbers
                    .iter()
                    .map(|&number| known.event(tables, number.into()))
                    .collect()
            },
        )
    }

    /// Interns all that is defined up to this chunk.
    pub fn all_events(&mut self, chunk: ChunkPlace) -> Result<(), Error> {
        self.with_definitions(
            chunk,
            |_| false,
            |known, tables| {
                (0..known.event_count())
                    .try_for_each(|number| known.event(tables, number).map(drop))
            },
        )
    }

    pub fn stack(&mut self, chunk: ChunkPlace, number: u32) -> Result<StackId, Error> {
        self.with_definitions(chunk, |_| false, |known, _| known.stack(number))
    }

    /// Reads the stretch's frames until they are enough, and at most up to the chunk.
    fn with_definitions<T>(
        &mut self,
        chunk: ChunkPlace,
        is_enough: impl Fn(&Definitions) -> bool,
        action: impl FnOnce(&mut Definitions, &mut Tables) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let start = chunk.tables_offset;
        let kept = self.stretches.shift_remove(&start);
        if self.stretches.len() >= STRETCHES_KEPT {
            self.stretches.shift_remove_index(0);
        }
        let (known, offset) = self
            .stretches
            .entry(start)
            .or_insert(kept.unwrap_or((Definitions::default(), start)));
        while *offset <= chunk.offset && !is_enough(known) {
            let frame = self.file.entries_at(*offset)?;
            if frame.worker == Some(chunk.worker) {
                (known.extend(&mut self.tables, frame.entries))
                    .map_err(|error| error.in_frame(*offset))?;
            }
            *offset = frame.next_offset;
        }
        action(known, &mut self.tables).map_err(|error| error.in_frame(chunk.offset))
    }
}

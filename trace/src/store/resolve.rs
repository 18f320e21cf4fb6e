//! Finds what the numbers in a chunk stand for, among the tables of its worker's stretch.

use super::file::TraceFile;
use crate::file::definitions::Definitions;
use crate::{DeltaId, Error, EventId, StackId, Tables};
use proto::latest::ChunkPlace;

/// The definitions of so many stretches are kept, which may take some megabytes each.
const STRETCHES_KEPT: usize = 24;

/// What has been read of one worker's tables between two restarts.
struct Stretch {
    start: u64,
    /// The offset of the first frame that it lacks.
    next_offset: u64,
    definitions: Definitions,
    /// The count of all uses, at its latest.
    used_at: u64,
}

/// Those that were used last. Their ids are those of one `Tables`.
#[derive(Default)]
pub struct Stretches {
    kept: Vec<Stretch>,
    uses: u64,
}

impl Stretches {
    fn starting_at(&mut self, start: u64) -> &mut Stretch {
        let known = self.kept.iter().position(|stretch| stretch.start == start);
        let place = known.unwrap_or_else(|| {
            if self.kept.len() == STRETCHES_KEPT {
                self.kept.sort_unstable_by_key(|stretch| stretch.used_at);
                self.kept.swap_remove(0);
            }
            self.kept.push(Stretch {
                start,
                next_offset: start,
                definitions: Definitions::default(),
                used_at: 0,
            });
            self.kept.len() - 1
        });
        self.uses += 1;
        self.kept[place].used_at = self.uses;
        &mut self.kept[place]
    }
}

/// Interns into its own tables.
pub struct Resolver<'a> {
    pub file: &'a TraceFile,
    pub tables: Tables,
    pub stretches: Stretches,
}

impl<'a> Resolver<'a> {
    pub fn new(file: &'a TraceFile, tables: Tables) -> Self {
        Self {
            file,
            tables,
            stretches: Stretches::default(),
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
        let stretch = self.stretches.starting_at(chunk.tables_offset);
        let (known, offset) = (&mut stretch.definitions, &mut stretch.next_offset);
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

//! An open input of any size. docs/internals/store.md describes how it works.

mod assemble;
mod cache;
mod file;
mod keep;
mod options;
mod parallel;
mod reader;
mod refine;
mod reports;
mod resolve;
mod shape;
mod slices;
mod sums;

pub use options::{StoreOptions, Wanted};

use crate::file::block::Directory;
use crate::file::bytes::FileBytes;
use crate::file::index::keep_index;
use crate::{
    Error, Exploration, Input, Leaf, Progress, Slice, StepId, Summary, Tables, Tally, Trace,
    Wrappers, text,
};
use file::TraceFile;
use reader::Reader;
use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

/// A trace file is decoded as its parts are asked for, behind a cache of bounded size. Text is held
/// whole. Clones share all that.
#[derive(Clone)]
pub struct Store(Source);

#[derive(Clone)]
enum Source {
    Memory(Arc<Trace>),
    File(Arc<Reader>),
}

/// What has become of a store's file.
#[derive(Debug)]
#[non_exhaustive]
pub enum Growth {
    Unchanged,
    Grown(Store),
    /// Another run has overwritten it.
    Replaced,
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Store({} steps)", self.step_count())
    }
}

impl From<Arc<Trace>> for Store {
    fn from(whole: Arc<Trace>) -> Self {
        Self(Source::Memory(whole))
    }
}

impl From<Trace> for Store {
    fn from(whole: Trace) -> Self {
        Arc::new(whole).into()
    }
}

impl Store {
    /// Uses the index that is kept beside the file, or else the file's own, or else makes one in a
    /// scan, which the input's progress shows.
    pub fn open(mut input: Input, options: &StoreOptions) -> Result<Self, Error> {
        if !input.is_trace_file()? {
            return Ok(text::read(input)?.into());
        }
        let progress = input.progress();
        let (bytes, path) = input.into_bytes()?;
        let bytes = Arc::new(bytes);
        let open = |options: &StoreOptions| {
            TraceFile::open(bytes.clone(), path.clone(), options, &progress)
        };
        let file = open(options)?;
        let is_stored = file.rebuilder.is_none();
        // The reports are read at once, which may show already that the index is not to be trusted.
        let reader = match Reader::new(file) {
            Err(_) if is_stored => Reader::new(open(&StoreOptions {
                use_index: false,
                ..*options
            })?),
            result => result,
        };
        reader.map(Self::of)
    }

    fn of(reader: Reader) -> Self {
        Self(Source::File(reader.into()))
    }

    /// The same run, with sites chosen by these rules.
    pub fn with_wrappers(&self, wrappers: &Wrappers) -> Self {
        match &self.0 {
            Source::Memory(whole) if whole.tree.tables().wrappers() == wrappers => self.clone(),
            Source::Memory(whole) => {
                let mut whole = Trace::clone(whole);
                whole.tree.set_wrappers(wrappers);
                whole.into()
            }
            Source::File(reader) => Self::of(reader.with_wrappers(wrappers)),
        }
    }

    /// The root included.
    pub fn step_count(&self) -> u64 {
        match &self.0 {
            Source::Memory(whole) => whole.tree.step_count() as u64,
            Source::File(reader) => reader.file.index.step_count(),
        }
    }

    /// Fails past [`MAX_STEPS`](crate::limits::MAX_STEPS).
    pub fn load_all(&self) -> Result<Arc<Trace>, Error> {
        self.load_all_with(&Progress::default())
    }

    pub fn load_all_with(&self, progress: &Progress) -> Result<Arc<Trace>, Error> {
        match &self.0 {
            Source::Memory(whole) => Ok(whole.clone()),
            Source::File(reader) => Ok(reader.load_all(progress)?.into()),
        }
    }

    /// A tree with at least the steps of these numbers, and placeholders for what it lacks.
    pub fn load_paths(&self, numbers: &[u64]) -> Result<Arc<Trace>, Error> {
        match &self.0 {
            Source::Memory(whole) => Ok(whole.clone()),
            Source::File(reader) => {
                let wanted = Wanted {
                    paths: numbers.to_vec(),
                    ..Wanted::default()
                };
                Ok(reader.load_more(&reader.load_root()?, &wanted)?.into())
            }
        }
    }

    /// A copy of a tree that this store loaded, with more in it. The ids of names, stacks, events
    /// and deltas keep their meaning; those of steps do not.
    pub fn load_more(&self, partial: &Trace, wanted: &Wanted) -> Result<Arc<Trace>, Error> {
        match &self.0 {
            Source::Memory(whole) => Ok(whole.clone()),
            Source::File(reader) => Ok(reader.load_more(partial, wanted)?.into()),
        }
    }

    /// A copy of a tree with only these steps and their ancestors, and placeholders for the rest.
    /// No id keeps its meaning.
    ///
    /// If the run has one worker, the tree may be of an earlier store, from which this one has grown.
    pub fn keep_only(&self, partial: &Trace, kept: &[StepId]) -> Result<Arc<Trace>, Error> {
        match &self.0 {
            Source::Memory(whole) => Ok(whole.clone()),
            Source::File(reader) => {
                let (shape, empty) = (reader.shape(), reader.assembler(None, kept.len()));
                Ok(keep::keep_only(shape, empty, &partial.tree, kept)?.into())
            }
        }
    }

    /// The first leaf among these numbers that is `wanted`, or the last.
    pub fn next_leaf(
        &self,
        within: Range<u64>,
        backwards: bool,
        wanted: impl Fn(Leaf) -> bool,
    ) -> Result<Option<u64>, Error> {
        match &self.0 {
            Source::Memory(whole) => {
                let mut numbers = within.start..within.end.min(self.step_count());
                let is_wanted =
                    |&number: &u64| whole.tree.leaf(StepId(number as u32)).is_some_and(&wanted);
                Ok(if backwards {
                    numbers.rfind(is_wanted)
                } else {
                    numbers.find(is_wanted)
                })
            }
            Source::File(reader) => reader.shape().find_leaf(within, backwards, wanted),
        }
    }

    /// Ranges that cover all steps, in order, each with how its leaves ended. Nothing is decoded.
    pub fn coarse_tallies(&self) -> impl Iterator<Item = (Range<u64>, Tally)> + use<> {
        let tallies = match &self.0 {
            Source::Memory(whole) => vec![(0..self.step_count(), whole.tree.total())],
            Source::File(reader) => reader.tallies().collect(),
        };
        tallies.into_iter()
    }

    /// The first step whose graph has this hash, with or without its bookkeeping events.
    pub fn find_hash(&self, hash: u64, progress: &Progress) -> Result<Option<u64>, Error> {
        let mut found = None;
        let search = |Slice { trace, .. }: Slice| {
            trace
                .tree
                .find_hash(hash)
                .map(|step| trace.tree.number(step))
        };
        self.scan(None, progress, search, |step| {
            found = step;
            step.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
        })?;
        Ok(found)
    }

    /// Reads what was added to the file. A store that is no trace file on disk is `Unchanged`.
    pub fn catch_up(&self, progress: &Progress) -> Result<Growth, Error> {
        let Source::File(reader) = &self.0 else {
            return Ok(Growth::Unchanged);
        };
        let (file, known) = (&reader.file, reader.file.bytes.length);
        let Some(path) = &file.path else {
            return Ok(Growth::Unchanged);
        };
        let bytes = FileBytes::new(std::fs::File::open(path)?)?;
        Ok(
            if bytes.length < known || bytes.fingerprint(known)? != file.fingerprint {
                Growth::Replaced
            } else if bytes.length == known {
                Growth::Unchanged
            } else {
                let grown = Reader::new(file.grown(bytes.into(), progress)?)?;
                Growth::Grown(Self::of(grown.with_wrappers(reader.wrappers())))
            },
        )
    }

    /// The number here of a step of an `earlier` store, from which this one has grown. Several
    /// workers add steps between the old ones. `None` for one that stood in for a step yet to come.
    pub fn same_step(&self, earlier: &Self, number: u64) -> Result<Option<u64>, Error> {
        let (Source::File(new), Source::File(old)) = (&self.0, &earlier.0) else {
            return Ok(Some(number).filter(|&number| number < self.step_count()));
        };
        let (new, old) = (&new.file, &old.file);
        let part = old.index.overlaps(number..number.saturating_add(1)).next();
        let Some(part) = part.filter(|part| part.piece.stand_in == 0) else {
            return Ok(None);
        };
        let (block, position) = (part.piece.block, part.positions.start as u32);
        if block as usize > new.index.stored.blocks.len() {
            return Ok(None);
        } else if block == 0 || new.index.offsets(block) == old.index.offsets(block) {
            return Ok(new.index.number_at(block, position));
        }
        // The last block has grown, and its steps have moved within it.
        let directory = Directory::new(&new.block(block)?.strands);
        let position = old
            .block(block)?
            .name_at(position)
            .and_then(|name| directory.position_of(name));
        Ok(position.and_then(|position| new.index.number_at(block, position)))
    }

    /// Whether a read has failed since the file is not what its index says. Opening it again
    /// without [`use_index`](StoreOptions::use_index) gives what survives, and says what is wrong.
    pub fn has_stale_index(&self) -> bool {
        matches!(&self.0, Source::File(reader) if reader.file.is_stale())
    }

    /// Whether this is a trace file that had to be scanned for want of an index.
    pub fn was_scanned(&self) -> bool {
        matches!(&self.0, Source::File(reader) if reader.file.rebuilder.is_some())
    }

    /// For a store that was scanned: whether the index that others would use, if there is any, is
    /// sound and describes every block.
    pub fn agrees_with_stored_index(&self, progress: &Progress) -> Result<bool, Error> {
        match &self.0 {
            Source::Memory(_) => Ok(true),
            Source::File(reader) => reader.agrees_with_stored_index(progress),
        }
    }

    /// Whether this is a trace file on disk, and neither text nor packed nor a pipe.
    pub fn can_keep_index(&self) -> bool {
        matches!(&self.0, Source::File(reader) if reader.file.path.is_some())
    }

    /// Writes what to keep at [`kept_index_path`](crate::file::kept_index_path). Text has no index.
    pub fn write_index(&self, out: impl Write) -> io::Result<()> {
        match &self.0 {
            Source::Memory(_) => Err(io::Error::other("only a .gtrace file has an index")),
            Source::File(reader) => keep_index(
                &reader.file.run,
                &reader.file.index,
                reader.file.fingerprint,
                out,
            ),
        }
    }
}

impl Exploration for Store {
    fn summary(&self) -> Summary {
        match &self.0 {
            Source::Memory(whole) => whole.summary(),
            Source::File(reader) => reader.summary(),
        }
    }

    fn paths_to(&self, numbers: &[u64]) -> Result<Cow<'_, Trace>, Error> {
        Ok(match &self.0 {
            Source::Memory(whole) => Cow::Borrowed(whole),
            Source::File(_) => Cow::Owned(Arc::unwrap_or_clone(self.load_paths(numbers)?)),
        })
    }

    fn events(&self, progress: &Progress) -> Result<Cow<'_, Tables>, Error> {
        match &self.0 {
            Source::Memory(whole) => whole.events(progress),
            Source::File(reader) => reader.events(progress).map(Cow::Borrowed),
        }
    }

    fn scan<T: Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> T + Sync,
        merge: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        match &self.0 {
            Source::Memory(whole) => whole.scan(events, progress, examine, merge),
            Source::File(reader) => reader.scan(
                events,
                progress,
                |trace, first| {
                    examine(Slice {
                        trace: &trace,
                        first,
                    })
                },
                merge,
            ),
        }
    }

    fn sum<T: Default + Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> Result<T, Error> + Sync,
        join: impl FnMut(&mut T, T),
    ) -> Result<T, Error> {
        match &self.0 {
            Source::Memory(whole) => whole.sum(events, progress, examine, join),
            Source::File(reader) => reader.sum(events, progress, examine, join),
        }
    }

    fn for_each_slice<E>(
        &self,
        progress: &Progress,
        mut visit: impl FnMut(Slice) -> Result<(), E>,
    ) -> Result<Result<(), E>, Error> {
        let reader = match &self.0 {
            Source::Memory(whole) => return whole.for_each_slice(progress, visit),
            Source::File(reader) => reader,
        };
        let mut result = Ok(());
        reader.scan(
            None,
            progress,
            |trace, first| (trace, first),
            |(trace, first)| {
                result = visit(Slice {
                    trace: &trace,
                    first,
                });
                if result.is_ok() {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            },
        )?;
        Ok(result)
    }
}

//! Groups executions by fingerprint, in memory up to a stated size and in temporary files past it.
//!
//! The external sort is grenad's. It works on keys and values of bytes, and would be slow with one
//! entry for each of a billion groups. So an entry is a *shard*: the groups whose fingerprints begin
//! with the same bits, in order.

use super::QuestionError;
use super::sum::Weight;
use grenad::{ChunkCreator, MergeFunction, MergerIter, Sorter, SorterBuilder};
use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BinaryHeap;
use std::convert::Infallible;
use std::io;
use std::sync::{Mutex, OnceLock, PoisonError};
use tempfile::SpooledTempFile;
use trace::{Exploration, Progress, Slice, Tables};

/// One shard must fit in memory. With this many, a shard of 10^10 groups has 20 MB.
const SHARDS: u64 = 1 << 14;
/// More temporary files than this are merged into one, as a process may only open so many.
const MAX_FILES: usize = 100;
/// A trace in memory is one slice, however large, so its groups are joined on the way.
const MAX_UNJOINED: usize = 1 << 20;

/// How much a question about fingerprints keeps in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    /// How many entries of the answer are listed; all are counted. Each takes up to 16 bytes.
    pub limit: usize,
    /// The bytes of a run's fingerprints past which they go to temporary files. Each takes 32.
    pub spill_after: usize,
}

impl Listing {
    pub const DEFAULT_SPILL_AFTER: usize = 256 << 20;

    pub fn first(limit: usize) -> Self {
        Self {
            limit,
            spill_after: Self::DEFAULT_SPILL_AFTER,
        }
    }

    /// For the functions that list everything of a trace in memory, and so have no use for a disk.
    pub(super) const IN_MEMORY: Self = Self {
        limit: usize::MAX,
        spill_after: usize::MAX,
    };
}

/// The executions that share a fingerprint.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Group {
    pub fingerprint: u128,
    /// The number of the first.
    pub step: u64,
    pub executions: u64,
}

impl Group {
    fn shard(&self) -> u16 {
        (self.fingerprint >> (u128::BITS - SHARDS.ilog2())) as u16
    }
}

/// Sorts groups, and joins those with one fingerprint.
fn join(groups: &mut Vec<Group>) {
    // The stable sort makes use of the parts that are in order already.
    groups.sort_by_key(|group| group.fingerprint);
    groups.dedup_by(|other, kept| {
        let is_same = other.fingerprint == kept.fingerprint;
        if is_same {
            kept.executions += other.executions;
            kept.step = kept.step.min(other.step);
        }
        is_same
    });
}

/// The groups of one slice. Sorting is quicker than a hash table that outgrows the cache.
#[derive(Default)]
pub struct SliceGroups {
    groups: Vec<Group>,
    /// How many were left when they were last joined.
    joined: usize,
}

impl SliceGroups {
    #[inline]
    pub fn add(&mut self, fingerprint: Weight, step: u64) {
        self.groups.push(Group {
            fingerprint: fingerprint.0,
            step,
            executions: 1,
        });
        if self.groups.len() >= MAX_UNJOINED.max(2 * self.joined) {
            join(&mut self.groups);
            self.joined = self.groups.len();
        }
    }

    fn into_sorted(mut self) -> Vec<Group> {
        join(&mut self.groups);
        self.groups
    }
}

/// The groups of a run.
pub struct Groups {
    sorter: Sorter<JoinShards, TemporaryFiles>,
    pub executions: u64,
}

impl Groups {
    /// `examine` gives the groups of a slice. The order of the slices does not matter, so they are
    /// read in that of the file.
    pub fn of_run(
        run: &impl Exploration,
        events: &Tables,
        listing: Listing,
        progress: &Progress,
        examine: impl Fn(Slice) -> SliceGroups + Sync,
    ) -> Result<Self, QuestionError> {
        let (groups, failure) = (Mutex::new(Self::new(listing.spill_after)), OnceLock::new());
        let add = |slice: Slice| {
            let sorted = examine(slice).into_sorted();
            let mut groups = groups.lock().unwrap_or_else(PoisonError::into_inner);
            groups.add(&sorted).map_err(|error| {
                failure.get_or_init(|| error);
                // This only ends the scan.
                io::Error::from(io::ErrorKind::Interrupted).into()
            })
        };
        let scanned = run.sum(Some(events), progress, add, |(), ()| {});
        failure.into_inner().map_or(Ok(()), Err)?;
        scanned?;
        Ok(groups.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    fn new(spill_after: usize) -> Self {
        let mut sorter = SorterBuilder::new(JoinShards);
        sorter.dump_threshold(spill_after).max_nb_chunks(MAX_FILES);
        Self {
            sorter: (sorter.chunk_creator(TemporaryFiles(spill_after.into()))).build(),
            executions: 0,
        }
    }

    fn add(&mut self, sorted: &[Group]) -> Result<(), QuestionError> {
        self.executions += sorted.iter().map(|group| group.executions).sum::<u64>();
        for shard in sorted.chunk_by(|a, b| a.shard() == b.shard()) {
            let (key, value) = (shard[0].shard().to_be_bytes(), bytemuck::cast_slice(shard));
            (self.sorter.insert::<_, &[u8]>(key, value)).map_err(spill_error)?;
        }
        Ok(())
    }

    pub fn into_sorted(self, progress: &Progress) -> Result<SortedGroups, QuestionError> {
        let shards = self.sorter.into_stream_merger_iter().map_err(spill_error)?;
        progress.begin(SHARDS);
        Ok(SortedGroups {
            shards,
            shard: Vec::new().into_iter(),
            progress: progress.clone(),
        })
    }
}

/// Gives each fingerprint once, in order.
pub struct SortedGroups {
    shards: MergerIter<SpooledTempFile, JoinShards>,
    shard: std::vec::IntoIter<Group>,
    progress: Progress,
}

impl SortedGroups {
    #[inline]
    pub fn next_group(&mut self) -> Result<Option<Group>, QuestionError> {
        if self.shard.len() == 0
            && let Some((_, bytes)) = self.shards.next().map_err(spill_error)?
        {
            let groups: Vec<Group> = bytemuck::pod_collect_to_vec(bytes);
            self.progress.advance(1).map_err(trace::Error::from)?;
            self.shard = groups.into_iter();
        }
        Ok(self.shard.next())
    }
}

fn spill_error(error: grenad::Error) -> QuestionError {
    QuestionError::Spill(match error {
        grenad::Error::Io(error) => error,
        other => io::Error::other(other.to_string()),
    })
}

struct JoinShards;

impl MergeFunction for JoinShards {
    type Error = Infallible;

    fn merge<'a>(&self, _: &[u8], shards: &[Cow<'a, [u8]>]) -> Result<Cow<'a, [u8]>, Infallible> {
        if let [only] = shards {
            return Ok(only.clone());
        }
        let records = (shards.iter()).flat_map(|shard| shard.chunks_exact(size_of::<Group>()));
        let mut groups: Vec<Group> = records.map(bytemuck::pod_read_unaligned).collect();
        join(&mut groups);
        Ok(bytemuck::cast_slice(&groups).to_vec().into())
    }
}

/// The sorter ends by writing a file, however little it holds. So the first stays in memory up to
/// this size. The files have no names, and go with the process however it ends.
struct TemporaryFiles(Cell<usize>);

impl ChunkCreator for TemporaryFiles {
    type Chunk = SpooledTempFile;
    type Error = io::Error;

    fn create(&self) -> io::Result<SpooledTempFile> {
        Ok(SpooledTempFile::new(self.0.take()))
    }
}

/// Counts items, and keeps the least of them.
pub struct Shortlist<T> {
    pub count: u64,
    limit: usize,
    kept: BinaryHeap<T>,
}

impl<T: Ord> Shortlist<T> {
    pub fn new(limit: usize) -> Self {
        Self {
            count: 0,
            limit,
            kept: BinaryHeap::new(),
        }
    }

    #[inline]
    pub fn add(&mut self, item: T) {
        self.count += 1;
        if self.kept.len() < self.limit {
            self.kept.push(item);
        } else if let Some(mut greatest) = self.kept.peek_mut()
            && item < *greatest
        {
            *greatest = item;
        }
    }

    pub fn into_sorted(self) -> Vec<T> {
        let mut items = self.kept.into_vec();
        items.sort_unstable();
        items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sorter's least buffer holds half a million groups, so this fills it twice.
    #[test]
    fn groups_are_joined_across_temporary_files() {
        const DISTINCT: u64 = 400_000;
        let mut groups = Groups::new(0);
        for round in 0..3 {
            let group = |index: u64| Group {
                fingerprint: u128::MAX / u128::from(DISTINCT) * u128::from(index),
                step: (round << 40) + index,
                executions: round + 1,
            };
            groups
                .add(&Vec::from_iter((0..DISTINCT).map(group)))
                .unwrap();
        }
        assert_eq!(groups.executions, 6 * DISTINCT);
        let mut sorted = groups.into_sorted(&Progress::default()).unwrap();
        let joined = std::iter::from_fn(|| sorted.next_group().unwrap());
        let joined = joined.map(|group| (group.step, group.executions));
        assert!(joined.eq((0..DISTINCT).map(|index| (index, 6))));
    }
}

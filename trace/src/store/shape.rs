//! Questions about the shape of the whole tree.
//!
//! In preorder, the depths of the steps say it all: a step's parent is the last one before it that is
//! less deep, and its subtree ends at the next one that is no deeper. The index has the least depth
//! and the tally of each piece, so only the pieces at the ends of a range are decoded.

use super::file::TraceFile;
use crate::file::block::Block;
use crate::file::index::Overlap;
use crate::{End, Error, Leaf, Tally};
use indexmap::IndexSet;
use proto::latest::ChunkPlace;
use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use strum::VariantArray;

/// A strip has at most this many steps, so that the passes over it stay in the processor's cache.
const STRIP_STEPS: usize = 1 << 14;

/// Where the deltas of a strip are defined.
#[derive(Clone, Copy)]
pub enum Origin {
    Root,
    /// An index into those of the index.
    StandIn(usize),
    Chunk(ChunkPlace),
}

/// Consecutive steps of one chunk.
pub struct Strip<'a> {
    pub number: u64,
    pub origin: Origin,
    /// Adding `shift` to these, with wrapping, gives the depths.
    pub levels: Cow<'a, [u32]>,
    pub shift: u32,
    pub deltas: Cow<'a, [u32]>,
    pub leaves: Cow<'a, [u8]>,
    /// The hashes that the file states, each with its step's number.
    pub hashes: Vec<(u64, u64)>,
}

impl Strip<'_> {
    /// A copy that outlasts its block.
    pub fn into_owned(self) -> Strip<'static> {
        Strip {
            number: self.number,
            origin: self.origin,
            levels: self.levels.into_owned().into(),
            shift: self.shift,
            deltas: self.deltas.into_owned().into(),
            leaves: self.leaves.into_owned().into(),
            hashes: self.hashes,
        }
    }
}

pub struct Shape<'a> {
    pub file: &'a TraceFile,
    /// A question often turns between the two ends of a range, whose blocks the cache may not both hold.
    latest_blocks: Vec<(u32, Arc<Block>)>,
    /// How many blocks may be decoded at once.
    threads: usize,
    /// Blocks that the coming questions will need, in order.
    foreseen: VecDeque<u32>,
}

impl<'a> Shape<'a> {
    pub fn new(file: &'a TraceFile) -> Self {
        Self {
            file,
            latest_blocks: Vec::new(),
            threads: 1,
            foreseen: VecDeque::new(),
        }
    }

    /// Lets it decode the blocks that it foresees on several cores.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Announces a walk from `step` up through its ancestors among `numbers`, and then through the
    /// ends of their subtrees. Each of those is in a piece that is less deep than any nearer one.
    pub fn foresee_path(&mut self, step: u64, numbers: Range<u64>) {
        fn new_lows(parts: impl Iterator<Item = Overlap>) -> impl Iterator<Item = Overlap> {
            let mut least = u32::MAX;
            parts.filter(move |part| {
                let is_new_low = part.piece.least_depth < least;
                // The least deep step of a piece may lie outside the part that is walked.
                if part.is_whole_piece() {
                    least = least.min(part.piece.least_depth);
                }
                is_new_low
            })
        }
        let index = &self.file.index;
        let before = new_lows(index.overlaps(numbers.start..step + 1).rev());
        self.foresee(before.chain(new_lows(index.overlaps(step + 1..numbers.end))));
    }

    /// Announces a walk along the first `count` of these steps that are at most this deep.
    pub fn foresee_siblings(&mut self, depth: u32, numbers: Range<u64>, count: usize) {
        let parts = self.file.index.overlaps(numbers);
        self.foresee(
            parts
                .filter(|part| part.piece.least_depth <= depth)
                .take(count),
        );
    }

    fn foresee(&mut self, parts: impl Iterator<Item = Overlap>) {
        if self.threads > 1 {
            let blocks: IndexSet<_> = parts.map(|part| part.piece.block).collect();
            self.foreseen = blocks.into_iter().collect();
        }
    }

    /// `None` past the last step.
    pub fn depth(&mut self, number: u64) -> Result<Option<u32>, Error> {
        let Some(part) = self.file.index.overlaps(number..number + 1).next() else {
            return Ok(None);
        };
        if part.positions.start == part.piece.position as usize {
            return Ok(Some(part.piece.first_depth));
        }
        Ok(depths(&*self.block(&part)?, &part).next())
    }

    /// The first of these steps that is at most this deep.
    pub fn first_up_to(&mut self, depth: u32, numbers: Range<u64>) -> Result<Option<u64>, Error> {
        for part in self
            .file
            .index
            .overlaps(numbers)
            .filter(|part| part.piece.least_depth <= depth)
        {
            if let Some(at) = depths(&*self.block(&part)?, &part).position(|other| other <= depth) {
                return Ok(Some(part.numbers.start + at as u64));
            }
        }
        Ok(None)
    }

    /// The last of these steps that is at most this deep.
    pub fn last_up_to(&mut self, depth: u32, numbers: Range<u64>) -> Result<Option<u64>, Error> {
        for part in self
            .file
            .index
            .overlaps(numbers)
            .rev()
            .filter(|part| part.piece.least_depth <= depth)
        {
            if let Some(at) = depths(&*self.block(&part)?, &part).rposition(|other| other <= depth)
            {
                return Ok(Some(part.numbers.start + at as u64));
            }
        }
        Ok(None)
    }

    /// `u32::MAX` for no steps.
    pub fn least_depth(&mut self, numbers: Range<u64>) -> Result<u32, Error> {
        let parts = || self.file.index.overlaps(numbers.clone());
        let whole = parts().filter(Overlap::is_whole_piece);
        let mut least = whole
            .map(|part| part.piece.least_depth)
            .fold(u32::MAX, u32::min);
        for part in parts() {
            if part.piece.least_depth < least {
                least = depths(&*self.block(&part)?, &part).fold(least, u32::min);
            }
        }
        Ok(least)
    }

    /// How the leaves among these steps ended. It does not count the failing steps.
    pub fn tally(&mut self, numbers: Range<u64>) -> Result<Tally, Error> {
        let index = &self.file.index;
        index
            .overlaps(numbers)
            .try_fold(Tally::default(), |total, part| {
                Ok(total
                    + match part.is_whole_piece() {
                        true => index.tally(&part),
                        false => Tally::of_packed(&index.leaves(&*self.block(&part)?, &part)),
                    })
            })
    }

    pub fn find_leaf(
        &mut self,
        numbers: Range<u64>,
        backwards: bool,
        wanted: impl Fn(Leaf) -> bool,
    ) -> Result<Option<u64>, Error> {
        let index = &self.file.index;
        let mut parts = index.overlaps(numbers);
        let is_wanted = |&byte: &u8| Leaf::unpack(byte).is_some_and(&wanted);
        while let Some(part) = if backwards {
            parts.next_back()
        } else {
            parts.next()
        } {
            if part.is_whole_piece() && !possible_leaves(index.tally(&part)).any(&wanted) {
                continue;
            }
            let block = self.block(&part)?;
            let leaves = index.leaves(&block, &part);
            let found = match backwards {
                true => leaves.iter().rposition(is_wanted),
                false => leaves.iter().position(is_wanted),
            };
            if let Some(at) = found {
                return Ok(Some(part.numbers.start + at as u64));
            }
        }
        Ok(None)
    }

    /// Gives these steps to `take`, in order.
    pub fn copy(
        &mut self,
        numbers: Range<u64>,
        mut take: impl FnMut(Strip) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for mut rest in self.file.index.overlaps(numbers) {
            let block = self.block(&rest)?;
            while !rest.positions.is_empty() {
                let start = rest.positions.start;
                let (origin, end) = match (
                    block.strands_from(start as u32).first(),
                    rest.piece.stand_in,
                ) {
                    (Some(strand), _) => (
                        Origin::Chunk(block.chunks[strand.chunk as usize]),
                        (strand.position + strand.length) as usize,
                    ),
                    (None, 0) => (Origin::Root, 1),
                    (None, stand_in) => (Origin::StandIn(stand_in as usize - 1), 1),
                };
                let part = rest.split_off_front((end - start).min(STRIP_STEPS));
                let stated = &block.hashes[block
                    .hashes
                    .partition_point(|&(at, _)| (at as usize) < start)..];
                let stated = stated
                    .iter()
                    .take_while(|&&(at, _)| part.positions.contains(&(at as usize)));
                take(Strip {
                    number: part.numbers.start,
                    origin,
                    levels: block.levels[part.positions.clone()].into(),
                    shift: shift(&block, &part),
                    deltas: block.deltas[part.positions.clone()].into(),
                    leaves: self.file.index.leaves(&block, &part),
                    hashes: stated
                        .map(|&(at, hash)| {
                            (part.numbers.start + u64::from(at) - start as u64, hash)
                        })
                        .collect(),
                })?;
            }
        }
        Ok(())
    }

    fn block(&mut self, part: &Overlap) -> Result<Arc<Block>, Error> {
        let number = part.piece.block;
        let block = match self
            .latest_blocks
            .iter()
            .position(|&(known, _)| known == number)
        {
            Some(at) => self.latest_blocks.remove(at).1,
            None => self.fetch(number)?,
        };
        self.latest_blocks.truncate(1);
        self.latest_blocks.insert(0, (number, block.clone()));
        Ok(block)
    }

    /// While it decodes a block that was foreseen, other cores put the next ones in the cache.
    fn fetch(&mut self, number: u32) -> Result<Arc<Block>, Error> {
        let file = self.file;
        let place = self.foreseen.iter().position(|&block| block == number);
        let Some(place) = place.filter(|_| !file.has_decoded(number)) else {
            return file.block(number);
        };
        self.foreseen.drain(..=place);
        let missing = (self.foreseen.iter()).filter(|&&block| !file.has_decoded(block));
        std::thread::scope(|scope| {
            for &next in missing.take(self.threads - 1) {
                // If this fails, the block is decoded again when it is needed.
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || file.block(next));
            }
            file.block(number)
        })
    }
}

/// What turns the levels of a piece into depths.
fn shift(block: &Block, part: &Overlap) -> u32 {
    (part.piece.first_depth).wrapping_sub(block.levels[part.piece.position as usize])
}

fn depths<'a>(
    block: &'a Block,
    part: &Overlap,
) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + use<'a> {
    let shift = shift(block, part);
    let levels = block.levels[part.positions.clone()].iter();
    levels.map(move |level| level.wrapping_add(shift))
}

/// Every kind of leaf that may be among those of this tally.
fn possible_leaves(tally: Tally) -> impl Iterator<Item = Leaf> {
    let ends = End::VARIANTS
        .iter()
        .copied()
        .filter(move |&end| tally.of(end) > 0);
    let flags = [(false, false), (true, false), (false, true), (true, true)];
    let leaves = ends.flat_map(move |end| {
        flags.map(|(halted, witness)| Leaf {
            end,
            halted,
            witness,
        })
    });
    leaves.filter(move |leaf| !leaf.witness || tally.witnesses > 0)
}

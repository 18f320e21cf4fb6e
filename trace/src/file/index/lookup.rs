//! An index with the numbers of its steps worked out.

use super::summarise;
use crate::file::block::Block;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Leaf, Tally};
use proto::latest::{self, IndexPiece, LateEnd};
use std::ops::Range;

pub struct Index {
    pub stored: latest::Index,
    /// The number of each piece's first step, and then the count of all steps.
    numbers: Vec<u64>,
    /// Where each block from 1 on starts, and then where the last one ends.
    offsets: Vec<u64>,
    /// The pieces of blocks, by block and position.
    by_place: Vec<u32>,
    /// By the number of their leaves.
    late_ends: Vec<(u64, LateEnd)>,
}

/// The steps that a piece and a range of numbers have in common.
#[derive(Clone)]
pub struct Overlap {
    pub piece: IndexPiece,
    pub numbers: Range<u64>,
    /// In the piece's block.
    pub positions: Range<usize>,
}

impl Overlap {
    pub fn is_whole_piece(&self) -> bool {
        self.positions.len() == self.piece.steps as usize
    }

    /// Takes away up to this many steps.
    pub fn split_off_front(&mut self, count: usize) -> Self {
        let (mut front, count) = (self.clone(), count.min(self.positions.len()));
        self.numbers.start += count as u64;
        self.positions.start += count;
        (front.numbers.end, front.positions.end) = (self.numbers.start, self.positions.start);
        front
    }
}

impl Index {
    /// Fails if the index makes no sense in itself.
    pub fn new(stored: latest::Index) -> Result<Self, Error> {
        let nonsense = || Error::Content("the trace's index makes no sense".into());
        let is_sound = |(at, piece): (usize, &IndexPiece)| {
            let is_lone = piece.steps == 1 && piece.position == 0;
            piece.steps > 0
                && piece.position.checked_add(piece.steps).is_some()
                && piece.block as usize <= stored.blocks.len()
                && piece.stand_in as usize <= stored.stand_ins.len()
                && piece.least_depth <= piece.first_depth
                && match at {
                    0 => is_lone && (piece.block, piece.stand_in, piece.first_depth) == (0, 0, 0),
                    _ => {
                        piece.least_depth > 0
                            && if piece.block == 0 {
                                is_lone && piece.stand_in > 0
                            } else {
                                piece.stand_in == 0
                            }
                    }
                }
        };
        let states = || stored.blocks.iter().flat_map(|block| &block.workers);
        if stored.pieces.is_empty()
            || !stored.pieces.iter().enumerate().all(is_sound)
            || states().any(|state| state.latest_step >= u64::MAX / 2)
        {
            return Err(nonsense());
        }
        if stored
            .pieces
            .iter()
            .any(|piece| piece.first_depth as usize > MAX_DEPTH)
        {
            return Err(too_deep());
        }
        let mut by_place: Vec<_> = (0..stored.pieces.len() as u32).collect();
        by_place.retain(|&at| stored.pieces[at as usize].stand_in == 0);
        by_place.sort_unstable_by_key(|&at| place(&stored.pieces[at as usize]));
        let mut index = Self {
            numbers: running_sums(0, stored.pieces.iter().map(|piece| piece.steps.into())),
            offsets: running_sums(stored.offset, stored.blocks.iter().map(|block| block.bytes)),
            by_place,
            late_ends: Vec::new(),
            stored,
        };
        let numbered = |&end: &LateEnd| Some((index.number_at(end.block, end.position)?, end));
        let late_ends: Option<_> = index.stored.late_ends.iter().map(numbered).collect();
        index.late_ends = late_ends.ok_or_else(nonsense)?;
        index.late_ends.sort_by_key(|&(number, _)| number);
        Ok(index)
    }

    pub fn step_count(&self) -> u64 {
        self.numbers[self.numbers.len() - 1]
    }

    /// The frames of a block other than 0.
    pub fn offsets(&self, block: u32) -> Range<u64> {
        self.offsets[block as usize - 1]..self.offsets[block as usize]
    }

    pub fn number_at(&self, block: u32, position: u32) -> Option<u64> {
        let after = (self.by_place)
            .partition_point(|&at| place(&self.stored.pieces[at as usize]) <= (block, position));
        let at = *self.by_place[..after].last()? as usize;
        let piece = &self.stored.pieces[at];
        let offset = position.checked_sub(piece.position)?;
        (piece.block == block && offset < piece.steps).then(|| self.numbers[at] + u64::from(offset))
    }

    /// The parts of the pieces that have these numbers, in order.
    pub fn overlaps(&self, numbers: Range<u64>) -> impl DoubleEndedIterator<Item = Overlap> + '_ {
        let first = self
            .numbers
            .partition_point(|&start| start <= numbers.start)
            - 1;
        let end = self
            .numbers
            .partition_point(|&start| start < numbers.end.min(self.step_count()));
        (first..if numbers.is_empty() { 0 } else { end }).map(move |at| {
            let (piece, start) = (self.stored.pieces[at], self.numbers[at]);
            let numbers = numbers.start.max(start)..numbers.end.min(self.numbers[at + 1]);
            let position = |number: u64| piece.position as usize + (number - start) as usize;
            let positions = position(numbers.start)..position(numbers.end);
            Overlap {
                piece,
                numbers,
                positions,
            }
        })
    }

    /// How the leaves of a whole piece ended.
    pub fn tally(&self, Overlap { piece, numbers, .. }: &Overlap) -> Tally {
        let mut tally = Tally {
            complete: piece.complete.into(),
            blocked: piece.blocked.into(),
            moot: piece.moot.into(),
            inconsistent: piece.inconsistent.into(),
            superseded: piece.superseded.into(),
            witnesses: piece.witnesses.into(),
            failing: 0,
        };
        for (_, late) in self.late_ends(numbers) {
            tally.blocked = tally.blocked.saturating_sub(late.was_blocked.into());
            Leaf::unpack(late.end as u8).inspect(|&leaf| tally.count(leaf));
        }
        tally
    }

    /// The leaves of a part of a block, with the ends that later blocks give them.
    pub fn leaves<'a>(&self, block: &'a Block, part: &Overlap) -> std::borrow::Cow<'a, [u8]> {
        let mut leaves = std::borrow::Cow::from(&block.leaves[part.positions.clone()]);
        for (number, late) in self.late_ends(&part.numbers) {
            leaves.to_mut()[(number - part.numbers.start) as usize] = late.end as u8;
        }
        leaves
    }

    /// Whether the pieces of a block cover it, and say what it holds.
    pub fn describes(&self, number: u32, block: &Block) -> bool {
        let covered = self.pieces_of(number).try_fold(0, |start, piece| {
            let end = start + piece.steps as usize;
            (end <= block.levels.len()
                && summarise(number, block, start..end, piece.first_depth) == *piece)
                .then_some(end)
        });
        covered == Some(block.levels.len())
    }

    pub fn steps_in(&self, block: u32) -> u64 {
        self.pieces_of(block)
            .map(|piece| u64::from(piece.steps))
            .sum()
    }

    /// By position.
    fn pieces_of(&self, block: u32) -> impl Iterator<Item = &IndexPiece> {
        let piece = |&at: &u32| &self.stored.pieces[at as usize];
        let first = self.by_place.partition_point(|at| piece(at).block < block);
        let pieces = self.by_place[first..].iter().map(piece);
        pieces.take_while(move |piece| piece.block == block)
    }

    fn late_ends(&self, numbers: &Range<u64>) -> &[(u64, LateEnd)] {
        let before = |limit| {
            self.late_ends
                .partition_point(|&(number, _)| number < limit)
        };
        &self.late_ends[before(numbers.start)..before(numbers.end)]
    }
}

fn place(piece: &IndexPiece) -> (u32, u32) {
    (piece.block, piece.position)
}

fn running_sums(start: u64, terms: impl Iterator<Item = u64>) -> Vec<u64> {
    let add = |sum: &mut u64, term| {
        *sum = sum.saturating_add(term);
        Some(*sum)
    };
    std::iter::once(start)
        .chain(terms.scan(start, add))
        .collect()
}

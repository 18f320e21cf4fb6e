//! The index: which block holds which steps of the whole tree's preorder.
//!
//! One [`IndexBuilder`] makes it from the chunks, be that while they are written or in a scan of
//! the file. `Index` in trace.proto specifies the result.

mod build;
#[cfg(feature = "readers")]
mod lookup;
mod order;
#[cfg(feature = "readers")]
mod rebuild;
#[cfg(feature = "readers")]
mod stored;

pub use build::{BLOCK_STEPS, IndexBuilder};
#[cfg(feature = "readers")]
pub use {
    lookup::{Index, Overlap},
    rebuild::Rebuilder,
    stored::{Indexed, keep_index, kept_index_path},
};

use super::block::Block;
use crate::Tally;
use proto::latest::IndexPiece;
use std::ops::Range;

/// Sums up these positions of a block, whose first step has this depth.
fn summarise(number: u32, block: &Block, positions: Range<usize>, first_depth: u32) -> IndexPiece {
    let levels = &block.levels[positions.clone()];
    let rise = levels[0] - levels.iter().copied().fold(u32::MAX, u32::min);
    let tally = Tally::of_packed(&block.leaves[positions.clone()]);
    IndexPiece {
        block: number,
        position: positions.start as u32,
        steps: positions.len() as u32,
        first_depth,
        least_depth: first_depth.wrapping_sub(rise),
        complete: tally.complete as u32,
        blocked: tally.blocked as u32,
        moot: tally.moot as u32,
        inconsistent: tally.inconsistent as u32,
        superseded: tally.superseded as u32,
        witnesses: tally.witnesses as u32,
        stand_in: 0,
    }
}

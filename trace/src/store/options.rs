//! How a store reads, and what is asked of it.

use crate::file::index::BLOCK_STEPS;

/// Tiny sizes are for tests; the answers do not depend on them.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct StoreOptions {
    /// Otherwise the index is made anew, even if the file has one.
    pub use_index: bool,
    /// For decoded blocks and their tables. A scan keeps up to half as much again in interned tables.
    pub cache_bytes: u64,
    /// About how many steps a scan gives a thread at a time.
    pub slice_steps: u64,
    /// The least that a block should hold, in an index that is made anew.
    pub block_steps: u64,
    pub threads: usize,
}

impl Default for StoreOptions {
    fn default() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            use_index: true,
            cache_bytes: threads.max(2) as u64 * (16 << 20),
            slice_steps: 1 << 19,
            block_steps: BLOCK_STEPS,
            threads,
        }
    }
}

impl StoreOptions {
    /// For work that cannot start again. Making the index anew is quick beside reading every step,
    /// and finds any damage beforehand.
    pub fn for_reading_all() -> Self {
        Self {
            use_index: false,
            ..Self::default()
        }
    }
}

/// What [`load_more`](crate::Store::load_more) adds to a tree. Steps are given by their numbers.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Wanted {
    /// These steps, and their ancestors.
    pub paths: Vec<u64>,
    /// The placeholders that stand for these steps are opened. Each gives its first 100 siblings,
    /// with their unbranched chains and placeholders for the rest.
    pub open: Vec<u64>,
    /// One of up to this many steps is loaded whole instead.
    pub whole_up_to: u64,
}

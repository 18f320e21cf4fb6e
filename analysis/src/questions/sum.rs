//! Sums over the events and edges of a graph, kept up to date as events come and go.
//!
//! A question looks at millions of graphs, each of which differs from the last in a few events. So
//! it keeps a sum, adds the terms of the events that come, and subtracts those of the events that go.
//! With weights of 0 and 1 the sum counts the events that fit a query. With random weights it is a
//! fingerprint, which tells graphs apart.
//!
//! An rf or co edge adds the product of two weights, one from each end. So replacing a write takes
//! constant time, however many reads read from it.

use crate::walk::{Series, item_at};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::num::Wrapping;
use std::ops::{AddAssign, Mul};
use trace::{Event, Pos};
use xxhash_rust::xxh64::xxh64;

/// A weight, or a sum of weights. It wraps, so subtracting a term always undoes adding it.
pub type Weight = Wrapping<u128>;
pub const ZERO: Weight = Wrapping(0);
pub const ONE: Weight = Wrapping(1);

/// A weight that looks random, and is the same in every trace. It is odd, so products lose no bits.
pub fn random_weight(text: &str, seed: u64) -> Weight {
    let half = |which| u128::from(xxh64(text.as_bytes(), 2 * seed + which));
    Wrapping(half(0) << 64 | half(1) | 1)
}

/// Where a [`GraphSum`] keeps an event's position, and the position that its rf or co link leads to.
/// The default is for an event that is in no edge.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinkEnds {
    own: u32,
    linked: u32,
}

/// Numbers positions from 1 without holes, so that a `Vec` can hold something for each. No event is
/// at 0, so a link to there adds nothing.
#[derive(Default)]
pub struct PositionNumbers(IndexSet<Pos, FxBuildHasher>);

impl PositionNumbers {
    pub fn ends(&mut self, event: &Event) -> LinkEnds {
        let mut number = |pos| self.0.insert_full(pos).0 as u32 + 1;
        LinkEnds {
            own: number(event.pos),
            linked: event.link.pos().map_or(0, number),
        }
    }
}

/// What one event adds to a [`GraphSum`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Term<W> {
    pub alone: W,
    /// Its weight in the edge of its own link.
    pub as_source: W,
    /// Its weight in the edges of the links that lead to it.
    pub as_target: W,
}

/// The links that lead to one position add `sources * target` to the sum.
#[derive(Clone, Default)]
struct LinkWeights<W> {
    /// The total weight of the events that link to the position.
    sources: W,
    /// The weight of the event at the position.
    target: W,
}

/// A fingerprint needs a [`Weight`]; a count is quicker with an `i64`.
#[derive(Clone)]
pub struct GraphSum<W> {
    total: W,
    links: Vec<LinkWeights<W>>,
}

impl<W: Copy + Default + AddAssign + Mul<Output = W>> GraphSum<W> {
    /// `total` is the sum for an empty graph.
    pub fn new(total: W, positions: &PositionNumbers) -> Self {
        let links = vec![LinkWeights::default(); positions.0.len() + 1];
        Self { total, links }
    }

    pub fn total(&self) -> W {
        self.total
    }

    /// With a `sign` of -1, takes back what the same call with 1 added.
    #[inline]
    pub fn add(&mut self, ends: LinkEnds, term: Term<W>, sign: W) {
        let mut change = term.alone;
        let own = &mut self.links[ends.own as usize];
        own.target += sign * term.as_target;
        change += own.sources * term.as_target;
        let linked = &mut self.links[ends.linked as usize];
        linked.sources += sign * term.as_source;
        change += linked.target * term.as_source;
        self.total += sign * change;
    }
}

/// Numbers the series of a run by their names.
#[derive(Default)]
pub struct SeriesNames(IndexSet<String, FxBuildHasher>);

impl SeriesNames {
    pub fn series(&mut self, name: String) -> Series {
        self.0.insert_full(name).0 as Series
    }
}

/// Random weights for "the third event of this series", so that a fingerprint depends on the order
/// of a series but not on the events between. Each rank has two, one for each end of an edge.
pub struct RankWeights<'a> {
    names: &'a SeriesNames,
    weights: Vec<Vec<[Weight; 2]>>,
}

impl<'a> RankWeights<'a> {
    pub fn new(names: &'a SeriesNames) -> Self {
        let weights = Vec::new();
        Self { names, weights }
    }

    #[inline]
    pub fn weights(&mut self, series: Series, rank: u32) -> [Weight; 2] {
        let known = item_at(&mut self.weights, series);
        while known.len() <= rank as usize {
            // Seed 0 is used for the weights of values, so ranks start at 1.
            let seed = 2 * known.len() as u64 + 1;
            let name = &self.names.0[series as usize];
            known.push([seed, seed + 1].map(|seed| random_weight(name, seed)));
        }
        known[rank as usize]
    }
}

//! Sums over the events and edges of a graph, kept up to date as events come and go.
//!
//! A question looks at millions of graphs, each of which differs from the last in a few events. So
//! it keeps a sum, adds the terms of the events that come, and subtracts those of the events that go.
//! With weights of 0 and 1 the sum counts the events that fit a query. With random weights it is a
//! fingerprint, which tells graphs apart.
//!
//! An rf or co edge adds the product of two weights, one from each end. So replacing a write takes
//! constant time, however many reads read from it.

use super::walk::{Series, item_at};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::num::Wrapping;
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
#[derive(Debug, Clone, Copy)]
pub struct LinkEnds {
    own: u32,
    linked: Option<u32>,
}

/// Numbers positions from 0 without holes, so that a `Vec` can hold something for each.
#[derive(Default)]
pub struct PositionNumbers(IndexSet<Pos, FxBuildHasher>);

impl PositionNumbers {
    pub fn ends(&mut self, event: &Event) -> LinkEnds {
        let mut number = |pos| self.0.insert_full(pos).0 as u32;
        LinkEnds {
            own: number(event.pos),
            linked: event.link.pos().map(number),
        }
    }
}

/// What one event adds to a [`GraphSum`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Term {
    pub alone: Weight,
    /// Its weight in the edge of its own link.
    pub as_source: Weight,
    /// Its weight in the edges of the links that lead to it.
    pub as_target: Weight,
}

/// The links that lead to one position add `sources * target` to the sum.
#[derive(Default)]
struct LinkWeights {
    /// The total weight of the events that link to the position.
    sources: Weight,
    /// The weight of the event at the position.
    target: Weight,
}

#[derive(Default)]
pub struct GraphSum {
    total: Weight,
    links: Vec<LinkWeights>,
}

impl GraphSum {
    pub fn starting_at(total: Weight) -> Self {
        Self {
            total,
            ..Self::default()
        }
    }

    pub fn total(&self) -> Weight {
        self.total
    }

    /// With a `sign` of -1, takes back what the same call with 1 added.
    #[inline]
    pub fn add(&mut self, ends: LinkEnds, term: Term, sign: Weight) {
        let mut change = term.alone;
        if term.as_target != ZERO {
            let weights = item_at(&mut self.links, ends.own);
            weights.target += sign * term.as_target;
            change += weights.sources * term.as_target;
        }
        if let Some(linked) = ends.linked.filter(|_| term.as_source != ZERO) {
            let weights = item_at(&mut self.links, linked);
            weights.sources += sign * term.as_source;
            change += weights.target * term.as_source;
        }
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

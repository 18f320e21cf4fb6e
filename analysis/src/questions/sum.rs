//! Sums over the events and edges of a graph, kept up to date as events come and go.
//!
//! An edge adds the product of a weight from each end. So either end can change in constant time,
//! however many edges meet there. With weights of 0 and 1 a sum is a count; with random weights it
//! is a fingerprint.

use super::walk::{Series, grown};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::num::Wrapping;
use trace::{Event, Pos, StepId};
use xxhash_rust::xxh64::xxh64;

pub type Word = Wrapping<u128>;
pub const ZERO: Word = Wrapping(0);
pub const ONE: Word = Wrapping(1);

/// A weight that looks random, and is the same in every trace. It is odd, so products lose no bits.
pub fn weight(text: &str, seed: u64) -> Word {
    let half = |which| u128::from(xxh64(text.as_bytes(), 2 * seed + which));
    Wrapping(half(0) << 64 | half(1) | 1)
}

/// Where a [`Sum`] keeps an event's position, and the position that its rf or co link leads to.
#[derive(Debug, Clone, Copy)]
pub struct Ends {
    own: u32,
    linked: Option<u32>,
}

/// Numbers positions densely.
#[derive(Default)]
pub struct Positions(IndexSet<Pos, FxBuildHasher>);

impl Positions {
    pub fn ends(&mut self, event: &Event) -> Ends {
        let mut number = |pos| self.0.insert_full(pos).0 as u32;
        Ends {
            own: number(event.pos),
            linked: event.link.pos().map(number),
        }
    }
}

/// What one event adds to a [`Sum`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Term {
    pub alone: Word,
    /// Its weight in the edge of its own link.
    pub as_source: Word,
    /// Its weight in the edges of the links that lead to it.
    pub as_target: Word,
}

/// The links that lead to one position add `sources * target` to the sum.
#[derive(Default)]
struct LinkWeights {
    /// The total weight of the events that link to the position.
    sources: Word,
    /// The weight of the event at the position.
    target: Word,
}

#[derive(Default)]
pub struct Sum {
    total: Word,
    links: Vec<LinkWeights>,
}

impl Sum {
    pub fn starting_at(total: Word) -> Self {
        Self {
            total,
            ..Self::default()
        }
    }

    pub fn total(&self) -> Word {
        self.total
    }

    /// With a `sign` of -1, takes back what the same call with 1 added.
    #[inline]
    pub fn add(&mut self, ends: Ends, term: Term, sign: Word) {
        let mut change = term.alone;
        if term.as_target != ZERO {
            let weights = grown(&mut self.links, ends.own);
            weights.target += sign * term.as_target;
            change += weights.sources * term.as_target;
        }
        if let Some(linked) = ends.linked.filter(|_| term.as_source != ZERO) {
            let weights = grown(&mut self.links, linked);
            weights.sources += sign * term.as_source;
            change += weights.target * term.as_source;
        }
        self.total += sign * change;
    }
}

/// Named series of events, with two independent weights for each rank in each.
#[derive(Default)]
pub struct Ranks {
    names: IndexSet<String, FxBuildHasher>,
    weights: Vec<Vec<[Word; 2]>>,
}

impl Ranks {
    pub fn series(&mut self, name: String) -> Series {
        self.names.insert_full(name).0 as Series
    }

    #[inline]
    pub fn weights(&mut self, series: Series, rank: u32) -> [Word; 2] {
        let known = grown(&mut self.weights, series);
        while known.len() <= rank as usize {
            // Seed 0 is used for the weights of values, so ranks start at 1.
            let seed = 2 * known.len() as u64 + 1;
            known.push([seed, seed + 1].map(|seed| weight(&self.names[series as usize], seed)));
        }
        known[rank as usize]
    }
}

/// The executions that share a fingerprint.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Group {
    pub executions: u64,
    /// The first of them.
    pub step: StepId,
}

/// Groups of executions by fingerprint, in the order of their first steps.
#[derive(Default)]
pub struct Groups(pub IndexMap<Word, Group, FxBuildHasher>);

impl Groups {
    pub fn add(&mut self, fingerprint: Word, step: StepId) {
        let first = Group {
            executions: 0,
            step,
        };
        self.0.entry(fingerprint).or_insert(first).executions += 1;
    }

    pub fn executions(&self) -> u64 {
        self.0.values().map(|group| group.executions).sum()
    }
}

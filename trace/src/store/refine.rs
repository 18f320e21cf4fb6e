//! Works out what takes the place of a placeholder: some of its steps, and smaller placeholders.

use super::Wanted;
use super::shape::{Shape, Strip};
use crate::{Error, Tally};
use std::ops::Range;

/// A placeholder that is opened gives at most this many siblings.
const SIBLINGS_AT_A_TIME: usize = 100;

/// Consecutive siblings with their subtrees.
#[derive(Clone)]
pub struct Siblings {
    pub numbers: Range<u64>,
    pub depth: u32,
}

pub enum Part {
    Steps(Strip<'static>),
    Placeholder(Siblings, Tally),
}

impl Part {
    fn number(&self) -> u64 {
        match self {
            Self::Steps(strip) => strip.number,
            Self::Placeholder(siblings, _) => siblings.numbers.start,
        }
    }
}

/// The lists of `wanted` must be sorted.
pub fn wants_any(wanted: &Wanted, numbers: &Range<u64>) -> bool {
    first_among(&wanted.paths, numbers)
        .or(first_among(&wanted.open, numbers))
        .is_some()
}

fn first_among(sorted: &[u64], numbers: &Range<u64>) -> Option<u64> {
    let first = sorted.get(sorted.partition_point(|&number| number < numbers.start));
    first.copied().filter(|number| numbers.contains(number))
}

/// Gives the parts in order. Each is made while its block is at hand, and they are sorted afterwards.
pub fn refine(shape: Shape, siblings: Siblings, wanted: &Wanted) -> Result<Vec<Part>, Error> {
    let (mut refiner, Siblings { numbers, .. }) = (
        Refiner {
            shape,
            wanted,
            parts: Vec::new(),
            pending: Vec::new(),
        },
        &siblings,
    );
    if first_among(&wanted.open, numbers).is_none() {
        refiner.leave(siblings)?;
    } else if numbers.end - numbers.start <= wanted.whole_up_to {
        refiner.load(siblings.numbers)?;
    } else {
        refiner.open(siblings)?;
    }
    while let Some((siblings, step)) = refiner.pending.pop() {
        refiner.load_path(siblings, step)?;
    }
    refiner.parts.sort_by_key(Part::number);
    Ok(refiner.parts)
}

struct Refiner<'a> {
    shape: Shape<'a>,
    wanted: &'a Wanted,
    parts: Vec<Part>,
    /// Siblings that have a step whose path is wanted.
    pending: Vec<(Siblings, u64)>,
}

impl Refiner<'_> {
    fn load(&mut self, numbers: Range<u64>) -> Result<(), Error> {
        self.shape.copy(numbers, |strip| {
            self.parts.push(Part::Steps(strip.into_owned()));
            Ok(())
        })
    }

    /// Makes a placeholder of them, unless one of their steps is wanted.
    fn leave(&mut self, siblings: Siblings) -> Result<(), Error> {
        if let Some(step) = first_among(&self.wanted.paths, &siblings.numbers) {
            self.pending.push((siblings, step));
        } else if !siblings.numbers.is_empty() {
            let tally = self.shape.tally(siblings.numbers.clone())?;
            self.parts.push(Part::Placeholder(siblings, tally));
        }
        Ok(())
    }

    fn load_path(
        &mut self,
        Siblings {
            numbers,
            depth: top,
        }: Siblings,
        step: u64,
    ) -> Result<(), Error> {
        self.shape.foresee_path(step, numbers.clone());
        let bottom = self.shape.depth(step)?.unwrap_or(top);
        // Upwards: each ancestor, and its children before the one on the path.
        let mut child = step;
        self.load(step..step + 1)?;
        for depth in (top..bottom).rev() {
            let parent = self.shape.last_up_to(depth, numbers.start..child)?;
            let parent = parent.ok_or_else(|| self.shape.file.stale(0))?;
            self.load(parent..parent + 1)?;
            self.leave(Siblings {
                numbers: parent + 1..child,
                depth: depth + 1,
            })?;
            child = parent;
        }
        self.leave(Siblings {
            numbers: numbers.start..child,
            depth: top,
        })?;
        // Onwards: the step's children, and then the later children of each ancestor.
        let mut start = step + 1;
        for depth in (top..=bottom).rev() {
            let end = self
                .shape
                .first_up_to(depth, start..numbers.end)?
                .unwrap_or(numbers.end);
            self.leave(Siblings {
                numbers: start..end,
                depth: depth + 1,
            })?;
            start = end;
        }
        self.leave(Siblings {
            numbers: start..numbers.end,
            depth: top,
        })
    }

    fn open(
        &mut self,
        Siblings {
            numbers: Range { mut start, end },
            depth,
        }: Siblings,
    ) -> Result<(), Error> {
        self.shape
            .foresee_siblings(depth, start..end, SIBLINGS_AT_A_TIME);
        for _ in 0..SIBLINGS_AT_A_TIME {
            if start < end {
                let next = self
                    .shape
                    .first_up_to(depth, start + 1..end)?
                    .unwrap_or(end);
                self.load_chain(start..next, depth)?;
                start = next;
            }
        }
        self.leave(Siblings {
            numbers: start..end,
            depth,
        })
    }

    /// Loads a subtree down to its first step that has several children or none.
    fn load_chain(&mut self, subtree: Range<u64>, depth: u32) -> Result<(), Error> {
        let depth_in_descent = |number: u64| depth + (number - subtree.start) as u32;
        let mut after_leaf = subtree.start + 1;
        while after_leaf < subtree.end
            && self.shape.depth(after_leaf)? == Some(depth_in_descent(after_leaf))
        {
            after_leaf += 1;
        }
        // The least deep step after the first leaf is a second child of the chain's last step.
        let below = self.shape.least_depth(after_leaf..subtree.end)?;
        let end = after_leaf.min(subtree.start + u64::from(below.saturating_sub(depth)));
        self.load(subtree.start..end)?;
        self.leave(Siblings {
            numbers: end..subtree.end,
            depth: depth_in_descent(end),
        })
    }
}

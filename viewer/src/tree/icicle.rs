//! The whole tree as an icicle: steps from left to right in their order, branchings downwards.

use std::ops::Range;

use figure::Outcome;
use trace::{StepId, Tally, Tree};

use super::Document;

/// A subtree narrower than this many columns is left out.
const NARROWEST: f64 = 3.0;

/// The subtree of one branch, or those of the branches that a placeholder stands for.
pub struct Branch {
    pub numbers: Range<u64>,
    pub level: usize,
    /// `None` for a placeholder.
    pub is_revisit: Option<bool>,
}

pub struct Icicle {
    pub branches: Vec<Branch>,
    pub levels: usize,
}

impl Icicle {
    /// The work is bounded by `columns` and the tree's depth, not by its size.
    pub fn new(tree: &Tree, columns: usize, max_levels: usize) -> Icicle {
        let numbers = |step| tree.numbers(tree.subtree(step));
        let size_of = |step| numbers(step).end - numbers(step).start;
        let per_column = size_of(StepId::ROOT) as f64 / columns as f64;
        let mut branches = Vec::new();
        let mut pending = vec![(StepId::ROOT, 0, u64::MAX)];
        while let Some((first, mut level, above)) = pending.pop() {
            let (mut size, is_loaded) = (size_of(first), tree.unloaded(first).is_none());
            // A branch that is nearly all of the one above would only repeat it.
            if is_loaded && size as f64 > 0.95 * above as f64 {
                size = above;
            } else {
                branches.push(Branch {
                    numbers: numbers(first),
                    level,
                    is_revisit: is_loaded.then(|| tree.delta(first).kind.is_revisit()),
                });
                level += 1;
            }
            let is_fork = |&step: &StepId| {
                let mut children = tree.children(step).enumerate();
                children.any(|(rank, child)| rank > 0 || tree.unloaded(child).is_some())
            };
            let fork = tree.subtree(first).map(StepId).find(is_fork);
            let fork = fork.filter(|_| level < max_levels);
            let children = fork.into_iter().flat_map(|fork| tree.children(fork));
            let wide = children.filter(|&child| size_of(child) as f64 >= NARROWEST * per_column);
            pending.extend(wide.map(|child| (child, level, size)));
        }
        let levels = branches.iter().map(|branch| branch.level + 1).max();
        Icicle {
            levels: levels.unwrap_or(1),
            branches,
        }
    }
}

/// A column that has leaves, one way to end, and its share of them.
pub type Ending = (usize, Outcome, Range<f64>);

pub fn endings(document: &Document, columns: usize) -> Vec<Ending> {
    let (tree, steps) = (&document.trace.tree, document.reading.summary.steps);
    let per_column = steps as f64 / columns as f64;
    let mut tallies = vec![Tally::default(); columns];
    if tree.unloaded_parts().is_empty() {
        for (column, tally) in tallies.iter_mut().enumerate() {
            let start = (column as f64 * per_column) as u32;
            let end = (((column + 1) as f64 * per_column) as u32).clamp(start + 1, steps as u32);
            *tally = tree.tally(start..end);
        }
    } else {
        // Only the shares are drawn, so a stretch counts in full in each column that it touches.
        let column_of = |number: u64| ((number as f64 / per_column) as usize).min(columns - 1);
        for (numbers, stretch) in document.reading.store.coarse_tallies() {
            // An error has a sign of its own, at its very step.
            let stretch = Tally {
                failing: 0,
                ..stretch
            };
            let last = numbers.end.saturating_sub(1).max(numbers.start);
            for tally in &mut tallies[column_of(numbers.start)..=column_of(last)] {
                *tally = *tally + stretch;
            }
        }
    }
    let mut endings = Vec::new();
    for (column, tally) in tallies.into_iter().enumerate() {
        let total: u64 = Outcome::counts(tally).map(|(_, count)| count).sum();
        let mut share = 0.0..0.0;
        for (outcome, count) in Outcome::counts(tally) {
            share = share.end..share.end + count as f64 / total as f64;
            endings.push((column, outcome, share.clone()));
        }
    }
    endings
}

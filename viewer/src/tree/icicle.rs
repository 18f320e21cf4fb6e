//! The whole tree as an icicle: steps from left to right in their order, branchings downwards.

use std::ops::Range;

use figure::Outcome;
use trace::{StepId, Tree};

/// A subtree narrower than this many columns is left out.
const NARROWEST: f64 = 3.0;

/// The subtree of one branch.
pub struct Branch {
    pub steps: Range<u32>,
    pub level: usize,
    pub is_revisit: bool,
}

pub struct Icicle {
    pub branches: Vec<Branch>,
    pub levels: usize,
    /// For each column that has leaves, the share of each way to end.
    pub ends: Vec<(usize, Outcome, Range<f64>)>,
}

impl Icicle {
    /// The work is bounded by `columns` and the tree's depth, not by its size.
    pub fn new(tree: &Tree, columns: usize, max_levels: usize) -> Icicle {
        let per_column = tree.step_count() as f64 / columns as f64;
        let mut branches = Vec::new();
        let mut pending = vec![(StepId::ROOT, 0, usize::MAX)];
        while let Some((first, mut level, above)) = pending.pop() {
            let mut steps = tree.subtree(first);
            let mut size = steps.len();
            // A branch that is nearly all of the one above would only repeat it.
            if size as f64 > 0.95 * above as f64 {
                size = above;
            } else {
                branches.push(Branch {
                    steps: steps.clone(),
                    level,
                    is_revisit: tree.delta(first).kind.is_revisit(),
                });
                level += 1;
            }
            let fork = steps
                .find(|&step| tree.children(StepId(step)).nth(1).is_some())
                .filter(|_| level < max_levels);
            let children = fork
                .into_iter()
                .flat_map(|fork| tree.children(StepId(fork)));
            let wide = children
                .filter(|&child| tree.subtree(child).len() as f64 >= NARROWEST * per_column);
            pending.extend(wide.map(|child| (child, level, size)));
        }

        let mut ends = Vec::new();
        for column in 0..columns {
            let start = (column as f64 * per_column) as u32;
            let end = (((column + 1) as f64 * per_column) as u32)
                .clamp(start + 1, tree.step_count() as u32);
            let tally = tree.tally(start..end);
            let total: u64 = Outcome::counts(tally).map(|(_, count)| count).sum();
            let mut share = 0.0..0.0;
            for (outcome, count) in Outcome::counts(tally) {
                share = share.end..share.end + count as f64 / total as f64;
                ends.push((column, outcome, share.clone()));
            }
        }
        Icicle {
            levels: branches
                .iter()
                .map(|branch| branch.level + 1)
                .max()
                .unwrap_or(1),
            branches,
            ends,
        }
    }
}

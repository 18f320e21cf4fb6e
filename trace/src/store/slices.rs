//! Cuts a run into slices, and loads one with the ancestors of its first step.

use super::assemble::Assembler;
use super::file::TraceFile;
use super::reports::Reports;
use super::resolve::{Resolver, Stretches};
use super::shape::Shape;
use crate::{DeltaId, Error, Leaf, StepId, Tables, Trace, Tree};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// The steps of each slice, before its ends are moved to leaves.
pub fn ranges(file: &TraceFile, wanted: u64) -> Vec<Range<u64>> {
    let (index, wanted) = (&file.index, wanted.max(1));
    let (mut ranges, mut start) = (Vec::new(), 0);
    let mut cut_at = |end: u64, is_due: bool| {
        if end > start && (is_due || end - start >= wanted) {
            ranges.push(std::mem::replace(&mut start, end)..end);
        }
    };
    for part in index.overlaps(1..index.step_count()) {
        // A slice interns the tables of each stretch that it touches. Those of several workers
        // overlap, whatever the cuts.
        let block = (part.piece.block.checked_sub(1)).map(|at| &index.stored.blocks[at as usize]);
        let begins_stretch =
            file.run.header.workers == 1 && block.is_some_and(|block| block.has_restart);
        cut_at(part.numbers.start, begins_stretch && part.numbers.start > 1);
        if u64::from(part.piece.steps) > 2 * wanted {
            part.numbers
                .step_by(wanted as usize)
                .for_each(|end| cut_at(end, false));
        }
    }
    cut_at(index.step_count(), true);
    ranges
}

/// Several workers explore distant parts of the tree at once, so each block has steps of them all.
/// In preorder it would be decoded again for each part. In this order it is still in the cache.
pub fn ranges_in_file_order(file: &TraceFile) -> Vec<Range<u64>> {
    // The fewer blocks a slice spreads over, the more slices share those in the cache.
    let shrinking = if file.run.header.workers > 1 { 4 } else { 1 };
    let mut ranges = ranges(file, file.options.slice_steps / shrinking);
    ranges.sort_by_cached_key(|numbers| {
        let parts = file.index.overlaps(numbers.clone());
        let weighted =
            parts.map(|part| u128::from(part.piece.block) * part.positions.len() as u128);
        weighted.sum::<u128>() / u128::from(numbers.end - numbers.start)
    });
    ranges
}

/// A thread remembers so many paths, unless they have more than [`KNOWN_PATH_STEPS`] together.
const KNOWN_PATHS: usize = 32;
const KNOWN_PATH_STEPS: usize = 1 << 18;

/// The number and the delta of each step from the root down, and how it ended.
type Path = Vec<(u64, DeltaId, Option<Leaf>)>;

/// Loads the slices of one thread.
#[derive(Default)]
pub struct SliceLoader {
    /// Slices have most of their deltas in common, so each takes over the tables of the one before.
    previous: Option<(Arc<Trace>, Stretches)>,
    /// To the last steps of the latest slices. They have the ancestors that lie far back, whose
    /// blocks would be slow to decode again.
    known_paths: VecDeque<Path>,
}

impl SliceLoader {
    /// Gives the slice's tree and its first own step; `None` if these steps have no leaf.
    ///
    /// The steps after the last leaf lead down to the next slice's first step, so they are left to it.
    pub fn load(
        &mut self,
        file: &TraceFile,
        reports: &Reports,
        first_tables: &Tables,
        numbers: Range<u64>,
    ) -> Result<Option<(Arc<Trace>, StepId)>, Error> {
        let resolver = self.take_over(file, first_tables);
        let earlier = (self.known_paths.iter()).filter(|path| end_of(path) <= numbers.start);
        let known_path = earlier.max_by_key(|path| end_of(path));
        let known_path = known_path.unwrap_or(const { &Path::new() });
        // Some room for the ancestors saves the columns from doubling at their last steps.
        let room = (numbers.end - numbers.start) as usize + 4096;
        let (mut shape, mut tree) = (Shape::new(file), Assembler::new(resolver, reports, room));
        // Its own blocks come first, while another thread decodes those of its nearest ancestors.
        let mut end = numbers.end;
        while end > numbers.start && shape.depth(end)? > shape.depth(end - 1)? {
            end -= 1;
        }
        let (first, depth) = add_ancestors(&mut shape, &mut tree, known_path, numbers.start)?;
        let is_empty = end == numbers.start;
        shape.copy(numbers.start..end.max(numbers.start + 1), |strip| {
            tree.add_strip(strip)
        })?;
        let (trace, stretches) = tree.finish_with_stretches()?;
        let trace = self.previous.insert((trace.into(), stretches)).0.clone();
        let first = StepId(depth - (numbers.start - first) as u32);
        Ok((!is_empty).then_some((trace, first)))
    }

    /// Gives up the previous slice, but for the path to its last step and, unless they have grown
    /// large, its tables.
    fn take_over<'a>(&mut self, file: &'a TraceFile, first_tables: &Tables) -> Resolver<'a> {
        let Some((trace, stretches)) = self.previous.take() else {
            // If a slice has failed, the tables that these refer to went with it.
            self.known_paths.clear();
            return Resolver::new(file, first_tables.clone());
        };
        let tree = &trace.tree;
        self.remember_last_path(tree);
        let allowance = file.options.cache_bytes / 2 / file.options.threads.max(1) as u64;
        if (tree.tables().bytes() - first_tables.bytes()) as u64 > allowance {
            let mut tables = first_tables.clone();
            for (_, delta, _) in self.known_paths.iter_mut().flatten() {
                *delta = tables.import_delta(tree.tables(), *delta);
            }
            return Resolver::new(file, tables);
        }
        let tables = match Arc::try_unwrap(trace) {
            Ok(trace) => trace.tree.into_tables(),
            Err(still_in_use) => still_in_use.tree.tables().clone(),
        };
        Resolver {
            file,
            tables,
            stretches,
        }
    }

    fn remember_last_path(&mut self, tree: &Tree) {
        let upwards = std::iter::successors(tree.steps().next_back(), |&step| tree.parent(step));
        let describe = |step| (tree.number(step), tree.delta_id(step), tree.leaf(step));
        let mut path = Path::from_iter(upwards.map(describe));
        path.reverse();
        let room = (KNOWN_PATH_STEPS / path.len()).min(KNOWN_PATHS - 1);
        self.known_paths.truncate(room);
        self.known_paths.push_front(path);
    }
}

/// The number after that of the path's last step.
fn end_of(path: &Path) -> u64 {
    path.last().map_or(0, |&(number, ..)| number + 1)
}

/// Returns the first step of the descent that leads to `step`, and the depth of `step`.
/// `known_path` leads to an earlier step.
fn add_ancestors(
    shape: &mut Shape,
    tree: &mut Assembler,
    known_path: &Path,
    step: u64,
) -> Result<(u64, u32), Error> {
    let known_end = end_of(known_path);
    let (depth, mut strips) = (shape.depth(step)?.unwrap_or(0), Vec::new());
    let (mut child, mut above) = (step, depth);
    while above > 0
        && let Some(parent) = shape.last_up_to(above - 1, known_end..child)?
    {
        shape.copy(parent..parent + 1, |strip| {
            strips.push(strip.into_owned());
            Ok(())
        })?;
        (child, above) = (parent, above - 1);
    }
    let mut numbers = Vec::new();
    for (depth, &(number, delta, leaf)) in (0..above).zip(known_path) {
        numbers.push(number);
        tree.add_step(number, depth, delta, leaf)?;
    }
    for strip in strips.into_iter().rev() {
        numbers.push(strip.number);
        tree.add_strip(strip)?;
    }
    let descent = numbers
        .iter()
        .rev()
        .zip((0..step).rev())
        .take_while(|&(&ancestor, before)| ancestor == before);
    Ok((step - descent.count() as u64, depth))
}

//! Cuts a run into slices, and loads one with the ancestors of its first step.

use super::assemble::Assembler;
use super::file::TraceFile;
use super::shape::Shape;
use crate::{Error, StepId, Trace};
use std::ops::Range;
use std::sync::Arc;

/// The steps of each slice, before its ends are moved to leaves.
pub fn ranges(file: &TraceFile) -> Vec<Range<u64>> {
    let (index, wanted) = (&file.index, file.options.slice_steps.max(1));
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

/// Loads the slices of one thread, which come in order.
#[derive(Default)]
pub struct SliceLoader {
    /// Its last path has the ancestors that lie far back, whose blocks would be slow to decode again.
    previous: Option<Arc<Trace>>,
}

impl SliceLoader {
    /// Gives the slice's tree and its first own step; `None` if these steps have no leaf.
    ///
    /// The steps after the last leaf lead down to the next slice's first step, so they are left to it.
    pub fn load(
        &mut self,
        mut shape: Shape,
        mut tree: Assembler,
        numbers: Range<u64>,
    ) -> Result<Option<(Arc<Trace>, StepId)>, Error> {
        // Its own blocks come first, while another thread decodes those of its nearest ancestors.
        let mut end = numbers.end;
        while end > numbers.start && shape.depth(end)? > shape.depth(end - 1)? {
            end -= 1;
        }
        let (first, depth) = self.add_ancestors(&mut shape, &mut tree, numbers.start)?;
        let is_empty = end == numbers.start;
        shape.copy(numbers.start..end.max(numbers.start + 1), |strip| {
            tree.add_strip(strip)
        })?;
        let trace = self.previous.insert(tree.finish()?.into()).clone();
        let first = StepId(depth - (numbers.start - first) as u32);
        Ok((!is_empty).then_some((trace, first)))
    }

    /// Returns the first step of the descent that leads to `step`, and the depth of `step`.
    fn add_ancestors(
        &mut self,
        shape: &mut Shape,
        tree: &mut Assembler,
        step: u64,
    ) -> Result<(u64, u32), Error> {
        let previous = self.previous.take();
        let previous = previous.as_ref().map(|trace| &trace.tree);
        let last = previous.and_then(|tree| Some((tree, tree.steps().next_back()?)));
        let known_end = last.map_or(0, |(tree, last)| tree.number(last) + 1);
        let (depth, mut strips) = (shape.depth(step)?.unwrap_or(0), Vec::new());
        let (mut child, mut above) = (step, depth);
        while above > 0
            && let Some(parent) = shape.last_up_to(above - 1, known_end..child)?
        {
            shape.copy(parent..parent + 1, |strip| {
                strips.push(strip);
                Ok(())
            })?;
            (child, above) = (parent, above - 1);
        }
        let mut numbers = Vec::new();
        if let Some((known, last)) = last {
            let path: Vec<_> =
                std::iter::successors(Some(last), |&step| known.parent(step)).collect();
            for (depth, &step) in (0..above).zip(path.iter().rev()) {
                numbers.push(known.number(step));
                tree.add_step_of(known, step, depth, |tables| {
                    tables.import_delta(known.tables(), known.delta_id(step))
                })?;
            }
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
}

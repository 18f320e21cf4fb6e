//! Makes a smaller tree out of a loaded one, reading next to nothing.

use super::assemble::Assembler;
use super::shape::Shape;
use crate::{Error, StepId, Trace, Tree};

/// `tree` is empty, and `old` may be of a time when the file was shorter. The steps of that time
/// must still have their numbers.
pub fn keep_only(
    mut shape: Shape,
    mut tree: Assembler,
    old: &Tree,
    kept: &[StepId],
) -> Result<Trace, Error> {
    let mut is_kept = vec![false; old.step_count()];
    is_kept[0] = true;
    for mut step in kept.iter().copied() {
        while !std::mem::replace(&mut is_kept[step.index()], old.unloaded(step).is_none()) {
            step = old.parent(step).unwrap_or_default();
        }
    }
    // The ends of the subtrees that the next step is in.
    let mut ends: Vec<u32> = Vec::new();
    let mut next = StepId::ROOT;
    let (mut start, depth) = loop {
        while ends.pop_if(|end| *end <= next.0).is_some() {}
        let (step, depth, number) = (next, ends.len() as u32, old.number(next));
        if is_kept[step.index()] {
            next.0 += 1;
            if next.index() == old.step_count() {
                // Only now may the file say how it ended, or go on below it.
                shape.copy(number..number + 1, |strip| tree.add_strip(strip))?;
                break (number + 1, depth + 1);
            }
            ends.push(old.subtree(step).end);
            tree.add_step_of(old, step, depth, |tables| {
                tables.import_delta(old.tables(), old.delta_id(step))
            })?;
            continue;
        }
        while ends.last().is_some_and(|&end| next.0 < end) && !is_kept[next.index()] {
            next.0 = old.subtree(next).end;
        }
        if next.index() == old.step_count() {
            break (number, depth);
        }
        let siblings = step.0..next.0;
        tree.add_placeholder(old.numbers(siblings.clone()), depth, old.tally(siblings))?;
    };
    // Each step on the last path may have gained children.
    let steps = shape.file.index.step_count();
    for depth in (1..=depth).rev() {
        let end = shape.first_up_to(depth - 1, start..steps)?.unwrap_or(steps);
        if start < end {
            tree.add_placeholder(start..end, depth, shape.tally(start..end)?)?;
        }
        start = end;
    }
    tree.finish()
}

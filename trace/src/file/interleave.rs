//! Puts the steps of several workers in preorder. Whole runs of steps move at once, as a task has
//! hundreds of steps, and only where one is handed over does the order of the file change.

use super::block::{Block, Strand};
use crate::Error;

/// A task whose base is in the same block: the position of that base, and of its own first step.
pub type Task = (u32, u32);

/// A part of a strand that no tree starts inside of, and in which only the last step is a base.
struct Segment {
    strand: Strand,
    starts_tree: bool,
}

/// How far one tree has been copied. A tree is a root of the forest or a task, without the tasks below it.
struct Visit<'a> {
    segment: usize,
    /// What is left of that segment.
    rest: Strand,
    /// Makes its levels those of the tree that it hangs in.
    shift: u32,
    /// The bases on the path, each with its level and the tasks that it has yet to get.
    bases: Vec<(u32, &'a [Task])>,
}

/// `block` is in the order of the file, but for its strands, which are by worker. `roots` are the
/// positions of the forest's roots. Gives the new block, and a way to find a step's new position.
pub fn interleave(
    block: Block,
    roots: &[u32],
    mut tasks: Vec<Task>,
) -> Result<(Block, impl Fn(u32) -> u32 + use<>), Error> {
    tasks.sort_unstable();
    let mut starts: Vec<_> = roots
        .iter()
        .copied()
        .chain(tasks.iter().map(|&(_, first)| first))
        .collect();
    starts.sort_unstable();
    let segments = segments(&block.strands, &starts, &tasks);
    let mut first_segments: Vec<_> = (0..segments.len())
        .filter(|&at| segments[at].starts_tree)
        .collect();
    first_segments.sort_unstable_by_key(|&at| segments[at].strand.position);
    let visit = |first: u32, shift| {
        let segment = first_segments[starts.partition_point(|&start| start < first)];
        Visit {
            segment,
            rest: segments[segment].strand,
            shift,
            bases: Vec::new(),
        }
    };

    let (mut sorted, mut moves) = (Block::with_capacity(block.levels.len()), Vec::new());
    let mut visits: Vec<_> = roots.iter().rev().map(|&root| visit(root, 0)).collect();
    while let Some(tree) = visits.last_mut() {
        if let Some((first, shift)) = tree.take_due_task(&block.levels) {
            visits.push(visit(first, shift));
        } else if tree.rest.length == 0 {
            visits.pop();
        } else {
            let run = tree.take_run(&block.levels);
            moves.push((run.position, sorted.levels.len() as u32));
            sorted.append(&block, run, tree.shift);
            if tree.rest.length == 0 {
                tree.leave_segment(&segments, &tasks, &block.levels);
            }
        }
    }
    if sorted.levels.len() < block.levels.len() {
        return Err(Error::own_ancestors());
    }
    moves.sort_unstable();
    let moved = move |position: u32| {
        let (old, new) = moves[moves.partition_point(|&(old, _)| old <= position) - 1];
        new + (position - old)
    };
    sorted.chunks = block.chunks;
    sorted.hashes = block
        .hashes
        .iter()
        .map(|&(position, hash)| (moved(position), hash))
        .collect();
    sorted.hashes.sort_unstable();
    Ok((sorted, moved))
}

fn segments(strands: &[Strand], starts: &[u32], tasks: &[Task]) -> Vec<Segment> {
    let mut cuts: Vec<_> = starts
        .iter()
        .copied()
        .chain(tasks.iter().map(|&(base, _)| base + 1))
        .collect();
    cuts.sort_unstable();
    let mut segments = Vec::new();
    for mut rest in strands.iter().copied() {
        while rest.length > 0 {
            let cut = cuts.get(cuts.partition_point(|&cut| cut <= rest.position));
            let strand = rest.split_off_front(cut.map_or(u32::MAX, |cut| cut - rest.position));
            let starts_tree = starts.binary_search(&strand.position).is_ok();
            segments.push(Segment {
                strand,
                starts_tree,
            });
        }
    }
    segments
}

impl<'a> Visit<'a> {
    /// A task goes before its base's first child that is later in the file, or else after them all.
    /// Gives its first step, and the shift of its levels.
    fn take_due_task(&mut self, levels: &[u32]) -> Option<(u32, u32)> {
        let &mut (level, ref mut tasks) = self.bases.last_mut()?;
        let (first, next) = (tasks[0].1, self.rest.position);
        let next_level = if self.rest.length == 0 {
            0
        } else {
            levels[next as usize]
        };
        if next_level > level + u32::from(first < next) {
            return None;
        }
        *tasks = &tasks[1..];
        self.bases.pop_if(|(_, tasks)| tasks.is_empty());
        Some((first, self.shift + level))
    }

    /// The steps up to the next one that a task may have to precede.
    fn take_run(&mut self, levels: &[u32]) -> Strand {
        let later = &levels[self.rest.positions()][1..];
        let end = (self.bases.last())
            .and_then(|&(base, _)| later.iter().position(|&level| level <= base + 1));
        self.rest
            .split_off_front(1 + end.unwrap_or(later.len()) as u32)
    }

    fn leave_segment(&mut self, segments: &[Segment], tasks: &'a [Task], levels: &[u32]) {
        let last = self.rest.position - 1;
        let before = |limit| tasks.partition_point(|&(base, _)| base < limit);
        let own = &tasks[before(last)..before(last + 1)];
        self.bases
            .extend((!own.is_empty()).then_some((levels[last as usize], own)));
        if let Some(next) = segments
            .get(self.segment + 1)
            .filter(|next| !next.starts_tree)
        {
            (self.segment, self.rest) = (self.segment + 1, next.strand);
        }
    }
}

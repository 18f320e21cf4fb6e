//! Decodes chunks into a [`Block`]. It follows the shape of the tree, and builds no graph.

use super::block::{Block, Directory, StepName, Strand, step_name};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::preorder::{permuted, preorder_numbers};
use crate::{End, Error, Leaf};
use proto::latest::{self, ChunkPlace, StandIn, WorkerState};
use rustc_hash::FxHashMap;

/// The parent of a step, if it is not in the step's own block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outside {
    /// The step at this index of the path that this worker had before the block.
    OnPath(u32, u32),
    Base(StepName),
}

/// How a block is tied to the others. Only the making of an index needs this.
#[derive(Debug, Clone, Default)]
pub struct Ties {
    /// The state of each worker before its first chunk here.
    pub starts: Vec<WorkerState>,
    pub has_restart: bool,
    /// The position and the parent of each tree of the forest.
    pub roots: Vec<(u32, Outside)>,
    /// For each worker, how much of its earlier path is left, and the steps that follow.
    pub paths: Vec<(u32, usize, Vec<u64>)>,
    /// The graph that each task brought along.
    pub bases: Vec<(StepName, StandIn)>,
    /// Ends of leaves in earlier blocks, and whether each takes back a blocked one.
    pub late_ends: Vec<(StepName, u8, bool)>,
    pub reports: Vec<(latest::Report, ChunkPlace)>,
}

#[derive(Clone, Default)]
struct Worker {
    state: WorkerState,
    is_in_block: bool,
    /// The end of its path that is in this block: each step's position and number.
    path: Vec<(u32, u64)>,
    strands: Vec<Strand>,
}

impl Worker {
    fn position_of(&self, step: u64) -> Option<usize> {
        let after = self
            .strands
            .partition_point(|strand| strand.first.1 <= step);
        let position = self.strands[..after]
            .last()?
            .position_of((self.state.worker, step))?;
        Some(position as usize)
    }

    #[inline]
    fn go_up_to(&mut self, depth: u32) {
        let count = (self.state.depth - depth) as usize;
        self.path.truncate(self.path.len().saturating_sub(count));
        self.state.depth = depth;
    }
}

/// The block so far. Until it is closed, positions are in the order of the file.
#[derive(Clone, Default)]
struct Open {
    block: Block,
    /// Each step's parent's position plus one, or 0 if it is outside.
    parents: Vec<u32>,
    ties: Ties,
}

#[derive(Clone, Default)]
pub struct BlockDecoder {
    workers: FxHashMap<u32, Worker>,
    open: Open,
}

impl BlockDecoder {
    pub fn resume(states: &[WorkerState]) -> Self {
        let worker = |&state: &WorkerState| {
            (
                state.worker,
                Worker {
                    state,
                    ..Worker::default()
                },
            )
        };
        Self {
            workers: states.iter().map(worker).collect(),
            open: Open::default(),
        }
    }

    pub fn steps(&self) -> u64 {
        self.open.parents.len() as u64
    }

    pub fn states(&self) -> impl Iterator<Item = &WorkerState> {
        self.workers.values().map(|worker| &worker.state)
    }

    pub fn state(&self, worker: u32) -> WorkerState {
        (self.workers.get(&worker)).map_or_else(WorkerState::default, |worker| worker.state)
    }

    /// Takes the chunk of the frame at `offset`.
    pub fn add(&mut self, offset: u64, chunk: latest::Chunk) -> Result<(), Error> {
        let (worker, open) = (
            self.workers.entry(chunk.worker).or_default(),
            &mut self.open,
        );
        let state = &mut worker.state;
        state.worker = chunk.worker;
        if !std::mem::replace(&mut worker.is_in_block, true) {
            open.ties.starts.push(*state);
        }
        if chunk.index < state.next_chunk {
            return Err(Error::Content(format!(
                "chunk {} is out of order",
                chunk.index
            )));
        }
        state.is_lost = !chunk.restart && (state.is_lost || chunk.index != state.next_chunk);
        state.next_chunk = chunk.index.saturating_add(1);
        if state.is_lost {
            return Ok(());
        }
        if chunk.restart || chunk.index == 0 {
            (state.tables_offset, state.last_ended) = (offset, 0);
            state.awaits_anchor = chunk.restart;
            open.ties.has_restart = true;
        }
        let place = ChunkPlace {
            worker: chunk.worker,
            offset,
            tables_offset: state.tables_offset,
        };
        open.block.chunks.push(place);
        open.add_steps(worker, &chunk, place)?;
        open.add_notes(worker, chunk, place)
    }

    /// Gives the block of the chunks so far, and begins another.
    pub fn close(&mut self) -> Result<(Block, Ties), Error> {
        let mut open = std::mem::take(&mut self.open);
        let is_mixed = open.ties.starts.len() > 1;
        for start in &open.ties.starts {
            let worker = self.workers.entry(start.worker).or_default();
            worker.is_in_block = false;
            open.block.strands.append(&mut worker.strands);
            let path: Vec<_> = worker.path.drain(..).map(|(_, step)| step).collect();
            let earlier = worker.state.depth as usize - path.len();
            open.ties.paths.push((start.worker, earlier, path));
        }
        if open.attach_tasks() || is_mixed {
            open.put_in_preorder()?;
        }
        Ok((open.block, open.ties))
    }
}

impl Open {
    fn add_steps(
        &mut self,
        worker: &mut Worker,
        chunk: &latest::Chunk,
        place: ChunkPlace,
    ) -> Result<(), Error> {
        let (mut steps, mut anchors) = (&chunk.steps[..], chunk.anchors.iter().peekable());
        let mut backtracks = chunk.backtracks.iter();
        loop {
            let WorkerState {
                awaits_anchor,
                latest_step,
                ..
            } = worker.state;
            if let Some(anchor) =
                anchors.next_if(|anchor| awaits_anchor || anchor.next_step == latest_step + 1)
            {
                self.anchor(worker, anchor, place)?;
            }
            if steps.is_empty() {
                break;
            } else if worker.state.awaits_anchor {
                return Err(Error::Content("a restart lacks its anchor".into()));
            }
            let first = worker.state.latest_step + 1;
            let to_anchor = anchors
                .peek()
                .map(|anchor| anchor.next_step.wrapping_sub(first).max(1));
            let count = to_anchor.unwrap_or(u64::MAX).min(steps.len() as u64) as usize;
            self.begin_strand(worker, first, count);
            for (step, &entry) in (first..).zip(&steps[..count]) {
                if entry & 1 == 1 {
                    let depth = backtracks
                        .next()
                        .and_then(|&count| u64::from(worker.state.depth).checked_sub(count));
                    let depth = depth
                        .ok_or_else(|| Error::Content(format!("step {step} has no parent")))?;
                    worker.go_up_to(depth as u32);
                }
                self.descend(worker, step, entry >> 1)?;
            }
            steps = &steps[count..];
        }
        let stray = || Error::Content("it has records for steps that it lacks".into());
        for check in &chunk.checks {
            let position = worker.position_of(check.step).ok_or_else(stray)?;
            self.block.hashes.push((position as u32, check.hash));
        }
        match anchors.next().is_some() || backtracks.next().is_some() {
            true => Err(stray()),
            false => Ok(()),
        }
    }

    fn add_notes(
        &mut self,
        worker: &mut Worker,
        chunk: latest::Chunk,
        place: ChunkPlace,
    ) -> Result<(), Error> {
        let latest_step = worker.state.latest_step;
        let mut set_end = |worker: &Worker, step, end, was_blocked| match worker.position_of(step) {
            Some(position) => self.block.leaves[position] = end,
            None => (self.ties.late_ends).push((step_name(place.worker, step), end, was_blocked)),
        };
        for entry in chunk.ends {
            let step = worker.state.last_ended.saturating_add(entry >> 8);
            if step > latest_step {
                return Err(Error::undefined("step", step));
            }
            worker.state.last_ended = step;
            Leaf::unpack(entry as u8).ok_or_else(|| Error::undefined("end", entry & 7))?;
            set_end(worker, step, entry as u8, false);
        }
        for step in chunk
            .superseded
            .into_iter()
            .filter(|&step| step <= latest_step)
        {
            set_end(worker, step, Leaf::from(End::Superseded).pack(), true);
        }
        for report in chunk.reports {
            if report.step > latest_step {
                return Err(Error::undefined("step", report.step));
            }
            self.ties.reports.push((report, place));
        }
        Ok(())
    }

    fn anchor(
        &mut self,
        worker: &mut Worker,
        anchor: &proto::Anchor,
        place: ChunkPlace,
    ) -> Result<(), Error> {
        let disorder = || {
            Error::Content(format!(
                "the anchor of step {} is inconsistent",
                anchor.next_step
            ))
        };
        let latest_step = worker.state.latest_step;
        let add_gap = |step: &mut u64, gap: &u64| {
            *step = step.saturating_add(*gap);
            Some(*step)
        };
        let path: Vec<_> = anchor.path_gaps.iter().scan(0, add_gap).collect();
        // The steps that were decoded before are the start of the path as it was. Any others were
        // in lost chunks.
        let known = path.partition_point(|&step| step <= latest_step);
        if path.len() != anchor.path_deltas.len()
            || anchor.path_gaps.contains(&0)
            || known > worker.state.depth as usize
            || path.last() >= Some(&anchor.next_step)
            || (anchor.base_step == 0 && !anchor.base_events.is_empty())
            || !(latest_step + 1..u64::MAX / 2).contains(&anchor.next_step)
        {
            return Err(disorder());
        }
        worker.go_up_to(known as u32);
        if worker
            .path
            .last()
            .is_some_and(|&(_, step)| step != path[known - 1])
        {
            return Err(disorder());
        }
        let base = step_name(anchor.base_worker, anchor.base_step);
        (worker.state.base_worker, worker.state.base_step) = base;
        if anchor.base_step != 0 {
            let graph = StandIn {
                chunk: Some(place),
                events: anchor.base_events.clone(),
            };
            self.ties.bases.push((base, graph));
        }
        for (&step, &delta) in path.iter().zip(&anchor.path_deltas).skip(known) {
            self.begin_strand(worker, step, 1);
            self.descend(worker, step, delta.into())?;
        }
        (worker.state.awaits_anchor, worker.state.latest_step) = (false, anchor.next_step - 1);
        Ok(())
    }

    /// Makes room for the next `count` steps.
    fn begin_strand(&mut self, worker: &mut Worker, first: u64, count: usize) {
        worker.strands.push(Strand {
            first: (worker.state.worker, first),
            position: self.parents.len() as u32,
            length: count as u32,
            chunk: self.block.chunks.len() as u32 - 1,
        });
        worker.state.latest_step = first + count as u64 - 1;
        self.block.leaves.resize(self.parents.len() + count, 0);
    }

    #[inline(always)]
    fn descend(&mut self, worker: &mut Worker, step: u64, delta: u64) -> Result<(), Error> {
        let (position, state) = (self.parents.len() as u32, &mut worker.state);
        if state.depth as usize >= MAX_DEPTH {
            return Err(too_deep());
        }
        if worker.path.is_empty() {
            let parent = match state.depth.checked_sub(1) {
                Some(index) => Outside::OnPath(state.worker, index),
                None => Outside::Base((state.base_worker, state.base_step)),
            };
            self.ties.roots.push((position, parent));
        }
        self.parents
            .push(worker.path.last().map_or(0, |&(parent, _)| parent + 1));
        worker.path.push((position, step));
        state.depth += 1;
        self.block.levels.push(state.depth);
        (self.block.deltas).push(
            delta
                .try_into()
                .map_err(|_| Error::undefined("delta", delta))?,
        );
        Ok(())
    }

    /// Hangs each task whose base is in the block below it, and says whether there was any.
    fn attach_tasks(&mut self) -> bool {
        let (directory, count) = (Directory::new(&self.block.strands), self.ties.roots.len());
        self.ties.roots.retain(|&(position, parent)| {
            let inside = match parent {
                Outside::Base(base) => directory.position_of(base),
                Outside::OnPath(..) => None,
            };
            self.parents[position as usize] = inside.map_or(0, |parent| parent + 1);
            inside.is_none()
        });
        self.ties
            .bases
            .retain(|&(base, _)| directory.position_of(base).is_none());
        self.ties.roots.len() < count
    }

    fn put_in_preorder(&mut self) -> Result<(), Error> {
        // One root above the forest makes it a tree.
        self.parents.insert(0, 0);
        let mut moves = preorder_numbers(&self.parents)?;
        moves.remove(0);
        moves.iter_mut().for_each(|position| *position -= 1);
        let moved = |position: u32| moves[position as usize];

        let block = &mut self.block;
        block.deltas = permuted(std::mem::take(&mut block.deltas), &moves);
        block.leaves = permuted(std::mem::take(&mut block.leaves), &moves);
        block.levels = permuted(std::mem::take(&mut block.levels), &moves);
        let mut strands = Vec::new();
        for strand in std::mem::take(&mut block.strands) {
            let (mut step, range) = (strand.first.1, strand.position as usize..);
            for part in moves[range][..strand.length as usize].chunk_by(|a, b| a + 1 == *b) {
                let first = (strand.first.0, step);
                strands.push(Strand {
                    first,
                    position: part[0],
                    length: part.len() as u32,
                    ..strand
                });
                step += part.len() as u64;
            }
        }
        block.strands = strands;
        block.strands.sort_unstable_by_key(|strand| strand.position);
        for (step, parent) in permuted(self.parents.split_off(1), &moves)
            .into_iter()
            .enumerate()
        {
            if let Some(parent) = parent.checked_sub(1) {
                block.levels[step] = block.levels[moved(parent) as usize] + 1;
            }
        }
        block
            .hashes
            .iter_mut()
            .for_each(|(position, _)| *position = moved(*position));
        block.hashes.sort_unstable();
        self.ties
            .roots
            .iter_mut()
            .for_each(|(position, _)| *position = moved(*position));
        Ok(())
    }
}

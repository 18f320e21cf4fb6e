//! Decodes chunks into a [`Block`]. It follows the shape of the tree, and builds no graph.

use super::block::{Block, Directory, StepName, Strand, step_name};
use super::chunk::Chunk;
use super::interleave::{Task, interleave};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{End, Error, Leaf};
use proto::latest::{self, ChunkPlace, StandIn, WorkerState};
use rustc_hash::FxHashMap;

/// A wrong index must not cost much memory.
const MAX_RESERVED_STEPS: u64 = 1 << 22;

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
    /// How many steps at the start of its path are in earlier blocks.
    outside: u32,
    strands: Vec<Strand>,
}

impl Worker {
    /// The last one that starts at this step or before it.
    fn strand_up_to(&self, step: u64) -> Option<Strand> {
        let after = self
            .strands
            .partition_point(|strand| strand.first.1 <= step);
        self.strands[..after].last().copied()
    }

    fn position_of(&self, step: u64) -> Option<u32> {
        self.strand_up_to(step)?
            .position_of((self.state.worker, step))
    }

    /// The numbers of the steps of its path that are in this block.
    fn path_inside(&self, levels: &[u32]) -> Vec<u64> {
        let (mut path, mut level) = (Vec::new(), self.state.depth);
        for strand in self.strands.iter().rev() {
            let mut levels = &levels[strand.positions()];
            while level > self.outside
                && let Some(at) = levels.iter().rposition(|&other| other == level)
            {
                path.push(strand.first.1 + at as u64);
                (levels, level) = (&levels[..at], level - 1);
            }
        }
        path.reverse();
        path
    }
}

/// The block so far. Until it is closed, positions are in the order of the file.
#[derive(Clone, Default)]
struct Open {
    block: Block,
    ties: Ties,
}

#[derive(Clone, Default)]
pub struct BlockDecoder {
    workers: FxHashMap<u32, Worker>,
    open: Open,
}

impl BlockDecoder {
    /// For a block of about this many steps, whose workers start in these states.
    pub fn resume(states: &[WorkerState], steps: u64) -> Self {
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
            open: Open {
                block: Block::with_capacity(steps.min(MAX_RESERVED_STEPS) as usize),
                ties: Ties::default(),
            },
        }
    }

    pub fn steps(&self) -> u64 {
        self.open.block.levels.len() as u64
    }

    pub fn states(&self) -> impl Iterator<Item = &WorkerState> {
        self.workers.values().map(|worker| &worker.state)
    }

    pub fn state(&self, worker: u32) -> WorkerState {
        (self.workers.get(&worker)).map_or_else(WorkerState::default, |worker| worker.state)
    }

    /// Takes the chunk of the frame at `offset`.
    pub fn add(&mut self, offset: u64, chunk: &Chunk) -> Result<(), Error> {
        let (records, open) = (&chunk.records, &mut self.open);
        let worker = self.workers.entry(records.worker).or_default();
        worker.state.worker = records.worker;
        if !std::mem::replace(&mut worker.is_in_block, true) {
            open.ties.starts.push(worker.state);
            worker.outside = worker.state.depth;
        }
        let Some(place) = enter_chunk(&mut worker.state, offset, records)? else {
            return Ok(());
        };
        open.ties.has_restart |= place.tables_offset == offset;
        open.block.chunks.push(place);
        open.add_steps(worker, chunk, place)?;
        open.add_notes(worker, chunk, place)
    }

    /// Gives the block of the chunks so far, and begins another.
    pub fn close(&mut self) -> Result<(Block, Ties), Error> {
        let mut open = std::mem::take(&mut self.open);
        let is_mixed = open.ties.starts.len() > 1;
        for start in &open.ties.starts {
            let worker = self.workers.entry(start.worker).or_default();
            worker.is_in_block = false;
            let path = worker.path_inside(&open.block.levels);
            open.ties
                .paths
                .push((start.worker, worker.outside as usize, path));
            open.block.strands.append(&mut worker.strands);
        }
        let tasks = open.take_tasks_with_base_inside();
        if is_mixed || !tasks.is_empty() {
            let roots: Vec<_> = open
                .ties
                .roots
                .iter()
                .map(|&(position, _)| position)
                .collect();
            let (block, moved) = interleave(open.block, &roots, tasks)?;
            open.ties
                .roots
                .iter_mut()
                .for_each(|(position, _)| *position = moved(*position));
            open.block = block;
        }
        Ok((open.block, open.ties))
    }
}

/// Moves a worker on to the chunk at `offset`. `None` if that depends on a lost one.
pub fn enter_chunk(
    state: &mut WorkerState,
    offset: u64,
    chunk: &latest::Chunk,
) -> Result<Option<ChunkPlace>, Error> {
    if chunk.index < state.next_chunk {
        return Err(Error::Content(format!(
            "chunk {} is out of order",
            chunk.index
        )));
    }
    state.is_lost = !chunk.restart && (state.is_lost || chunk.index != state.next_chunk);
    state.next_chunk = chunk.index.saturating_add(1);
    if chunk.restart || chunk.index == 0 {
        (state.tables_offset, state.last_ended) = (offset, 0);
        state.awaits_anchor = chunk.restart;
    }
    let (worker, tables_offset) = (chunk.worker, state.tables_offset);
    Ok((!state.is_lost).then_some(ChunkPlace {
        worker,
        offset,
        tables_offset,
    }))
}

impl Open {
    fn add_steps(
        &mut self,
        worker: &mut Worker,
        chunk: &Chunk,
        place: ChunkPlace,
    ) -> Result<(), Error> {
        let (mut steps, mut backtracks) = (&chunk.steps[..], &chunk.backtracks[..]);
        let mut anchors = chunk.records.anchors.iter().peekable();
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
            self.add_strand(worker, first, &steps[..count], &mut backtracks)?;
            steps = &steps[count..];
        }
        let stray = || Error::Content("it has records for steps that it lacks".into());
        for check in &chunk.records.checks {
            let position = worker.position_of(check.step).ok_or_else(stray)?;
            self.block.hashes.push((position, check.hash));
        }
        match anchors.next().is_some() || !backtracks.is_empty() {
            true => Err(stray()),
            false => Ok(()),
        }
    }

    fn add_notes(
        &mut self,
        worker: &mut Worker,
        chunk: &Chunk,
        place: ChunkPlace,
    ) -> Result<(), Error> {
        let latest_step = worker.state.latest_step;
        // Ends come in the order of their steps, so most are in the strand of the one before.
        let (mut step, mut strand) = (worker.state.last_ended, None::<Strand>);
        for &entry in &chunk.ends {
            step = step.saturating_add(entry >> 8);
            Leaf::unpack(entry as u8).ok_or_else(|| Error::undefined("end", entry & 7))?;
            match strand.and_then(|strand| strand.position_of((place.worker, step))) {
                Some(position) => self.block.leaves[position as usize] = entry as u8,
                None if step <= latest_step => {
                    strand = worker.strand_up_to(step);
                    self.set_end(worker, step, entry as u8, false);
                }
                None => return Err(Error::undefined("step", step)),
            }
        }
        worker.state.last_ended = step;
        for &step in chunk
            .records
            .superseded
            .iter()
            .filter(|&&step| step <= latest_step)
        {
            self.set_end(worker, step, Leaf::from(End::Superseded).pack(), true);
        }
        for report in &chunk.records.reports {
            if report.step > latest_step {
                return Err(Error::undefined("step", report.step));
            }
            self.ties.reports.push((report.clone(), place));
        }
        Ok(())
    }

    fn set_end(&mut self, worker: &Worker, step: u64, end: u8, was_blocked: bool) {
        match worker.position_of(step) {
            Some(position) => self.block.leaves[position as usize] = end,
            None => {
                (self.ties.late_ends).push((step_name(worker.state.worker, step), end, was_blocked))
            }
        }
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
        (worker.state.depth, worker.outside) = (known as u32, worker.outside.min(known as u32));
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
            self.add_strand(worker, step, &[delta.min(u32::MAX >> 1) << 1], &mut &[][..])?;
        }
        (worker.state.awaits_anchor, worker.state.latest_step) = (false, anchor.next_step - 1);
        Ok(())
    }

    /// Adds steps that are numbered from `first` on, and uses up the backtracks that they call for.
    fn add_strand(
        &mut self,
        worker: &mut Worker,
        first: u64,
        steps: &[u32],
        backtracks: &mut &[u32],
    ) -> Result<(), Error> {
        let (block, state) = (&mut self.block, &mut worker.state);
        let start = block.levels.len();
        worker.strands.push(Strand {
            first: (state.worker, first),
            position: start as u32,
            length: steps.len() as u32,
            chunk: block.chunks.len() as u32 - 1,
        });
        block.deltas.extend(steps.iter().map(|entry| entry >> 1));
        block.leaves.resize(start + steps.len(), 0);
        block.levels.resize(start + steps.len(), 0);
        let (mut depth, mut used, distances) = (state.depth, 0, *backtracks);
        for (at, (level, entry)) in block.levels[start..].iter_mut().zip(steps).enumerate() {
            // Whether a step backtracks is hard to predict, so there is no branch on it.
            let distance = distances.get(used).map_or(u32::MAX, |&distance| distance) * (entry & 1);
            used += (entry & 1) as usize;
            if distance >= depth - worker.outside {
                let orphan = || Error::Content(format!("step {} has no parent", first + at as u64));
                worker.outside = depth.checked_sub(distance).ok_or_else(orphan)?;
                let parent = match worker.outside.checked_sub(1) {
                    Some(index) => Outside::OnPath(state.worker, index),
                    None => Outside::Base((state.base_worker, state.base_step)),
                };
                self.ties.roots.push(((start + at) as u32, parent));
            }
            depth = depth - distance + 1;
            *level = depth;
        }
        *backtracks = &distances[used..];
        (state.depth, state.latest_step) = (depth, first + steps.len() as u64 - 1);
        (depth as usize <= MAX_DEPTH)
            .then_some(())
            .ok_or_else(too_deep)
    }

    /// Such a task is no tree of the forest.
    fn take_tasks_with_base_inside(&mut self) -> Vec<Task> {
        let (directory, mut tasks) = (Directory::new(&self.block.strands), Vec::new());
        self.ties.roots.retain(|&(position, parent)| {
            let inside = match parent {
                Outside::Base(base) => directory.position_of(base),
                Outside::OnPath(..) => None,
            };
            tasks.extend(inside.map(|base| (base, position)));
            inside.is_none()
        });
        self.ties
            .bases
            .retain(|&(base, _)| directory.position_of(base).is_none());
        tasks
    }
}

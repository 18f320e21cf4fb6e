//! Makes an index from chunks, in the order of the file. It keeps one block and the open paths.

use super::order::{Item, Order, Slot};
use super::summarise;
use crate::Error;
use crate::file::block::{Block, Directory, ROOT, StepName, step_name};
use crate::file::chunk::Chunk;
use crate::file::decode::{BlockDecoder, Outside, Ties};
use indexmap::IndexMap;
use proto::latest::{self, IndexBlock, IndexPiece, IndexReport, LateEnd, StandIn};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

/// The least that a block should hold. A jump decodes a block for many of a step's ancestors, so
/// small ones are quick; but each takes some 25 bytes of the index.
pub const BLOCK_STEPS: u64 = 1 << 17;

/// A block of few steps and large tables ends at this many bytes of the file.
const BLOCK_BYTES: u64 = 1 << 20;

/// A block ends here even if a pause is to come.
const MAX_BLOCK_STEPS: u64 = 1 << 24;

/// So many strands of the latest blocks are remembered, for the leaves that are superseded later.
const RECENT_STRANDS: usize = 1 << 15;

/// A block's number, and a position in it.
type Place = (u32, u32);

#[derive(Clone, Default)]
pub struct IndexBuilder {
    block_steps: u64,
    has_pauses: bool,
    decoder: BlockDecoder,
    /// The frames of the open block.
    offsets: Range<u64>,
    index: latest::Index,
    order: Order,
    paths: FxHashMap<u32, Vec<u64>>,
    /// The steps that later blocks may refer to. Each has a late slot.
    open_steps: FxHashMap<StepName, Place>,
    /// Further such steps, which stay open to the end. They have a place once they were met.
    foreseen: BTreeMap<StepName, Option<Place>>,
    /// Steps that a later block referred to after all.
    missed: BTreeSet<StepName>,
    /// The bases that have not been met, with their graphs.
    awaited: IndexMap<StepName, StandIn, FxBuildHasher>,
    /// Steps whose ends, if they have any, were in lost chunks.
    unended: FxHashSet<StepName>,
    recent: VecDeque<(u32, Directory)>,
    recent_strands: usize,
}

impl IndexBuilder {
    pub fn new(block_steps: u64) -> Self {
        Self {
            block_steps,
            ..Self::default()
        }
    }

    /// Without pauses, nothing says which steps a later task will start from. If this builder has
    /// missed any, its index is wrong, and this gives one that knows of them for a second pass.
    pub fn second_attempt(&self) -> Option<Self> {
        let steps = self.missed.iter().chain(self.foreseen.keys());
        (!self.missed.is_empty()).then(|| Self {
            foreseen: steps.map(|&step| (step, None)).collect(),
            ..Self::new(self.block_steps)
        })
    }

    /// Whether chunks of this one's worker are missing just before it.
    pub fn finds_gap(&self, chunk: &latest::Chunk) -> bool {
        chunk.index != self.decoder.state(chunk.worker).next_chunk
    }

    /// Steps that compress well make larger blocks, so that the index stays a small part of the file.
    pub fn is_block_full(&self) -> bool {
        let (steps, bytes) = (self.decoder.steps(), self.offsets.end - self.offsets.start);
        steps >= self.block_steps
            && (bytes >= self.block_steps / 32 || steps >= 4 * self.block_steps)
            || bytes >= BLOCK_BYTES
    }

    /// Takes a chunk, whose frame has these offsets.
    pub fn add(&mut self, offsets: Range<u64>, chunk: &Chunk) -> Result<(), Error> {
        if self.offsets.end == 0 {
            (self.index.offset, self.offsets.start) = (offsets.start, offsets.start);
        }
        self.offsets.end = offsets.end;
        self.index.sample |= chunk.records.sample;
        let state = self.decoder.state(chunk.records.worker);
        if self.finds_gap(&chunk.records) && state.last_ended != state.latest_step {
            self.unended.insert((state.worker, state.latest_step));
        }
        (self.decoder.add(offsets.start, chunk)).map_err(|error| error.in_frame(offsets.start))?;
        if self.is_block_full() && !self.has_pauses || self.decoder.steps() >= MAX_BLOCK_STEPS {
            self.end_block(&[])?;
        }
        Ok(())
    }

    pub fn pause(&mut self, pause: &latest::Pause) -> Result<(), Error> {
        self.has_pauses = true;
        self.end_block(&pause.bases)
    }

    /// Ends the last block.
    pub fn close(&mut self) -> Result<(), Error> {
        self.end_block(&[])
    }

    /// The builder must be closed.
    pub fn finish(mut self) -> Result<latest::Index, Error> {
        let lone_step = |depth, stand_in| IndexPiece {
            steps: 1,
            first_depth: depth,
            least_depth: depth,
            stand_in,
            ..IndexPiece::default()
        };
        let index = &mut self.index;
        index.pieces.push(lone_step(0, 0));
        index
            .pieces
            .extend(self.order.take_pieces(Slot::Late(ROOT), 0));
        for (base, graph) in self.awaited {
            if self.order.is_filled(Slot::Early(base)) {
                index.stand_ins.push(graph);
                index
                    .pieces
                    .push(lone_step(1, index.stand_ins.len() as u32));
                index
                    .pieces
                    .extend(self.order.take_pieces(Slot::Early(base), 1));
            }
        }
        self.order
            .is_empty()
            .then_some(self.index)
            .ok_or_else(Error::own_ancestors)
    }

    fn end_block(&mut self, handed_over: &[latest::StepName]) -> Result<(), Error> {
        if self.offsets.is_empty() {
            return Ok(());
        }
        let (block, mut ties) = self.decoder.close()?;
        self.index.blocks.push(IndexBlock {
            bytes: self.offsets.end - self.offsets.start,
            workers: std::mem::take(&mut ties.starts),
            has_restart: ties.has_restart,
        });
        self.offsets.start = self.offsets.end;
        let (number, directory) = (
            self.index.blocks.len() as u32,
            Directory::new(&block.strands),
        );
        let trees = self.slots_of_trees(&mut ties, block.levels.len());
        for (worker, earlier, steps) in std::mem::take(&mut ties.paths) {
            let path = self.paths.entry(worker).or_default();
            path.truncate(earlier);
            path.extend(steps);
        }
        let staying_open = self.steps_to_keep_open(handed_over);
        let mut slots = self
            .open_slots(number, &block, &directory, &staying_open)
            .into_iter()
            .peekable();
        for (positions, parent) in trees {
            let inside = std::iter::from_fn(|| slots.next_if(|(at, _)| positions.contains(at)));
            self.place_trees(number, &block, positions.clone(), parent, inside);
        }

        self.recent_strands += directory.len();
        self.recent.push_back((number, directory));
        self.take_notes(ties);
        while self.recent_strands > RECENT_STRANDS
            && self.recent.len() > 1
            && let Some((_, oldest)) = self.recent.pop_front()
        {
            self.recent_strands -= oldest.len();
        }
        self.open_steps
            .retain(|step, _| staying_open.contains(step));
        let (open_steps, foreseen) = (&self.open_steps, &self.foreseen);
        (self.order).tidy(|step| open_steps.contains_key(&step) || foreseen.contains_key(&step));
        Ok(())
    }

    /// The positions of each run of trees that have one parent, and the slot that they go in.
    fn slots_of_trees(&mut self, ties: &mut Ties, steps: usize) -> Vec<(Range<usize>, Slot)> {
        for (base, graph) in std::mem::take(&mut ties.bases) {
            if self.open_place(base).is_none() {
                self.awaited.entry(base).or_insert(graph);
            }
        }
        ties.roots.dedup_by_key(|(_, parent)| *parent);
        let ends = ties
            .roots
            .iter()
            .skip(1)
            .map(|&(position, _)| position as usize);
        let tree = |(&(position, parent), end): (&(u32, Outside), usize)| {
            let slot = match parent {
                Outside::OnPath(worker, index) => {
                    Slot::Late((worker, self.paths[&worker][index as usize]))
                }
                Outside::Base(base) if self.open_place(base).is_some() => Slot::Late(base),
                Outside::Base(base) => {
                    self.miss(base);
                    Slot::Early(base)
                }
            };
            (position as usize..end, slot)
        };
        ties.roots
            .iter()
            .zip(ends.chain([steps]))
            .map(tree)
            .collect()
    }

    fn steps_to_keep_open(&self, handed_over: &[latest::StepName]) -> FxHashSet<StepName> {
        let paths = self.paths.iter();
        let on_paths =
            paths.flat_map(|(&worker, path)| path.iter().map(move |&step| (worker, step)));
        let bases = self
            .decoder
            .states()
            .map(|state| (state.base_worker, state.base_step));
        let handed_over = handed_over
            .iter()
            .map(|base| step_name(base.worker, base.step));
        on_paths.chain(bases).chain(handed_over).collect()
    }

    /// The slots that steps of this block need, by position.
    fn open_slots(
        &mut self,
        number: u32,
        block: &Block,
        directory: &Directory,
        staying_open: &FxHashSet<StepName>,
    ) -> Vec<(usize, Slot)> {
        let mut slots = Vec::new();
        self.awaited.retain(|&base, _| {
            let position = directory.position_of(base);
            slots.extend(position.map(|position| (position as usize, Slot::Early(base))));
            position.is_none()
        });
        for &step in staying_open
            .iter()
            .filter(|step| !self.foreseen.contains_key(step))
        {
            if let Some(position) = directory.position_of(step) {
                self.open_steps.insert(step, (number, position));
                slots.push((position as usize, Slot::Late(step)));
            }
        }
        for strand in &block.strands {
            for (&step, place) in self.foreseen.range_mut(strand.first..) {
                let Some(position) = strand.position_of(step) else {
                    break;
                };
                *place = Some((number, position));
                slots.push((position as usize, Slot::Late(step)));
            }
        }
        slots.sort_unstable_by_key(|&(position, _)| position);
        slots
    }

    /// Appends trees to their parent's slot, as pieces with the slots of their own steps in between.
    fn place_trees(
        &mut self,
        number: u32,
        block: &Block,
        positions: Range<usize>,
        parent: Slot,
        slots: impl Iterator<Item = (usize, Slot)>,
    ) {
        let (levels, mut placed) = (&block.levels, positions.start);
        let depth_at = |position: usize| levels[position] + 1 - levels[positions.start];
        let mut place_up_to = |end: usize, slot: Option<(usize, Slot)>| {
            if placed < end {
                let piece = summarise(number, block, placed..end, depth_at(placed));
                self.order
                    .append(parent, Item::Piece(piece, levels[placed]));
                placed = end;
            }
            if let Some((position, slot)) = slot {
                self.order
                    .append(parent, Item::Slot(slot, depth_at(position)));
            }
        };
        // The late slots of steps whose subtrees have not ended before `searched`, innermost last.
        let (mut waiting, mut searched) = (Vec::new(), positions.start);
        for next in slots.map(Some).chain([None]) {
            let limit = next.map_or(positions.end, |(position, _)| position + 1);
            while let Some(&(position, _)) = waiting.last() {
                let level: u32 = levels[position];
                let inside = levels[searched..limit]
                    .iter()
                    .take_while(|&&other| other > level);
                searched += inside.count();
                if searched == limit && next.is_some() {
                    break;
                }
                place_up_to(searched, waiting.pop());
            }
            searched = limit;
            match next {
                Some(late @ (_, Slot::Late(_))) => waiting.push(late),
                early_or_none => place_up_to(limit, early_or_none),
            }
        }
    }

    fn take_notes(&mut self, ties: Ties) {
        for (step, end, was_blocked) in ties.late_ends {
            if let Some((block, position)) = self.locate(step) {
                let (end, was_blocked) = (end.into(), was_blocked && !self.unended.contains(&step));
                self.index.late_ends.push(LateEnd {
                    block,
                    position,
                    end,
                    was_blocked,
                });
            }
        }
        for (report, chunk) in ties.reports {
            if let Some((block, position)) = self.locate(step_name(chunk.worker, report.step)) {
                self.index.reports.push(IndexReport {
                    block,
                    position,
                    chunk: (report.stack != 0).then_some(chunk),
                    report: Some(report),
                });
            }
        }
    }

    fn open_place(&self, step: StepName) -> Option<Place> {
        let place = self.open_steps.get(&step).copied();
        (place.or_else(|| *self.foreseen.get(&step)?)).or((step == ROOT).then_some((0, 0)))
    }

    /// `None` for a step that was in a lost chunk, or that was missed.
    fn locate(&mut self, step: StepName) -> Option<Place> {
        let in_block =
            |(number, directory): &(u32, Directory)| Some((*number, directory.position_of(step)?));
        let place = self
            .open_place(step)
            .or_else(|| self.recent.iter().rev().find_map(in_block));
        if place.is_none() {
            self.miss(step);
        }
        place
    }

    /// Notes a step that is not at hand, unless it may still come or is known to be lost.
    fn miss(&mut self, step: StepName) {
        if step.1 <= self.decoder.state(step.0).latest_step && !self.foreseen.contains_key(&step) {
            self.missed.insert(step);
        }
    }
}

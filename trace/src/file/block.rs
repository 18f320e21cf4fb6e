//! The steps of some consecutive chunks, in preorder. A block is what a reader decodes at once.
//!
//! Its steps form a forest. The parent of each of its trees is in another block, and the
//! [index](super::index) says where those trees go in the whole one.

use proto::latest::ChunkPlace;

/// A worker, and its own number for a step.
pub type StepName = (u32, u64);

pub const ROOT: StepName = (0, 0);

/// All workers call the root step 0.
pub fn step_name(worker: u32, step: u64) -> StepName {
    if step == 0 { ROOT } else { (worker, step) }
}

/// Steps of one chunk that are consecutive both in the block and in their worker's numbering.
#[derive(Debug, Clone, Copy)]
pub struct Strand {
    pub first: StepName,
    pub position: u32,
    pub length: u32,
    /// An index into the block's chunks.
    pub chunk: u32,
}

impl Strand {
    /// Takes away up to this many steps.
    pub fn split_off_front(&mut self, count: u32) -> Self {
        let front = Self {
            length: count.min(self.length),
            ..*self
        };
        self.first.1 += u64::from(front.length);
        self.position += front.length;
        self.length -= front.length;
        front
    }
    pub fn positions(&self) -> std::ops::Range<usize> {
        self.position as usize..(self.position + self.length) as usize
    }

    #[inline]
    pub fn position_of(&self, (worker, step): StepName) -> Option<u32> {
        let offset = step.checked_sub(self.first.1)?;
        (worker == self.first.0 && offset < self.length.into())
            .then(|| self.position + offset as u32)
    }
}

/// Strands in the order of their names, to look steps up by those.
#[derive(Debug, Clone, Default)]
pub struct Directory(Vec<Strand>);

impl Directory {
    pub fn new(strands: &[Strand]) -> Self {
        let mut sorted = strands.to_vec();
        sorted.sort_unstable_by_key(|strand| strand.first);
        Self(sorted)
    }

    pub fn position_of(&self, name: StepName) -> Option<u32> {
        let after = self.0.partition_point(|strand| strand.first <= name);
        self.0[..after].last()?.position_of(name)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Block {
    /// Depths, less a number that is the same throughout one tree of the forest.
    pub levels: Vec<u32>,
    /// Numbers in the tables of each step's chunk.
    pub deltas: Vec<u32>,
    /// As [`Leaf::pack`](crate::Leaf) gives them, or 0.
    pub leaves: Vec<u8>,
    /// By position.
    pub strands: Vec<Strand>,
    pub chunks: Vec<ChunkPlace>,
    /// The hashes that the file states, by position.
    pub hashes: Vec<(u32, u64)>,
}

impl Block {
    pub fn with_capacity(steps: usize) -> Self {
        Self {
            levels: Vec::with_capacity(steps),
            deltas: Vec::with_capacity(steps),
            leaves: Vec::with_capacity(steps),
            ..Self::default()
        }
    }

    /// Copies steps of another block with the same chunks, and adds `shift` to their levels.
    pub fn append(&mut self, other: &Self, strand: Strand, shift: u32) {
        let position = self.levels.len() as u32;
        self.levels.extend(
            other.levels[strand.positions()]
                .iter()
                .map(|level| level + shift),
        );
        self.deltas.extend(&other.deltas[strand.positions()]);
        self.leaves.extend(&other.leaves[strand.positions()]);
        match self.strands.last_mut() {
            Some(last)
                if (last.chunk, last.first.1 + u64::from(last.length))
                    == (strand.chunk, strand.first.1) =>
            {
                last.length += strand.length
            }
            _ => self.strands.push(Strand { position, ..strand }),
        }
    }
    /// The strands from the one that holds this position on.
    pub fn strands_from(&self, position: u32) -> &[Strand] {
        let ends_before = |strand: &Strand| strand.position + strand.length <= position;
        &self.strands[self.strands.partition_point(ends_before)..]
    }

    pub fn name_at(&self, position: u32) -> Option<StepName> {
        let strand = self.strands_from(position).first()?;
        Some((
            strand.first.0,
            strand.first.1 + u64::from(position - strand.position),
        ))
    }

    pub fn memory(&self) -> usize {
        9 * self.levels.len() + size_of_val(&self.strands[..]) + size_of_val(&self.hashes[..])
    }
}

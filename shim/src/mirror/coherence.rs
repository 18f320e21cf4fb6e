//! Keeps each location's writes a chain as they come, move and go.

use super::Mirror;
use crate::PackedEvent;
use trace::Pos;

/// What a write can follow in coherence: another write, or a location's initial value.
#[derive(Clone, Copy)]
pub struct ChainSlot(u32);

impl ChainSlot {
    pub fn of(shape: u32) -> Self {
        Self(2 * shape)
    }

    pub fn origin(location: u32) -> Self {
        Self(2 * location + 1)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Mirror {
    /// Like [`edit`](Self::edit), but a write takes its place in coherence: the one that followed
    /// its link now follows it.
    #[inline(always)]
    pub fn place(&mut self, pos: Pos, new: PackedEvent) {
        self.unchain(self.get(pos));
        self.insert(pos, new);
    }

    /// Like [`place`](Self::place), where the position holds no write.
    #[inline(always)]
    pub fn insert(&mut self, pos: Pos, new: PackedEvent) {
        if let Some(predecessor) = self.predecessor(new) {
            let successor = self.set_successor(predecessor, new.shape());
            self.set_successor(ChainSlot::of(new.shape()), successor);
            self.relink(successor, new.shape());
        }
        self.edit(pos, new);
    }

    /// Like [`edit`](Self::edit), for each packed event of a whole graph that is put into an empty one.
    pub fn restore(&mut self, pos: Pos, packed: PackedEvent) {
        if let Some(predecessor) = self.predecessor(packed) {
            self.set_successor(predecessor, packed.shape());
        }
        self.edit(pos, packed);
    }

    /// Leaves a hole, and closes the gap in coherence.
    #[inline(always)]
    pub fn remove(&mut self, pos: Pos) {
        let old = self.get(pos);
        if old != PackedEvent::EMPTY {
            self.unchain(old);
            self.edit(pos, PackedEvent::EMPTY);
        }
    }

    #[inline(always)]
    pub fn is_write(&self, packed: PackedEvent) -> bool {
        self.shapes[packed.shape() as usize].origin.is_some()
    }

    /// What comes just before a write in coherence. `None` for an unlinked write or another event.
    #[inline(always)]
    fn predecessor(&self, packed: PackedEvent) -> Option<ChainSlot> {
        let origin = self.shapes[packed.shape() as usize].origin?;
        match packed.link() {
            PackedEvent::UNLINKED => None,
            PackedEvent::AS_RECORDED => Some(origin),
            write => Some(ChainSlot::of(write)),
        }
    }

    #[inline(always)]
    fn unchain(&mut self, packed: PackedEvent) {
        if let Some(predecessor) = self.predecessor(packed) {
            let successor = self.set_successor(ChainSlot::of(packed.shape()), 0);
            self.set_successor(predecessor, successor);
            self.relink(successor, packed.link());
        }
    }

    /// Returns the successor that the write had until now.
    #[inline(always)]
    fn set_successor(&mut self, slot: ChainSlot, successor: u32) -> u32 {
        let old = std::mem::replace(&mut self.successors[slot.index()], successor);
        self.chain_log.push((slot, old));
        old
    }

    #[inline(always)]
    fn relink(&mut self, write: u32, link: u32) {
        if write != 0 {
            self.edit(
                self.shapes[write as usize].pos,
                PackedEvent::new(write, link),
            );
        }
    }
}

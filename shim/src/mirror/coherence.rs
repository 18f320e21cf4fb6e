//! Keeps each location's writes a chain as they come, move and go.

use super::Mirror;
use crate::PackedEvent;
use trace::Pos;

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
            self.set_successor(new.shape(), successor);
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
        self.shapes[packed.shape() as usize].origin != 0
    }

    /// What comes just before a write in coherence. `None` for an unlinked write or another event.
    #[inline(always)]
    fn predecessor(&self, packed: PackedEvent) -> Option<u32> {
        let origin = self.shapes[packed.shape() as usize].origin;
        let link = if packed.link() == PackedEvent::AS_RECORDED {
            origin
        } else {
            packed.link()
        };
        (origin != 0 && link != PackedEvent::UNLINKED).then_some(link)
    }

    #[inline(always)]
    fn unchain(&mut self, packed: PackedEvent) {
        if let Some(predecessor) = self.predecessor(packed) {
            let successor = self.set_successor(packed.shape(), 0);
            self.set_successor(predecessor, successor);
            self.relink(successor, packed.link());
        }
    }

    /// Returns the successor that the write had until now.
    #[inline(always)]
    fn set_successor(&mut self, shape: u32, successor: u32) -> u32 {
        let old = std::mem::replace(&mut self.shapes[shape as usize].successor, successor);
        self.chain_log.push((shape, old));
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

//! Keeps each location's writes a chain as they come, move and go.

use super::Mirror;
use crate::Cell;
use trace::Pos;

impl Mirror {
    /// Like [`edit`](Self::edit), but a write takes its place in coherence: the one that followed
    /// its link now follows it.
    #[inline(always)]
    pub fn place(&mut self, pos: Pos, new: Cell) {
        self.unchain(self.get(pos));
        self.insert(pos, new);
    }

    /// Like [`place`](Self::place), where the position holds no write.
    #[inline(always)]
    pub fn insert(&mut self, pos: Pos, new: Cell) {
        if let Some(predecessor) = self.predecessor(new) {
            let successor = self.set_successor(predecessor, new.shape());
            self.set_successor(new.shape(), successor);
            self.relink(successor, new.shape());
        }
        self.edit(pos, new);
    }

    /// Like [`edit`](Self::edit), for each cell of a whole graph that is put into an empty one.
    pub fn restore(&mut self, pos: Pos, cell: Cell) {
        if let Some(predecessor) = self.predecessor(cell) {
            self.set_successor(predecessor, cell.shape());
        }
        self.edit(pos, cell);
    }

    /// Leaves a hole, and closes the gap in coherence.
    #[inline(always)]
    pub fn remove(&mut self, pos: Pos) {
        let old = self.get(pos);
        if old != Cell::EMPTY {
            self.unchain(old);
            self.edit(pos, Cell::EMPTY);
        }
    }

    #[inline(always)]
    pub fn is_write(&self, cell: Cell) -> bool {
        self.shapes[cell.shape() as usize].origin != 0
    }

    /// `None`, unless the cell is a write that has its place.
    #[inline(always)]
    fn predecessor(&self, cell: Cell) -> Option<u32> {
        let origin = self.shapes[cell.shape() as usize].origin;
        let link = if cell.link() == Cell::AS_RECORDED {
            origin
        } else {
            cell.link()
        };
        (origin != 0 && link != Cell::UNLINKED).then_some(link)
    }

    #[inline(always)]
    fn unchain(&mut self, cell: Cell) {
        if let Some(predecessor) = self.predecessor(cell) {
            let successor = self.set_successor(cell.shape(), 0);
            self.set_successor(predecessor, successor);
            self.relink(successor, cell.link());
        }
    }

    /// Returns the one before.
    #[inline(always)]
    fn set_successor(&mut self, shape: u32, successor: u32) -> u32 {
        let old = std::mem::replace(&mut self.shapes[shape as usize].successor, successor);
        self.chain_log.push((shape, old));
        old
    }

    #[inline(always)]
    fn relink(&mut self, write: u32, link: u32) {
        if write != 0 {
            self.edit(self.shapes[write as usize].pos, Cell::new(write, link));
        }
    }
}

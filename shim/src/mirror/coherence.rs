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
        let origin = self.shapes[new.shape() as usize].origin;
        if origin != 0 && new.link() != Cell::UNLINKED {
            self.relink_successor(new.link(), origin, new.shape());
        }
        self.edit(pos, new);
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

    /// Every cell that is set passes here, undone ones too, so no successor is ever missed.
    #[inline(always)]
    pub(super) fn note_successor(&mut self, cell: Cell) {
        let origin = self.shapes[cell.shape() as usize].origin;
        // Shape 0 takes what is not a linked write, which spares a branch that is hard to predict.
        let predecessor =
            std::hint::select_unpredictable(origin == 0, 0, chained_to(cell.link(), origin));
        self.shapes[predecessor as usize].successor = cell.shape();
    }

    #[inline(always)]
    fn unchain(&mut self, cell: Cell) {
        if cell.link() != Cell::UNLINKED && self.is_write(cell) {
            self.relink_successor(cell.shape(), 0, cell.link());
        }
    }

    #[inline(always)]
    fn relink_successor(&mut self, link: u32, origin: u32, new_link: u32) {
        let successor = self.shapes[chained_to(link, origin) as usize].successor;
        let pos = self.shapes[successor as usize].pos;
        if self.get(pos) == Cell::new(successor, link) {
            self.edit(pos, Cell::new(successor, new_link));
        }
    }
}

#[inline(always)]
fn chained_to(link: u32, origin: u32) -> u32 {
    std::hint::select_unpredictable(link == Cell::AS_RECORDED, origin, link)
}

//! A copy of the host's graph, in cells, with a log for going back and for telling what changed.

mod change;
mod coherence;

pub use change::Change;

use crate::{Cell, Session};
use trace::limits::{MAX_EVENTS, MAX_THREADS, past_the_limit};
use trace::{Error, Pos};

/// A point in the logs.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    edits: usize,
    chainings: usize,
}

/// What a position held before an edit, and how long its thread was.
#[derive(Clone, Copy)]
struct Edit {
    pos: Pos,
    cell: Cell,
    length: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    cell: Cell,
    /// The latest epoch that logged this position.
    logged_in: u64,
}

/// It may have holes, but does not end in one.
#[derive(Clone, Default)]
struct Thread {
    /// One for each position that a known shape has; empty from `length` on.
    slots: Vec<Slot>,
    length: usize,
}

#[derive(Clone, Copy)]
struct Shape {
    pos: Pos,
    /// For a write, the shape at which its location's coherence starts; else 0.
    origin: u32,
    /// The write that follows this one in coherence; 0 for none.
    successor: u32,
}

pub struct Mirror {
    threads: Vec<Thread>,
    /// By id, up to the greatest that has been used.
    shapes: Vec<Shape>,
    positions: usize,
    /// An epoch logs a position once.
    log: Vec<Edit>,
    /// Shapes, and the successors that they had.
    chain_log: Vec<(u32, u32)>,
    epoch: u64,
}

impl Default for Mirror {
    fn default() -> Self {
        let none = Shape {
            pos: Pos::new(0, 0),
            origin: 0,
            successor: 0,
        };
        Self {
            threads: vec![Thread {
                slots: vec![Slot::default()],
                length: 0,
            }],
            shapes: vec![none; Cell::AS_RECORDED as usize + 1],
            positions: 1,
            log: Vec::new(),
            chain_log: Vec::new(),
            epoch: 1,
        }
    }
}

impl Mirror {
    /// Where a cell belongs. It must be called before a new shape is used in any other way.
    #[inline(always)]
    pub fn locate(&mut self, session: &Session, cell: Cell) -> Result<Pos, Error> {
        match self.shapes.get(cell.shape() as usize) {
            Some(shape) => Ok(shape.pos),
            None => self.learn_up_to(session, cell.shape()),
        }
    }

    #[cold]
    fn learn_up_to(&mut self, session: &Session, last: u32) -> Result<Pos, Error> {
        let shared = session.vocabulary();
        for shape in self.shapes.len() as u32..=last {
            let record = shared.record(shape)?;
            self.make_room(record.pos)?;
            self.shapes.push(Shape {
                pos: record.pos,
                origin: shared.origin(record),
                successor: 0,
            });
        }
        Ok(self.shapes[last as usize].pos)
    }

    fn make_room(&mut self, pos: Pos) -> Result<(), Error> {
        let (thread, length) = (pos.thread as usize, pos.index as usize + 1);
        let had = self
            .threads
            .get(thread)
            .map_or(0, |known| known.slots.len());
        self.positions += length.saturating_sub(had);
        if pos.thread >= MAX_THREADS || self.positions > MAX_EVENTS as usize {
            return Err(Error::Content(past_the_limit(pos)));
        }
        let threads = self.threads.len().max(thread + 1);
        self.threads.resize_with(threads, Thread::default);
        let slots = &mut self.threads[thread].slots;
        slots.resize(had.max(length), Slot::default());
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, pos: Pos) -> Cell {
        let thread = self.threads.get(pos.thread as usize);
        let slot = thread.and_then(|thread| thread.slots.get(pos.index as usize));
        slot.map_or(Cell::EMPTY, |slot| slot.cell)
    }

    /// The first thread, from `start` on, that does not end in its cell of `tails`.
    #[inline(always)]
    pub fn first_to_differ(&self, start: usize, tails: &[Cell]) -> Option<usize> {
        let last = |thread: usize| {
            let thread = self.threads.get(thread)?;
            Some(thread.slots.get(thread.length.wrapping_sub(1))?.cell)
        };
        (start..tails.len()).find(|&thread| last(thread) != Some(tails[thread]))
    }

    /// The threads that have ever had an event, and any below them.
    #[inline]
    pub fn thread_count(&self) -> u32 {
        self.threads.len() as u32
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        cells_of(&self.threads)
    }

    /// The cells as they were at `mark`.
    pub fn cells_at(&self, mark: Mark) -> Vec<Cell> {
        let mut threads = self.threads.clone();
        undo(&mut threads, &self.log[mark.edits..]);
        cells_of(&threads).collect()
    }

    /// Sets one position, and no other.
    #[inline(always)]
    pub fn edit(&mut self, pos: Pos, new: Cell) {
        let Thread { slots, length } = &mut self.threads[pos.thread as usize];
        let slot = &mut slots[pos.index as usize];
        let cell = std::mem::replace(&mut slot.cell, new);
        if std::mem::replace(&mut slot.logged_in, self.epoch) != self.epoch {
            self.log.push(Edit {
                pos,
                cell,
                length: *length,
            });
        }
        if new == Cell::EMPTY {
            let last = slots[..*length]
                .iter()
                .rposition(|slot| slot.cell != Cell::EMPTY);
            *length = last.map_or(0, |last| last + 1);
        } else {
            *length = (*length).max(pos.index as usize + 1);
        }
    }

    /// Removes `from` and the rest of its thread.
    #[inline]
    pub fn cut(&mut self, from: Pos) {
        let thread = self.threads.get(from.thread as usize);
        let length = thread.map_or(0, |thread| thread.length as u32);
        for index in (from.index..length).rev() {
            self.remove(Pos::new(from.thread, index));
        }
    }

    /// Begins an epoch, whose edits the mark stands before.
    #[inline(always)]
    pub fn mark(&mut self) -> Mark {
        self.epoch += 1;
        Mark {
            edits: self.log.len(),
            chainings: self.chain_log.len(),
        }
    }

    /// Undoes every edit since `mark`, which then begins the epoch.
    #[inline]
    pub fn rewind(&mut self, mark: Mark) {
        undo(&mut self.threads, &self.log[mark.edits..]);
        self.log.truncate(mark.edits);
        for (shape, successor) in self.chain_log.drain(mark.chainings..).rev() {
            self.shapes[shape as usize].successor = successor;
        }
        self.epoch += 1;
    }

    /// Keeps the graph, but makes all edits since `mark` one epoch.
    pub fn merge_since(&mut self, mark: Mark) {
        self.epoch += 1;
        let mut kept = mark.edits;
        for index in mark.edits..self.log.len() {
            let edit @ Edit { pos, .. } = self.log[index];
            let slot = &mut self.threads[pos.thread as usize].slots[pos.index as usize];
            // Only the first edit of a position knows what it held at the mark.
            if std::mem::replace(&mut slot.logged_in, self.epoch) != self.epoch {
                self.log[kept] = edit;
                kept += 1;
            }
        }
        self.log.truncate(kept);
    }

    /// The event that the epoch has added at `pos`, if that is all that it did.
    #[inline(always)]
    pub fn sole_addition(&self, mark: Mark, pos: Pos) -> Option<Cell> {
        let &[edit] = &self.log[mark.edits..] else {
            return None;
        };
        Some(self.get(pos))
            .filter(|&cell| edit.pos == pos && edit.cell == Cell::EMPTY && cell != Cell::EMPTY)
    }

    /// The net effect of the epoch, in the order of its edits. A cut may repeat.
    #[inline(always)]
    pub fn changes(&self, mark: Mark) -> impl Iterator<Item = Change> {
        self.log[mark.edits..]
            .iter()
            .filter_map(|&Edit { pos, cell: old, .. }| {
                let thread = &self.threads[pos.thread as usize];
                let new = thread.slots[pos.index as usize].cell;
                let change = if new != Cell::EMPTY {
                    Change::put(new)
                } else if (pos.index as usize) < thread.length {
                    Change::remove(pos)
                } else {
                    Change::cut(Pos::new(pos.thread, thread.length as u32))
                };
                (new != old).then_some(change)
            })
    }
}

fn cells_of(threads: &[Thread]) -> impl Iterator<Item = Cell> {
    let slots = threads
        .iter()
        .flat_map(|thread| &thread.slots[..thread.length]);
    slots
        .map(|slot| slot.cell)
        .filter(|&cell| cell != Cell::EMPTY)
}

#[inline(always)]
fn undo(threads: &mut [Thread], edits: &[Edit]) {
    for &Edit { pos, cell, length } in edits.iter().rev() {
        let thread = &mut threads[pos.thread as usize];
        thread.slots[pos.index as usize].cell = cell;
        thread.length = length;
    }
}

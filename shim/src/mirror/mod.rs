//! A copy of the host's graph, in cells, with a log for going back and for telling what changed.

mod change;
mod coherence;

pub use change::Change;

use crate::{Cell, Session};
use trace::limits::{MAX_EVENTS, MAX_THREADS, past_the_limit};
use trace::{Error, Pos};

/// A point in the log.
#[derive(Clone, Copy, Default)]
pub struct Mark(usize);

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
    /// A copy of the last cell, since every revisit compares those.
    last: Cell,
}

#[derive(Clone, Copy)]
struct Shape {
    pos: Pos,
    /// For a write, the shape at which its location's coherence starts; else 0.
    origin: u32,
    /// The write that was last linked to this one, which may have gone since.
    successor: u32,
}

#[derive(Clone)]
pub struct Mirror {
    threads: Vec<Thread>,
    /// By id, up to the greatest that has been used.
    shapes: Vec<Shape>,
    positions: usize,
    /// What each edited position held before. An epoch logs a position once.
    log: Vec<(Pos, Cell)>,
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
                ..Thread::default()
            }],
            shapes: vec![none; Cell::AS_RECORDED as usize + 1],
            positions: 1,
            log: Vec::new(),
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
        let last = |thread| {
            self.threads
                .get(thread)
                .map_or(Cell::EMPTY, |known: &Thread| known.last)
        };
        (start..tails.len()).find(|&thread| last(thread) != tails[thread])
    }

    /// The threads that have ever had an event, and any below them.
    #[inline]
    pub fn thread_count(&self) -> u32 {
        self.threads.len() as u32
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let slots = self.threads.iter();
        let slots = slots.flat_map(|thread| &thread.slots[..thread.length]);
        slots
            .map(|slot| slot.cell)
            .filter(|&cell| cell != Cell::EMPTY)
    }

    /// The graph as it was at `mark`.
    pub fn at(&self, mark: Mark) -> Self {
        let mut earlier = Self {
            threads: self.threads.clone(),
            shapes: self.shapes.clone(),
            log: self.log[mark.0..].to_vec(),
            ..*self
        };
        earlier.rewind(Mark(0));
        earlier
    }

    /// Sets one position, and no other.
    #[inline(always)]
    pub fn edit(&mut self, pos: Pos, new: Cell) {
        let slot = &mut self.threads[pos.thread as usize].slots[pos.index as usize];
        if std::mem::replace(&mut slot.logged_in, self.epoch) != self.epoch {
            self.log.push((pos, slot.cell));
        }
        self.set(pos, new);
    }

    #[inline(always)]
    fn set(&mut self, pos: Pos, new: Cell) {
        let thread = &mut self.threads[pos.thread as usize];
        thread.slots[pos.index as usize].cell = new;
        if new != Cell::EMPTY {
            thread.length = thread.length.max(pos.index as usize + 1);
            thread.last = thread.slots[thread.length - 1].cell;
            return self.note_successor(new);
        }
        thread.last = Cell::EMPTY;
        while thread.length > 0 {
            thread.last = thread.slots[thread.length - 1].cell;
            if thread.last != Cell::EMPTY {
                break;
            }
            thread.length -= 1;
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
        Mark(self.log.len())
    }

    /// Undoes every edit since `mark`, which then begins the epoch.
    #[inline]
    pub fn rewind(&mut self, mark: Mark) {
        while self.log.len() > mark.0
            && let Some((pos, old)) = self.log.pop()
        {
            self.set(pos, old);
        }
        self.epoch += 1;
    }

    /// Keeps the graph, but makes all edits since `mark` one epoch.
    pub fn merge_since(&mut self, mark: Mark) {
        self.epoch += 1;
        let mut kept = mark.0;
        for index in mark.0..self.log.len() {
            let (pos, old) = self.log[index];
            let slot = &mut self.threads[pos.thread as usize].slots[pos.index as usize];
            // Only the first edit of a position knows what it held at the mark.
            if std::mem::replace(&mut slot.logged_in, self.epoch) != self.epoch {
                self.log[kept] = (pos, old);
                kept += 1;
            }
        }
        self.log.truncate(kept);
    }

    /// The event that the epoch has added at `pos`, if that is all that it did.
    #[inline(always)]
    pub fn sole_addition(&self, mark: Mark, pos: Pos) -> Option<Cell> {
        let is_sole = self.log[mark.0..] == [(pos, Cell::EMPTY)];
        Some(self.get(pos)).filter(|&cell| is_sole && cell != Cell::EMPTY)
    }

    /// The net effect of the epoch, in the order of its edits. A cut may repeat.
    #[inline(always)]
    pub fn changes(&self, mark: Mark) -> impl Iterator<Item = Change> {
        self.log[mark.0..].iter().filter_map(|&(pos, old)| {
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

//! A copy of the host's graph, in packed events, with an undo log that also tells what a step changed.
//!
//! The edits since the latest checkpoint are an *epoch*.

mod change;
mod coherence;

pub use change::Change;

use crate::{PackedEvent, Session};
use coherence::ChainSlot;
use trace::limits::{MAX_EVENTS, MAX_THREADS, past_the_limit};
use trace::{Error, Pos};

/// The lengths of the two undo logs at a moment that the graph can be taken back to.
#[derive(Clone, Copy, Default)]
pub struct Checkpoint {
    edits: usize,
    chainings: usize,
}

/// What a position held before an edit, and how long its thread was.
#[derive(Clone, Copy)]
struct Edit {
    pos: Pos,
    packed: PackedEvent,
    length: usize,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    packed: PackedEvent,
    /// The latest epoch that logged this position.
    logged_in: u64,
}

/// A position below `length` may be empty, as under IMM, but the last one never is.
#[derive(Clone, Default)]
struct Thread {
    /// One for each position that a known shape has; empty from `length` on.
    slots: Vec<Slot>,
    length: usize,
}

#[derive(Clone, Copy)]
struct Shape {
    pos: Pos,
    /// For a write, where its location's coherence starts.
    origin: Option<ChainSlot>,
}

pub struct Mirror {
    threads: Vec<Thread>,
    /// Indexed by the id of the shape.
    shapes: Vec<Shape>,
    /// For each [`ChainSlot`], the write that follows it in coherence; 0 for none.
    successors: Vec<u32>,
    positions: usize,
    /// The undo log of events. Only the first edit of each position in an epoch is needed.
    log: Vec<Edit>,
    /// The undo log of coherence: writes, each with the successor that it had before.
    chain_log: Vec<(ChainSlot, u32)>,
    epoch: u64,
}

impl Default for Mirror {
    fn default() -> Self {
        let none = Shape {
            pos: Pos::new(0, 0),
            origin: None,
        };
        Self {
            threads: vec![Thread {
                slots: vec![Slot::default()],
                length: 0,
            }],
            shapes: vec![none; PackedEvent::AS_RECORDED as usize + 1],
            successors: Vec::new(),
            positions: 1,
            log: Vec::new(),
            chain_log: Vec::new(),
            epoch: 1,
        }
    }
}

impl Mirror {
    /// The event's position. This also learns a new shape, so call it before any other use of one.
    #[inline(always)]
    pub fn locate(&mut self, session: &Session, packed: PackedEvent) -> Result<Pos, Error> {
        match self.shapes.get(packed.shape() as usize) {
            Some(shape) => Ok(shape.pos),
            None => self.learn_up_to(session, packed.shape()),
        }
    }

    #[cold]
    fn learn_up_to(&mut self, session: &Session, last: u32) -> Result<Pos, Error> {
        let shared = session.vocabulary();
        for shape in self.shapes.len() as u32..=last {
            let record = shared.record(shape)?;
            self.make_room(record.pos)?;
            // The location must be a name that was given out, as the table grows with its id.
            shared.text(record.location.into())?;
            let origin = ChainSlot::origin(record.location);
            let slots = origin.index().max(ChainSlot::of(shape).index()) + 1;
            self.successors.resize(self.successors.len().max(slots), 0);
            self.shapes.push(Shape {
                pos: record.pos,
                origin: record.kind.is_write().then_some(origin),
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
    pub fn get(&self, pos: Pos) -> PackedEvent {
        let thread = self.threads.get(pos.thread as usize);
        let slot = thread.and_then(|thread| thread.slots.get(pos.index as usize));
        slot.map_or(PackedEvent::EMPTY, |slot| slot.packed)
    }

    /// The first thread, from `start` on, that does not end in its packed event of `tails`.
    #[inline(always)]
    pub fn first_to_differ(&self, start: usize, tails: &[PackedEvent]) -> Option<usize> {
        let last = |thread: usize| {
            let thread = self.threads.get(thread)?;
            Some(thread.slots.get(thread.length.wrapping_sub(1))?.packed)
        };
        (start..tails.len()).find(|&thread| last(thread) != Some(tails[thread]))
    }

    /// The threads that have ever had an event, and any below them.
    #[inline]
    pub fn thread_count(&self) -> u32 {
        self.threads.len() as u32
    }

    pub fn events(&self) -> Vec<PackedEvent> {
        events_of(&self.threads)
    }

    /// The packed events as they were at `checkpoint`.
    pub fn events_at(&self, checkpoint: Checkpoint) -> Vec<PackedEvent> {
        let mut threads = self.threads.clone();
        undo(&mut threads, &self.log[checkpoint.edits..]);
        events_of(&threads)
    }

    /// Sets one position, and no other.
    #[inline(always)]
    pub fn edit(&mut self, pos: Pos, new: PackedEvent) {
        let Thread { slots, length } = &mut self.threads[pos.thread as usize];
        let slot = &mut slots[pos.index as usize];
        let packed = std::mem::replace(&mut slot.packed, new);
        if std::mem::replace(&mut slot.logged_in, self.epoch) != self.epoch {
            self.log.push(Edit {
                pos,
                packed,
                length: *length,
            });
        }
        if new == PackedEvent::EMPTY {
            let last = slots[..*length]
                .iter()
                .rposition(|slot| slot.packed != PackedEvent::EMPTY);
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

    /// Begins an epoch. Rewinding to the result undoes all edits from now on.
    #[inline(always)]
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.epoch += 1;
        Checkpoint {
            edits: self.log.len(),
            chainings: self.chain_log.len(),
        }
    }

    /// Undoes every edit since `checkpoint`, which then begins the epoch.
    #[inline]
    pub fn rewind(&mut self, checkpoint: Checkpoint) {
        undo(&mut self.threads, &self.log[checkpoint.edits..]);
        self.log.truncate(checkpoint.edits);
        for (slot, successor) in self.chain_log.drain(checkpoint.chainings..).rev() {
            self.successors[slot.index()] = successor;
        }
        self.epoch += 1;
    }

    /// Keeps the graph, but makes all edits since `checkpoint` one epoch.
    pub fn merge_since(&mut self, checkpoint: Checkpoint) {
        self.epoch += 1;
        let mut kept = checkpoint.edits;
        for index in checkpoint.edits..self.log.len() {
            let edit @ Edit { pos, .. } = self.log[index];
            let slot = &mut self.threads[pos.thread as usize].slots[pos.index as usize];
            // Only the first edit of a position knows what it held at the checkpoint.
            if std::mem::replace(&mut slot.logged_in, self.epoch) != self.epoch {
                self.log[kept] = edit;
                kept += 1;
            }
        }
        self.log.truncate(kept);
    }

    /// The event that the epoch has added at `pos`, if that is all that it did.
    #[inline(always)]
    pub fn sole_addition(&self, checkpoint: Checkpoint, pos: Pos) -> Option<PackedEvent> {
        let &[edit] = &self.log[checkpoint.edits..] else {
            return None;
        };
        Some(self.get(pos)).filter(|&packed| {
            edit.pos == pos && edit.packed == PackedEvent::EMPTY && packed != PackedEvent::EMPTY
        })
    }

    /// The net effect of the epoch, in the order of its edits. A cut is listed for each event that it removed.
    #[inline(always)]
    pub fn changes(&self, checkpoint: Checkpoint) -> impl Iterator<Item = Change> {
        self.log[checkpoint.edits..].iter().filter_map(
            |&Edit {
                 pos, packed: old, ..
             }| {
                let thread = &self.threads[pos.thread as usize];
                let new = thread.slots[pos.index as usize].packed;
                let change = if new != PackedEvent::EMPTY {
                    Change::put(new)
                } else if (pos.index as usize) < thread.length {
                    Change::remove(pos)
                } else {
                    Change::cut(Pos::new(pos.thread, thread.length as u32))
                };
                (new != old).then_some(change)
            },
        )
    }
}

fn events_of(threads: &[Thread]) -> Vec<PackedEvent> {
    let mut events = Vec::with_capacity(threads.iter().map(|thread| thread.length).sum());
    for thread in threads {
        let packed = thread.slots[..thread.length].iter().map(|slot| slot.packed);
        events.extend(packed.filter(|&packed| packed != PackedEvent::EMPTY));
    }
    events
}

#[inline(always)]
fn undo(threads: &mut [Thread], edits: &[Edit]) {
    for &Edit {
        pos,
        packed,
        length,
    } in edits.iter().rev()
    {
        let thread = &mut threads[pos.thread as usize];
        thread.slots[pos.index as usize].packed = packed;
        thread.length = length;
    }
}

//! The hooks by which a host says how its graph changes, in records or in packed events.

use super::Recorder;
use crate::PackedEvent;
use trace::{EventRecord, Link, Pos, StepKind};

impl Recorder {
    /// Adds an event, or replaces the one at its position. No other event changes.
    pub fn put(&mut self, record: &EventRecord) {
        self.attempt(|this| {
            let shapes = this.shapes.entry(*record);
            let shape = *shapes.or_insert_with(|| this.session.shape(record));
            let packed = PackedEvent::new(shape, PackedEvent::AS_RECORDED);
            let pos = this.graph.locate(&this.session, packed)?;
            this.graph.edit(pos, packed);
            Ok(())
        });
    }

    /// Leaves a hole in a thread.
    pub fn remove(&mut self, pos: Pos) {
        self.graph.remove(pos);
    }

    /// Removes the event at `from`, and the rest of its thread.
    #[inline]
    pub fn cut(&mut self, from: Pos) {
        self.graph.cut(from);
    }

    /// [`extend`](Self::extend), and [`place`](Self::place) its event, whose position is empty.
    #[inline(always)]
    pub fn extend_by(&mut self, packed: PackedEvent) {
        self.close_step_inline();
        self.attempt(|this| {
            let pos = this.graph.locate(&this.session, packed)?;
            this.open(StepKind::Extension, pos, Link::None);
            this.graph.insert(pos, packed);
            Ok(())
        });
    }

    /// Adds, replaces or links an event. Among placed writes, the recorder keeps coherence a chain
    /// when one is put in the middle, moved or removed.
    #[inline(always)]
    pub fn place(&mut self, packed: PackedEvent) {
        self.attempt(|this| {
            let pos = this.graph.locate(&this.session, packed)?;
            this.graph.place(pos, packed);
            Ok(())
        });
    }

    /// Cuts the graph down to these threads, each of which now ends in its packed event. A write that is
    /// there already keeps its place in coherence. Shape [`PackedEvent::AS_RECORDED`] stands for INIT.
    #[inline]
    pub fn end_threads_in(&mut self, tails: &[PackedEvent]) {
        let mut next = 0;
        while let Some(thread) = self.graph.first_to_differ(next, tails) {
            self.end_thread_in(thread as u32, tails[thread]);
            next = thread + 1;
        }
        for thread in tails.len() as u32..self.graph.thread_count() {
            self.cut(Pos::new(thread, 0));
        }
    }

    #[inline(always)]
    fn end_thread_in(&mut self, thread: u32, tail: PackedEvent) {
        self.attempt(|this| {
            let pos = this.graph.locate(&this.session, tail)?;
            this.graph.cut(Pos::new(thread, pos.index + 1));
            let known = this.graph.get(pos);
            let is_kept =
                known == tail || (known.shape() == tail.shape() && this.graph.is_write(tail));
            if !is_kept && tail.shape() != PackedEvent::AS_RECORDED {
                this.graph.place(pos, tail);
            }
            Ok(())
        });
    }
}

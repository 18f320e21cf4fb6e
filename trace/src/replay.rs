//! A graph that is edited in place, with a log for going back and for telling what changed.

use crate::graph::EventGrid;

use crate::{Change, Delta, EventId, Graph, Pos, Tables};

/// A state of a [`Replay`] that it can be rewound to. [`Replay::mark`] gives one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Checkpoint(usize);

#[derive(Debug, Clone, Default)]
pub struct Replay {
    grid: EventGrid,
    /// What each edited position held before.
    log: Vec<(Pos, Option<EventId>)>,
    /// Numbers the calls of `net_changes`. Entries of `touched` with an older number count as
    /// unset, so that no call has to clear them.
    pass: u64,
    touched: Vec<Touched>,
    sorted: Vec<(u64, Change)>,
}

/// For one thread: the latest call of `net_changes` that cut it, and that saw each of its positions.
#[derive(Debug, Clone, Default)]
struct Touched {
    cut_in: u64,
    met_in: Vec<u64>,
}

impl Touched {
    /// Whether this pass meets the position for the first time.
    #[inline(always)]
    fn meet(&mut self, index: u32, pass: u64) -> bool {
        match self.met_in.get_mut(index as usize) {
            Some(met_in) => std::mem::replace(met_in, pass) != pass,
            None => self.grow(index, pass),
        }
    }

    #[cold]
    fn grow(&mut self, index: u32, pass: u64) -> bool {
        self.met_in.resize(index as usize, 0);
        self.met_in.push(pass);
        true
    }
}

impl Replay {
    #[inline]
    pub fn graph<'a>(&'a self, tables: &'a Tables) -> Graph<'a> {
        Graph::new(tables, &self.grid)
    }

    #[inline]
    pub fn mark(&self) -> Checkpoint {
        Checkpoint(self.log.len())
    }

    /// The positions edited since `mark`, each with what it held before that edit.
    #[inline]
    pub fn edits_since(&self, mark: Checkpoint) -> &[(Pos, Option<EventId>)] {
        &self.log[mark.0..]
    }

    #[inline(always)]
    pub fn put(&mut self, tables: &Tables, id: EventId) {
        self.edit(tables, tables.digest(id).pos, Some(id));
    }

    pub fn remove(&mut self, tables: &Tables, pos: Pos) {
        self.edit(tables, pos, None);
    }

    /// Removes `from` and the rest of its thread.
    #[inline]
    pub fn cut(&mut self, tables: &Tables, from: Pos) {
        self.grid
            .cut(tables, from, |pos, id| self.log.push((pos, Some(id))));
    }

    #[inline(always)]
    pub fn change(&mut self, tables: &Tables, change: Change) {
        match change {
            Change::Put(id) => self.put(tables, id),
            Change::Remove(pos) => self.remove(tables, pos),
            Change::Cut(pos) => self.cut(tables, pos),
        }
    }

    #[inline(always)]
    pub fn apply(&mut self, tables: &Tables, delta: &Delta) {
        delta
            .changes
            .iter()
            .for_each(|&change| self.change(tables, change));
    }

    /// Edits the graph into the one that has just these events.
    pub fn replace_all(&mut self, tables: &Tables, events: &[EventId]) {
        for thread in self.grid.thread_range() {
            self.cut(tables, Pos::new(thread, 0));
        }
        events.iter().for_each(|&id| self.put(tables, id));
    }

    /// Undoes every edit since `mark`.
    #[inline]
    pub fn rewind(&mut self, tables: &Tables, mark: Checkpoint) {
        for (pos, old) in self.log.drain(mark.0..).rev() {
            self.grid.set(tables, pos, old);
        }
    }

    /// Sets `changes` to the net effect of the edits since `mark`, in the order of positions.
    /// This shortens the log, so later checkpoints can no longer be used.
    pub fn net_changes(&mut self, mark: Checkpoint, changes: &mut Vec<Change>) {
        self.pass += 1;
        if self.touched.len() < self.grid.thread_range().len() {
            self.touched
                .resize_with(self.grid.thread_range().len(), Touched::default);
        }
        // Only the first edit of a position knows what it held at the mark.
        let edits = &mut self.log[mark.0..];
        let mut kept = 0;
        for index in 0..edits.len() {
            let (pos, old) = edits[index];
            if self.touched[pos.thread as usize].meet(pos.index, self.pass)
                && self.grid.get(pos) != old
            {
                edits[kept] = (pos, old);
                kept += 1;
            }
        }
        self.log.truncate(mark.0 + kept);
        self.sorted.clear();
        for &(pos, _) in &self.log[mark.0..] {
            let end = Pos::new(pos.thread, self.grid.length(pos.thread));
            let change = if pos.index < end.index {
                self.grid.get(pos).map_or(Change::Remove(pos), Change::Put)
            } else if std::mem::replace(&mut self.touched[pos.thread as usize].cut_in, self.pass)
                != self.pass
            {
                Change::Cut(end)
            } else {
                continue;
            };
            self.sorted
                .push((u64::from(pos.thread) << 32 | u64::from(pos.index), change));
        }
        self.sorted.sort_unstable_by_key(|&(order, _)| order);
        changes.clear();
        changes.extend(self.sorted.iter().map(|&(_, change)| change));
    }

    #[inline(always)]
    fn edit(&mut self, tables: &Tables, pos: Pos, new: Option<EventId>) {
        let old = self.grid.set(tables, pos, new);
        if old != new {
            self.log.push((pos, old));
        }
    }
}

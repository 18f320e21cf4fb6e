//! A graph that is edited in place, with a log for going back and for telling what changed.

use crate::graph::Cells;

use crate::{Change, Delta, EventId, Graph, Pos, Tables};

/// A point in the log of a [`Replay`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark(usize);

#[derive(Debug, Clone, Default)]
pub struct Replay {
    cells: Cells,
    /// What each edited position held before.
    log: Vec<(Pos, Option<EventId>)>,
    /// Counts the calls of `net_changes`, which spares it clearing `touched`.
    pass: u64,
    touched: Vec<Touched>,
    sorted: Vec<(u64, Change)>,
}

/// The latest pass that cut a thread, and that met each of its positions.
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
        Graph::new(tables, &self.cells)
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    /// The positions edited since `mark`, each with what it held before that edit.
    #[inline]
    pub fn edits_since(&self, mark: Mark) -> &[(Pos, Option<EventId>)] {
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
        self.cells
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
        for thread in self.cells.thread_range() {
            self.cut(tables, Pos::new(thread, 0));
        }
        events.iter().for_each(|&id| self.put(tables, id));
    }

    /// Undoes every edit since `mark`.
    #[inline]
    pub fn rewind(&mut self, tables: &Tables, mark: Mark) {
        for (pos, old) in self.log.drain(mark.0..).rev() {
            self.cells.set(tables, pos, old);
        }
    }

    /// Sets `changes` to the net effect of the edits since `mark`, in the order of positions.
    /// Marks taken after `mark` lose their meaning.
    pub fn net_changes(&mut self, mark: Mark, changes: &mut Vec<Change>) {
        self.pass += 1;
        if self.touched.len() < self.cells.thread_range().len() {
            self.touched
                .resize_with(self.cells.thread_range().len(), Touched::default);
        }
        // Only the first edit of a position knows what it held at the mark.
        let edits = &mut self.log[mark.0..];
        let mut kept = 0;
        for index in 0..edits.len() {
            let (pos, old) = edits[index];
            if self.touched[pos.thread as usize].meet(pos.index, self.pass)
                && self.cells.get(pos) != old
            {
                edits[kept] = (pos, old);
                kept += 1;
            }
        }
        self.log.truncate(mark.0 + kept);
        self.sorted.clear();
        for &(pos, _) in &self.log[mark.0..] {
            let end = Pos::new(pos.thread, self.cells.length(pos.thread));
            let change = if pos.index < end.index {
                self.cells.get(pos).map_or(Change::Remove(pos), Change::Put)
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
        let old = self.cells.set(tables, pos, new);
        if old != new {
            self.log.push((pos, old));
        }
    }
}

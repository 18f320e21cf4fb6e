//! A graph that is edited in place, with a log for going back and for telling what changed.

use crate::graph::Cells;
use crate::limits::{MAX_EVENTS, MAX_THREADS};
use crate::{Change, Delta, Error, EventId, Graph, Pos, Tables};

/// A point in the log of a [`Replay`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark(usize);

#[derive(Debug, Clone, Default)]
pub struct Replay {
    cells: Cells,
    /// What each edited position held before.
    log: Vec<(Pos, Option<EventId>)>,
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
    pub fn edits_since(&self, mark: Mark) -> &[(Pos, Option<EventId>)] {
        &self.log[mark.0..]
    }

    /// Refuses a position that would take this graph past the limits.
    #[inline]
    pub fn admit(&self, pos: Pos) -> Result<(), Error> {
        let within = pos.thread < MAX_THREADS
            && (pos.index as usize + self.cells.positions_outside(pos.thread))
                < MAX_EVENTS as usize;
        if within {
            return Ok(());
        }
        Err(Error::Content(format!(
            "event {pos} is past the limit of {MAX_THREADS} threads and {MAX_EVENTS} events in a graph"
        )))
    }

    #[inline]
    pub fn put(&mut self, tables: &Tables, id: EventId) {
        self.edit(tables, tables.digest(id).pos, Some(id));
    }

    pub fn remove(&mut self, tables: &Tables, pos: Pos) {
        self.edit(tables, pos, None);
    }

    /// Removes `from` and the rest of its thread.
    #[inline]
    pub fn cut(&mut self, tables: &Tables, from: Pos) {
        while let Some(index) = self
            .cells
            .last_index(from.thread)
            .filter(|&i| i >= from.index)
        {
            self.edit(tables, Pos::new(from.thread, index), None);
        }
    }

    #[inline]
    pub fn change(&mut self, tables: &Tables, change: Change) {
        match change {
            Change::Put(id) => self.put(tables, id),
            Change::Remove(pos) => self.remove(tables, pos),
            Change::Cut(pos) => self.cut(tables, pos),
        }
    }

    #[inline]
    pub fn apply(&mut self, tables: &Tables, delta: &Delta) {
        delta
            .changes
            .iter()
            .for_each(|&change| self.change(tables, change));
    }

    /// Edits the graph into the one that has just these events.
    pub fn replace_all(&mut self, tables: &Tables, events: &[EventId]) -> Result<(), Error> {
        for thread in self.cells.thread_range() {
            self.cut(tables, Pos::new(thread, 0));
        }
        for &id in events {
            self.admit(tables.digest(id).pos)?;
            self.put(tables, id);
        }
        Ok(())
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
    #[inline]
    pub fn net_changes(&mut self, mark: Mark, changes: &mut Vec<Change>) {
        changes.clear();
        // The sort is stable, so the first edit of a position, which knows the oldest content, stays first.
        self.log[mark.0..]
            .sort_by_key(|(pos, _)| u64::from(pos.thread) << 32 | u64::from(pos.index));
        let (mut kept, mut previous) = (mark.0, None);
        for index in mark.0..self.log.len() {
            let (pos, old) = self.log[index];
            let new = self.cells.get(pos);
            if previous.replace(pos) == Some(pos) || new == old {
                continue;
            }
            self.log[kept] = (pos, old);
            kept += 1;
            match (new, changes.last()) {
                (Some(id), _) => changes.push(Change::Put(id)),
                (None, Some(Change::Cut(cut))) if cut.thread == pos.thread => {}
                (None, _) if self.cells.last_index(pos.thread) > Some(pos.index) => {
                    changes.push(Change::Remove(pos));
                }
                (None, _) => changes.push(Change::Cut(pos)),
            }
        }
        self.log.truncate(kept);
    }

    /// Moves the graph and its log from the ids of `old` to those of `new`.
    pub fn move_to(&mut self, new: &mut Tables, old: &Tables) {
        let logged = self.log.iter_mut().filter_map(|(_, id)| id.as_mut());
        for id in self.cells.ids_mut().chain(logged) {
            *id = new.import_event(old, *id);
        }
    }

    #[inline]
    fn edit(&mut self, tables: &Tables, pos: Pos, new: Option<EventId>) {
        let old = self.cells.set(tables, pos, new);
        if old != new {
            self.log.push((pos, old));
        }
    }
}

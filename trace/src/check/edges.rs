//! Checks a step by its changes alone, so that a long execution is not read again at every step.

use super::graph::{Leniency, check_link, check_whole};
use crate::{Cursor, Event, EventId, Graph, Link, Name, Pos, Tables, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The rf and co edges of the current graph, by the write that they lead to.
#[derive(Default)]
pub struct EdgeIndex {
    /// How many reads expect this location and value of the write at this position.
    readers: FxHashMap<(Pos, Name, Value), u32>,
    /// The writes that come right after another in coherence; in a sound graph, at most one.
    successors: FxHashMap<(Name, Link), Vec<Pos>>,
    /// What the steps on the path replaced, and with what.
    replaced: Vec<(Option<EventId>, Option<EventId>)>,
    /// Where each of those steps begins in `replaced`.
    step_starts: Vec<usize>,
    changed: Vec<(Pos, Option<EventId>)>,
    /// The writes of this step from which coherence is known to lead to a last write.
    off_cycles: FxHashSet<Pos>,
}

impl EdgeIndex {
    /// Takes the steps in preorder. A fault is reported at the step that brings it in.
    pub fn enter(
        &mut self,
        graph: Graph,
        cursor: &Cursor,
        leniency: Leniency,
    ) -> Result<(), String> {
        let tables = graph.tables();
        if let Some(&start) = self.step_starts.get(cursor.depth()) {
            self.step_starts.truncate(cursor.depth());
            while self.replaced.len() > start
                && let Some((old, new)) = self.replaced.pop()
            {
                self.replace(tables, new, old);
            }
        }
        let start = self.replaced.len();
        self.step_starts.push(start);
        // Of two edits of one position, the first has what the parent had.
        self.changed.clear();
        self.changed.extend(cursor.changed());
        self.changed.sort_by_key(|&(pos, _)| pos);
        self.changed.dedup_by_key(|&mut (pos, _)| pos);
        for index in 0..self.changed.len() {
            let (pos, old) = self.changed[index];
            self.replace(tables, old, graph.id_at(pos));
            self.replaced.push((old, graph.id_at(pos)));
        }
        self.off_cycles.clear();
        for index in start..self.replaced.len() {
            let (old, new) = self.replaced[index];
            let [old, new] = [old, new].map(|id| id.map(|id| tables.event(id)));
            new.map_or(Ok(()), |new| check_link(graph, new, leniency))?;
            if old.is_some_and(|old| self.is_missed(old, new))
                || new.is_some_and(|new| self.breaks_coherence(new))
            {
                return check_whole(graph, leniency);
            }
        }
        Ok(())
    }

    fn replace(&mut self, tables: &Tables, old: Option<EventId>, new: Option<EventId>) {
        for (id, is_added) in [(old, false), (new, true)] {
            let Some(event) = id.map(|id| tables.event(id)) else {
                continue;
            };
            if let Some(write) = event.rf() {
                let readers = self.readers.entry((write, event.location, event.value));
                let readers = readers.or_default();
                *readers = if is_added { *readers + 1 } else { *readers - 1 };
            } else if event.kind.is_write() && event.link != Link::None {
                let successors = self.successors.entry((event.location, event.link));
                let successors = successors.or_default();
                successors.retain(|&pos| pos != event.pos);
                successors.extend(is_added.then_some(event.pos));
            }
        }
    }

    fn after(&self, location: Name, link: Link) -> &[Pos] {
        (self.successors.get(&(location, link))).map_or(&[], Vec::as_slice)
    }

    /// Whether an edge still expects the write `old`, and `new` cannot stand in for it.
    fn is_missed(&self, old: &Event, new: Option<&Event>) -> bool {
        if !old.kind.is_write() {
            return false;
        }
        let new = new.filter(|new| new.kind.is_write() && new.location == old.location);
        let readers = || self.readers.get(&(old.pos, old.location, old.value));
        new.is_none() && !self.after(old.location, Link::Event(old.pos)).is_empty()
            || new.is_none_or(|new| new.value != old.value) && readers().is_some_and(|&n| n > 0)
    }

    /// Whether the write shares its predecessor, or lies on a cycle. Looking for the cycle costs
    /// the writes that follow it in coherence, of which there are usually none.
    fn breaks_coherence(&mut self, write: &Event) -> bool {
        if !write.kind.is_write() || write.link == Link::None {
            return false;
        }
        if self.after(write.location, write.link).len() > 1 {
            return true;
        }
        let mut at = write.pos;
        while let Some(&next) = self.after(write.location, Link::Event(at)).first() {
            if next == write.pos {
                return true;
            } else if !self.off_cycles.insert(next) {
                break;
            }
            at = next;
        }
        false
    }
}

//! Execution graphs: events with rf, co and the order in which they were added.

use crate::program::{Test, Value};
use crate::set::{Id, Set};
use std::ops::Index;
use trace::relations::Views;
use trace::{Kind, MemoryModel, Ordering, Pos};

/// A write, or `None` for the initial value.
pub type Write = Option<Id>;

/// What a thread wants to do, before rf or co is chosen.
#[derive(Debug, Clone, Copy)]
pub struct Access {
    pub id: Id,
    pub pos: Pos,
    pub line: u32,
    pub column: u32,
    pub kind: Kind,
    /// A fence has none.
    pub location: Option<usize>,
    pub ordering: Ordering,
    /// The ordering of a read that starts no RMW: of a load, or of a compare-exchange that fails.
    pub failure: Ordering,
    /// What a write writes, or a compare-exchange expects.
    pub operand: Value,
}

impl Access {
    pub const NONE: Self = Self {
        id: 0,
        pos: Pos::new(0, 0),
        line: 0,
        column: 0,
        kind: Kind::Other,
        location: None,
        ordering: Ordering::NotAtomic,
        failure: Ordering::NotAtomic,
        operand: 0,
    };

    /// The earlier events of its thread.
    pub fn po(&self) -> Set {
        Set::range(self.id + 1 - self.pos.index as usize..self.id)
    }

    /// The event just before it in its thread.
    pub fn previous(&self) -> Option<Id> {
        (self.pos.index > 1).then(|| self.id - 1)
    }

    /// Whether this read, on reading `value`, is the first half of an RMW.
    pub fn updates(&self, value: Value) -> bool {
        self.kind == Kind::RmwRead || self.kind == Kind::CasRead && value == self.operand
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Event {
    pub access: Access,
    pub value: Value,
    pub ordering: Ordering,
    pub rf: Write,
    /// Its place in the order of insertion, which a revisited read keeps.
    pub stamp: u32,
    /// Itself, and what comes before it in (po ∪ rf)⁺.
    pub porf: Set,
    /// Itself, and what happens before it.
    pub hb: Set,
    pub views: Views<Set>,
}

#[derive(Debug, Clone)]
pub struct Graph {
    /// The events that the graph has. The other entries of `events` are left over from earlier graphs.
    pub all: Set,
    events: Vec<Event>,
    /// The writes to all locations; those to one location stand in coherence order.
    pub co: Vec<Id>,
    next_stamp: u32,
    /// The read of an RMW whose write is still to be added.
    pub half_done: Option<Id>,
    /// The writes that made a backward revisit, and their prefixes. No later revisit changes these.
    pub settled: Set,
    /// The threads with a lower number than this are known to have finished.
    pub finished: usize,
}

impl Index<Id> for Graph {
    type Output = Event;

    fn index(&self, id: Id) -> &Event {
        &self.events[id]
    }
}

impl Graph {
    pub fn empty(test: &Test) -> Self {
        let blank = Event {
            access: Access::NONE,
            value: 0,
            ordering: Ordering::NotAtomic,
            rf: None,
            stamp: 0,
            porf: Set::EMPTY,
            hb: Set::EMPTY,
            views: Views::default(),
        };
        Self {
            all: Set::EMPTY,
            events: vec![blank; test.threads.last().map_or(0, |thread| thread.ids.end)],
            co: Vec::new(),
            next_stamp: 0,
            half_done: None,
            settled: Set::EMPTY,
            finished: 0,
        }
    }

    /// Adds an event. A read or a write then needs [`set_rf`](Self::set_rf) or [`set_co`](Self::set_co).
    pub fn add(&mut self, access: Access, model: MemoryModel) {
        self.all |= Set::of(access.id);
        self.half_done = None;
        let event = &mut self.events[access.id];
        (event.access, event.stamp, event.rf) = (access, self.next_stamp, None);
        (event.value, event.ordering) = (access.operand, access.ordering);
        self.next_stamp += 1;
        self.derive(access.id, model);
    }

    /// The read must be the last event of its thread.
    pub fn set_rf(&mut self, read: Id, write: Write, test: &Test, model: MemoryModel) {
        let access = self[read].access;
        let value = self.value_of(write, &access, test);
        self.half_done = access.updates(value).then_some(read);
        let event = &mut self.events[read];
        (event.rf, event.value) = (write, value);
        event.ordering = self.half_done.map_or(access.failure, |_| access.ordering);
        self.derive(read, model);
    }

    pub fn set_co(&mut self, write: Id, after: Write) {
        let index = self.co.iter().position(|&other| Some(other) == after);
        self.co.insert(index.map_or(0, |index| index + 1), write);
    }

    pub fn delete(&mut self, deleted: Set) {
        self.all = self.all - deleted;
        self.co.retain(|&write| !deleted.has(write));
        self.finished = 0;
    }

    fn derive(&mut self, id: Id, model: MemoryModel) {
        let Event { access, rf, .. } = self[id];
        let direct = Set::from(access.previous()) | rf.into();
        self.events[id].porf = Set::of(id) | direct.before(|event| self[event].porf);
        let views = model.views(self, id, |known| &self[known].views);
        self.events[id].hb = views.before | access.po() | Set::of(id);
        self.events[id].views = views;
    }

    /// What `read` gets from `write`.
    pub fn value_of(&self, write: Write, read: &Access, test: &Test) -> Value {
        let initial = || read.location.map_or(0, |at| test.locations[at]);
        write.map_or_else(initial, |write| self[write].value)
    }

    /// The writes to a location, in coherence order.
    pub fn writes(&self, location: Option<usize>) -> impl DoubleEndedIterator<Item = Id> {
        let writes = self.co.iter().copied();
        writes.filter(move |&write| self[write].access.location == location)
    }

    pub fn co_predecessor(&self, write: Id) -> Write {
        let writes = self.writes(self[write].access.location);
        writes.take_while(|&other| other != write).last()
    }

    pub fn accesses(&self, location: Option<usize>) -> Set {
        let is_there = |id| location.is_some() && self[id].access.location == location;
        self.all.filter(is_there)
    }

    pub fn reads(&self, location: Option<usize>) -> Set {
        let is_read = |id| self[id].access.kind.is_read();
        self.accesses(location).filter(is_read)
    }

    /// What happens before an access through program order, whatever the access itself reads.
    pub fn seen_by(&self, access: &Access) -> Set {
        access.previous().map_or(Set::EMPTY, |id| self[id].hb)
    }
}

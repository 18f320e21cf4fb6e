//! Turns a worker's cells and changes into interned events and deltas.

use crate::mirror::Change;
use crate::vocabulary::{Vocabulary, never_given};
use crate::{Cell, Session};
use rustc_hash::FxHashMap;
use trace::file::wire::{pack_link, pack_pos};
use trace::{
    Delta, DeltaId, Error, Event, EventId, Link, LinkKind, Pos, StepKind, Tables, Value, ValueKind,
};

/// A step, but for its changes.
#[derive(Clone, Copy)]
pub struct Heading {
    pub kind: StepKind,
    /// The session's id.
    pub kind_name: u32,
    pub event: Pos,
    pub cause: Link,
}

impl Heading {
    #[inline]
    pub fn new(kind: StepKind, event: Pos, cause: Link) -> Self {
        Self {
            kind,
            kind_name: 0,
            event,
            cause,
        }
    }
}

/// One worker's tables, and what it has looked up in them.
#[derive(Default)]
pub struct Interner {
    pub tables: Tables,
    events: FxHashMap<Cell, EventId>,
    /// The extensions that add one event and change no other, as most steps do.
    extensions: FxHashMap<Cell, DeltaId>,
    /// Any other step, by the words of its heading and its changes.
    deltas: FxHashMap<Box<[u64]>, DeltaId>,
    key: Vec<u64>,
    lookup_bytes: usize,
}

impl Interner {
    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        self.tables.bytes() + self.lookup_bytes
    }

    #[inline(always)]
    pub fn extension(&mut self, session: &Session, pos: Pos, cell: Cell) -> Result<DeltaId, Error> {
        match self.extensions.get(&cell) {
            Some(&delta) => Ok(delta),
            None => self.define_extension(session, pos, cell),
        }
    }

    #[inline(always)]
    pub fn delta(
        &mut self,
        session: &Session,
        heading: Heading,
        changes: &[Change],
    ) -> Result<DeltaId, Error> {
        self.key.clear();
        self.key.extend([
            u64::from(pack_pos(heading.event)) | u64::from(heading.kind_name) << 32,
            pack_link(heading.cause) << 8 | heading.kind as u64,
        ]);
        self.key.extend(changes.iter().map(|change| change.word()));
        match self.deltas.get(self.key.as_slice()) {
            Some(&delta) => Ok(delta),
            None => {
                let delta = self.define_delta(session, heading, changes)?;
                self.lookup_bytes += 64 + size_of_val(self.key.as_slice());
                self.deltas.insert(self.key.as_slice().into(), delta);
                Ok(delta)
            }
        }
    }

    pub fn event(&mut self, session: &Session, cell: Cell) -> Result<EventId, Error> {
        if let Some(&id) = self.events.get(&cell) {
            return Ok(id);
        }
        let event = self.translate(&session.vocabulary(), cell)?;
        let id = self.tables.intern_event(event);
        self.lookup_bytes += 32;
        self.events.insert(cell, id);
        Ok(id)
    }

    pub fn events(
        &mut self,
        session: &Session,
        cells: impl Iterator<Item = Cell>,
    ) -> Result<Vec<EventId>, Error> {
        cells.map(|cell| self.event(session, cell)).collect()
    }

    #[cold]
    fn define_extension(
        &mut self,
        session: &Session,
        pos: Pos,
        cell: Cell,
    ) -> Result<DeltaId, Error> {
        let heading = Heading::new(StepKind::Extension, pos, Link::None);
        let delta = self.define_delta(session, heading, &[Change::put(cell)])?;
        self.lookup_bytes += 32;
        self.extensions.insert(cell, delta);
        Ok(delta)
    }

    #[cold]
    fn define_delta(
        &mut self,
        session: &Session,
        heading: Heading,
        changes: &[Change],
    ) -> Result<DeltaId, Error> {
        let changes = changes.iter();
        let changes = changes.map(|change| change.unpack(|cell| self.event(session, cell)));
        let mut changes: Vec<_> = changes.collect::<Result<_, _>>()?;
        changes.sort_unstable_by_key(|change| match *change {
            trace::Change::Put(id) => self.tables.event(id).pos,
            trace::Change::Remove(pos) | trace::Change::Cut(pos) => pos,
        });
        changes.dedup();
        let mut delta = Delta {
            changes,
            cause: heading.cause,
            ..Delta::new(heading.kind, heading.event)
        };
        if heading.kind_name != 0 {
            delta.kind_name = self.name(&session.vocabulary(), heading.kind_name.into())?;
        }
        Ok(self.tables.intern_delta(&delta))
    }

    fn name(&mut self, shared: &Vocabulary, id: u64) -> Result<trace::Name, Error> {
        let name = entry(&shared.names, id)?;
        Ok(self.tables.intern_name(shared.tables.name(name)))
    }

    fn translate(&mut self, shared: &Vocabulary, cell: Cell) -> Result<Event, Error> {
        let record = shared.resolve(cell)?;
        let mut source = entry(&shared.sources, record.source.into())?;
        for name in [&mut source.file, &mut source.function] {
            *name = self.tables.intern_name(shared.tables.name(*name));
        }
        Ok(Event {
            pos: record.pos,
            kind: record.kind,
            ordering: record.ordering,
            location: self.name(shared, record.location.into())?,
            object: self.name(shared, record.object.into())?,
            value: match record.value_kind {
                ValueKind::None => Value::None,
                ValueKind::Signed => Value::number(record.value as i64),
                ValueKind::Unsigned => Value::Unsigned(record.value),
                ValueKind::Pointer => Value::Pointer(self.name(shared, record.value)?),
            },
            link: match record.link_kind {
                LinkKind::None => Link::None,
                LinkKind::Init => Link::Init,
                LinkKind::Event => Link::Event(record.link),
            },
            source,
            spelling: self.name(shared, record.spelling.into())?,
        })
    }
}

fn entry<T: Copy + Default>(table: &[T], id: u64) -> Result<T, Error> {
    let Some(index) = id.checked_sub(1) else {
        return Ok(T::default());
    };
    let found = table.get(index as usize).copied();
    found.ok_or_else(|| never_given(id))
}

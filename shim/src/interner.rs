//! Turns a host's plain records into interned events.

use crate::Session;
use rustc_hash::FxHashMap;
use trace::{
    Change, Delta, DeltaId, Error, Event, EventId, EventRecord, Link, LinkKind, Name, Pos, Source,
    StepKind, Tables, Value, ValueKind,
};

/// The names and sources of a session. Id 0 of each means none.
#[derive(Default)]
pub struct Vocabulary {
    tables: Tables,
    names: Vec<Name>,
    sources: Vec<Source>,
}

impl Vocabulary {
    pub fn name(&mut self, text: &str) -> u32 {
        self.intern(text).index() as u32
    }

    pub fn source(&mut self, file: &str, line: u32, function: &str) -> u32 {
        let source = Source {
            file: self.intern(file),
            line,
            function: self.intern(function),
        };
        self.sources.push(source);
        self.sources.len() as u32
    }

    fn intern(&mut self, text: &str) -> Name {
        let name = self.tables.intern_name(text);
        if name.index() > self.names.len() {
            self.names.push(name);
        }
        name
    }
}

/// One worker's tables. It copies the session's names in order, so a [`Name`], and with it an
/// [`Event`], means the same to every worker.
#[derive(Default)]
pub struct Interner {
    pub tables: Tables,
    ids: FxHashMap<Key, EventId>,
    /// By event: the delta of the extension that adds just that event, as most steps do.
    extensions: Vec<Option<DeltaId>>,
    names: Vec<Name>,
    sources: Vec<Source>,
}

impl Interner {
    #[inline]
    pub fn event(&mut self, session: &Session, record: &EventRecord) -> Result<EventId, Error> {
        match self.ids.get(&key(record)) {
            Some(&id) => Ok(id),
            None => self.define(session, record),
        }
    }

    #[inline(always)]
    pub fn extension(&mut self, event: EventId) -> DeltaId {
        match self.extensions.get(event.index()) {
            Some(&Some(delta)) => delta,
            _ => self.define_extension(event),
        }
    }

    #[cold]
    fn define_extension(&mut self, event: EventId) -> DeltaId {
        let delta = Delta::new(StepKind::Extension, self.tables.event(event).pos);
        let delta = self.tables.intern_delta(&Delta {
            changes: vec![Change::Put(event)],
            ..delta
        });
        self.extensions.resize(self.tables.events().len(), None);
        *self.extensions[event.index()].insert(delta)
    }

    pub fn name(&mut self, session: &Session, id: u64) -> Result<Name, Error> {
        if id > self.names.len() as u64 {
            self.catch_up(session);
        }
        entry(&self.names, id)
    }

    pub fn catch_up(&mut self, session: &Session) {
        let shared = session.vocabulary();
        for &name in &shared.names[self.names.len()..] {
            self.names
                .push(self.tables.intern_name(shared.tables.name(name)));
        }
        self.sources
            .extend_from_slice(&shared.sources[self.sources.len()..]);
    }

    #[cold]
    fn define(&mut self, session: &Session, record: &EventRecord) -> Result<EventId, Error> {
        if record.source as usize > self.sources.len() {
            self.catch_up(session);
        }
        let event = Event {
            pos: record.pos,
            kind: record.kind,
            ordering: record.ordering,
            location: self.name(session, record.location.into())?,
            object: self.name(session, record.object.into())?,
            value: match record.value_kind {
                ValueKind::None => Value::None,
                ValueKind::Signed => Value::number(record.value as i64),
                ValueKind::Unsigned => Value::Unsigned(record.value),
                ValueKind::Pointer => Value::Pointer(self.name(session, record.value)?),
            },
            link: link(record.link_kind, record.link),
            source: entry(&self.sources, record.source.into())?,
            spelling: self.name(session, record.spelling.into())?,
        };
        let id = self.tables.intern_event(event);
        self.tables.check_limits()?;
        self.ids.insert(key(record), id);
        Ok(id)
    }
}

/// A record as six words, which hash and compare faster than its thirteen fields.
type Key = (u64, u64, u64, u64, u64, u64);

#[inline(always)]
fn key(record: &EventRecord) -> Key {
    let word = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    let kinds = [
        record.kind as u8,
        record.ordering as u8,
        record.link_kind as u8,
        record.value_kind as u8,
    ];
    (
        record.value,
        word(record.pos.thread, record.pos.index),
        word(record.link.thread, record.link.index),
        word(record.location, record.object),
        word(record.source, record.spelling),
        u32::from_le_bytes(kinds).into(),
    )
}

pub fn link(kind: LinkKind, pos: Pos) -> Link {
    match kind {
        LinkKind::None => Link::None,
        LinkKind::Init => Link::Init,
        LinkKind::Event => Link::Event(pos),
    }
}

fn entry<T: Copy + Default>(table: &[T], id: u64) -> Result<T, Error> {
    let Some(index) = id.checked_sub(1) else {
        return Ok(T::default());
    };
    let found = table.get(index as usize).copied();
    found.ok_or_else(|| {
        Error::Content(format!(
            "the host used the id {id}, which it was never given"
        ))
    })
}

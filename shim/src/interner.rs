//! Turns a worker's packed events and changes into interned events and deltas.

use crate::mirror::Change;
use crate::vocabulary::Vocabulary;
use crate::{PackedEvent, Session};
use rustc_hash::FxHashMap;
use trace::file::wire::{pack_link, pack_pos};
use trace::{
    Delta, DeltaId, Error, Event, EventId, Kind, Link, LinkKind, Pos, Source, StackId, StepKind,
    Tables, Value, ValueKind,
};
use xxhash_rust::xxh3::xxh3_128;

/// All that is said of a step apart from its changes to the graph.
#[derive(Clone, Copy)]
pub struct Heading {
    pub kind: StepKind,
    /// The session's id of the name.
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

    #[inline(always)]
    fn kind_and_cause(self) -> u64 {
        pack_link(self.cause) << 8 | self.kind as u64
    }
}

/// One worker's tables, and what it has looked up in them.
#[derive(Default)]
pub struct Interner {
    pub tables: Tables,
    events: FxHashMap<PackedEvent, EventId>,
    /// By the session's id for the same stack.
    stacks: FxHashMap<StackId, StackId>,
    /// The steps that add their event and change no other, as most do.
    additions: FxHashMap<(PackedEvent, u64), DeltaId>,
    /// Any other step, by a 128-bit hash of `key`, the words of its heading and its changes.
    deltas: FxHashMap<[u64; 2], DeltaId>,
    key: Vec<u64>,
    lookup_bytes: usize,
}

impl Interner {
    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        self.tables.bytes() + self.lookup_bytes
    }

    /// A quicker way to the delta of a step that only adds one event. Its `kind_name` must be 0.
    #[inline(always)]
    pub fn addition(
        &mut self,
        session: &Session,
        heading: Heading,
        packed: PackedEvent,
    ) -> Result<DeltaId, Error> {
        match self.additions.get(&(packed, heading.kind_and_cause())) {
            Some(&delta) => Ok(delta),
            None => self.define_addition(session, heading, packed),
        }
    }

    #[inline(never)]
    pub fn delta(
        &mut self,
        session: &Session,
        heading: Heading,
        changes: impl Iterator<Item = Change>,
    ) -> Result<DeltaId, Error> {
        let event_and_name =
            u64::from(pack_pos(heading.event)) | u64::from(heading.kind_name) << 32;
        let key = &mut self.key;
        key.clear();
        key.extend([event_and_name, heading.kind_and_cause()]);
        let mut latest = None;
        for change in changes.filter(|&change| latest.replace(change) != Some(change)) {
            key.push(change.0);
        }
        let digest = bytemuck::cast(xxh3_128(bytemuck::cast_slice(key)));
        if let Some(&delta) = self.deltas.get::<[u64; 2]>(&digest) {
            return Ok(delta);
        }
        let key = std::mem::take(key);
        let delta = self.define_delta(session, heading, &key[2..])?;
        self.key = key;
        self.lookup_bytes += 48;
        self.deltas.insert(digest, delta);
        Ok(delta)
    }

    pub fn event(&mut self, session: &Session, packed: PackedEvent) -> Result<EventId, Error> {
        if let Some(&id) = self.events.get(&packed) {
            return Ok(id);
        }
        let id = self.define_event(&session.vocabulary(), packed)?;
        self.lookup_bytes += 32;
        self.events.insert(packed, id);
        Ok(id)
    }

    pub fn events(
        &mut self,
        session: &Session,
        graph: &[PackedEvent],
    ) -> Result<Vec<EventId>, Error> {
        let mut events = Vec::with_capacity(graph.len());
        for &packed in graph {
            events.push(self.event(session, packed)?);
        }
        Ok(events)
    }

    #[cold]
    fn define_addition(
        &mut self,
        session: &Session,
        heading: Heading,
        packed: PackedEvent,
    ) -> Result<DeltaId, Error> {
        let delta = self.define_delta(session, heading, &[Change::put(packed).0])?;
        self.lookup_bytes += 48;
        self.additions
            .insert((packed, heading.kind_and_cause()), delta);
        Ok(delta)
    }

    #[cold]
    fn define_delta(
        &mut self,
        session: &Session,
        heading: Heading,
        words: &[u64],
    ) -> Result<DeltaId, Error> {
        let mut changes = Vec::with_capacity(words.len());
        for &word in words {
            changes.push(Change(word).unpack(|packed| self.event(session, packed))?);
        }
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
        Ok(match id {
            0 => trace::Name::EMPTY,
            _ => self.tables.intern_name(shared.text(id)?),
        })
    }

    /// Our id for a stack of the session's. Only the frames that we lack are copied.
    pub fn stack(&mut self, shared: &Vocabulary, stack: StackId) -> StackId {
        let missing = shared.tables.stack_and_callers(stack);
        let missing: Vec<_> = missing
            .take_while(|id| !self.stacks.contains_key(id))
            .collect();
        let ours = |this: &Self, id| this.stacks.get(&id).copied().unwrap_or(StackId::EMPTY);
        for &id in missing.iter().rev() {
            let mut frame = shared.tables.frame(id);
            for name in [&mut frame.file, &mut frame.function] {
                *name = self.tables.intern_name(shared.tables.name(*name));
            }
            let caller = ours(self, shared.tables.caller(id));
            self.stacks
                .insert(id, self.tables.intern_stack(caller, frame));
        }
        ours(self, stack)
    }

    fn define_event(&mut self, shared: &Vocabulary, packed: PackedEvent) -> Result<EventId, Error> {
        let record = shared.resolve(packed)?;
        let mut provenance = shared.source(record.source)?;
        provenance.stack = self.stack(shared, provenance.stack);
        let event = Event {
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
            source: Source::default(),
            spelling: self.name(shared, record.spelling.into())?,
        };
        // The write of a compare-exchange has the source of its read.
        provenance
            .failure_ordering
            .take_if(|_| event.kind != Kind::CasRead);
        Ok(self.tables.intern_event_at(event, provenance))
    }
}

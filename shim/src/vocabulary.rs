//! The names, sources and shapes of a session, whose ids mean the same to every worker.

use crate::PackedEvent;
use crate::packed_event::MAX_SHAPES;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use trace::{
    Error, EventRecord, Facts, Frame, Kind, LinkKind, Name, Ordering, Pos, Provenance, SpinLoop,
    Tables, ValueKind,
};

const FIRST_SHAPE: u32 = PackedEvent::AS_RECORDED + 1;

/// A frame, as a host gives it to [`Session::frame`](crate::Session::frame).
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct FrameRecord<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
    pub function: &'a str,
    pub facts: Facts,
    /// If the frame is a compare-exchange itself, the order that it has when it fails.
    pub failure_ordering: Option<Ordering>,
    /// For the whole stack, and not this frame alone.
    pub spin_loop: SpinLoop,
    /// See [`Provenance::loop_carries_value`].
    pub loop_carries_value: bool,
}

impl<'a> FrameRecord<'a> {
    pub fn new(file: &'a str, line: u32, column: u32, function: &'a str) -> Self {
        Self {
            file,
            line,
            column,
            function,
            ..Self::default()
        }
    }
}

/// Id 0 of a name or a source means none.
#[derive(Default)]
pub struct Vocabulary {
    pub tables: Tables,
    names: Vec<Name>,
    sources: IndexSet<Provenance, FxBuildHasher>,
    shapes: IndexSet<EventRecord, FxBuildHasher>,
    /// For each location, a made-up shape that stands for its initial write, which is first in coherence.
    origins: FxHashMap<u32, u32>,
}

impl Vocabulary {
    /// Grows with each new name, source or shape.
    #[cfg(feature = "bridge")]
    pub fn entries(&self) -> usize {
        self.names.len() + self.sources.len() + self.shapes.len()
    }

    pub fn name(&mut self, text: &str) -> u32 {
        self.intern(text).index() as u32
    }

    pub fn given_name(&self, id: u64) -> Result<Name, Error> {
        let Some(index) = id.checked_sub(1) else {
            return Ok(Name::EMPTY);
        };
        let name = self.names.get(index as usize).copied();
        name.ok_or_else(|| never_given(id))
    }

    pub fn frame(&mut self, caller: u32, record: FrameRecord) -> Result<u32, Error> {
        let (file, function) = (self.intern(record.file), self.intern(record.function));
        let frame = Frame::new(file, record.line, record.column, function).with_facts(record.facts);
        let stack = self.tables.intern_stack(self.source(caller)?.stack, frame);
        let mut source = Provenance::from(stack);
        source.failure_ordering = record.failure_ordering;
        source.spin_loop = record.spin_loop;
        source.loop_carries_value = record.loop_carries_value;
        Ok(self.sources.insert_full(source).0 as u32 + 1)
    }

    pub fn source(&self, id: u32) -> Result<Provenance, Error> {
        let Some(index) = id.checked_sub(1) else {
            return Ok(Provenance::default());
        };
        let source = self.sources.get_index(index as usize).copied();
        source.ok_or_else(|| never_given(id.into()))
    }

    pub fn shape(&mut self, record: &EventRecord) -> Result<u32, Error> {
        if record.kind.is_write() && !self.origins.contains_key(&record.location) {
            let origin = self.shape(&EventRecord {
                pos: Pos::new(0, 0),
                kind: Kind::Other,
                link_kind: LinkKind::None,
                value_kind: ValueKind::None,
                ..*record
            })?;
            self.origins.insert(record.location, origin);
        }
        let shape = self.shapes.insert_full(*record).0 + FIRST_SHAPE as usize;
        if shape >= MAX_SHAPES {
            return Err(Error::Content(format!(
                "the run is past the limit of {MAX_SHAPES} different events"
            )));
        }
        Ok(shape as u32)
    }

    pub fn record(&self, shape: u32) -> Result<&EventRecord, Error> {
        let index = shape.checked_sub(FIRST_SHAPE);
        let record = index.and_then(|index| self.shapes.get_index(index as usize));
        record.ok_or_else(|| never_given(shape.into()))
    }

    /// The shape of the initial write to a write's location; 0 for another event.
    pub fn origin(&self, record: &EventRecord) -> u32 {
        let origin = self.origins.get(&record.location);
        *origin.filter(|_| record.kind.is_write()).unwrap_or(&0)
    }

    /// The whole event that a packed event stands for.
    pub fn resolve(&self, packed: PackedEvent) -> Result<EventRecord, Error> {
        let mut record = *self.record(packed.shape())?;
        let is_read = record.kind.is_read();
        if packed.link() == PackedEvent::AS_RECORDED || !(is_read || record.kind.is_write()) {
            return Ok(record);
        }
        let (mut value_kind, mut value) = (ValueKind::None, 0);
        record.link_kind = LinkKind::None;
        if packed.link() != PackedEvent::UNLINKED {
            let write = self.record(packed.link())?;
            (record.link_kind, record.link) = (LinkKind::Event, write.pos);
            (value_kind, value) = (write.value_kind, write.value);
        }
        if is_read {
            (record.value_kind, record.value) = (value_kind, value);
        }
        Ok(record)
    }

    fn intern(&mut self, text: &str) -> Name {
        let name = self.tables.intern_name(text);
        if name.index() > self.names.len() {
            self.names.push(name);
        }
        name
    }
}

fn never_given(id: u64) -> Error {
    Error::Content(format!(
        "the host used the id {id}, which it was never given"
    ))
}

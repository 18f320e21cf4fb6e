//! The names, sources and shapes of a session, whose ids mean the same to every worker.

use crate::PackedEvent;
use crate::packed_event::MAX_SHAPES;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use string_interner::{DefaultStringInterner, DefaultSymbol, Symbol};
use trace::{
    Error, EventRecord, Facts, Frame, LinkKind, Ordering, Provenance, SpinLoop, Tables, ValueKind,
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
    /// Only for stacks.
    pub tables: Tables,
    /// In one buffer. A block for each would lie between the host's own, and slow its passes over them.
    names: DefaultStringInterner,
    sources: IndexSet<Provenance, FxBuildHasher>,
    shapes: IndexSet<EventRecord, FxBuildHasher>,
}

impl Vocabulary {
    /// Grows with each new name, source or shape.
    #[cfg(feature = "bridge")]
    pub fn entries(&self) -> usize {
        self.names.len() + self.sources.len() + self.shapes.len()
    }

    pub fn name(&mut self, text: &str) -> u32 {
        match text {
            "" => 0,
            _ => self.names.get_or_intern(text).to_usize() as u32 + 1,
        }
    }

    pub fn text(&self, id: u64) -> Result<&str, Error> {
        let Some(index) = id.checked_sub(1) else {
            return Ok("");
        };
        let symbol = DefaultSymbol::try_from_usize(index as usize).filter(|_| id < 1 << 32);
        let text = symbol.and_then(|symbol| self.names.resolve(symbol));
        text.ok_or_else(|| never_given(id))
    }

    pub fn frame(&mut self, caller: u32, record: FrameRecord) -> Result<u32, Error> {
        let [file, function] =
            [record.file, record.function].map(|text| self.tables.intern_name(text));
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
}

fn never_given(id: u64) -> Error {
    Error::Content(format!(
        "the host used the id {id}, which it was never given"
    ))
}

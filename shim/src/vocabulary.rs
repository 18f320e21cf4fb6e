//! The names, sources and shapes of a session, whose ids mean the same to every worker.

use crate::Cell;
use crate::cell::MAX_SHAPES;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use trace::{Error, EventRecord, Kind, LinkKind, Name, Pos, Source, Tables, ValueKind};

const FIRST_SHAPE: u32 = Cell::AS_RECORDED + 1;

/// Id 0 of a name or a source means none.
#[derive(Default)]
pub struct Vocabulary {
    pub tables: Tables,
    pub names: Vec<Name>,
    pub sources: Vec<Source>,
    shapes: IndexSet<EventRecord, FxBuildHasher>,
    /// By location: a shape that stands for its part of INIT, where its coherence starts.
    origins: FxHashMap<u32, u32>,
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

    /// 0, unless the record is a write's.
    pub fn origin(&self, record: &EventRecord) -> u32 {
        let origin = self.origins.get(&record.location);
        *origin.filter(|_| record.kind.is_write()).unwrap_or(&0)
    }

    /// The whole event that a cell stands for.
    pub fn resolve(&self, cell: Cell) -> Result<EventRecord, Error> {
        let mut record = *self.record(cell.shape())?;
        let is_read = record.kind.is_read();
        if cell.link() == Cell::AS_RECORDED || !(is_read || record.kind.is_write()) {
            return Ok(record);
        }
        let (mut value_kind, mut value) = (ValueKind::None, 0);
        record.link_kind = LinkKind::None;
        if cell.link() != Cell::UNLINKED {
            let write = self.record(cell.link())?;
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

pub fn never_given(id: u64) -> Error {
    Error::Content(format!(
        "the host used the id {id}, which it was never given"
    ))
}

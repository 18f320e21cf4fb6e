//! Writes one worker's steps as the fields of `Chunk` messages.

use super::wire::{CUT, PUT, REMOVE, pack_link, pack_pos, pack_tie};
use crate::{
    Change, DeltaId, EventId, Leaf, Name, Report, Source, StackId, StepKind, Tables, Value,
};
use prost::Message;
use proto::latest::{self, Chunk};
use std::io;

/// How many steps a writer lets pass between restarts.
pub const RESTART_STEPS: u64 = 1 << 20;

/// A restart writes the whole path from the root again. A deeper path might not fit in one frame.
pub const MAX_RESTART_DEPTH: usize = 500_000;

/// Definitions past this size go to the sink without waiting for their step.
const SPILL_BYTES: usize = 64 << 10;

/// Gathers fields into chunks.
pub trait ChunkSink {
    /// Takes whole fields, which must stay in one chunk.
    fn append(&mut self, fields: &[u8]) -> io::Result<()>;
    fn end_chunk(&mut self) -> io::Result<()>;
}

/// Where a worker's path begins: the root, or the step that a task was handed over at.
#[derive(Debug, Clone, Default)]
pub struct Base {
    pub worker: u32,
    pub step: u64,
    pub events: Vec<EventId>,
}

/// Gives the entries of one table their numbers in the file, in the order of their first use.
#[derive(Default)]
struct Defined {
    /// The file's number plus one, by the table's index.
    numbers: Vec<u32>,
    count: u32,
}

impl Defined {
    #[inline]
    fn get(&self, index: usize) -> Option<u32> {
        self.numbers.get(index)?.checked_sub(1)
    }

    fn add(&mut self, index: usize) -> u32 {
        self.numbers.resize(self.numbers.len().max(index + 1), 0);
        self.count += 1;
        self.numbers[index] = self.count;
        self.count - 1
    }
}

/// Records reach the sink at [`commit`](Self::commit), so a step and its end are kept or lost together.
pub struct Encoder<S> {
    pub sink: S,
    fields: Vec<u8>,
    names: Defined,
    stacks: Defined,
    events: Defined,
    deltas: Defined,
    last_ended: u64,
}

impl<S: ChunkSink> Encoder<S> {
    pub fn new(sink: S) -> Self {
        let (names, stacks, events, deltas) = Default::default();
        Self {
            sink,
            fields: Vec::new(),
            names,
            stacks,
            events,
            deltas,
            last_ended: 0,
        }
    }

    #[inline(always)]
    pub fn commit(&mut self) -> io::Result<()> {
        let result = self.sink.append(&self.fields);
        self.fields.clear();
        result
    }

    /// Begins a chunk that needs no earlier one. An [`anchor`](Self::anchor) must follow.
    pub fn restart(&mut self) -> io::Result<()> {
        self.commit()?;
        self.sink.end_chunk()?;
        (self.names, self.stacks, self.events, self.deltas) = Default::default();
        self.last_ended = 0;
        self.push(Chunk {
            restart: true,
            ..Chunk::default()
        });
        Ok(())
    }

    /// States the path, from `base` down to the parent of `next_step`.
    pub fn anchor(
        &mut self,
        tables: &Tables,
        next_step: u64,
        base: &Base,
        path: impl Iterator<Item = (u64, DeltaId)>,
    ) -> io::Result<()> {
        let mut anchor = proto::Anchor {
            next_step,
            base_worker: base.worker,
            base_step: base.step,
            base_events: Vec::with_capacity(base.events.len()),
            ..Default::default()
        };
        for &event in &base.events {
            anchor.base_events.push(self.event(tables, event)?);
        }
        let mut previous = 0;
        for (step, delta) in path {
            anchor
                .path_gaps
                .push(step - std::mem::replace(&mut previous, step));
            anchor.path_deltas.push(self.delta(tables, delta)?);
        }
        self.push(Chunk {
            anchors: vec![anchor],
            ..Chunk::default()
        });
        Ok(())
    }

    /// Goes up `backtrack` steps from the latest one, and adds a child there.
    #[inline(always)]
    pub fn step(&mut self, tables: &Tables, delta: DeltaId, backtrack: u64) -> io::Result<()> {
        let entry = u64::from(self.delta(tables, delta)?) << 1 | u64::from(backtrack > 0);
        self.push_number(1, entry);
        if backtrack > 0 {
            self.push_number(2, backtrack);
        }
        Ok(())
    }

    #[inline]
    pub fn end(&mut self, step: u64, leaf: Leaf) {
        let gap = step - std::mem::replace(&mut self.last_ended, step);
        self.push_number(3, gap << 8 | u64::from(leaf.pack()));
    }

    pub fn check(&mut self, step: u64, hash: u64) {
        self.push(Chunk {
            checks: vec![proto::Check { step, hash }],
            ..Chunk::default()
        });
    }

    pub fn supersede(&mut self, step: u64) {
        self.push(Chunk {
            superseded: vec![step],
            ..Chunk::default()
        });
    }

    pub fn mark_as_sample(&mut self) {
        self.push(Chunk {
            sample: true,
            ..Chunk::default()
        });
    }

    pub fn report(&mut self, step: u64, report: &Report) {
        self.push_report(step, report, 0);
    }

    /// For an error that has no event of its own, and arose at `stack`.
    pub fn report_at(
        &mut self,
        tables: &Tables,
        step: u64,
        report: &Report,
        stack: StackId,
    ) -> io::Result<()> {
        let mut report = report.clone();
        report.point_at_site(tables, stack);
        let stack = self.stack(tables, stack)?;
        self.push_report(step, &report, stack);
        Ok(())
    }

    fn push_report(&mut self, step: u64, report: &Report, stack: u32) {
        let (file, line) = report.line.clone().unwrap_or_default();
        let report = latest::Report {
            step,
            error: report.is_error,
            kind: report.kind.clone(),
            message: report.message.clone(),
            event: report.event.map(pack_pos),
            conflicting: report.conflicting.map(pack_pos),
            file,
            line,
            stack,
        };
        self.push(Chunk {
            reports: vec![report],
            ..Chunk::default()
        });
    }

    /// A varint field. It is written at every step, where prost's encoder is not inlined.
    #[inline(always)]
    fn push_number(&mut self, field: u8, mut number: u64) {
        // Whether such a number takes one byte or two is hard to predict, so there is no branch on it.
        if number < 1 << 14 {
            let is_long = u8::from(number >= 0x80);
            let end = self.fields.len() + 2 + usize::from(is_long);
            self.fields.extend_from_slice(&[
                field << 3,
                number as u8 | is_long << 7,
                (number >> 7) as u8,
                0,
            ]);
            return self.fields.truncate(end);
        }
        self.fields.push(field << 3);
        while number >= 0x80 {
            self.fields.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.fields.push(number as u8);
    }

    /// Protobuf merges messages that follow each other, so a field can be appended on its own.
    fn push(&mut self, fragment: Chunk) {
        self.fields.extend(fragment.encode_to_vec());
    }

    #[inline]
    fn delta(&mut self, tables: &Tables, id: DeltaId) -> io::Result<u32> {
        self.deltas
            .get(id.index())
            .map_or_else(|| self.define_delta(tables, id), Ok)
    }

    #[cold]
    fn define_delta(&mut self, tables: &Tables, id: DeltaId) -> io::Result<u32> {
        let delta = tables.delta(id);
        let changes = delta.changes.iter().map(|&change| {
            let (operand, operation) = match change {
                Change::Put(event) => (self.event(tables, event)?, PUT),
                Change::Remove(pos) => (pack_pos(pos), REMOVE),
                Change::Cut(pos) => (pack_pos(pos), CUT),
            };
            Ok(u64::from(operand) << 2 | operation)
        });
        let message = proto::Delta {
            changes: changes.collect::<io::Result<_>>()?,
            kind: delta.kind as u32,
            event: pack_pos(delta.event),
            cause: pack_link(delta.cause),
            kind_name: match delta.kind {
                StepKind::OtherRevisit => self.name(tables, delta.kind_name),
                _ => 0,
            },
        };
        prost::encoding::message::encode(4, &message, &mut self.fields);
        self.spill()?;
        Ok(self.deltas.add(id.index()))
    }

    fn event(&mut self, tables: &Tables, id: EventId) -> io::Result<u32> {
        if let Some(number) = self.events.get(id.index()) {
            return Ok(number);
        }
        use latest::event::Value as Wire;
        let event = tables.event(id);
        let Source {
            file,
            line,
            function,
        } = event.source;
        let stack = tables.stack(id);
        // A stack that says no more than the event's own file, line and function is left out.
        let stack = match tables.frames(stack).eq([event.source.into()]) {
            true => 0,
            false => self.stack(tables, stack)?,
        };
        let spin_loop = tables.spin_loop(id).numbers();
        let mut name = |name| self.name(tables, name);
        let message = latest::Event {
            position: pack_pos(event.pos),
            kind: event.kind as u32,
            spelling: name(event.spelling),
            ordering: event.ordering as u32,
            link: pack_link(event.link),
            location: name(event.location),
            object: name(event.object),
            value: match event.value {
                Value::None => None,
                Value::Negative(number) => Some(Wire::Signed(number)),
                Value::Unsigned(number) => Some(Wire::Unsigned(number)),
                Value::Pointer(target) => Some(Wire::Pointer(name(target))),
            },
            file: name(file),
            function: name(function),
            line,
            role: event.kind.role() as u32,
            stack,
            failure_ordering: tables.failure_ordering(id).map_or(0, |order| order as u32),
            spin_loop: spin_loop.map(|(id, _)| id),
            loop_carries_value: tables.provenance(id).loop_carries_value,
            spin_depth: spin_loop.map_or(0, |(_, depth)| depth),
            operation: tables.operation(id).map(|operation| latest::Operation {
                explorer: name(operation.explorer),
                role: operation.role as u32,
                detail: name(operation.detail),
                arguments: name(operation.arguments),
                choice: operation.is_choice,
                seen: operation.seen,
                issued: operation.issued.unwrap_or(0),
                ties: operation.ties.iter().copied().map(pack_tie).collect(),
                awaits: operation.awaits.clone(),
            }),
        };
        prost::encoding::message::encode(5, &message, &mut self.fields);
        self.spill()?;
        Ok(self.events.add(id.index()))
    }

    /// Defines the frames that the file lacks, outermost first.
    fn stack(&mut self, tables: &Tables, stack: StackId) -> io::Result<u32> {
        let number = |this: &Self, id: StackId| this.stacks.get(id.index()).map_or(0, |n| n + 1);
        let missing = tables.stack_and_callers(stack);
        let missing: Vec<_> = missing.take_while(|&id| number(self, id) == 0).collect();
        for &id in missing.iter().rev() {
            let frame = tables.frame(id);
            let message = latest::Frame {
                caller: number(self, tables.caller(id)),
                file: self.name(tables, frame.file),
                function: self.name(tables, frame.function),
                line: frame.line,
                column: frame.column,
                facts: frame.facts.bits(),
            };
            prost::encoding::message::encode(15, &message, &mut self.fields);
            self.stacks.add(id.index());
            self.spill()?;
        }
        Ok(number(self, stack))
    }

    fn name(&mut self, tables: &Tables, name: Name) -> u32 {
        if name == Name::EMPTY {
            return 0;
        }
        1 + self.names.get(name.index()).unwrap_or_else(|| {
            prost::encoding::string::encode(6, &tables.name(name).into(), &mut self.fields);
            self.names.add(name.index())
        })
    }

    fn spill(&mut self) -> io::Result<()> {
        if self.fields.len() > SPILL_BYTES {
            self.commit()
        } else {
            Ok(())
        }
    }
}

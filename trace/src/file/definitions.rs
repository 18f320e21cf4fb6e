//! One worker's tables in the file, mapped to the reader's own.

use super::chunk::{Entries, Table};
use super::wire::{CUT, PUT, REMOVE, unpack_link, unpack_pos, unpack_tie};
use crate::{
    Change, Delta, DeltaId, Error, Event, EventId, Facts, Frame, Kind, Link, Name, Operation,
    OperationRole, Ordering, Provenance, Source, SpinLoop, StackId, StepKind, Tables, Value,
};
use prost::Message;
use proto::latest;
use std::sync::Arc;

/// A chunk may define thousands of events and deltas for the one step that is wanted of it, so
/// those are decoded when they are first used.
#[derive(Debug, Default)]
pub struct Definitions {
    names: Vec<Name>,
    stacks: Vec<StackId>,
    events: Vec<Option<EventId>>,
    deltas: Vec<Option<DeltaId>>,
    /// With the numbers of the first event and the first delta of each.
    chunks: Vec<(Arc<Entries>, usize, usize)>,
}

impl Definitions {
    /// Every call must be given the same tables.
    pub fn extend(&mut self, tables: &mut Tables, entries: Arc<Entries>) -> Result<(), Error> {
        let all = |table| {
            (0..entries.count(table)).map({
                let entries = &entries;
                move |index| entries.get(table, index)
            })
        };
        for name in all(Table::Names) {
            let name =
                str::from_utf8(name).map_err(|_| Error::Content("a name is not UTF-8".into()))?;
            self.names.push(tables.intern_name(name));
        }
        for message in all(Table::Frames) {
            let message: latest::Frame = decode(message)?;
            let (caller, frame) = (self.stack(message.caller)?, self.decode_frame(&message)?);
            self.stacks.push(tables.intern_stack(caller, frame));
        }
        let (events, deltas) = (self.events.len(), self.deltas.len());
        self.events
            .resize(events + entries.count(Table::Events), None);
        self.deltas
            .resize(deltas + entries.count(Table::Deltas), None);
        self.chunks.push((entries, events, deltas));
        Ok(())
    }

    pub fn event_count(&self) -> u64 {
        self.events.len() as u64
    }

    pub fn has_delta(&self, number: u32) -> bool {
        (number as usize) < self.deltas.len()
    }

    /// Appends the id of each of these deltas.
    pub fn deltas(
        &mut self,
        tables: &mut Tables,
        numbers: &[u32],
        ids: &mut Vec<DeltaId>,
    ) -> Result<(), Error> {
        let start = ids.len();
        ids.resize(start + numbers.len(), DeltaId::default());
        for (id, &number) in ids[start..].iter_mut().zip(numbers) {
            *id = match self.deltas.get(number as usize) {
                Some(&Some(known)) => known,
                Some(None) => self.intern_delta(tables, number as usize)?,
                None => return Err(Error::undefined("delta", number.into())),
            };
        }
        Ok(())
    }

    pub fn event(&mut self, tables: &mut Tables, number: u64) -> Result<EventId, Error> {
        look_up(&self.events, number, "event")?
            .map_or_else(|| self.intern_event(tables, number as usize), Ok)
    }

    #[cold]
    fn intern_delta(&mut self, tables: &mut Tables, number: usize) -> Result<DeltaId, Error> {
        let (entries, _, first) =
            &self.chunks[self.chunks.partition_point(|chunk| chunk.2 <= number) - 1];
        let message = decode(entries.get(Table::Deltas, number - first))?;
        let delta = self.decode_delta(tables, &message)?;
        Ok(*self.deltas[number].insert(tables.intern_delta(&delta)))
    }

    fn intern_event(&mut self, tables: &mut Tables, number: usize) -> Result<EventId, Error> {
        let (entries, first, _) =
            &self.chunks[self.chunks.partition_point(|chunk| chunk.1 <= number) - 1];
        let message: latest::Event = decode(entries.get(Table::Events, number - first))?;
        let event = self.decode_event(&message)?;
        let stack = match message.stack {
            0 => tables.intern_lone_frame(event.source),
            number => self.stack(number)?,
        };
        let provenance = Provenance {
            stack,
            failure_ordering: Some(ordering(message.failure_ordering)?)
                .filter(|&ordering| ordering != Ordering::NotAtomic),
            spin_loop: message.spin_loop.map_or(SpinLoop::Unknown, |id| {
                SpinLoop::from_numbers(id, message.spin_depth)
            }),
            loop_carries_value: message.loop_carries_value,
            operation: 0,
        };
        let operation = message.operation.as_ref();
        let operation = operation.map(|message| self.decode_operation(message));
        let provenance = tables.with_operation(provenance, operation.transpose()?);
        let id = tables.intern_event_at(event, provenance);
        tables.check_limits()?;
        Ok(*self.events[number].insert(id))
    }

    fn name(&self, number: u32) -> Result<Name, Error> {
        number.checked_sub(1).map_or(Ok(Name::EMPTY), |index| {
            look_up(&self.names, index.into(), "name")
        })
    }

    pub fn stack(&self, number: u32) -> Result<StackId, Error> {
        number.checked_sub(1).map_or(Ok(StackId::EMPTY), |index| {
            look_up(&self.stacks, index.into(), "frame")
        })
    }

    fn decode_frame(&self, message: &latest::Frame) -> Result<Frame, Error> {
        Ok(Frame {
            file: self.name(message.file)?,
            line: message.line,
            column: message.column,
            function: self.name(message.function)?,
            facts: Facts::from_bits_retain(message.facts),
        })
    }

    fn decode_event(&self, message: &latest::Event) -> Result<Event, Error> {
        use latest::event::Value as Wire;
        let by_role =
            [Kind::Other, Kind::Read, Kind::Write, Kind::Fence].get(message.role as usize);
        Ok(Event {
            pos: unpack_pos(message.position),
            kind: known(message.kind, Kind::from_repr)
                .or(by_role.copied())
                .unwrap_or(Kind::Other),
            ordering: ordering(message.ordering)?,
            location: self.name(message.location)?,
            object: self.name(message.object)?,
            value: match message.value {
                None => Value::None,
                Some(Wire::Signed(number)) => Value::number(number),
                Some(Wire::Unsigned(number)) => Value::Unsigned(number),
                Some(Wire::Pointer(target)) => Value::Pointer(self.name(target)?),
            },
            link: link(message.link)?,
            source: Source {
                file: self.name(message.file)?,
                line: message.line,
                function: self.name(message.function)?,
            },
            spelling: self.name(message.spelling)?,
        })
    }

    fn decode_operation(&self, message: &latest::Operation) -> Result<Operation, Error> {
        Ok(Operation {
            explorer: self.name(message.explorer)?,
            role: known(message.role, OperationRole::from_repr).unwrap_or_default(),
            detail: self.name(message.detail)?,
            arguments: self.name(message.arguments)?,
            is_choice: message.choice,
            seen: message.seen,
            issued: Some(message.issued).filter(|&place| place > 0),
            ties: message
                .ties
                .iter()
                .copied()
                .filter_map(unpack_tie)
                .collect(),
            awaits: message.awaits.clone(),
        })
    }

    fn decode_delta(
        &mut self,
        tables: &mut Tables,
        message: &proto::Delta,
    ) -> Result<Delta, Error> {
        let changes =
            message
                .changes
                .iter()
                .map(|&change| match (change & 3, u32::try_from(change >> 2)) {
                    (PUT, Ok(event)) => self.event(tables, event.into()).map(Change::Put),
                    (REMOVE, Ok(pos)) => Ok(Change::Remove(unpack_pos(pos))),
                    (CUT, Ok(pos)) => Ok(Change::Cut(unpack_pos(pos))),
                    _ => Err(Error::undefined("change", change)),
                });
        let changes = changes.collect::<Result<_, _>>()?;
        Ok(Delta {
            kind: known(message.kind, StepKind::from_repr).unwrap_or(StepKind::OtherRevisit),
            kind_name: self.name(message.kind_name)?,
            event: unpack_pos(message.event),
            cause: link(message.cause)?,
            changes,
        })
    }
}

fn known<T>(number: u32, from_repr: fn(u8) -> Option<T>) -> Option<T> {
    number.try_into().ok().and_then(from_repr)
}

fn ordering(number: u32) -> Result<Ordering, Error> {
    known(number, Ordering::from_repr).ok_or_else(|| Error::undefined("ordering", number.into()))
}

fn link(number: u64) -> Result<Link, Error> {
    unpack_link(number).ok_or_else(|| Error::undefined("link", number))
}

#[inline]
fn look_up<T: Copy>(table: &[T], number: u64, what: &str) -> Result<T, Error> {
    let item = usize::try_from(number)
        .ok()
        .and_then(|index| table.get(index));
    item.copied().ok_or_else(|| Error::undefined(what, number))
}

fn decode<T: Message + Default>(message: &[u8]) -> Result<T, Error> {
    T::decode(message).map_err(|error| Error::Content(error.to_string()))
}

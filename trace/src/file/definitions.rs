//! One worker's tables in the file, mapped to the reader's own.

use super::wire::{CUT, PUT, REMOVE, unpack_link, unpack_pos, unpack_tie};
use crate::{
    Change, Delta, DeltaId, Error, Event, EventId, Facts, Frame, Kind, Link, Name, Operation,
    OperationRole, Ordering, Provenance, Source, SpinLoop, StackId, StepKind, Tables, Value,
};
use proto::latest;

#[derive(Debug, Default)]
pub struct Definitions {
    names: Vec<Name>,
    stacks: Vec<StackId>,
    events: Vec<EventId>,
    deltas: Vec<DeltaId>,
}

impl Definitions {
    pub fn extend(&mut self, tables: &mut Tables, chunk: &latest::Chunk) -> Result<(), Error> {
        self.names
            .extend(chunk.names.iter().map(|name| tables.intern_name(name)));
        for message in &chunk.frames {
            let (caller, frame) = (self.stack(message.caller)?, self.decode_frame(message)?);
            self.stacks.push(tables.intern_stack(caller, frame));
        }
        for message in &chunk.events {
            let event = self.decode_event(message)?;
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
            self.events.push(tables.intern_event_at(event, provenance));
        }
        tables.check_limits()?;
        for message in &chunk.deltas {
            let delta = self.decode_delta(message)?;
            self.deltas.push(tables.intern_delta(&delta));
        }
        Ok(())
    }

    #[inline]
    pub fn delta(&self, number: u64) -> Result<DeltaId, Error> {
        look_up(&self.deltas, number, "delta")
    }

    pub fn event(&self, number: u64) -> Result<EventId, Error> {
        look_up(&self.events, number, "event")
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

    fn decode_delta(&self, message: &proto::Delta) -> Result<Delta, Error> {
        let changes =
            message
                .changes
                .iter()
                .map(|&change| match (change & 3, u32::try_from(change >> 2)) {
                    (PUT, Ok(event)) => self.event(event.into()).map(Change::Put),
                    (REMOVE, Ok(pos)) => Ok(Change::Remove(unpack_pos(pos))),
                    (CUT, Ok(pos)) => Ok(Change::Cut(unpack_pos(pos))),
                    _ => Err(undefined("change", change)),
                });
        Ok(Delta {
            kind: known(message.kind, StepKind::from_repr).unwrap_or(StepKind::OtherRevisit),
            kind_name: self.name(message.kind_name)?,
            event: unpack_pos(message.event),
            cause: link(message.cause)?,
            changes: changes.collect::<Result<_, _>>()?,
        })
    }
}

fn known<T>(number: u32, from_repr: fn(u8) -> Option<T>) -> Option<T> {
    number.try_into().ok().and_then(from_repr)
}

fn ordering(number: u32) -> Result<Ordering, Error> {
    known(number, Ordering::from_repr).ok_or_else(|| undefined("ordering", number.into()))
}

fn link(number: u64) -> Result<Link, Error> {
    unpack_link(number).ok_or_else(|| undefined("link", number))
}

#[inline]
fn look_up<T: Copy>(table: &[T], number: u64, what: &str) -> Result<T, Error> {
    let item = usize::try_from(number)
        .ok()
        .and_then(|index| table.get(index));
    item.copied().ok_or_else(|| undefined(what, number))
}

#[cold]
pub fn undefined(what: &str, number: u64) -> Error {
    Error::Content(format!("{what} {number} is not defined"))
}

//! Interned names, events and deltas. A run of millions of steps has only thousands of each.

use crate::limits::{MAX_EVENTS, MAX_THREADS, past_the_limit};
use crate::text::label;
use crate::{Change, Delta, Error, Event, Pos, Role, Source, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh64::xxh64;

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Handles are dense, so a `Vec` can hold something for each.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

handle!(
    /// A string in a [`Tables`].
    Name
);
handle!(
    /// An [`Event`] in a [`Tables`].
    EventId
);
handle!(
    /// A [`Delta`] in a [`Tables`].
    DeltaId
);

impl Name {
    pub const EMPTY: Self = Self(0);
}

/// What replaying needs of an event, kept small and apart for the cache's sake.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Digest {
    pub pos: Pos,
    /// Its term in the hash of a block with all events.
    pub term: u64,
    pub role: Role,
}

#[derive(Debug, Clone)]
pub struct Tables {
    names: IndexSet<Box<str>, FxBuildHasher>,
    events: IndexSet<Event, FxBuildHasher>,
    digests: Vec<Digest>,
    lines: Vec<Box<str>>,
    deltas: IndexSet<Delta, FxBuildHasher>,
    bytes: usize,
    /// The greatest length of each thread, and their sum.
    lengths: Vec<u32>,
    positions: usize,
    first_past_limit: Option<Pos>,
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            names: IndexSet::from_iter(["".into()]),
            events: IndexSet::default(),
            digests: Vec::new(),
            lines: Vec::new(),
            deltas: IndexSet::default(),
            bytes: 0,
            lengths: Vec::new(),
            positions: 0,
            first_past_limit: None,
        }
    }
}

impl Tables {
    /// The string as the program has it; pass it through [`printable`](crate::printable) to show it.
    pub fn name(&self, name: Name) -> &str {
        &self.names[name.index()]
    }

    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names
            .get_index_of(text)
            .map(|index| Name(index as u32))
    }

    #[inline]
    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id.index()]
    }

    /// Every event that any step has, in the order of their ids.
    pub fn events(&self) -> impl ExactSizeIterator<Item = (EventId, &Event)> {
        self.events
            .iter()
            .enumerate()
            .map(|(index, event)| (EventId(index as u32), event))
    }

    #[inline]
    pub fn delta(&self, id: DeltaId) -> &Delta {
        &self.deltas[id.index()]
    }

    pub fn deltas(&self) -> impl ExactSizeIterator<Item = (DeltaId, &Delta)> {
        self.deltas
            .iter()
            .enumerate()
            .map(|(index, delta)| (DeltaId(index as u32), delta))
    }

    /// The event's line in a text block, such as `(1, 1): Racq (y, 0) [INIT]`.
    #[inline]
    pub fn line(&self, id: EventId) -> &str {
        &self.lines[id.index()]
    }

    /// The event's line without its position.
    pub fn label(&self, id: EventId) -> &str {
        let line = self.line(id);
        line.split_once(": ").map_or(line, |(_, label)| label)
    }

    /// A value as text blocks show it: `-1`, `&node#2`.
    pub fn value_text(&self, value: Value) -> String {
        label::value(self, value)
    }

    /// What a sentence calls a thread: `thread 2`, or `P1` as a litmus test itself does.
    pub fn thread_title(&self, thread: u32, start: Option<&Event>) -> String {
        let function = start.map(|start| self.name(start.source.function));
        let in_litmus = format!("P{}", i64::from(thread) - 1);
        if function == Some(&in_litmus) {
            in_litmus
        } else {
            format!("thread {thread}")
        }
    }

    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(crate) fn digest(&self, id: EventId) -> &Digest {
        &self.digests[id.index()]
    }

    pub fn intern_name(&mut self, text: &str) -> Name {
        self.find_name(text).unwrap_or_else(|| {
            self.bytes += 48 + text.len();
            Name(self.names.insert_full(text.into()).0 as u32)
        })
    }

    pub fn intern_event(&mut self, event: Event) -> EventId {
        let (index, is_new) = self.events.insert_full(event);
        if is_new {
            self.make_room(event.pos);
            // The terms of the hash; docs/hash.md specifies them.
            let line = label::line(self, &event);
            let edge = label::coherence_edge(self, &event);
            let edge_term = edge.map_or(0, |edge| xxh64(edge.as_bytes(), 0));
            let term = xxh64(line.as_bytes(), 0).wrapping_add(edge_term);
            self.digests.push(Digest {
                pos: event.pos,
                term,
                role: event.kind.role(),
            });
            self.bytes += 160 + line.len();
            self.lines.push(line.into());
        }
        EventId(index as u32)
    }

    /// How many positions a graph of these events can have. Fails if that is past the limits, so
    /// call it between interning events from outside and replaying them.
    pub fn check_limits(&self) -> Result<usize, Error> {
        self.first_past_limit.map_or(Ok(self.positions), |pos| {
            Err(Error::Content(past_the_limit(pos)))
        })
    }

    fn make_room(&mut self, pos: Pos) {
        let thread = pos.thread.min(MAX_THREADS) as usize;
        self.lengths.resize(self.lengths.len().max(thread + 1), 0);
        let growth = pos
            .index
            .saturating_add(1)
            .saturating_sub(self.lengths[thread]);
        self.lengths[thread] += growth;
        self.positions += growth as usize;
        if pos.thread >= MAX_THREADS || self.positions > MAX_EVENTS as usize {
            self.first_past_limit.get_or_insert(pos);
        }
    }

    #[inline]
    pub fn intern_delta(&mut self, delta: &Delta) -> DeltaId {
        let index = self.deltas.get_index_of(delta).unwrap_or_else(|| {
            self.bytes += 96 + size_of_val(delta.changes.as_slice());
            self.deltas.insert_full(delta.clone()).0
        });
        DeltaId(index as u32)
    }

    /// Interns here what `id` stands for in `other`.
    pub fn import_event(&mut self, other: &Self, id: EventId) -> EventId {
        let mut name = |name| self.intern_name(other.name(name));
        let event = *other.event(id);
        let Source {
            file,
            line,
            function,
        } = event.source;
        let event = Event {
            location: name(event.location),
            object: name(event.object),
            value: match event.value {
                Value::Pointer(target) => Value::Pointer(name(target)),
                value => value,
            },
            source: Source {
                file: name(file),
                line,
                function: name(function),
            },
            spelling: name(event.spelling),
            ..event
        };
        self.intern_event(event)
    }

    /// Interns here what `id` stands for in `other`.
    pub fn import_delta(&mut self, other: &Self, id: DeltaId) -> DeltaId {
        let mut delta = other.delta(id).clone();
        delta.kind_name = self.intern_name(other.name(delta.kind_name));
        for change in &mut delta.changes {
            if let Change::Put(event) = change {
                *event = self.import_event(other, *event);
            }
        }
        self.intern_delta(&delta)
    }
}

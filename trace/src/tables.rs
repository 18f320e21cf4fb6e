//! Interned names, stacks, events and deltas. A run of millions of steps has only thousands of each.

use crate::limits::{MAX_EVENTS, MAX_THREADS, past_the_limit};
use crate::text::label;
use crate::{
    Change, Delta, Error, Event, Frame, Operation, Ordering, Pos, Provenance, Role, Source,
    SpinLoop, Value, Vocabulary, Wrappers,
};
use indexmap::IndexSet;
use indexmap::set::MutableValues;
use rustc_hash::FxBuildHasher;
use std::hash::{Hash, Hasher};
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
    /// A call stack in a [`Tables`]: a [`Frame`], and the stack of its caller.
    StackId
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
    /// An operation counts as a fence: it is hashed, and has no rf or co.
    pub role: Role,
}

/// An event, with what is kept beside it.
#[derive(Debug, Clone)]
struct Entry {
    event: Event,
    provenance: Provenance,
    site: StackId,
}

impl Entry {
    /// All but the site and the event's source, which change with the choice of wrappers.
    fn identity(&self) -> (Event, Provenance) {
        let source = Source::default();
        (
            Event {
                source,
                ..self.event
            },
            self.provenance,
        )
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Entry {}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

#[derive(Debug, Clone)]
pub struct Tables {
    names: IndexSet<Box<str>, FxBuildHasher>,
    /// A tree of prefixes: each stack is its caller's and one more frame.
    stacks: IndexSet<(StackId, Frame), FxBuildHasher>,
    wrappers: Wrappers,
    events: IndexSet<Entry, FxBuildHasher>,
    operations: IndexSet<Operation, FxBuildHasher>,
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
            stacks: IndexSet::from_iter([Default::default()]),
            wrappers: Wrappers::default(),
            events: IndexSet::default(),
            operations: IndexSet::default(),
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

    /// Its `source` is the innermost frame of its [`site`](Self::site).
    #[inline]
    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id.index()].event
    }

    /// The event's whole call stack. Text and older traces give one frame, or none.
    #[inline]
    pub fn stack(&self, id: EventId) -> StackId {
        self.provenance(id).stack
    }

    /// The event's stack from the frame that a person would edit outwards.
    #[inline]
    pub fn site(&self, id: EventId) -> StackId {
        self.events[id.index()].site
    }

    /// For the read of a compare-exchange, the order that the source gives for its failure.
    pub fn failure_ordering(&self, id: EventId) -> Option<Ordering> {
        self.provenance(id).failure_ordering
    }

    pub fn spin_loop(&self, id: EventId) -> SpinLoop {
        self.provenance(id).spin_loop
    }

    #[inline]
    pub fn provenance(&self, id: EventId) -> Provenance {
        self.events[id.index()].provenance
    }

    /// What is known of an event whose kind the explorer names itself.
    #[inline]
    pub fn operation(&self, id: EventId) -> Option<&Operation> {
        let index = self.provenance(id).operation.checked_sub(1)?;
        Some(&self.operations[index as usize])
    }

    /// Like [`Kind::is_bookkeeping`](crate::Kind::is_bookkeeping), but false for an operation.
    #[inline]
    pub fn is_bookkeeping(&self, id: EventId) -> bool {
        self.digest(id).role == Role::Bookkeeping
    }

    /// The words for these events. [`Run::vocabulary`](crate::Run::vocabulary) needs no events.
    pub fn vocabulary(&self) -> &'static Vocabulary {
        let explorer = self.operations.first().map(|first| first.explorer);
        Vocabulary::of_explorer(self.name(explorer.unwrap_or_default()))
    }

    /// A stack's innermost frame; the default one for the empty stack.
    #[inline]
    pub fn frame(&self, stack: StackId) -> Frame {
        self.stacks[stack.index()].1
    }

    /// A stack without its innermost frame.
    #[inline]
    pub fn caller(&self, stack: StackId) -> StackId {
        self.stacks[stack.index()].0
    }

    /// Every stack, from the empty one on. A caller comes before the stacks that it leads to.
    pub fn stacks(&self) -> impl DoubleEndedIterator<Item = StackId> + ExactSizeIterator + use<> {
        (0..self.stacks.len() as u32).map(StackId)
    }

    pub fn wrappers(&self) -> &Wrappers {
        &self.wrappers
    }

    /// Chooses the site of every event anew, and of those to come. Ids keep their meaning.
    pub fn set_wrappers(&mut self, wrappers: &Wrappers) {
        self.wrappers = wrappers.clone();
        (0..self.events.len()).for_each(|index| self.choose_site(index));
    }

    fn choose_site(&mut self, index: usize) {
        let entry = &self.events[index];
        let site = self.site_of(entry.provenance.stack, entry.event.kind);
        let source = self.frame(site).source();
        if let Some(entry) = self.events.get_index_mut2(index) {
            (entry.site, entry.event.source) = (site, source);
        }
    }

    /// Every event that any step has, in the order of their ids.
    pub fn events(&self) -> impl ExactSizeIterator<Item = (EventId, &Event)> {
        self.events
            .iter()
            .enumerate()
            .map(|(index, entry)| (EventId(index as u32), &entry.event))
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

    /// An operation's name and detail, such as `Recv from any, tag 0`; another event's label.
    pub fn title(&self, id: EventId) -> String {
        match self.operation(id) {
            Some(operation) => label::title(self, self.event(id), operation),
            None => self.label(id).into(),
        }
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
            format!("{} {thread}", self.vocabulary().thread)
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

    /// The stack that has `frame` inside the frames of `caller`.
    pub fn intern_stack(&mut self, caller: StackId, frame: Frame) -> StackId {
        let (index, is_new) = self.stacks.insert_full((caller, frame));
        self.bytes += 48 * usize::from(is_new);
        StackId(index as u32)
    }

    /// The event's `source` becomes the only frame of its stack.
    pub fn intern_event(&mut self, event: Event) -> EventId {
        let stack = self.intern_lone_frame(event.source);
        self.intern_event_at(event, stack.into())
    }

    /// Like [`intern_event`](Self::intern_event), for an event of a kind that its spelling names.
    pub fn intern_operation(&mut self, event: Event, operation: Operation) -> EventId {
        let stack = self.intern_lone_frame(event.source);
        let provenance = self.with_operation(stack.into(), Some(operation));
        self.intern_event_at(event, provenance)
    }

    pub(crate) fn with_operation(
        &mut self,
        provenance: Provenance,
        operation: Option<Operation>,
    ) -> Provenance {
        let operation = operation.map_or(0, |operation| {
            let bytes = 112 + size_of_val(&*operation.ties) + size_of_val(&*operation.awaits);
            let (index, is_new) = self.operations.insert_full(operation);
            self.bytes += bytes * usize::from(is_new);
            index as u32 + 1
        });
        Provenance {
            operation,
            ..provenance
        }
    }

    /// The event's `source` is replaced by the site of the stack.
    pub fn intern_event_at(&mut self, event: Event, provenance: Provenance) -> EventId {
        let (index, is_new) = self.events.insert_full(Entry {
            event,
            provenance,
            site: provenance.stack,
        });
        if is_new {
            self.choose_site(index);
            self.make_room(event.pos);
            // The terms of the hash; docs/hash.md specifies them.
            let (line, role) = match self.operation(EventId(index as u32)) {
                Some(operation) => (label::operation_line(self, &event, operation), Role::Fence),
                None => (label::line(self, &event), event.kind.role()),
            };
            let edge = label::coherence_edge(self, &event);
            let edge_term = edge.map_or(0, |edge| xxh64(edge.as_bytes(), 0));
            let term = xxh64(line.as_bytes(), 0).wrapping_add(edge_term);
            self.digests.push(Digest {
                pos: event.pos,
                term,
                role,
            });
            self.bytes += 188 + line.len();
            self.lines.push(line.as_str().into());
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
        let event = Event {
            location: name(event.location),
            object: name(event.object),
            value: match event.value {
                Value::Pointer(target) => Value::Pointer(name(target)),
                value => value,
            },
            spelling: name(event.spelling),
            ..event
        };
        let operation = other.operation(id).map(|operation| Operation {
            explorer: name(operation.explorer),
            detail: name(operation.detail),
            arguments: name(operation.arguments),
            ..operation.clone()
        });
        let provenance = Provenance {
            stack: self.import_stack(other, other.stack(id)),
            ..other.provenance(id)
        };
        let provenance = self.with_operation(provenance, operation);
        self.intern_event_at(event, provenance)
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

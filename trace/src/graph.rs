//! An execution graph: events by thread and index, and their hash.

use crate::{Event, EventId, Kind, Link, Name, Pos, Role, Tables};
use std::ops::Range;

/// The storage behind a [`Graph`]. A thread may have holes, but does not end in one.
#[derive(Debug, Clone, Default)]
pub(crate) struct EventGrid {
    threads: Vec<Vec<Option<EventId>>>,
    /// The sum of the hash terms, for each [`Role`].
    sums: [u64; 4],
}

impl EventGrid {
    #[inline]
    fn thread(&self, thread: u32) -> &[Option<EventId>] {
        self.threads.get(thread as usize).map_or(&[], Vec::as_slice)
    }

    pub fn thread_range(&self) -> Range<u32> {
        0..self.threads.len() as u32
    }

    #[inline]
    pub fn get(&self, pos: Pos) -> Option<EventId> {
        *self.thread(pos.thread).get(pos.index as usize)?
    }

    #[inline]
    pub fn length(&self, thread: u32) -> u32 {
        self.thread(thread).len() as u32
    }

    /// Returns what the position held.
    #[inline(always)]
    pub fn set(&mut self, tables: &Tables, pos: Pos, new: Option<EventId>) -> Option<EventId> {
        let old = match self.threads.get_mut(pos.thread as usize) {
            Some(slots) if slots.len() == pos.index as usize && new.is_some() => {
                slots.push(new);
                None
            }
            Some(slots) if (pos.index as usize) < slots.len() && new.is_some() => {
                std::mem::replace(&mut slots[pos.index as usize], new)
            }
            Some(slots) if slots.len() == pos.index as usize + 1 => {
                let old = slots.pop().flatten();
                while slots.pop_if(|slot| slot.is_none()).is_some() {}
                old
            }
            _ => self.replace(pos, new),
        };
        if let Some(id) = old {
            subtract(&mut self.sums, tables, id);
        }
        if let Some(digest) = new.map(|id| tables.digest(id)) {
            let sum = &mut self.sums[digest.role as usize];
            *sum = sum.wrapping_add(digest.term);
        }
        old
    }

    fn replace(&mut self, pos: Pos, new: Option<EventId>) -> Option<EventId> {
        let (thread, index) = (pos.thread as usize, pos.index as usize);
        if thread >= self.threads.len() {
            self.threads.resize_with(thread + 1, Vec::new);
        }
        let slots = &mut self.threads[thread];
        if index >= slots.len() && new.is_some() {
            slots.resize(index + 1, None);
        }
        let old = slots
            .get_mut(index)
            .and_then(|slot| std::mem::replace(slot, new));
        while slots.pop_if(|slot| slot.is_none()).is_some() {}
        old
    }

    /// Removes `from` and the rest of its thread, and gives each event to `removed`.
    #[inline]
    pub fn cut(&mut self, tables: &Tables, from: Pos, mut removed: impl FnMut(Pos, EventId)) {
        let Some(slots) = self.threads.get_mut(from.thread as usize) else {
            return;
        };
        while let Some(&last) = slots.last()
            && (slots.len() > from.index as usize || last.is_none())
        {
            slots.pop();
            if let Some(id) = last {
                subtract(&mut self.sums, tables, id);
                removed(Pos::new(from.thread, slots.len() as u32), id);
            }
        }
    }
}

#[inline(always)]
fn subtract(sums: &mut [u64; 4], tables: &Tables, id: EventId) {
    let digest = tables.digest(id);
    sums[digest.role as usize] = sums[digest.role as usize].wrapping_sub(digest.term);
}

/// A view of one step's graph. INIT is not among its events.
#[derive(Debug, Clone, Copy)]
pub struct Graph<'a> {
    tables: &'a Tables,
    grid: &'a EventGrid,
}

impl<'a> Graph<'a> {
    #[inline]
    pub(crate) fn new(tables: &'a Tables, grid: &'a EventGrid) -> Self {
        Self { tables, grid }
    }

    pub fn tables(self) -> &'a Tables {
        self.tables
    }

    /// The fingerprint of what a text block shows; never 0. docs/hash.md specifies it.
    #[inline]
    pub fn hash(self) -> u64 {
        self.hash_of(&[Role::Read, Role::Write, Role::Fence])
    }

    /// The [`hash`](Self::hash) of the graph that has just these events, without making it.
    pub fn hash_of_events(tables: &Tables, events: &[EventId]) -> u64 {
        let digests = events.iter().map(|&id| tables.digest(id));
        let shown = digests.filter(|digest| digest.role != Role::Bookkeeping);
        hash_of_terms(shown.map(|digest| digest.term))
    }

    /// The hash of the block that also shows the bookkeeping events.
    #[inline]
    pub fn hash_of_all_events(self) -> u64 {
        self.hash_of(&[Role::Read, Role::Write, Role::Fence, Role::Bookkeeping])
    }

    #[inline]
    pub(crate) fn hash_of(self, roles: &[Role]) -> u64 {
        hash_of_terms(roles.iter().map(|&role| self.grid.sums[role as usize]))
    }

    #[inline]
    pub fn id_at(self, pos: Pos) -> Option<EventId> {
        self.grid.get(pos)
    }

    #[inline]
    pub fn get(self, pos: Pos) -> Option<&'a Event> {
        self.id_at(pos).map(|id| self.tables.event(id))
    }

    /// The threads that have events.
    pub fn threads(self) -> impl Iterator<Item = u32> + 'a {
        self.grid
            .thread_range()
            .filter(move |&thread| self.grid.length(thread) > 0)
    }

    /// A thread's events in program order.
    pub fn thread_ids(self, thread: u32) -> impl DoubleEndedIterator<Item = EventId> + 'a {
        self.grid.thread(thread).iter().flatten().copied()
    }

    pub fn thread(self, thread: u32) -> impl DoubleEndedIterator<Item = &'a Event> {
        self.thread_ids(thread).map(move |id| self.tables.event(id))
    }

    /// All events, by thread and then by index.
    pub fn ids(self) -> impl Iterator<Item = EventId> + 'a {
        self.grid.threads.iter().flatten().flatten().copied()
    }

    pub fn events(self) -> impl Iterator<Item = &'a Event> {
        self.ids().map(move |id| self.tables.event(id))
    }

    /// The function that a thread runs, where the trace has it.
    pub fn thread_name(self, thread: u32) -> Option<&'a str> {
        match self.get(Pos::new(thread, 0)) {
            Some(start) if start.kind == Kind::ThreadStart => {
                Some(self.tables.name(start.source.function)).filter(|name| !name.is_empty())
            }
            _ => None,
        }
    }

    /// See [`Tables::thread_title`].
    pub fn thread_title(self, thread: u32) -> String {
        self.tables
            .thread_title(thread, self.get(Pos::new(thread, 0)))
    }

    /// Each written location with its writes in coherence order, sorted by the location's name.
    pub fn coherence(self) -> Vec<(Name, Vec<Pos>)> {
        self.orders_of_at_least(1)
    }

    /// Like [`coherence`](Self::coherence), for the locations that have this many writes.
    pub(crate) fn orders_of_at_least(self, writes: usize) -> Vec<(Name, Vec<Pos>)> {
        // One entry for each position, thread after thread.
        let (threads, mut count) = (&self.grid.threads, 0);
        let starts = threads.iter().map(|slots| {
            count += slots.len();
            count - slots.len()
        });
        let starts: Vec<_> = starts.collect();
        let entry = |pos: Pos| starts[pos.thread as usize] + pos.index as usize;
        let (mut successors, mut firsts) = (vec![None; count], Vec::new());
        let is_write = |&id: &EventId| self.tables.digest(id).role == Role::Write;
        for write in self.ids().filter(is_write).map(|id| self.tables.event(id)) {
            match write.link {
                Link::Init => firsts.push(write),
                Link::Event(before) if self.id_at(before).is_some() => {
                    successors[entry(before)] = Some(write.pos);
                }
                _ => {}
            }
        }
        let mut chain = Vec::new();
        let order_from = |first: &Event| {
            chain.clear();
            chain.extend(std::iter::successors(Some(first.pos), |&last| {
                successors[entry(last)].take()
            }));
            (chain.len() >= writes).then(|| (first.location, chain.clone()))
        };
        let mut orders: Vec<_> = firsts.into_iter().filter_map(order_from).collect();
        orders.sort_by_key(|&(location, _)| self.tables.name(location));
        orders
    }
}

#[inline]
fn hash_of_terms(terms: impl Iterator<Item = u64>) -> u64 {
    terms.fold(1, u64::wrapping_add).max(1)
}

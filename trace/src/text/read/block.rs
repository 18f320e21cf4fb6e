//! Assembles one graph from its lines.

use super::parse;
use crate::limits::{MAX_EVENTS, MAX_THREADS, past_the_limit};
use crate::{Event, EventId, Link, Pos, Tables, printable};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Block {
    events: FxHashMap<Pos, Event>,
    /// Logs repeat a few lines a great many times, so each is parsed once.
    parsed: FxHashMap<Box<str>, Event>,
}

pub fn unexpected(expected: &str, line: &str) -> String {
    let start: String = line.chars().take(80).collect();
    format!("expected {expected}, found `{}`", printable(&start))
}

impl Block {
    pub fn add_event_line(&mut self, tables: &mut Tables, line: &str) -> Result<(), String> {
        let event = match self.parsed.get(line) {
            Some(&event) => event,
            None => {
                let event =
                    parse::event(tables, line).map_err(|expected| unexpected(expected, line))?;
                *self.parsed.entry(line.into()).or_insert(event)
            }
        };
        self.add_event(event)
    }

    pub fn add_event(&mut self, event: Event) -> Result<(), String> {
        if self.events.len() >= MAX_EVENTS as usize {
            return Err(format!(
                "the graph is past the limit of {MAX_EVENTS} events"
            ));
        }
        for pos in [Some(event.pos), event.link.pos()].into_iter().flatten() {
            if pos.thread >= MAX_THREADS || pos.index >= MAX_EVENTS {
                return Err(past_the_limit(pos));
            }
        }
        match self.events.insert(event.pos, event) {
            Some(_) => Err(format!("the graph already has an event {}", event.pos)),
            None => Ok(()),
        }
    }

    /// Returns the first write that the line lists.
    pub fn add_coherence_line(&mut self, line: &str) -> Result<Option<Pos>, String> {
        let writes = parse::coherence(line).map_err(|expected| unexpected(expected, line))?;
        let mut predecessor = Link::Init;
        for &pos in &writes {
            let write = self
                .events
                .get_mut(&pos)
                .filter(|event| event.kind.is_write());
            let write = write
                .ok_or_else(|| format!("coherence lists {pos}, which is no write of this graph"))?;
            if write.link != Link::None {
                return Err(format!("coherence lists {pos} twice"));
            }
            write.link = std::mem::replace(&mut predecessor, Link::Event(pos));
        }
        Ok(writes.first().copied())
    }

    /// Returns the events in order, as their lines have them, and starts an empty graph.
    pub fn drain(&mut self) -> Vec<Event> {
        let mut events: Vec<_> = self.events.drain().map(|(_, event)| event).collect();
        events.sort_unstable_by_key(|event| event.pos);
        events
    }

    /// Like [`drain`](Self::drain), where a name stands for one location.
    pub fn take(&mut self, tables: &mut Tables) -> Vec<EventId> {
        let mut events = self.drain();
        // A location with one write has no coherence line.
        let listed = events
            .iter()
            .filter(|event| event.kind.is_write() && event.link == Link::Init);
        let mut ordered: FxHashSet<_> = listed.map(|write| write.location).collect();
        for write in events.iter_mut().filter(|event| event.kind.is_write()) {
            if write.link == Link::None && ordered.insert(write.location) {
                write.link = Link::Init;
            }
        }
        events
            .into_iter()
            .map(|event| tables.intern_event(event))
            .collect()
    }
}

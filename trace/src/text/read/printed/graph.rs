//! The lines of one printed graph.

use super::locations::{self, Addresses};
use crate::text::read::block::{Block, unexpected};
use crate::text::read::parse;
use crate::{End, Event, Kind, Leaf, Link, Name, Pos, Report, Source, Tables};
use rustc_hash::FxHashMap;

pub struct PrintedGraph {
    pub line: u64,
    /// In the order of their positions.
    pub events: Vec<Event>,
    pub leaf: Leaf,
    /// It has every thread that it creates, and every event that it refers to.
    pub is_closed: bool,
    pub has_all_coherence: bool,
    pub has_unnamed_locations: bool,
}

#[derive(Default)]
pub struct GraphReader {
    block: Block,
    /// Output repeats a few lines a great many times.
    parsed: FxHashMap<Box<str>, Event>,
    addresses: Addresses,
    /// The first line of the open graph.
    line: Option<u64>,
    latest: Option<Pos>,
    in_coherence: bool,
}

/// What precedes `<-1, 0> main:` on its line, and the function.
pub fn main_header(line: &str) -> Option<(&str, &str)> {
    let (before, function) = line.strip_suffix(':')?.rsplit_once("<-1, 0>")?;
    Some((before, function.trim()))
}

/// The thread and function of `<0, 2> worker symmetric with 1:`.
fn header(line: &str) -> Option<(u32, &str)> {
    let (ids, function) = line.strip_prefix('<')?.strip_suffix(':')?.split_once('>')?;
    let (parent, thread) = ids.split_once(',')?;
    parent.parse::<u32>().ok()?;
    let function = function.split(" symmetric with ").next()?;
    Some((thread.trim().parse().ok()?, function.trim()))
}

impl GraphReader {
    pub fn is_open(&self) -> bool {
        self.line.is_some()
    }

    pub fn open(&mut self, tables: &mut Tables, line: u64, function: &str) {
        (self.line, self.in_coherence) = (Some(line), false);
        self.latest = Some(Pos::new(0, 0));
        // As in a recorded trace, main starts from INIT and has no event for it.
        if !matches!(function, "main" | "") {
            let added = self.start_thread(tables, 0, function);
            debug_assert!(added.is_ok(), "the block is empty");
        }
    }

    /// Whether the line looks like one of the open graph.
    pub fn claims(&self, line: &str) -> bool {
        self.is_open()
            && (parse::labelled(line).is_some()
                || header(line).is_some()
                || line == "Coherence:"
                || self.in_coherence && line.contains(": [ ("))
    }

    pub fn add_line(
        &mut self,
        tables: &mut Tables,
        line: &str,
        in_report: bool,
    ) -> Result<(), String> {
        let latest = self.latest.unwrap_or(Pos::new(0, 0));
        if self.in_coherence {
            let first = self.block.add_coherence_line(line)?;
            if let (Some(first), Some(address)) = (first, locations::global_address(line)) {
                self.addresses.insert(first, tables.intern_name(address));
            }
        } else if line == "Coherence:" {
            self.in_coherence = true;
        } else if let Some((thread, function)) = header(line) {
            if thread != latest.thread + 1 {
                return Err(unexpected(&format!("thread {}", latest.thread + 1), line));
            }
            self.start_thread(tables, thread, function)?;
        } else {
            let event = match self.parsed.get(line) {
                Some(&event) => event,
                None => {
                    let event = event(tables, line, in_report)
                        .map_err(|expected| unexpected(expected, line))?;
                    *self.parsed.entry(line.into()).or_insert(event)
                }
            };
            if event.pos.thread != latest.thread || event.pos <= latest {
                return Err(unexpected(&format!("the event after {latest}"), line));
            }
            self.latest = Some(event.pos);
            // A hole that a revisit left under IMM.
            if tables.name(event.spelling) != "EMPTY" {
                self.block.add_event(event)?;
            }
        }
        Ok(())
    }

    fn start_thread(
        &mut self,
        tables: &mut Tables,
        thread: u32,
        function: &str,
    ) -> Result<(), String> {
        let mut start = Event::new(Pos::new(thread, 0), Kind::ThreadStart);
        start.source.function = tables.intern_name(function);
        self.latest = Some(start.pos);
        self.block.add_event(start)
    }

    /// `report` is the one that the graph was printed for, if any.
    pub fn close(&mut self, tables: &mut Tables, report: Option<&Report>) -> Option<PrintedGraph> {
        let line = self.line.take()?;
        let mut events = self.block.drain();
        let has_threads = link_threads(&mut events);
        let has = |pos| index_of(&events, pos).is_some();
        let named = report.iter().flat_map(|at| [at.event, at.conflicting]);
        let is_closed = has_threads
            && events.iter().filter_map(Event::rf).all(has)
            && named.flatten().filter(|pos| pos.index > 0).all(has);
        let threads = || events.chunk_by(|a, b| a.pos.thread == b.pos.thread);
        let last_kinds = || threads().filter_map(<[_]>::last).map(|last| last.kind);
        let is_over =
            |kind: Kind| kind.is_block() || matches!(kind, Kind::ThreadEnd | Kind::ThreadKill);
        let leaf = Leaf {
            halted: events.is_empty() || !last_kinds().all(is_over),
            ..Leaf::from(match last_kinds().any(Kind::is_block) {
                true => End::Blocked,
                false => End::Complete,
            })
        };
        let addresses = std::mem::take(&mut self.addresses);
        let naming = locations::tell_apart(tables, &mut events, &addresses, report);
        Some(PrintedGraph {
            line,
            events,
            leaf,
            is_closed,
            has_all_coherence: !naming.split_a_name,
            has_unnamed_locations: naming.made_up_a_name,
        })
    }
}

pub fn index_of(events: &[Event], pos: Pos) -> Option<usize> {
    events.binary_search_by_key(&pos, |event| event.pos).ok()
}

/// Links each thread's start to its creation. Returns whether every created thread is there.
fn link_threads(events: &mut Vec<Event>) -> bool {
    let mut has_threads = true;
    for index in 0..events.len() {
        let create = events[index];
        if let Some(child) = create.child().filter(|_| create.kind == Kind::ThreadCreate) {
            match index_of(events, Pos::new(child, 0)) {
                Some(start) => events[start].link = Link::Event(create.pos),
                None => has_threads = false,
            }
        }
    }
    // GenMC keeps the heading of a thread whose creation a revisit has deleted.
    let creates_any = events.iter().any(|event| event.kind == Kind::ThreadCreate);
    events.retain(|event| {
        let is_orphan = event.pos.index == 0 && event.pos.thread > 0 && event.link == Link::None;
        !(is_orphan && creates_any)
    });
    has_threads
}

/// Whether an event's line begins anywhere in the text.
pub fn holds_event(text: &str) -> bool {
    let mut brackets = text.match_indices('(');
    brackets.any(|(at, _)| parse::labelled(&text[at..]).is_some())
}

fn event(tables: &mut Tables, line: &str, in_report: bool) -> Result<Event, &'static str> {
    let label = parse::labelled(line).map_or("", |(_, label)| label);
    let is_output = label.starts_with("OUTPUT");
    if !is_output && holds_event(label) {
        return Err("one event on a line");
    }
    let source = source(label).filter(|_| in_report || !is_output);
    let source_bytes = source.map_or(0, |(at, ..)| label.len() - at);
    let line = line[..line.len() - source_bytes].trim_end();
    let mut event = parse::event(tables, line).or_else(|expected| {
        // A fence of a kind that only some releases have, such as `Fmb`.
        let is_word = |(_, word): &(Pos, &str)| word.chars().all(|c| c.is_ascii_alphabetic());
        let fence = parse::labelled(line).filter(|(_, word)| word.starts_with('F'));
        let (pos, word) = fence.filter(is_word).ok_or(expected)?;
        Ok(Event {
            spelling: tables.intern_name(word),
            ..Event::new(pos, Kind::Other)
        })
    })?;
    if let Some((_, file, line)) = source {
        event.source = Source {
            file: tables.intern_name(file),
            line,
            function: Name::EMPTY,
        };
    }
    // Only a local variable has a name when it is allocated.
    if event.kind == Kind::Malloc && event.location != Name::EMPTY && source.is_none() {
        event.kind = Kind::StackAlloc;
    }
    Ok(event)
}

/// Where a label's `L.12` or `pthread.h:145` begins, its file (empty for `L.`) and its line.
fn source(label: &str) -> Option<(usize, &str, u32)> {
    let before = label.trim_end_matches(|c: char| c.is_ascii_digit());
    let line = label[before.len()..].parse().ok()?;
    if let Some(label) = before.strip_suffix(" L.") {
        return Some((label.len(), "", line));
    }
    // A file's name may hold spaces, so it is all that follows the label.
    let before = before.strip_suffix(':')?;
    let (word, rest) = before.split_once(' ')?;
    let ends_label =
        |&at: &usize| before[..at].ends_with([')', ']']) && !before[at..].starts_with(" [");
    let at = match word {
        "MALLOC" | "OUTPUT:" => before.rfind(' ')?,
        _ if rest.starts_with(['(', '[']) => before
            .match_indices(' ')
            .map(|(at, _)| at)
            .find(ends_label)?,
        _ => word.len(),
    };
    Some((at, before[at..].trim(), line))
}

//! The lines of one printed graph.

use super::locations::{self, Addresses};
use super::{label, threads};
use crate::limits::{MAX_EVENTS, MAX_THREADS};
use crate::omissions::{ELLIPSIS, is_gap};
use crate::text::read::block::{Block, unexpected};
use crate::text::read::parse;
use crate::{End, Event, Kind, Leaf, Link, Pos, Report, Tables};
use rustc_hash::{FxHashMap, FxHashSet};

pub const OUT_OF_ORDER: &str = "the graph's lines are out of order";

pub struct PrintedGraph {
    pub line: u64,
    /// In the order of their positions.
    pub events: Vec<Event>,
    pub leaf: Leaf,
    /// No line was skipped, and it has every thread that it creates and every event that it names.
    pub is_closed: bool,
    /// Someone has replaced some of its lines with `...`.
    pub is_abridged: bool,
    /// Writes with one name are in no common coherence order, as if the text ended before it.
    pub may_lack_coherence: bool,
    pub has_unnamed_locations: bool,
}

#[derive(Default)]
pub struct GraphReader {
    block: Block,
    /// Output repeats a few lines a great many times, so each is parsed once.
    parsed: FxHashMap<Box<str>, Event>,
    addresses: Addresses,
    open: Option<Open>,
}

/// How far the reading of a graph has come.
struct Open {
    first_line: u64,
    latest: Pos,
    in_coherence: bool,
    is_abridged: bool,
    has_gap: bool,
}

/// The thread and function of `<0, 2> worker symmetric with 1:`.
fn header(line: &str) -> Option<(u32, &str)> {
    let (ids, function) = line.strip_prefix('<')?.strip_suffix(':')?.split_once('>')?;
    let (parent, thread) = ids.split_once(',')?;
    parent.parse::<u32>().ok()?;
    let function = function.split(" symmetric with ").next()?;
    Some((thread.trim().parse().ok()?, function.trim()))
}

/// Whether the line is `...`, `[…]`, `<snip>` or the like.
fn is_ellipsis(line: &str) -> bool {
    let inside = line.trim_matches(['[', ']', '(', ')', '<', '>', ' ']);
    inside.starts_with("..") || inside.starts_with(['…', '⋮']) || inside == "snip"
}

/// Stands for the events that the text lacks, from `pos` on.
pub fn gap(tables: &mut Tables, pos: Pos) -> Event {
    Event {
        spelling: tables.intern_name(ELLIPSIS),
        ..Event::new(pos, Kind::Other)
    }
}

fn next(pos: Pos) -> Pos {
    Pos::new(pos.thread, pos.index + 1)
}

impl GraphReader {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, tables: &mut Tables, line: u64, function: &str) {
        self.open = Some(Open {
            first_line: line,
            latest: Pos::new(0, 0),
            in_coherence: false,
            is_abridged: false,
            has_gap: false,
        });
        // As in a recorded trace, main starts from INIT and has no event for it.
        if !matches!(function, "main" | "") {
            let added = self.block.add_event(start(tables, 0, function));
            debug_assert!(added.is_ok(), "the block is empty");
        }
    }

    /// Whether the line looks like one of the open graph.
    /// `is_adjacent` says that it comes right after a line of the graph.
    pub fn claims(&self, line: &str, is_adjacent: bool) -> bool {
        self.open.as_ref().is_some_and(|open| {
            parse::labelled(line).is_some()
                || header(line).is_some()
                || line == "Coherence:"
                || open.in_coherence && line.contains(": [ (")
                || is_adjacent && is_ellipsis(line)
        })
    }

    pub fn has_gap(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.has_gap)
    }

    /// Notes that a line of the graph could not be read.
    pub fn skip_line(&mut self) {
        self.open.iter_mut().for_each(|open| open.has_gap = true);
    }

    /// The graph of a report, or an abridged one, may leave lines out; any other may not.
    pub fn add_line(
        &mut self,
        tables: &mut Tables,
        line: &str,
        in_report: bool,
    ) -> Result<(), String> {
        let Some(open) = &mut self.open else {
            return Ok(());
        };
        let (latest, may_skip) = (open.latest, in_report || open.is_abridged);
        let out_of_order = |expected: String, goes_back: bool| {
            let start = if goes_back {
                OUT_OF_ORDER
            } else {
                "a part of the graph is missing"
            };
            format!("{start}: {}", unexpected(&expected, line))
        };
        if is_ellipsis(line) {
            open.is_abridged = true;
        } else if open.in_coherence && open.is_abridged {
            // The line may list writes that were left out.
            self.block.add_coherence_line(line).ok();
        } else if open.in_coherence {
            let first = self.block.add_coherence_line(line)?;
            if let (Some(first), Some(address)) = (first, locations::global_address(line)) {
                self.addresses.insert(first, tables.intern_name(address));
            }
        } else if line == "Coherence:" {
            open.in_coherence = true;
        } else if let Some((thread, function)) = header(line) {
            if thread <= latest.thread || thread > latest.thread + 1 && !may_skip {
                return Err(out_of_order(
                    format!("thread {}", latest.thread + 1),
                    thread <= latest.thread,
                ));
            }
            self.block.add_event(start(tables, thread, function))?;
            open.has_gap |= thread > latest.thread + 1;
            open.latest = Pos::new(thread, 0);
        } else {
            let event = match self.parsed.get(line) {
                Some(&event) => event,
                None => {
                    let event = label::event(tables, line, in_report)
                        .map_err(|expected| unexpected(expected, line))?;
                    *self.parsed.entry(line.into()).or_insert(event)
                }
            };
            let pos = event.pos;
            // Releases before v0.8 print the start, which the header has given already.
            if event.kind == Kind::ThreadStart && pos == latest {
                return Ok(());
            }
            if pos <= latest || pos.thread != latest.thread && !may_skip {
                return Err(out_of_order(
                    format!("the event after {latest}"),
                    pos <= latest,
                ));
            }
            // `EMPTY` is a hole that a revisit left under IMM.
            if tables.name(event.spelling) != "EMPTY" || pos.index >= MAX_EVENTS {
                self.block.add_event(event)?;
            }
            let expected = next(latest).max(Pos::new(pos.thread, 1));
            if may_skip && expected < pos && pos.thread < MAX_THREADS {
                self.block.add_event(gap(tables, expected))?;
            }
            open.has_gap |= may_skip && pos != next(latest);
            open.latest = pos;
        }
        Ok(())
    }

    /// `report` is the one that the graph was printed for, if any. `is_followed` says that the text
    /// goes on after the graph, so that none of its coherence lines was cut off.
    pub fn close(
        &mut self,
        tables: &mut Tables,
        report: Option<&Report>,
        is_followed: bool,
    ) -> Option<PrintedGraph> {
        let open = self.open.take()?;
        let mut events = self.block.drain();
        // Whatever -max-graph-size prunes, main's first event is a cause of it and goes too.
        let is_pruned =
            !(open.is_abridged || events.is_empty()) && index_of(&events, Pos::new(0, 1)).is_none();
        if is_pruned {
            mark_pruned_threads(tables, &mut events);
        }
        let has_threads = threads::link_starts(&mut events);
        let has = |pos| index_of(&events, pos).is_some();
        let named = report.iter().flat_map(|at| [at.event, at.conflicting]);
        let has_write = |pos| index_of(&events, pos).is_some_and(|at| events[at].kind.is_write());
        let is_closed = has_threads
            && !(open.has_gap || open.is_abridged)
            && events.iter().filter_map(Event::rf).all(has_write)
            && named.flatten().filter(|pos| pos.index > 0).all(has);
        if is_closed {
            threads::link_joins(&mut events);
        }
        let addresses = std::mem::take(&mut self.addresses);
        let lists_coherence = open.in_coherence && is_followed && is_closed;
        let naming =
            locations::tell_apart(tables, &mut events, &addresses, report, lists_coherence);
        Some(PrintedGraph {
            line: open.first_line,
            leaf: leaf(tables, &events),
            events,
            is_closed,
            is_abridged: open.is_abridged,
            may_lack_coherence: naming.has_unordered_namesakes,
            has_unnamed_locations: naming.made_up_a_name,
        })
    }
}

impl PrintedGraph {
    /// Makes a graph that lacks lines well formed, and has it show that they are missing.
    pub fn mark_incomplete(&mut self, tables: &mut Tables) {
        let events = &mut self.events;
        for index in 0..events.len() {
            let source = events[index].rf().map(|write| index_of(events, write));
            if source.is_some_and(|at| at.is_none_or(|at| !events[at].kind.is_write())) {
                events[index].link = Link::None;
            }
        }
        if !events.iter().any(|event| is_gap(tables, event)) {
            let last = events.last().map_or(Pos::new(0, 0), |last| last.pos);
            events.push(gap(tables, next(last)));
        }
    }
}

fn start(tables: &mut Tables, thread: u32, function: &str) -> Event {
    let mut start = Event::new(Pos::new(thread, 0), Kind::ThreadStart);
    start.source.function = tables.intern_name(function);
    start
}

/// Puts a gap at the start of each thread that lacks its first event, but has begun.
fn mark_pruned_threads(tables: &mut Tables, events: &mut Vec<Event>) {
    let creations = events.iter().filter(|at| at.kind == Kind::ThreadCreate);
    let created: FxHashSet<_> = creations.filter_map(Event::child).collect();
    let starts = events.iter().filter(|at| at.kind == Kind::ThreadStart);
    let threads = starts
        .map(|start| start.pos.thread)
        .filter(|&thread| thread > 0);
    let firsts = (threads.chain([0]))
        .filter(|thread| !created.contains(thread))
        .map(|thread| Pos::new(thread, 1));
    let lacking = firsts.filter(|&first| index_of(events, first).is_none());
    let gaps: Vec<_> = lacking.map(|first| gap(tables, first)).collect();
    events.extend(gaps);
    events.sort_unstable_by_key(|event| event.pos);
}

fn leaf(tables: &Tables, events: &[Event]) -> Leaf {
    let threads = || events.chunk_by(|a, b| a.pos.thread == b.pos.thread);
    let lasts = || threads().filter_map(<[_]>::last);
    // A thread ends in a gap if all of it was pruned, which only happens once it has ended.
    let is_over = |last: &Event| {
        last.kind.is_block()
            || matches!(last.kind, Kind::ThreadEnd | Kind::ThreadKill)
            || is_gap(tables, last)
    };
    Leaf {
        halted: events.is_empty() || !lasts().all(is_over),
        ..Leaf::from(match lasts().any(|last| last.kind.is_block()) {
            true => End::Blocked,
            false => End::Complete,
        })
    }
}

pub fn index_of(events: &[Event], pos: Pos) -> Option<usize> {
    events.binary_search_by_key(&pos, |event| event.pos).ok()
}

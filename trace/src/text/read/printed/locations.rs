//! Gives each location of a printed graph a name of its own.
//!
//! GenMC prints no name for heap memory, and one name for the local variables of two threads.
//! Which accesses share a location is known all the same: rf and coherence join them.

use super::graph::index_of;
use crate::{Event, Kind, Link, Name, Pos, Report, Tables, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The address of each global variable that has a coherence line, by its first write.
pub type Addresses = FxHashMap<Pos, Name>;

#[derive(Default)]
pub struct Naming {
    pub made_up_a_name: bool,
    /// Writes with one name are in no common coherence order.
    pub has_unordered_namesakes: bool,
}

/// The `G#(0, 4)` of a coherence line.
pub fn global_address(line: &str) -> Option<&str> {
    let address = &line[line.find("(G#(")? + 1..];
    Some(&address[..=address.find(')')?])
}

/// Also places in coherence the writes that no coherence line lists. `lists_coherence` says that
/// the text has a line for each location with two writes.
pub fn tell_apart(
    tables: &mut Tables,
    events: &mut [Event],
    addresses: &Addresses,
    report: Option<&Report>,
    lists_coherence: bool,
) -> Naming {
    let mut namer = Namer {
        tables,
        naming: Naming::default(),
    };
    let reported = report.and_then(|report| report.event);
    let mut unordered = FxHashSet::default();
    if !lists_coherence {
        let is_alone = |at: &&Event| at.kind != Kind::ThreadCreate && at.pos.thread == 0;
        let first_concurrent = events.iter().take_while(is_alone).count();
        for (location, writes) in namer.unlisted_locations(events, reported) {
            namer.naming.has_unordered_namesakes = true;
            if !order_by_program(events, &writes, first_concurrent) {
                unordered.insert(location);
            }
        }
    }
    let successors: FxHashMap<Pos, usize> = (events.iter().enumerate())
        .filter_map(|(index, event)| Some((event.co_predecessor()?, index)))
        .collect();
    let is_first = |write: &Event| {
        write.kind.is_write() && write.link.pos().is_none() && !unordered.contains(&write.location)
    };
    // Where writes compete for a name, those that surely are in coherence get it first.
    let mut first_writes: Vec<_> = (0..events.len())
        .filter(|&index| is_first(&events[index]))
        .map(|index| {
            let unplaced = may_be_unplaced(events, index);
            (
                unplaced,
                unplaced && reported == Some(events[index].pos),
                index,
            )
        })
        .collect();
    first_writes.sort_unstable();
    let mut taken = FxHashSet::default();
    for (may_be_unplaced, _, first) in first_writes {
        let Event { pos, location, .. } = events[first];
        if !namer.is_named(location) {
            match addresses.get(&pos) {
                Some(&address) => set_location(&mut events[first], address),
                None => namer.make_up(&mut events[first]),
            }
        } else if !taken.insert(location) {
            if may_be_unplaced {
                continue;
            }
            namer.naming.has_unordered_namesakes = true;
            namer.make_up(&mut events[first]);
        }
        events[first].link = Link::Init;
        let mut write = first;
        while let Some(&next) = successors.get(&events[write].pos) {
            share_location(events, write, next);
            write = next;
        }
    }
    for read in 0..events.len() {
        if !events[read].kind.is_read() {
            continue;
        }
        let own_write = Some(read + 1).filter(|&next| {
            events
                .get(next)
                .is_some_and(|next| next.kind.is_rmw_write())
        });
        let rf = events[read].rf().and_then(|write| index_of(events, write));
        let rf = rf.filter(|&write| events[write].kind.is_write());
        if let Some(write) = rf.filter(|&at| differ_in_sign(events[at].value, events[read].value)) {
            events[read].value = events[write].value;
        }
        match rf.or(own_write) {
            Some(write) => share_location(events, write, read),
            None if namer.is_named(events[read].location) => {}
            None => namer.make_up(&mut events[read]),
        }
    }
    if let Some(report) = report {
        join_conflicting(events, report);
    }
    namer.naming
}

/// An error can stop a thread before its last write has a place in coherence.
fn may_be_unplaced(events: &[Event], index: usize) -> bool {
    let (write, next) = (&events[index], events.get(index + 1));
    write.link == Link::None && next.is_none_or(|next| next.pos.thread != write.pos.thread)
}

/// Coherence follows the program if one thread does all the writes, but for those that main does
/// before it creates a thread. Returns whether that is so.
fn order_by_program(events: &mut [Event], writes: &[usize], first_concurrent: usize) -> bool {
    let later = writes.iter().filter(|&&at| at >= first_concurrent);
    let mut threads = later.map(|&at| events[at].pos.thread);
    let first = threads.next();
    let is_ordered = threads.all(|thread| Some(thread) == first);
    if is_ordered {
        let mut before = Link::Init;
        for &at in writes {
            events[at].link = std::mem::replace(&mut before, Link::Event(events[at].pos));
        }
    }
    is_ordered
}

/// GenMC prints a value by the type of each access, so a read may show other digits than its write.
fn differ_in_sign(a: Value, b: Value) -> bool {
    match (a.min(b), a.max(b)) {
        (Value::Negative(signed), Value::Unsigned(bits)) => {
            let modulus = i128::from(bits) - i128::from(signed);
            [8, 16, 32, 64].map(|width| 1 << width).contains(&modulus)
        }
        _ => false,
    }
}

struct Namer<'a> {
    tables: &'a mut Tables,
    naming: Naming,
}

impl Namer<'_> {
    fn is_named(&self, location: Name) -> bool {
        !matches!(self.tables.name(location), "" | "???")
    }

    /// The named locations that have several writes and no coherence line, with those writes.
    /// Releases before v0.8 print no such lines, and neither does `-wb`.
    fn unlisted_locations(
        &self,
        events: &[Event],
        reported: Option<Pos>,
    ) -> FxHashMap<Name, Vec<usize>> {
        let (mut writes, mut locals) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for (index, event) in events.iter().enumerate() {
            let is_pending = reported == Some(event.pos) && may_be_unplaced(events, index);
            if event.kind == Kind::StackAlloc {
                *locals.entry(event.object).or_insert(0) += 1;
            } else if event.kind.is_write() && self.is_named(event.location) && !is_pending {
                writes.entry(event.location).or_default().push(index);
            }
        }
        writes.retain(|_, writes| {
            let placed = writes.iter().filter(|&&at| !may_be_unplaced(events, at));
            let names_one_variable = locals
                .get(&events[writes[0]].object)
                .is_none_or(|&n| n == 1);
            names_one_variable
                && placed.count() > 1
                && writes.iter().all(|&at| events[at].link == Link::None)
        });
        writes
    }

    /// Names a location after its first access, since most executions agree on which that is.
    fn make_up(&mut self, event: &mut Event) {
        let printed = match self.is_named(event.location) {
            true => self.tables.name(event.location),
            false => "unnamed",
        };
        let name = format!("{printed}@{}:{}", event.pos.thread, event.pos.index);
        set_location(event, self.tables.intern_name(&name));
        self.naming.made_up_a_name = true;
    }
}

fn set_location(event: &mut Event, name: Name) {
    (event.location, event.object) = (name, name);
}

fn share_location(events: &mut [Event], from: usize, to: usize) {
    (events[to].location, events[to].object) = (events[from].location, events[from].object);
}

/// Two accesses that conflict have one location, even if no edge joins them yet.
fn join_conflicting(events: &mut [Event], report: &Report) -> Option<()> {
    let access = |pos: Option<Pos>| {
        let index = index_of(events, pos?)?;
        (events[index].kind.is_read() || events[index].kind.is_write()).then_some(index)
    };
    let (event, other) = (access(report.event)?, access(report.conflicting)?);
    let location = events[event].location;
    let is_alone = events.iter().filter(|at| at.location == location).count() == 1;
    if is_alone {
        share_location(events, other, event);
        if events[event].kind.is_write() && events[other].kind.is_write() {
            events[event].link = Link::None;
        }
    }
    Some(())
}

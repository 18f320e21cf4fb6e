//! What each MPI call means, as an operation of the general model.

use super::VOCABULARY;
use super::interleaving::{Call, Interleaving};
use crate::{
    Event, EventId, Kind, Link, Name, Operation, OperationRole, Tables, Tie, TieKind, Value,
};
use rustc_hash::FxHashMap;

/// A call's role, and whether it makes a request.
pub fn classify(name: &str, has_peer: bool, has_communicator: bool) -> (OperationRole, bool) {
    use OperationRole::*;
    match name {
        "Send" | "Ssend" | "Rsend" | "Bsend" => (Send, false),
        "Isend" | "Issend" | "Irsend" | "Ibsend" => (Send, true),
        "Recv" => (Receive, false),
        "Irecv" => (Receive, true),
        "Probe" | "Iprobe" => (Probe, false),
        "Start" | "Startall" => (Other, true),
        "Finalize" => (End, false),
        _ if name.starts_with("Wait") || name.starts_with("Test") => (Wait, false),
        _ if has_communicator && !has_peer => (Collective, false),
        _ => (Other, false),
    }
}

/// What the log leaves to be worked out about an interleaving. Calls are known by their indices.
pub struct Structure<'a> {
    pub interleaving: &'a Interleaving,
    /// The calls that were issued, in that order.
    pub issued: Vec<usize>,
    /// Each call's place in that order, from 1.
    places: Vec<Option<u32>>,
    /// The members of each collective.
    pub groups: Vec<Vec<usize>>,
    group_of: Vec<Option<usize>>,
    /// Each call with one that matches directly before it, sorted.
    predecessors: Vec<(usize, usize)>,
    ranks: u32,
}

impl<'a> Structure<'a> {
    /// The interleaving's references must have been checked.
    pub fn of(interleaving: &'a Interleaving, ranks: u32) -> Self {
        let calls = &interleaving.calls;
        let mut issued: Vec<_> = (0..calls.len()).collect();
        issued.retain(|&at| calls[at].issue.is_some());
        issued.sort_by_key(|&at| calls[at].issue);
        let mut places = vec![None; calls.len()];
        for (&at, place) in issued.iter().zip(1..) {
            places[at] = Some(place);
        }
        let mut predecessors = Vec::new();
        for (at, call) in calls.iter().enumerate() {
            let first = at - call.pos.index as usize;
            let later = call.successors.iter();
            predecessors.extend(later.map(|&index| (first + index as usize, at)));
        }
        predecessors.sort_unstable();

        // The log names no partners for a collective. Each member's nth on one communicator meet.
        let (mut rounds, mut numbers) = (FxHashMap::default(), FxHashMap::default());
        let mut groups = Vec::<Vec<usize>>::new();
        let mut join = |(at, call): (usize, &Call)| {
            let spelling = match call.role {
                OperationRole::Collective => call.communicator.as_ref()?.spelling,
                OperationRole::End => Name::EMPTY,
                _ => return None,
            };
            let round = rounds.entry((spelling, call.pos.thread)).or_insert(0_u32);
            *round += 1;
            let key = (spelling, *round, call.name);
            let group = *numbers.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(at);
            Some(group)
        };
        let group_of = calls.iter().enumerate().map(&mut join).collect();
        Self {
            interleaving,
            issued,
            places,
            groups,
            group_of,
            predecessors,
            ranks,
        }
    }

    pub fn call(&self, at: usize) -> &'a Call {
        &self.interleaving.calls[at]
    }

    /// Whether the second call takes or sees the message of the first, or is of its collective.
    pub fn meet(&self, first: usize, second: usize) -> bool {
        let (one, other) = (self.call(first), self.call(second));
        (self.group_of[first].is_some() && self.group_of[first] == self.group_of[second])
            || other.send() == Some(one.pos)
    }

    fn predecessors(&self, at: usize) -> impl Iterator<Item = usize> + '_ {
        let start = self.predecessors.partition_point(|&(call, _)| call < at);
        let own = self.predecessors[start..].iter();
        own.take_while(move |&&(call, _)| call == at)
            .map(|&(_, before)| before)
    }

    /// The calls whose requests this one waits for or tests.
    fn requests(&self, at: usize) -> impl Iterator<Item = usize> + '_ {
        let is_wait = self.call(at).role == OperationRole::Wait;
        (self.predecessors(at)).filter(move |&before| is_wait && self.call(before).makes_request)
    }

    /// Edges are kept with the later call, since the earlier may be shared with interleavings in
    /// which other calls follow it.
    fn ties(&self, at: usize, is_received: bool) -> Vec<Tie> {
        let call = self.call(at);
        let tie = |kind, other| Tie::new(kind, self.call(other).pos);
        let time = |call: &Call| call.issue.unwrap_or(u64::MAX);
        let order = |before| match time(self.call(before)) <= time(call) {
            true => tie(TieKind::After, before),
            false => tie(TieKind::Overtakes, before),
        };
        let mut ties: Vec<_> = self.predecessors(at).map(order).collect();
        ties.extend(self.requests(at).map(|from| tie(TieKind::Completes, from)));
        ties.extend(self.group_of[at].map(|group| tie(TieKind::Member, self.groups[group][0])));
        let receive = call
            .partner
            .filter(|_| call.role == OperationRole::Send && is_received);
        ties.extend(receive.map(|receive| Tie::new(TieKind::Match, receive)));
        ties
    }

    /// The ranks without which a call that was never issued cannot match.
    fn awaits(&self, at: usize) -> Vec<u32> {
        let call = self.call(at);
        if call.issue.is_some() {
            return Vec::new();
        }
        let members = || match &call.communicator {
            Some(communicator) => communicator.members.clone(),
            None => (0..self.ranks).collect(),
        };
        let mut ranks = Vec::new();
        if let Some(group) = self.group_of[at] {
            let rank = |&member: &usize| self.call(member).pos.thread;
            ranks = members();
            ranks.retain(|other| {
                self.groups[group]
                    .binary_search_by_key(other, rank)
                    .is_err()
            });
        } else if call.is_wildcard() {
            ranks = members();
            ranks.retain(|&other| other != call.pos.thread);
        } else if let Some(peer) = call.peer() {
            ranks.extend(u32::try_from(peer).ok().filter(|&peer| peer < self.ranks));
        } else {
            let requests = self.requests(at);
            let requests = requests.filter(|&request| self.call(request).envelope.is_some());
            ranks.extend(requests.flat_map(|request| self.awaits(request)));
        }
        ranks.sort_unstable();
        ranks.dedup();
        ranks
    }

    /// A send names its receive only once it `is_received`.
    pub fn intern(&self, tables: &mut Tables, at: usize, is_received: bool) -> EventId {
        let call = self.call(at);
        let channel = call.communicator.as_ref();
        let channel = channel.map_or(Name::EMPTY, |communicator| communicator.title);
        let (detail, arguments) = (detail(tables, call), arguments(tables, call));
        let operation = Operation {
            explorer: tables.intern_name(VOCABULARY.explorer),
            role: call.role,
            detail: tables.intern_name(&detail),
            arguments: tables.intern_name(&arguments),
            is_choice: call.is_wildcard(),
            seen: call.order,
            issued: self.places[at],
            ties: self.ties(at, is_received),
            awaits: match self.interleaving.is_deadlock {
                true => self.awaits(at),
                false => Vec::new(),
            },
        };
        let send = call.send();
        let event = Event {
            spelling: call.name,
            location: channel,
            object: channel,
            link: send.map_or(Link::None, Link::Event),
            value: send.map_or(Value::None, |send| Value::Unsigned(send.thread.into())),
            source: call.source,
            ..Event::new(call.pos, Kind::Other)
        };
        tables.intern_operation(event, operation)
    }
}

/// Such as `from any, tag 0, on {2, 0}`. The world goes without saying.
fn detail(tables: &Tables, call: &Call) -> String {
    let mut parts = Vec::new();
    if let Some((_, tag)) = call.envelope {
        let direction = match call.role {
            OperationRole::Send => "to",
            OperationRole::Receive | OperationRole::Probe => "from",
            _ => "with",
        };
        parts.push(match call.peer() {
            Some(peer) => format!("{direction} {peer}"),
            None => format!("{direction} any"),
        });
        parts.push(match tag {
            -1 => "any tag".into(),
            tag => format!("tag {tag}"),
        });
    }
    let communicator = call.communicator.as_ref().filter(|known| !known.is_world);
    parts.extend(communicator.map(|known| format!("on {}", tables.name(known.title))));
    parts.join(", ")
}

fn arguments(tables: &Tables, call: &Call) -> String {
    let communicator = call.communicator.as_ref();
    let communicator = communicator.map_or("", |known| tables.name(known.spelling));
    match call.envelope {
        Some((peer, tag)) => format!("{peer} {tag} {communicator}"),
        None => communicator.into(),
    }
}

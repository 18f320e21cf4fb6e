//! The memory models. Each relation gives the events *before* an event.
//!
//! TruSt offers only coherent choices and never closes a cycle in po ∪ rf. That leaves atomicity,
//! and one acyclicity axiom a model, for the full check.

use crate::graph::Graph;
use crate::set::{Id, Set};
use std::fmt;
use trace::{Kind, Ordering};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Model {
    Sc,
    /// As in GenMC, every fence is a full one.
    Tso,
    /// RC11 without its axiom for SC accesses and fences.
    Ra,
    /// Lahav, Vafeiadis, Kang, Hur and Dreyer, PLDI 2017, with the release sequences of C++20.
    #[default]
    Rc11,
}

impl Model {
    pub const ALL: [Self; 4] = [Self::Sc, Self::Tso, Self::Ra, Self::Rc11];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sc => "SC",
            Self::Tso => "TSO",
            Self::Ra => "RA",
            Self::Rc11 => "RC11",
        }
    }

    /// In either case.
    pub fn from_name(name: &str) -> Option<Self> {
        let is_named = |model: &Self| model.name().eq_ignore_ascii_case(name);
        Self::ALL.into_iter().find(is_named)
    }

    /// hb = (po ∪ sw)⁺. Under SC and TSO, every rf edge synchronises.
    pub(crate) fn hb(self, graph: &Graph, id: Id) -> Set {
        let event = &graph[id];
        if matches!(self, Self::Sc | Self::Tso) {
            return event.porf;
        }
        let writes = acquired_writes(graph, id);
        Set::of(id) | graph.seen_by(&event.access) | writes.before(|write| graph[write].released)
    }

    /// The first half of sw: [rel]; ([F]; po)?; (rf; rmw)*.
    pub(crate) fn released(self, graph: &Graph, write: Id) -> Set {
        let access = &graph[write].access;
        if !access.kind.is_write() || !is_atomic(graph, write) {
            return Set::EMPTY;
        }
        let fences = access.po().filter(|id| is_fence(graph, id));
        let heads = (fences | Set::of(write)).filter(|id| graph[id].ordering.releases());
        let continued = access.kind.is_rmw_write().then(|| graph[write - 1].rf);
        heads.before(|head| graph[head].hb)
            | Set::from(continued.flatten()).before(|id| graph[id].released)
    }

    pub(crate) fn allows(self, graph: &Graph) -> bool {
        let po = |id: Id| graph[id].access.po();
        let rf = |id: Id| Set::from(graph[id].rf);
        let all = graph.all;
        keeps_atomicity(graph)
            && match self {
                Self::Sc => all.is_acyclic(|id| po(id) | rf(id) | co_fr(graph, id)),
                Self::Tso => {
                    all.is_acyclic(|id| ppo(graph, id) | (rf(id) - po(id)) | co_fr(graph, id))
                }
                Self::Ra => true,
                Self::Rc11 => psc_is_acyclic(graph),
            }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn is_atomic(graph: &Graph, id: Id) -> bool {
    graph[id].ordering != Ordering::NotAtomic
}

fn is_sc(graph: &Graph, id: Id) -> bool {
    graph[id].ordering == Ordering::SeqCst
}

fn is_fence(graph: &Graph, id: Id) -> bool {
    graph[id].access.kind == Kind::Fence
}

/// The second half of sw: rf; (po; [F])?; [acq].
fn acquired_writes(graph: &Graph, id: Id) -> Set {
    let event = &graph[id];
    let reads = match event.access.kind {
        _ if !event.ordering.acquires() => Set::EMPTY,
        Kind::Fence => event.access.po().filter(|read| is_atomic(graph, read)),
        _ => Set::of(id),
    };
    reads.before(|read| graph[read].rf.into())
}

/// The write of an RMW comes right after the write that it read.
fn keeps_atomicity(graph: &Graph) -> bool {
    graph.co.iter().all(|&write| {
        !graph[write].access.kind.is_rmw_write()
            || graph.co_predecessor(write) == graph[write - 1].rf
    })
}

/// co ∪ fr: the writes that a write overwrites, and the reads of those.
fn co_fr(graph: &Graph, write: Id) -> Set {
    let access = &graph[write].access;
    if !access.kind.is_write() {
        return Set::EMPTY;
    }
    let writes = graph.writes(access.location);
    let older: Set = writes.take_while(|&other| other != write).collect();
    let is_stale = |read: Id| graph[read].rf.is_none_or(|rf| older.has(rf));
    older | graph.reads(access.location).filter(is_stale)
}

/// TSO's preserved program order: a read may pass a write, unless that is an RMW's or both are SC.
fn ppo(graph: &Graph, id: Id) -> Set {
    let access = &graph[id].access;
    access.po().filter(|earlier| {
        !access.kind.is_read()
            || graph[earlier].access.kind != Kind::Write
            || is_sc(graph, earlier) && is_sc(graph, id)
    })
}

/// RC11's SC axiom, as in the paper. GenMC's is stronger: it has po where this has `po_elsewhere`.
fn psc_is_acyclic(graph: &Graph) -> bool {
    let sc = graph.all.filter(|id| is_sc(graph, id));
    let sc_fences = sc.filter(|id| is_fence(graph, id));
    let hb = |id: Id| graph[id].hb - Set::of(id);
    let po = |id: Id| graph[id].access.po();
    let same_location = |id: Id| graph.accesses(graph[id].access.location);
    let po_elsewhere = |id| po(id) - same_location(id);
    let scb = |id| {
        po(id)
            | po_elsewhere(id).before(hb).before(po_elsewhere)
            | (hb(id) & same_location(id))
            | co_fr(graph, id)
    };
    let eco = |id: Id| match graph[id].rf {
        Some(write) => Set::of(write) | co_fr(graph, write),
        None => co_fr(graph, id),
    };
    sc.is_acyclic(|id| {
        let through_fence = if sc_fences.has(id) {
            hb(id)
        } else {
            Set::EMPTY
        };
        let sources = (Set::of(id) | through_fence).before(scb);
        let psc_base = sources | (sources.before(hb) & sc_fences);
        let psc_fence = (through_fence | through_fence.before(eco).before(hb)) & sc_fences;
        psc_base | psc_fence
    })
}

/// The pairs of accesses to one location that hb leaves unordered, of which one is plain and one
/// writes. The first of a pair was added later.
pub fn races(graph: &Graph) -> impl Iterator<Item = (Id, Id)> {
    let writes = |id: Id| graph[id].access.kind.is_write();
    let plain = graph.all.filter(|id| !is_atomic(graph, id));
    plain.iter().flat_map(move |one| {
        let unordered = graph.accesses(graph[one].access.location) - graph[one].hb;
        let racing = unordered.filter(|id| !graph[id].hb.has(one) && (writes(one) || writes(id)));
        racing.iter().map(move |other| {
            if graph[one].stamp > graph[other].stamp {
                (one, other)
            } else {
                (other, one)
            }
        })
    })
}

/// A relaxed write that something acquires from, and that would synchronise with it before C++20,
/// because a release write to its location comes earlier in its thread.
pub fn lapsed_release_sequence(graph: &Graph) -> Option<Id> {
    let acquirers = graph.all.filter(|id| graph[id].ordering.acquires());
    acquirers.iter().find_map(|acquirer| {
        let sources = acquired_writes(graph, acquirer).iter();
        let continued = |&write: &Id| {
            let is_rmw = graph[write].access.kind.is_rmw_write();
            is_rmw.then(|| graph[write - 1].rf)?
        };
        let mut sequence = sources.flat_map(|write| std::iter::successors(Some(write), continued));
        sequence.find(|&write| {
            let access = &graph[write].access;
            let unseen = access.po() - graph[acquirer].hb;
            let is_head = |id: Id| unseen.has(id) && graph[id].ordering.releases();
            is_atomic(graph, write) && graph.writes(access.location).any(is_head)
        })
    })
}

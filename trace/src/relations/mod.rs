//! Relations derived from a graph: hb, sw and fr, an order to step through it in, and the chains of
//! po and rf that would order two events if their accesses were strong enough.
//!
//! A malformed graph, with dangling or cyclic edges, gives some answer and no panic.

mod chain;
mod hb;
mod order;

pub use chain::{Edge, EdgeKind};

use crate::{Event, Graph, Kind, Link, Name, Pos};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// What makes a read synchronise. That is all in which GenMC's models differ about hb.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Model {
    /// SC and TSO: every rf edge synchronises.
    EveryRead,
    /// RA, RC11 and IMM: a release, or a fence before it, with an acquire, or a fence after it.
    #[default]
    ReleaseAcquire,
}

impl Model {
    /// For a header's model. An unknown one is taken for GenMC's default, RC11.
    pub fn named(name: &str) -> Self {
        match name.to_ascii_uppercase().as_str() {
            "SC" | "TSO" => Self::EveryRead,
            _ => Self::ReleaseAcquire,
        }
    }

    fn releases(self, write: &Event) -> bool {
        self == Self::EveryRead || write.ordering.releases()
    }

    fn acquires(self, read: &Event) -> bool {
        self == Self::EveryRead || read.ordering.acquires()
    }
}

/// GenMC lets the creation of a thread act as a release fence.
fn is_release_fence(event: &Event) -> bool {
    event.kind == Kind::ThreadCreate || (event.kind == Kind::Fence && event.ordering.releases())
}

/// GenMC lets a join act as an acquire fence.
fn is_acquire_fence(event: &Event) -> bool {
    event.kind == Kind::ThreadJoin || (event.kind == Kind::Fence && event.ordering.acquires())
}

/// A copy of a graph with its edges resolved. Building it is linear; hb is computed on first use.
#[derive(Debug, Clone)]
pub struct Relations {
    model: Model,
    /// By position. The other columns, and all `usize`s here, are indices into this one.
    events: Vec<Event>,
    /// A read's write, the creation of a thread's first event, or the end that a join waited for.
    sources: Vec<Option<usize>>,
    /// The write that comes next in coherence after a write, or after the one that a read reads.
    overwriters: Vec<Option<usize>>,
    views: OnceLock<Vec<hb::Views>>,
}

impl Relations {
    pub fn new(graph: Graph, model: Model) -> Self {
        let events: Vec<Event> = graph.events().copied().collect();
        let index = |pos| events.binary_search_by_key(&pos, |event| event.pos).ok();
        let mut creations = FxHashMap::default();
        let mut successors = FxHashMap::<(Name, Link), usize>::default();
        for (at, event) in events.iter().enumerate() {
            if event.kind == Kind::ThreadCreate {
                creations.extend(event.child().map(|child| (child, at)));
            } else if event.kind.is_write() && event.link != Link::None {
                successors.insert((event.location, event.link), at);
            }
        }
        let source = |event: &Event| match event.kind {
            Kind::ThreadStart => creations.get(&event.pos.thread).copied(),
            Kind::ThreadJoin => index(graph.thread(event.child()?).next_back()?.pos),
            _ => index(event.rf()?),
        };
        let overwriter = |event: &Event| {
            let write = match event.kind {
                kind if kind.is_read() => event.link,
                kind if kind.is_write() => Link::Event(event.pos),
                _ => return None,
            };
            successors.get(&(event.location, write)).copied()
        };
        Self {
            model,
            sources: events.iter().map(source).collect(),
            overwriters: events.iter().map(overwriter).collect(),
            events,
            views: OnceLock::new(),
        }
    }

    /// Each read with the write that overwrites what it read; fr is these edges followed by co.
    /// The edge from a read-modify-write to its own write is left out.
    pub fn fr_edges(&self) -> Vec<(Pos, Pos)> {
        let edge = |read| Some((self.pos(read), self.pos(self.fr(read)?)));
        (0..self.events.len()).filter_map(edge).collect()
    }

    /// The writes that are later in coherence than this write, or than the one that this read reads.
    pub fn newer_writes(&self, access: Pos) -> impl Iterator<Item = Pos> + '_ {
        let first = self.index(access).and_then(|at| self.overwriters[at]);
        std::iter::successors(first, |&write| self.overwriters[write])
            .take(self.events.len())
            .map(|write| self.pos(write))
    }

    fn index(&self, pos: Pos) -> Option<usize> {
        self.events
            .binary_search_by_key(&pos, |event| event.pos)
            .ok()
    }

    fn pos(&self, at: usize) -> Pos {
        self.events[at].pos
    }

    fn previous(&self, at: usize) -> Option<usize> {
        at.checked_sub(1)
            .filter(|&before| self.pos(before).thread == self.pos(at).thread)
    }

    fn next(&self, at: usize) -> Option<usize> {
        Some(at + 1).filter(|&after| after < self.events.len() && self.previous(after).is_some())
    }

    fn rf(&self, at: usize) -> Option<usize> {
        self.sources[at].filter(|_| self.events[at].kind.is_read())
    }

    fn fr(&self, at: usize) -> Option<usize> {
        self.overwriters[at]
            .filter(|&write| self.events[at].kind.is_read() && self.rmw_read(write) != Some(at))
    }

    /// The read half of a read-modify-write.
    fn rmw_read(&self, write: usize) -> Option<usize> {
        self.previous(write).filter(|&read| {
            self.events[write].kind.is_rmw_write() && self.events[read].kind.is_read()
        })
    }
}

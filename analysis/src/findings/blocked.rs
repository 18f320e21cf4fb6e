//! What each blocked thread of an execution waits for.

use super::spin_round::last_round;
use super::{Explanation, FindingKind, MarkRole, words};
use indexmap::IndexSet;
use trace::relations::Relations;
use trace::{Event, Graph, Kind, Link, MemoryModel, Name, Omissions, Source};

/// How far before a block or an assertion a read is still taken to bear on it.
const LOOK_BACK: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    Mutex,
    Join,
    Barrier,
    Spin,
    Assumption,
    Other,
}

#[derive(Debug, Clone, Copy)]
pub struct Wait<'a> {
    pub reason: Reason,
    pub block: &'a Event,
    pub read: Option<&'a Event>,
}

/// What findings are grouped by: a line or, in a trace without lines, a location.
pub type Site = (Source, Name);

pub fn site(event: &Event) -> Site {
    match event.source.is_known() {
        true => (event.source, Name::EMPTY),
        false => (Source::default(), event.location),
    }
}

pub fn last_events(graph: Graph<'_>) -> impl Iterator<Item = &Event> {
    let last = move |thread| graph.thread(thread).next_back();
    graph.threads().filter_map(last)
}

pub fn has_ended(graph: Graph, thread: u32) -> bool {
    let last = graph.thread(thread).next_back();
    last.is_some_and(|last| last.kind == Kind::ThreadEnd)
}

/// The blocked threads, in order.
pub fn waits(graph: Graph<'_>) -> impl Iterator<Item = Wait<'_>> {
    let blocks = last_events(graph).filter(|event| event.kind.is_block());
    blocks.map(move |block| {
        let read = last_read(graph, block);
        let is_lock = |read: &Event| read.kind == Kind::LockRead;
        let reason = match block.kind {
            Kind::BlockJoin => Reason::Join,
            Kind::BlockBarrier => Reason::Barrier,
            Kind::BlockAssume => Reason::Assumption,
            _ if words::previous(graph, block).is_some_and(is_lock) => Reason::Mutex,
            Kind::BlockSpin | Kind::BlockLock => Reason::Spin,
            _ => Reason::Other,
        };
        Wait {
            reason,
            block,
            read: read.filter(|_| !matches!(reason, Reason::Join | Reason::Other)),
        }
    })
}

fn backwards<'a>(graph: Graph<'a>, from: &'a Event) -> impl Iterator<Item = &'a Event> {
    std::iter::successors(Some(from), move |event| words::previous(graph, event)).take(LOOK_BACK)
}

/// The nearest read at or before `event` in its thread.
pub fn last_read<'a>(graph: Graph<'a>, event: &'a Event) -> Option<&'a Event> {
    backwards(graph, event).find(|event| event.kind.is_read())
}

/// The first write of another thread that is later in coherence than the one that `read` saw.
fn later_write<'a>(graph: Graph<'a>, relations: &Relations, read: &Event) -> Option<&'a Event> {
    let mut newer = relations.newer_writes(read.pos);
    graph.get(newer.find(|write| write.thread != read.pos.thread)?)
}

/// In a text, a write may lack its location's name or its place in coherence.
fn knows_newer_writes(graph: Graph, read: &Event) -> bool {
    let mut writes = graph.events().filter(|event| event.kind.is_write());
    !writes.any(|write| {
        Omissions::is_unnamed(graph.tables(), write)
            || (write.location == read.location && write.link == Link::None)
    })
}

/// Marks a read and the write that it saw. `adverb` ends in a space, if there is one.
pub fn mark_read(finding: &mut Explanation, graph: Graph, read: &Event, adverb: &str) {
    let (thread, action) = (read.pos.thread, words::action(graph, read));
    let origin = match read.link {
        Link::Init if !Omissions::lacks_beginning(graph) => ", the initial value",
        _ => "",
    };
    let label = format!("thread {thread} {adverb}{action}{origin}");
    finding.mark(graph, read, MarkRole::LastRead, label);
    mark_seen_write(finding, graph, read);
}

fn mark_seen_write(finding: &mut Explanation, graph: Graph, read: &Event) {
    if let Some(write) = read.rf().and_then(|pos| graph.get(pos)) {
        let thread = read.pos.thread;
        let label = format!("what thread {thread} saw: {}", words::clause(graph, write));
        finding.mark(graph, write, MarkRole::SeenWrite, label);
    }
}

impl<'a> Wait<'a> {
    pub fn thread(&self) -> u32 {
        self.block.pos.thread
    }

    /// The event whose line the thread stands at.
    pub fn subject(&self) -> &'a Event {
        let read = self.read.filter(|_| self.reason != Reason::Assumption);
        read.unwrap_or(self.block)
    }

    pub fn clause(&self, graph: Graph<'a>) -> String {
        let locations = match self.reason {
            Reason::Spin => self.reads(graph),
            _ => Vec::from_iter(self.read),
        };
        let locations: IndexSet<_> = locations
            .iter()
            .map(|read| words::location(graph, read))
            .collect();
        let location = (!locations.is_empty()).then(|| words::list(Vec::from_iter(locations)));
        let doing = match (self.reason, location) {
            (Reason::Mutex, Some(mutex)) => format!("waits for the mutex {mutex}"),
            (Reason::Barrier, Some(barrier)) => format!("waits at the barrier {barrier}"),
            (Reason::Spin, Some(location)) => format!("spins on {location}"),
            _ => words::action(graph, self.block),
        };
        format!("thread {} {doing}", self.thread())
    }

    pub fn mark(&self, finding: &mut Explanation, graph: Graph<'a>) {
        let role = match self.reason {
            Reason::Assumption => MarkRole::Assumption,
            _ => MarkRole::Waits,
        };
        finding.mark(graph, self.subject(), role, self.clause(graph));
    }

    /// What keeps the thread where it is: the reads of its loop's last round, or its last read.
    fn reads(&self, graph: Graph<'a>) -> Vec<&'a Event> {
        let round = (self.reason == Reason::Spin).then(|| last_round(graph, self.block));
        match round.filter(|round| round.is_exact) {
            Some(round) => round.reads,
            None => Vec::from_iter(self.read.filter(|_| self.reason != Reason::Barrier)),
        }
    }

    /// Marks where the thread stands, and what it has seen.
    fn explain(&self, finding: &mut Explanation, graph: Graph<'a>, relations: &Relations) {
        self.mark(finding, graph);
        let own_mark = finding.marks.len() - 1;
        let (thread, mut can_go_on) = (self.thread(), false);
        for read in self.reads(graph) {
            if read.pos != self.subject().pos {
                mark_read(finding, graph, read, "");
            } else {
                if self.reason == Reason::Spin {
                    finding.marks[own_mark].label +=
                        &format!(", and last read {}", words::value(graph, read));
                }
                mark_seen_write(finding, graph, read);
            }
            let location = words::location(graph, read);
            let named = format!(
                "thread {thread}'s {} {} of {location}",
                words::noun(read),
                read.pos
            );
            let note = match later_write(graph, relations, read) {
                Some(write) => {
                    can_go_on = true;
                    let label = format!("a later write: {}", words::clause(graph, write));
                    finding.mark(graph, write, MarkRole::NewerWrite, label);
                    format!("{named} is stale: it could have read a later write")
                }
                None if self.reason == Reason::Mutex
                    && let Some(lock) = read.rf().filter(|lock| has_ended(graph, lock.thread)) =>
                {
                    format!("thread {} ended without unlocking {location}", lock.thread)
                }
                None if !knows_newer_writes(graph, read) => continue,
                None => format!("no other thread overwrites what {named} saw"),
            };
            finding.note(note);
        }
        if can_go_on {
            finding.note(format!("so thread {thread} is not stuck for good"));
        }
    }

    pub fn finding(&self, graph: Graph<'a>, step: u64) -> Explanation {
        let mut finding = Explanation::new(FindingKind::Blocked, step, self.clause(graph));
        self.explain(
            &mut finding,
            graph,
            &Relations::of(graph, MemoryModel::default()),
        );
        if self.reason == Reason::Spin {
            let note = "GenMC stops a loop after a round that changes nothing, such as a failed CAS; correct programs have such executions too";
            finding.note(note);
        }
        finding
    }
}

/// Explains the blocked threads; those that only wait to join come last.
pub fn mark_all(finding: &mut Explanation, graph: Graph) {
    let mut waits: Vec<_> = waits(graph).collect();
    waits.sort_by_key(|wait| wait.reason == Reason::Join);
    let relations = Relations::of(graph, MemoryModel::default());
    waits
        .iter()
        .for_each(|wait| wait.explain(finding, graph, &relations));
}

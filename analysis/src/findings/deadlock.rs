//! Threads that wait for each other for good.

use super::blocked::{Reason, Site, Wait, has_ended, last_events, site};
use super::{Explanation, FindingKind, MarkRole, barrier_round, words};
use trace::{Event, Graph, Kind, Ordering, Value};

/// A wait, and the lock that it waits behind.
type Stuck<'a> = (Wait<'a>, Option<&'a Event>);

pub struct Deadlock<'a> {
    members: Vec<Stuck<'a>>,
    shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Each member waits for the next.
    Cycle,
    /// The mutex's holder has ended, and main waits for the member or is it.
    Abandoned,
    /// Every thread that could fill a barrier has ended, or waits too.
    Barrier,
}

/// Printed graphs spell a lock as the CAS from 0 to 1 that it is.
fn looks_like_lock(event: &Event) -> bool {
    matches!(event.kind, Kind::CasRead | Kind::CasWrite)
        && (event.ordering, event.value) == (Ordering::Acquire, Value::Unsigned(1))
}

/// The deadlocks among `waits`, which are all those of the graph.
/// `is_stale` says whether a read could have read a later write.
pub fn find<'a>(
    graph: Graph<'a>,
    waits: &[Wait<'a>],
    knows_locks: bool,
    is_stale: impl Fn(&Event) -> bool,
) -> Vec<Deadlock<'a>> {
    let lock_ahead = |wait: &Wait| {
        let (read, lock) = (wait.read?, graph.get(wait.read?.rf()?)?);
        let is_held = match wait.reason {
            Reason::Mutex => matches!(lock.kind, Kind::LockWrite | Kind::TrylockWrite),
            Reason::Spin => !knows_locks && looks_like_lock(read) && looks_like_lock(lock),
            _ => false,
        };
        (is_held && !is_stale(read)).then_some(lock)
    };
    let with_lock = |&wait: &Wait<'a>| {
        let lock = lock_ahead(&wait);
        let reason = lock.map_or(wait.reason, |_| Reason::Mutex);
        (Wait { reason, ..wait }, lock)
    };
    let stuck: Vec<Stuck> = waits.iter().map(with_lock).collect();
    let next = |at: usize| {
        let (wait, lock) = stuck[at];
        let awaited = lock.map(|lock| lock.pos.thread).or(wait.block.child())?;
        waits.binary_search_by_key(&awaited, Wait::thread).ok()
    };
    let mut found = Vec::new();
    // A thread waits for one other at most, so a walk either ends or closes one cycle.
    let mut walk_of = vec![None; waits.len()];
    for start in 0..waits.len() {
        let mut at = Some(start);
        while let Some(fresh) = at.filter(|&at| walk_of[at].is_none()) {
            walk_of[fresh] = Some(start);
            at = next(fresh);
        }
        if let Some(entry) = at.filter(|&at| walk_of[at] == Some(start)) {
            let cycle = std::iter::successors(at, |&at| next(at).filter(|&at| at != entry));
            let (members, shape) = (cycle.map(|at| stuck[at]).collect(), Shape::Cycle);
            found.push(Deadlock { members, shape });
        }
    }
    // Unless main waits too, the process ends, and takes a thread behind a forgotten mutex with it.
    let main = waits.first().filter(|wait| wait.thread() == 0).map(|_| 0);
    let behind_main = std::iter::successors(main, |&at| next(at)).take(waits.len());
    if let Some((wait, Some(lock))) = behind_main.last().map(|at| stuck[at])
        && knows_locks
        && has_ended(graph, lock.pos.thread)
    {
        let (members, shape) = (vec![(wait, Some(lock))], Shape::Abandoned);
        found.push(Deadlock { members, shape });
    }
    if found.is_empty() && is_stuck_at_barrier(graph, &stuck) {
        let mut members = stuck;
        members.sort_by_key(|(wait, _)| wait.reason != Reason::Barrier);
        let shape = Shape::Barrier;
        found.push(Deadlock { members, shape });
    }
    found
}

fn is_stuck_at_barrier(graph: Graph, stuck: &[Stuck]) -> bool {
    let is_at_barrier = |(wait, _): &Stuck| wait.reason == Reason::Barrier;
    let has_stopped = |last: &Event| last.kind == Kind::ThreadEnd || last.kind.is_block();
    let could_be_final = |member: &Stuck| {
        is_at_barrier(member) || member.0.reason == Reason::Join || member.1.is_some()
    };
    let lacks_members = |(wait, _): &Stuck| {
        barrier_round(graph, wait.block.pos).is_some_and(|round| !round.is_full())
    };
    stuck.iter().any(is_at_barrier)
        && stuck.iter().all(could_be_final)
        && last_events(graph).all(has_stopped)
        && (stuck.iter().filter(|member| is_at_barrier(member))).all(lacks_members)
}

impl Deadlock<'_> {
    /// Equal for deadlocks between the same lines, whichever threads run them.
    pub fn key(&self) -> Vec<(Site, Option<Site>)> {
        let sites = |(wait, lock): &Stuck| (site(wait.subject()), lock.map(site));
        let mut key: Vec<_> = self.members.iter().map(sites).collect();
        key.sort_unstable();
        key.dedup();
        key
    }

    /// Those that the message names.
    pub fn threads(&self) -> Vec<u32> {
        self.members.iter().map(|(wait, _)| wait.thread()).collect()
    }

    pub fn finding(&self, graph: Graph, step: u64) -> Explanation {
        let mut finding = Explanation::new(FindingKind::Deadlock, step, self.message(graph));
        for (wait, lock) in &self.members {
            wait.mark(&mut finding, graph);
            let mut note = wait.clause(graph);
            if let Some(lock) = lock {
                let (holder, mutex) = (lock.pos.thread, words::location(graph, lock));
                let label = format!("thread {holder} holds {mutex}");
                finding.mark(graph, lock, MarkRole::Holds, label);
                note += &format!(
                    ", which thread {holder} locked at {}",
                    words::place(graph, lock)
                );
            }
            finding
                .notes
                .extend((self.shape == Shape::Cycle).then_some(note));
        }
        let locks = self.members.iter().filter(|(_, lock)| lock.is_some());
        let help = match (self.shape, locks.count()) {
            (Shape::Abandoned, _) => "unlock the mutex on every path out of the thread",
            (Shape::Barrier, _) | (_, 0) => return finding,
            (_, locks) if locks < self.members.len() => "unlock the mutex before the join",
            (_, 1) => "unlock the mutex before locking it again",
            _ => "lock the mutexes in the same order in every thread",
        };
        finding.help.push(help.into());
        finding
    }

    fn message(&self, graph: Graph) -> String {
        let (first, lock) = self.members[0];
        let clause = first.clause(graph);
        match (self.shape, lock) {
            (Shape::Abandoned, Some(lock)) => {
                format!(
                    "{clause}, which thread {} still held when it ended",
                    lock.pos.thread
                )
            }
            (Shape::Barrier, _) => match barrier_round(graph, first.block.pos) {
                Some(round) => format!(
                    "{clause}, which only {} of {} can reach",
                    round.arrivals.len(),
                    words::count(round.size, "thread")
                ),
                None => clause,
            },
            (_, Some(_)) if self.members.len() == 1 => format!("{clause}, which it holds itself"),
            _ => {
                let threads = self.members.iter().map(|(wait, _)| wait).chain([&first]);
                let threads: Vec<_> = threads.map(|wait| wait.thread().to_string()).collect();
                format!(
                    "threads wait for each other in a cycle: {}",
                    threads.join(" -> ")
                )
            }
        }
    }
}

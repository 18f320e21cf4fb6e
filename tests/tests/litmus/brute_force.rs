//! Lists a program's candidate executions: every interleaving, with every rf and every co.
//!
//! All four models forbid cycles in po ∪ rf, so each of their executions is built by some
//! interleaving in which reads follow their writes.

use crate::program::{LOCATIONS, Program, Statement};
use std::collections::{BTreeSet, HashSet};
use trace::{Graph, Kind, Ordering, Pos, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Event {
    pub pos: Pos,
    pub kind: Kind,
    pub ordering: Ordering,
    pub location: Option<usize>,
    pub value: i64,
    /// The place in coherence, from 1, of a write or of what a read reads. The initial value has 0.
    pub rank: usize,
}

/// Events, sorted.
pub type Execution = Vec<Event>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    events: Execution,
    /// Each thread's next statement, and its register.
    threads: Vec<(usize, i64)>,
}

/// Each with the final register of the first thread. `None` if that takes more than `budget` states.
pub fn candidates(program: &Program, budget: usize) -> Option<BTreeSet<(Execution, i64)>> {
    let start = State {
        events: Vec::new(),
        threads: vec![(0, 0); program.0.len()],
    };
    let (mut stack, mut seen, mut found) = (vec![start], HashSet::new(), BTreeSet::new());
    while let Some(state) = stack.pop() {
        let mut is_complete = true;
        for (thread, statements) in program.0.iter().enumerate() {
            if let Some(statement) = statements.get(state.threads[thread].0) {
                is_complete = false;
                for mut next in state.run(thread, statement) {
                    next.threads[thread].0 += 1;
                    stack.extend(seen.insert(next.clone()).then_some(next));
                }
            }
        }
        if is_complete {
            found.insert((state.events, state.threads[0].1));
        }
        if seen.len() > budget {
            return None;
        }
    }
    Some(found)
}

impl State {
    fn run(&self, thread: usize, statement: &Statement) -> Vec<Self> {
        let register = self.threads[thread].1;
        let update = |at, ordering, new: &dyn Fn(i64) -> i64| {
            let reads = self.read(thread, Kind::RmwRead, at, &|_| ordering);
            let write = |(state, old): (Self, _)| {
                state.write(thread, Kind::RmwWrite, at, new(old), ordering)
            };
            reads.into_iter().flat_map(write).collect()
        };
        match *statement {
            Statement::Load(at, ordering) => {
                let reads = self.read(thread, Kind::Read, at, &|_| ordering);
                reads.into_iter().map(|(state, _)| state).collect()
            }
            Statement::Store(at, value, o) => self.write(thread, Kind::Write, at, value, o),
            Statement::Forward(at, o) => self.write(thread, Kind::Write, at, register + 1, o),
            Statement::Add(at, ordering) => update(at, ordering, &|old| old + 1),
            Statement::Exchange(at, value, ordering) => update(at, ordering, &|_| value),
            Statement::CompareExchange(at, value, success, failure) => {
                let ordering = |old| if old == register { success } else { failure };
                let finish = |(state, old): (Self, _)| match old == register {
                    true => state.write(thread, Kind::CasWrite, at, value, success),
                    false => vec![state],
                };
                let reads = self.read(thread, Kind::CasRead, at, &ordering);
                reads.into_iter().flat_map(finish).collect()
            }
            Statement::Fence(o) => vec![self.clone().with(thread, Kind::Fence, o, None, (0, 0))],
            Statement::If(ref arms) => self.run(thread, &arms[usize::from(register == 0)]),
        }
    }

    /// The value and rank of each write, the initial one included.
    fn writes(&self, at: usize) -> impl Iterator<Item = (i64, usize)> {
        let events = self.events.iter();
        let writes = events.filter(move |e| e.kind.is_write() && e.location == Some(at));
        writes
            .map(|write| (write.value, write.rank))
            .chain([(0, 0)])
    }

    fn read(
        &self,
        thread: usize,
        kind: Kind,
        at: usize,
        ordering: &dyn Fn(i64) -> Ordering,
    ) -> Vec<(Self, i64)> {
        let read = |(value, rank)| {
            let mut next = self.clone();
            next.threads[thread].1 = value;
            (
                next.with(thread, kind, ordering(value), Some(at), (value, rank)),
                value,
            )
        };
        self.writes(at).map(read).collect()
    }

    fn write(&self, thread: usize, kind: Kind, at: usize, value: i64, o: Ordering) -> Vec<Self> {
        let insert = |(_, after)| {
            let mut next = self.clone();
            for event in &mut next.events {
                event.rank += usize::from(event.location == Some(at) && event.rank > after);
            }
            next.with(thread, kind, o, Some(at), (value, after + 1))
        };
        self.writes(at).map(insert).collect()
    }

    fn with(
        mut self,
        thread: usize,
        kind: Kind,
        ordering: Ordering,
        location: Option<usize>,
        (value, rank): (i64, usize),
    ) -> Self {
        let thread = thread as u32 + 1;
        let earlier = self.events.iter().filter(|e| e.pos.thread == thread);
        self.events.push(Event {
            pos: Pos::new(thread, earlier.count() as u32 + 1),
            kind,
            ordering,
            location,
            value,
            rank,
        });
        self.events.sort();
        self
    }
}

/// A recorded graph in the same terms.
pub fn execution(graph: Graph) -> Execution {
    let convert = |event: &trace::Event| {
        let name = graph.tables().name(event.location);
        let chain = std::iter::successors(Some(event), |event| graph.get(event.link.pos()?));
        Event {
            pos: event.pos,
            kind: event.kind,
            ordering: event.ordering,
            location: LOCATIONS.iter().position(|&known| known == name),
            value: match event.value {
                Value::Unsigned(value) => value as i64,
                _ => 0,
            },
            rank: chain.filter(|event| event.kind.is_write()).count(),
        }
    };
    let accesses = graph.events().filter(|event| event.pos.index > 0);
    let mut events: Execution = accesses.map(convert).collect();
    events.sort();
    events
}

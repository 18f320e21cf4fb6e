//! TruSt: Kokologiannakis, Marmanis, Gladstein and Vafeiadis, "Truly Stateless, Optimal Dynamic
//! Partial Order Reduction", POPL 2022.
//!
//! The paper's recursion is a stack of branches here, so that no test overflows the real one.

use crate::graph::{Access, Graph, Write};
use crate::recording::Recording;
use crate::set::{Id, Set};
use crate::thread::{Machine, Next};
use crate::{Ending, Test, model};
use trace::MemoryModel;

/// One way of adding an event.
#[derive(Debug, Clone, Copy)]
pub enum Choice {
    Fence,
    ReadFrom(Write),
    WriteAfter(Write),
    /// A backward revisit: `read` reads from the new write.
    Revisit {
        read: Id,
        deleted: Set,
        after: Write,
    },
}

/// A graph, its next event, and the ways of adding that event that are still to be explored.
struct Branch {
    graph: Graph,
    access: Access,
    choices: std::vec::IntoIter<Choice>,
    is_first: bool,
}

struct Explorer<'a, 'r> {
    test: &'a Test,
    model: MemoryModel,
    machine: Machine,
    branches: Vec<Branch>,
    recording: &'a mut Recording<'r>,
}

/// Visits each consistent execution of the test exactly once.
pub fn explore(test: &Test, model: MemoryModel, recording: &mut Recording) -> Result<(), Ending> {
    let mut explorer = Explorer {
        test,
        model,
        machine: Machine::default(),
        branches: Vec::new(),
        recording,
    };
    explorer.visit(Graph::empty(test))?;
    while let Some(graph) = explorer.take_choice()? {
        explorer.visit(graph)?;
    }
    Ok(())
}

impl Explorer<'_, '_> {
    /// The paper's VISIT.
    fn visit(&mut self, mut graph: Graph) -> Result<(), Ending> {
        if !model::allows(self.model, &graph) {
            self.recording.inconsistent();
            return Ok(());
        }
        match self.next(&mut graph) {
            None => self.recording.complete(&graph, &mut self.machine),
            Some(Next::DivisionByZero { last, line }) => {
                return Err(self.recording.division_by_zero(last, line));
            }
            Some(Next::Access(access)) => self.branches.push(Branch {
                choices: self.choices(&graph, &access).into_iter(),
                graph,
                access,
                is_first: true,
            }),
        }
        Ok(())
    }

    /// The paper's next: the write of a half-done RMW, or else the leftmost thread's next event.
    fn next(&mut self, graph: &mut Graph) -> Option<Next> {
        if let Some(read) = graph.half_done {
            let thread = graph[read].access.pos.thread as usize - 1;
            return self.machine.run(self.test, graph, thread).err();
        }
        while graph.finished < self.test.threads.len() {
            match self.machine.run(self.test, graph, graph.finished) {
                Ok(()) => graph.finished += 1,
                Err(next) => return Some(next),
            }
        }
        None
    }

    /// The first choice extends the graph, and the others are revisits.
    fn choices(&self, graph: &Graph, access: &Access) -> Vec<Choice> {
        let prefix = access.previous().map_or(Set::EMPTY, |id| graph[id].porf);
        let seen = graph.seen_by(access);
        if access.kind.is_read() {
            // Two RMWs may read one write only while a revisit can still undo the earlier one.
            let is_taken = |write, by: Id| {
                (prefix | graph.settled).has(by - 1)
                    && access.updates(graph.value_of(write, access, self.test))
            };
            return coherent_writes(graph, access, seen, Set::EMPTY)
                .filter(|&(write, rmw)| !rmw.is_some_and(|by| is_taken(write, by)))
                .map(|(write, _)| Choice::ReadFrom(write))
                .collect();
        }
        if !access.kind.is_write() {
            return vec![Choice::Fence];
        }
        let forward = places(graph, access, seen, Set::EMPTY);
        let mut choices: Vec<_> = forward.map(Choice::WriteAfter).collect();
        for read in (graph.reads(access.location) - prefix).iter() {
            let deleted = (graph.all - prefix).filter(|id| graph[id].stamp > graph[read].stamp);
            let mut affected = (Set::of(read) | deleted).iter();
            if affected.all(|id| is_maximally_added(graph, id, prefix)) {
                let seen = seen | graph.seen_by(&graph[read].access);
                let revisit = |after| Choice::Revisit {
                    read,
                    deleted,
                    after,
                };
                choices.extend(places(graph, access, seen, deleted).map(revisit));
            }
        }
        choices
    }

    /// Makes the next choice of the deepest branch, records it, and returns its graph.
    fn take_choice(&mut self) -> Result<Option<Graph>, Ending> {
        let Some(mut branch) = self.branches.pop() else {
            return Ok(None);
        };
        let choice = branch.choices.next().expect("a maximal choice exists");
        let (access, left) = (branch.access, branch.choices.len());
        let is_first = std::mem::take(&mut branch.is_first);
        let mut graph = if left == 0 {
            branch.graph
        } else {
            let graph = branch.graph.clone();
            self.branches.push(branch);
            graph
        };
        graph.add(access, self.model);
        match choice {
            Choice::Fence => {}
            Choice::ReadFrom(write) => graph.set_rf(access.id, write, self.test, self.model),
            Choice::WriteAfter(write) => graph.set_co(access.id, write),
            Choice::Revisit {
                read,
                deleted,
                after,
            } => {
                graph.delete(deleted);
                graph.set_co(access.id, after);
                graph.set_rf(read, Some(access.id), self.test, self.model);
                graph.settled |= graph[access.id].porf;
            }
        }
        if is_first {
            self.recording.extend(&access, left);
        } else {
            self.recording.revisit(&graph, &access, choice);
        }
        self.recording.show(&graph)?;
        Ok(Some(graph))
    }
}

/// The maximal-extension condition, for an event that a write with this porf `prefix` would delete
/// or revisit. Of all the graphs that the revisit turns into the same one, exactly one passes.
fn is_maximally_added(graph: &Graph, id: Id, prefix: Set) -> bool {
    let event = &graph[id];
    let is_previous = |other: Id| graph[other].stamp <= event.stamp || prefix.has(other);
    let mut writes = graph.writes(event.access.location);
    let latest = writes.rfind(|&write| is_previous(write));
    if event.access.kind.is_write() {
        let has_revisited = |read: Id| graph[read].rf == Some(id) && is_previous(read);
        latest == Some(id) && !graph.all.iter().any(has_revisited)
    } else {
        latest == event.rf
    }
}

/// The writes that an access may follow in coherence once it has `seen` these events, the co-latest
/// first. With each comes the write of the RMW that read it, if there is one.
fn coherent_writes(
    graph: &Graph,
    access: &Access,
    seen: Set,
    deleted: Set,
) -> impl Iterator<Item = (Write, Option<Id>)> {
    let observed = seen | seen.before(|id| graph[id].rf.into());
    let writes = graph.writes(access.location).rev();
    let kept = writes.filter(move |&write| !deleted.has(write));
    (kept.map(Some).chain([None])).scan(None, move |later: &mut Write, write| {
        if later.is_some_and(|later| observed.has(later)) {
            return None;
        }
        let successor = std::mem::replace(later, write);
        let rmw = successor.filter(|&id| graph[id].access.kind.is_rmw_write());
        Some((write, rmw))
    })
}

/// A new write's possible co predecessors. An RMW follows what it read, and no other write splits one.
fn places(graph: &Graph, write: &Access, seen: Set, deleted: Set) -> impl Iterator<Item = Write> {
    let read = write.kind.is_rmw_write().then(|| graph[write.id - 1].rf);
    coherent_writes(graph, write, seen, deleted)
        .filter(move |&(after, rmw)| read.map_or(rmw.is_none(), |read| after == read))
        .map(|(after, _)| after)
}

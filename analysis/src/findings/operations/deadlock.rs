//! Who waits for whom, in an execution in which no operation can go ahead.

use super::phrases::{name, threads, title};
use crate::findings::blocked::last_events;
use crate::findings::{Explanation, FindingKind, MarkRole, words};
use rustc_hash::{FxHashMap, FxHashSet};
use trace::{Event, Graph, Operation, OperationRole, TieKind, Topic};

type Pending<'a> = (&'a Event, &'a Operation);

/// Each thread's last operation, unless that was issued.
fn stuck(graph: Graph<'_>) -> impl Iterator<Item = Pending<'_>> {
    let last = last_events(graph).filter_map(move |last| Some((last, graph.operation(last.pos)?)));
    last.filter(|(_, operation)| operation.issued.is_none())
}

fn is_at_end((_, operation): &Pending) -> bool {
    operation.role == OperationRole::End
}

/// The sends and receives that their threads went past, and that found no partner.
fn unmatched(graph: Graph<'_>) -> impl Iterator<Item = Pending<'_>> {
    graph.operations().filter(move |(event, operation)| {
        // A send is issued as soon as a probe sees it.
        let is_left = match operation.role {
            OperationRole::Send => operation.tied(TieKind::Match).next().is_none(),
            _ => operation.issued.is_none(),
        };
        is_left && words::next(graph, event).is_some()
    })
}

/// Where threads are stuck before their end or, if all have reached it, what they left unmatched.
pub fn culprits(graph: Graph<'_>) -> Vec<Pending<'_>> {
    let waits: Vec<_> = stuck(graph).filter(|wait| !is_at_end(wait)).collect();
    match waits.is_empty() {
        true => unmatched(graph).collect(),
        false => waits,
    }
}

/// One line that says what is stuck.
pub fn summary(graph: Graph) -> String {
    Deadlock::of(graph).message()
}

pub fn finding(graph: Graph, step: u64) -> Explanation {
    let deadlock = Deadlock::of(graph);
    let mut finding = Explanation::new(FindingKind::Deadlock, step, deadlock.message());
    for &wait in &deadlock.waits {
        finding.mark(graph, wait.0, MarkRole::Waits, deadlock.clause(wait));
    }
    for pending in unmatched(graph) {
        finding.mark(graph, pending.0, MarkRole::Link, left_over(graph, pending));
    }
    if let Some(end) = stuck(graph)
        .find(is_at_end)
        .filter(|_| !deadlock.waits.is_empty())
    {
        let verb = if deadlock.ended.len() == 1 {
            "has"
        } else {
            "have"
        };
        let (who, end) = (threads(graph, &deadlock.ended), name(graph, end.0));
        finding.note(format!("{who} {verb} reached {end}"));
    }
    let advice = |topic| graph.tables().vocabulary().advice(topic);
    (finding.help).extend(deadlock.topic().and_then(advice).map(String::from));
    finding
}

fn left_over(graph: Graph, (event, operation): Pending) -> String {
    let fate = match operation.role {
        OperationRole::Send => "is never received",
        _ => "is never matched",
    };
    let thread = graph.thread_title(event.pos.thread);
    format!("{thread}'s {} {fate}", set_off(title(graph, event)))
}

/// A title with commas needs one after it as well, in the middle of a sentence.
fn set_off(title: String) -> String {
    match title.contains(", ") {
        true => title + ",",
        false => title,
    }
}

struct Deadlock<'a> {
    graph: Graph<'a>,
    /// Of the threads that have not reached their end, in order.
    waits: Vec<Pending<'a>>,
    ended: Vec<u32>,
    /// Each waits for the next, and the last for the first.
    cycle: Vec<Pending<'a>>,
}

impl<'a> Deadlock<'a> {
    fn of(graph: Graph<'a>) -> Self {
        let (ended, waits): (Vec<_>, Vec<_>) = stuck(graph).partition(is_at_end);
        Self {
            graph,
            cycle: cycle(&waits),
            waits,
            ended: ended.iter().map(|(end, _)| end.pos.thread).collect(),
        }
    }

    fn have_ended(&self, awaited: &[u32]) -> bool {
        let has_ended = |thread| self.ended.binary_search(thread).is_ok();
        !awaited.is_empty() && awaited.iter().all(has_ended)
    }

    /// "rank 0 waits in Recv from 2, tag 0, for rank 2".
    fn clause(&self, (event, operation): Pending) -> String {
        let graph = self.graph;
        let (thread, title) = (graph.thread_title(event.pos.thread), title(graph, event));
        let requests = operation.tied(TieKind::Completes);
        let open = requests.filter_map(|request| graph.operation(request));
        let open: Vec<_> = open.filter(|request| request.issued.is_none()).collect();
        let any_will_do = operation.is_choice || matches!(open[..], [request] if request.is_choice);
        let whom = match (&operation.awaits[..], operation.group()) {
            ([], None) => return format!("{thread} waits in {title}"),
            ([], Some(_)) => "though all its members have arrived".into(),
            (awaited @ [_, _, ..], _) if any_will_do => {
                format!("for any of {}", threads(graph, awaited))
            }
            (awaited, _) => format!("for {}", threads(graph, awaited)),
        };
        format!("{thread} waits in {} {whom}", set_off(title))
    }

    fn message(&self) -> String {
        let noun = self.graph.tables().vocabulary().thread;
        if let [first, _, ..] = self.cycle[..] {
            let cycle = self.cycle.iter().chain([&first]);
            let cycle: Vec<_> = cycle.map(|(at, _)| at.pos.thread.to_string()).collect();
            return format!(
                "{noun}s wait for each other in a cycle: {}",
                cycle.join(" -> ")
            );
        }
        // The others wait, in the end, for one that waits for no thread that is still running.
        let is_root =
            |(_, wait): &&Pending| wait.awaits.is_empty() || self.have_ended(&wait.awaits);
        let Some(&root) = self.waits.iter().find(is_root).or(self.waits.first()) else {
            return match unmatched(self.graph).next() {
                Some(pending) => left_over(self.graph, pending),
                None => format!("no {noun} can go on"),
            };
        };
        let clause = self.clause(root);
        match root.1.awaits.len() {
            _ if !self.have_ended(&root.1.awaits) => clause,
            1 => clause + ", which has finished",
            _ => clause + ", which have finished",
        }
    }

    fn topic(&self) -> Option<Topic<'static>> {
        let all_in_cycle =
            |role| self.cycle.len() > 1 && self.cycle.iter().all(|(_, wait)| wait.role == role);
        let collectives = || {
            let waits = self.waits.iter().map(|(_, wait)| wait);
            waits.filter(|wait| wait.role == OperationRole::Collective)
        };
        let is_send = |(_, pending): Pending| pending.role == OperationRole::Send;
        if all_in_cycle(OperationRole::Send) {
            Some(Topic::SendCycle)
        } else if all_in_cycle(OperationRole::Receive) {
            Some(Topic::ReceiveCycle)
        } else if collectives().any(|wait| wait.awaits.is_empty()) {
            Some(Topic::Disagreement)
        } else if !self.waits.is_empty() && collectives().count() == self.waits.len() {
            Some(Topic::CollectiveOrder)
        } else {
            (self.waits.is_empty() && unmatched(self.graph).any(is_send))
                .then_some(Topic::Unreceived)
        }
    }
}

/// A depth-first search along what each wait awaits.
fn cycle<'a>(waits: &[Pending<'a>]) -> Vec<Pending<'a>> {
    let thread = |(event, _): &Pending| event.pos.thread;
    let mut unvisited: FxHashMap<_, _> = waits.iter().map(|wait| (thread(wait), *wait)).collect();
    for start in waits.iter().map(thread) {
        let mut path = Vec::from_iter(unvisited.remove(&start));
        let mut on_path = FxHashSet::from_iter([start]);
        while let Some(&(last, wait)) = path.last() {
            if let Some(&back) = wait.awaits.iter().find(|other| on_path.contains(*other)) {
                return (path.into_iter().skip_while(|wait| thread(wait) != back)).collect();
            }
            match wait.awaits.iter().find_map(|other| unvisited.remove(other)) {
                Some(next) => {
                    on_path.insert(thread(&next));
                    path.push(next);
                }
                None => {
                    on_path.remove(&last.pos.thread);
                    path.pop();
                }
            }
        }
    }
    Vec::new()
}

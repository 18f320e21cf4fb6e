//! What a picture is about: the events, edges and fix of a finding.

use std::collections::{BTreeMap, BTreeSet};

use analysis::Line;
use analysis::findings::{
    ChangeKind, CycleRelation, Explanation, FindingKind, MarkRole, OrderChange,
};
use trace::relations::EdgeKind;
use trace::{Cursor, Graph, Kind, Pos, Trace};

use super::arrow_kind::ArrowKind;
use super::tile_kind::TileKind;

/// Where no ordering helps, this many of the last events of the interleaving are in the focus.
const INTERLEAVED_EVENTS: usize = 12;
/// This many of them stay where room is short.
const LEAST_INTERLEAVED_EVENTS: usize = 6;

/// An operation that waits for more threads than this gets no arrows to them.
const MOST_AWAITED: usize = 3;

/// The default is about nothing, and gives a picture of the whole execution.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Focus {
    pub(super) events: BTreeMap<Pos, Annotation>,
    pub(super) edges: Vec<(ArrowKind, Pos, Pos)>,
    /// Events that are drawn one below the other, since their order is the cause.
    pub(super) order: Vec<Pos>,
    /// The events that are left out first where room is short.
    pub(super) minor: BTreeSet<Pos>,
    pub(super) failure: Option<Failure>,
    /// Where GenMC's report arose. A list ends with it if it can.
    pub(super) last: Option<Pos>,
}

/// What is said about one event.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Annotation {
    pub kind: TileKind,
    /// Those of its marks in the finding, from 1.
    pub numbers: Vec<usize>,
    pub notes: Vec<String>,
    /// Such as `relaxed → release`.
    pub fixes: Vec<String>,
    /// The order of a fence to add.
    pub fence_before: Option<&'static str>,
    pub fence_after: Option<&'static str>,
}

/// A failed assertion, which has a line but is no event.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Failure {
    pub thread: u32,
    pub number: usize,
    pub line: Option<Line>,
    pub words: String,
}

impl Focus {
    /// Empty unless `trace` holds the finding's step.
    pub fn of(trace: &Trace, finding: &Explanation) -> Focus {
        let Some(step) = trace.tree.step(finding.step) else {
            return Focus::default();
        };
        let reports = trace.tree.reports_at(step);
        let mut focus = Focus {
            // An error outranks the warnings of its step.
            last: (reports.filter(|report| report.event.is_some()))
                .max_by_key(|report| report.is_error)
                .and_then(|report| report.event),
            ..Focus::default()
        };
        let mut cursor = Cursor::default();
        let graph = cursor.seek(&trace.tree, step);
        focus.add_edges(finding);
        focus.add_lost_write(graph, finding);
        for change in finding.fixes.iter().take(1).flat_map(|fix| &fix.changes) {
            focus.add_change(change);
        }
        focus.add_marks(graph, finding);
        let turns = finding.interleaving.iter().rev().take(INTERLEAVED_EVENTS);
        focus.order = turns.rev().filter_map(|mark| mark.event).collect();
        for &event in &focus.order {
            focus.events.entry(event).or_default();
        }
        focus.add_fences(graph);
        focus.add_partners(graph);
        focus.add_waiting(graph, finding);
        focus.minor = focus.minor_events(graph);
        focus
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.failure.is_none()
    }

    /// Its events, by position. No filter hides them.
    pub fn events(&self) -> impl Iterator<Item = Pos> + '_ {
        self.events.keys().copied()
    }

    fn annotate(&mut self, event: Pos, kind: TileKind) -> &mut Annotation {
        let annotation = self.events.entry(event).or_default();
        annotation.kind = annotation.kind.max(kind);
        annotation
    }

    fn add_marks(&mut self, graph: Graph, finding: &Explanation) {
        for (mark, number) in finding.marks.iter().zip(1..) {
            if let Some(event) = mark.event {
                // Words that an arrow or the fix says already would only take room.
                let drawn = self.events.get(&event).map(|annotation| annotation.kind);
                let is_said = match tile_kind(mark.role) {
                    TileKind::TooWeak => drawn == Some(TileKind::TooWeak),
                    _ => mark.role == MarkRole::Link && drawn.is_some(),
                };
                // A thread that waits to join is not at fault, and correct programs block too.
                let kind = match graph.get(event).map(|event| event.kind) {
                    Some(Kind::BlockJoin) => TileKind::Involved,
                    _ if finding.kind == FindingKind::Blocked => TileKind::Involved,
                    _ => tile_kind(mark.role),
                };
                let annotation = self.annotate(event, kind);
                annotation.numbers.push(number);
                (annotation.notes).extend((!is_said).then(|| mark.label.clone()));
            } else if let Some(last) = self.last.filter(|_| finding.kind == FindingKind::Error) {
                self.failure = Some(Failure {
                    thread: last.thread,
                    number,
                    line: mark.line.clone(),
                    words: mark.label.clone(),
                });
            }
        }
    }

    fn add_edges(&mut self, finding: &Explanation) {
        for edge in &finding.chain {
            let kind = match edge.kind {
                EdgeKind::Po => ArrowKind::Po,
                EdgeKind::Rf if edge.is_weak() => ArrowKind::WeakRf,
                EdgeKind::Rf => ArrowKind::Rf,
                EdgeKind::Create => ArrowKind::Create,
                EdgeKind::Join => ArrowKind::Join,
            };
            self.add_edge(kind, edge.from, edge.to);
        }
        for edge in &finding.cycle {
            let kind = match edge.relation {
                CycleRelation::Po => ArrowKind::Po,
                CycleRelation::Rf => ArrowKind::Rf,
                CycleRelation::Co => ArrowKind::Co,
                CycleRelation::Fr => ArrowKind::Fr,
                _ => ArrowKind::Hb,
            };
            self.add_edge(kind, edge.from, edge.to);
        }
        let marked = |role| finding.marks.iter().find(|mark| mark.role == role)?.event;
        for (kind, from, to) in [
            (
                ArrowKind::Conflict,
                MarkRole::Conflicting,
                MarkRole::Reported,
            ),
            (ArrowKind::Fr, MarkRole::StaleRead, MarkRole::NewerWrite),
        ] {
            if let Some((from, to)) = marked(from).zip(marked(to)) {
                self.add_edge(kind, from, to);
            }
        }
    }

    /// Where a chain leads from one write to another that it overwrites, that co edge is what goes wrong.
    fn add_lost_write(&mut self, graph: Graph, finding: &Explanation) {
        let (Some(first), Some(last)) = (finding.chain.first(), finding.chain.last()) else {
            return;
        };
        let before = |&write: &Pos| graph.get(write)?.co_predecessor();
        // A damaged trace can have a cycle in co.
        let mut overwritten =
            std::iter::successors(before(&first.from), before).take(graph.ids().count());
        if overwritten.any(|write| write == last.to) {
            self.add_edge(ArrowKind::Co, last.to, first.from);
        }
    }

    fn add_edge(&mut self, kind: ArrowKind, from: Pos, to: Pos) {
        for end in [from, to] {
            self.annotate(end, TileKind::Involved);
        }
        self.edges.push((kind, from, to));
    }

    fn add_change(&mut self, change: &OrderChange) {
        let to = OrderChange::order_name(change.to);
        let from = change.from.map_or("none", OrderChange::order_name);
        for &event in &change.events {
            let annotation = self.annotate(event, TileKind::TooWeak);
            match change.kind {
                ChangeKind::FenceBefore => annotation.fence_before = Some(to),
                ChangeKind::FenceAfter => annotation.fence_after = Some(to),
                ChangeKind::FailureOrder => {
                    annotation.fixes.push(format!("on failure, {from} → {to}"))
                }
                _ => annotation.fixes.push(format!("{from} → {to}")),
            }
        }
    }

    /// Those that a chain passes within one thread, the start of an interleaving, and waits to join
    /// a thread that is at fault.
    fn minor_events(&self, graph: Graph) -> BTreeSet<Pos> {
        let leaps = self
            .edges
            .iter()
            .filter(|&&(kind, from, to)| !kind.is_po(from, to));
        let mut needed: BTreeSet<_> = leaps.flat_map(|&(_, from, to)| [from, to]).collect();
        needed.extend(self.order.iter().rev().take(LEAST_INTERLEAVED_EVENTS));
        let has_fault = (self.events.values()).any(|event| event.kind > TileKind::Involved);
        let is_minor = |&(&event, annotation): &(&Pos, &Annotation)| match graph
            .get(event)
            .map(|event| event.kind)
        {
            Some(Kind::BlockJoin) => has_fault,
            _ => {
                annotation.kind <= TileKind::Involved
                    && annotation.numbers.is_empty()
                    && !needed.contains(&event)
            }
        };
        self.events
            .iter()
            .filter(is_minor)
            .map(|(&event, _)| event)
            .collect()
    }

    /// Threads in the order in which the edges reach them, so that most arrows join neighbours.
    pub(super) fn thread_order(&self) -> Vec<u32> {
        let mut threads = Vec::new();
        // Ranks are known by their numbers, and keep that order.
        let edges = self.edges.iter().filter(|it| it.0 != ArrowKind::WaitsFor);
        for end in edges.flat_map(|&(_, from, to)| [from, to]) {
            if !threads.contains(&end.thread) {
                threads.push(end.thread);
            }
        }
        // With fewer, any order makes neighbours of them, and that of their numbers is expected.
        if threads.len() < 3 {
            threads.sort_unstable();
        }
        threads
    }

    /// One side of a match or one member of a collective makes no sense without the others.
    fn add_partners(&mut self, graph: Graph) {
        let (mut partners, mut groups) = (Vec::new(), BTreeSet::new());
        for (event, operation) in self
            .events()
            .filter_map(|at| Some((at, graph.operation(at)?)))
        {
            if operation.group().is_none_or(|first| groups.insert(first)) {
                partners.extend(graph.partners(event));
            }
        }
        for partner in partners {
            self.events.entry(partner).or_default();
        }
    }

    /// From each operation that is stuck to the last ones of the threads that it needs.
    fn add_waiting(&mut self, graph: Graph, finding: &Explanation) {
        let marks = finding.marks.iter().filter(|it| it.role == MarkRole::Waits);
        let mut edges = Vec::new();
        for event in marks.filter_map(|mark| mark.event) {
            let awaited = graph.operation(event).into_iter().flat_map(|it| &it.awaits);
            let stands = awaited.filter_map(|&thread| graph.thread(thread).last());
            edges.push(Vec::from_iter(stands.map(|last| (event, last.pos))));
        }
        for (from, to) in (edges.into_iter().filter(|own| own.len() <= MOST_AWAITED)).flatten() {
            self.add_edge(ArrowKind::WaitsFor, from, to);
        }
    }

    /// A chain passes over the fences that make it work. Those nearest to the ends of each po edge
    /// are the ones that count.
    fn add_fences(&mut self, graph: Graph) {
        for &(_, from, to) in self.edges.iter().filter(|edge| edge.0 == ArrowKind::Po) {
            let between = (from.index + 1..to.index).map(|index| Pos::new(from.thread, index));
            let is_fence = |&at: &Pos| graph.get(at).is_some_and(|at| at.kind == Kind::Fence);
            let mut fences = between.filter(is_fence);
            for fence in [fences.next(), fences.next_back()].into_iter().flatten() {
                self.events.entry(fence).or_default();
            }
        }
    }
}

fn tile_kind(role: MarkRole) -> TileKind {
    use MarkRole::*;
    match role {
        Reported | Conflicting | StaleRead | Waits => TileKind::Failure,
        NeedsRelease | NeedsAcquire => TileKind::TooWeak,
        _ => TileKind::Involved,
    }
}

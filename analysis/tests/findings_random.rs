//! Relations against their definitions, and findings on graphs that no explorer would make.

use genmc_trace_analysis::findings::{self, FindingKind};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use trace::relations::{Model, Relations};
use trace::{
    Change, Cursor, Delta, End, Event, Kind, Link, Ordering, Origin, Pos, Report, Run, StepId,
    StepKind, Tables, Trace, TreeBuilder, Value,
};

/// A trace whose one step has these events.
fn trace_of(end: End, events: impl FnOnce(&mut Tables) -> Vec<Event>) -> Trace {
    let mut builder = TreeBuilder::default();
    let mut delta = Delta::new(StepKind::Whole, Pos::new(0, 0));
    for event in events(&mut builder.tables) {
        let id = builder.tables.intern_event(event);
        delta.changes.push(Change::Put(id));
    }
    let delta = builder.tables.intern_delta(&delta);
    let step = builder.push(StepId::ROOT, delta).unwrap();
    builder.set_leaf(step, end);
    Trace::new(
        builder.finish().unwrap(),
        Run::from_origin(Origin::Recorded),
    )
}

fn relations_of(events: &[Event], model: Model) -> Relations {
    let tree = trace_of(End::Complete, |_| events.to_vec()).tree;
    Relations::new(Cursor::default().seek(&tree, StepId(1)), model)
}

/// Reads, writes, read-modify-writes and fences, where each read reads some earlier write.
fn execution() -> impl Strategy<Value = Vec<Event>> {
    use Ordering::*;
    let kinds = select(&[Kind::Read, Kind::Write, Kind::RmwRead, Kind::Fence][..]);
    let orderings = select(&[Relaxed, Relaxed, Acquire, Release, AcqRel][..]);
    let operations = prop::collection::vec((0..3u32, kinds, orderings, any::<Index>()), 1..16);
    operations.prop_map(|operations| {
        let mut events: Vec<Event> = Vec::new();
        for (thread, kind, ordering, choice) in operations {
            let mut writes = vec![Link::Init];
            let earlier = events.iter().filter(|event| event.kind.is_write());
            writes.extend(earlier.map(|write| Link::Event(write.pos)));
            for kind in [
                Some(kind),
                (kind == Kind::RmwRead).then_some(Kind::RmwWrite),
            ]
            .into_iter()
            .flatten()
            {
                let index = events
                    .iter()
                    .filter(|event| event.pos.thread == thread)
                    .count();
                let link = if kind.is_read() {
                    *choice.get(&writes)
                } else {
                    Link::None
                };
                events.push(Event {
                    ordering,
                    link,
                    ..Event::new(Pos::new(thread, index as u32), kind)
                });
            }
        }
        events
    })
}

/// RC11's sw, straight from its definition.
fn synchronises(events: &[Event], release: &Event, acquire: &Event) -> bool {
    let at = |pos| events.iter().find(|event| event.pos == pos);
    let is_po = |a: &Event, b: &Event| a.pos.thread == b.pos.thread && a.pos < b.pos;
    let reads = events.iter().filter(|read| {
        read.pos == acquire.pos || (acquire.kind == Kind::Fence && is_po(read, acquire))
    });
    let mut writes = reads.flat_map(|read| {
        std::iter::successors(read.rf().and_then(at), |write| {
            let index = (write.kind == Kind::RmwWrite).then(|| write.pos.index - 1)?;
            at(at(Pos::new(write.pos.thread, index))?.rf()?)
        })
    });
    release.ordering.releases()
        && acquire.ordering.acquires()
        && writes.any(|write| {
            write.pos == release.pos || (release.kind == Kind::Fence && is_po(release, write))
        })
}

/// The transitive closure of po and `edge`.
fn closure(events: &[Event], edge: impl Fn(&Event, &Event) -> bool) -> Vec<Vec<bool>> {
    let is_edge =
        |a: &Event, b: &Event| (a.pos.thread == b.pos.thread && a.pos < b.pos) || edge(a, b);
    let row = |a| events.iter().map(|b| is_edge(a, b)).collect();
    let mut reaches: Vec<Vec<bool>> = events.iter().map(row).collect();
    for via in 0..events.len() {
        let onward = reaches[via].clone();
        for row in reaches.iter_mut().filter(|row| row[via]) {
            row.iter_mut()
                .zip(&onward)
                .for_each(|(cell, more)| *cell |= more);
        }
    }
    reaches
}

fn pairs(events: &[Event]) -> impl Iterator<Item = ((usize, &Event), (usize, &Event))> {
    let all = move || events.iter().enumerate();
    all().flat_map(move |a| all().map(move |b| (a, b)))
}

/// Any kinds, with edges that may dangle or form cycles.
fn malformed() -> impl Strategy<Value = Vec<(Event, u8)>> {
    let pos = || (0..3u32, 0..5u32).prop_map(|(thread, index)| Pos::new(thread, index));
    let link =
        prop_oneof![1 => Just(Link::None), 1 => Just(Link::Init), 4 => pos().prop_map(Link::Event)];
    // Half of them are the reads and writes, whose edges are followed.
    let kind = prop_oneof![0..=40u8, 1..=15u8];
    let event = (pos(), kind, 0..6u8, link, 0..4u64, 0..2u8);
    let event = event.prop_map(|(pos, kind, ordering, link, value, location)| {
        let event = Event {
            ordering: Ordering::from_repr(ordering).unwrap(),
            link,
            value: Value::Unsigned(value),
            ..Event::new(pos, Kind::from_repr(kind).unwrap())
        };
        (event, location)
    });
    prop::collection::vec(event, 1..30)
}

const REPORTS: [&str; 9] = [
    "Safety violation",
    "Liveness violation",
    "Non-atomic race",
    "Unordered writes",
    "Attempt to access non-allocated memory",
    "Attempt to read from uninitialized memory",
    "Attempt to access freed memory",
    "Double-free error",
    "Invalid unlock() operation",
];

proptest! {
    #[test]
    fn hb_is_the_closure_of_po_and_sw(events in execution()) {
        let hb = closure(&events, |a, b| synchronises(&events, a, b));
        let porf = closure(&events, |a, b| b.rf() == Some(a.pos));
        for (model, expected) in [(Model::ReleaseAcquire, hb), (Model::EveryRead, porf)] {
            let relations = relations_of(&events, model);
            let sw = relations.sw_edges();
            prop_assert_eq!(&closure(&events, |a, b| sw.contains(&(a.pos, b.pos))), &expected);
            let order = relations.causal_order();
            let rank = |event: &Event| order.iter().position(|&pos| pos == event.pos).unwrap();
            for ((i, a), (j, b)) in pairs(&events) {
                prop_assert_eq!(relations.happens_before(a.pos, b.pos), expected[i][j]);
                prop_assert_eq!(relations.before(b.pos).contains(&a.pos), expected[i][j]);
                prop_assert_eq!(relations.after(a.pos).contains(&b.pos), expected[i][j]);
                prop_assert!(!expected[i][j] || rank(a) < rank(b));
            }
        }
    }

    #[test]
    fn strengthening_a_chain_orders_its_ends(events in execution()) {
        let relations = relations_of(&events, Model::ReleaseAcquire);
        let porf = closure(&events, |a, b| b.rf() == Some(a.pos));
        for ((i, a), (j, b)) in pairs(&events).filter(|(_, (_, b))| b.kind.is_write()) {
            let chain = relations.chain(|pos| pos == a.pos, b.pos);
            prop_assert_eq!(chain.is_some(), porf[i][j]);
            let Some(chain) = chain else { continue };
            prop_assert_eq!((chain[0].from, chain[chain.len() - 1].to), (a.pos, b.pos));
            prop_assert!(chain.windows(2).all(|edges| edges[0].to == edges[1].from));
            let is_strong = chain.iter().all(|edge| !edge.is_weak());
            prop_assert_eq!(is_strong, relations.happens_before(a.pos, b.pos));
            let mut fixed = events.clone();
            for (event, edge) in (0..events.len()).flat_map(|at| chain.iter().map(move |edge| (at, edge))) {
                let pos = events[event].pos;
                if (edge.lacks_release && edge.from == pos) || (edge.lacks_acquire && edge.to == pos) {
                    fixed[event].ordering = Ordering::AcqRel;
                }
            }
            prop_assert!(relations_of(&fixed, Model::ReleaseAcquire).happens_before(a.pos, b.pos));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn malformed_graphs_get_an_answer(
        events in malformed(),
        picks in any::<[Index; 4]>(),
        has_other in any::<bool>(),
    ) {
        let mut builder = TreeBuilder::default();
        let mut step = StepId::ROOT;
        for (at, &(event, location)) in events.iter().enumerate() {
            let location = builder.tables.intern_name(["x", "y"][location as usize]);
            let id = builder.tables.intern_event(Event { location, object: location, ..event });
            let mut delta = Delta::new(StepKind::from_repr((at % 7) as u8).unwrap(), event.pos);
            delta.changes.push(Change::Put(id));
            let delta = builder.tables.intern_delta(&delta);
            for end in [End::Blocked, End::Complete] {
                let leaf = builder.push(step, delta).unwrap();
                builder.set_leaf(leaf, end);
            }
            step = builder.push(step, delta).unwrap();
        }
        let pos = |pick: Index| pick.get(&events).0.pos;
        builder.report(step, Report {
            is_error: true,
            kind: (*picks[0].get(&REPORTS)).into(),
            event: Some(pos(picks[1])),
            conflicting: has_other.then(|| pos(picks[2])),
            ..Report::default()
        });
        let origin = *picks[3].get(&[Origin::Recorded, Origin::Printed]);
        let trace = Trace::new(builder.finish().unwrap(), Run::from_origin(origin));
        let (tree, mut cursor) = (&trace.tree, Cursor::default());
        let found = findings::find(&trace);
        prop_assert_eq!(found[0].kind, FindingKind::Error);
        for finding in &found {
            let graph = cursor.seek(tree, finding.step);
            let mut marked = finding.marks.iter().filter_map(|mark| mark.event);
            prop_assert!(marked.all(|pos| graph.get(pos).is_some()));
        }
        for step in tree.steps() {
            prop_assert!(findings::sentence(tree, &mut cursor, step).ends_with('.'));
        }
        prop_assert_eq!(&findings::at_step(&trace, step)[0], &found[0]);
        let graph = cursor.seek(tree, step);
        let relations = Relations::new(graph, Model::ReleaseAcquire);
        let count = graph.events().count();
        prop_assert_eq!(relations.causal_order().len(), count);
        prop_assert_eq!(findings::addition_order(tree, step).len(), count);
        let edges = [relations.sw_edges(), relations.fr_edges()].concat();
        prop_assert!(edges.iter().all(|&(from, to)| graph.get(from).and(graph.get(to)).is_some()));
        prop_assert!(findings::choices(tree, step).keys().all(|&pos| graph.get(pos).is_some()));
        for event in graph.events() {
            let round = findings::barrier_round(graph, event.pos);
            prop_assert!(round.is_none_or(|round| !round.arrivals.is_empty()));
        }
    }
}

/// Threads 1 and 2 each hold one mutex and wait for the other; then thread 1 may have let go.
fn two_waiters(has_later_write: bool) -> Vec<FindingKind> {
    let trace = trace_of(End::Blocked, |tables| {
        let mutexes = ["left", "right"].map(|name| tables.intern_name(name));
        let event = |thread: u32, index, kind, mutex: u32, link| Event {
            location: mutexes[mutex as usize],
            link,
            ..Event::new(Pos::new(thread + 1, index), kind)
        };
        let lock = |thread| Link::Event(Pos::new(thread + 1, 1));
        let mut events = Vec::new();
        for own in 0..2 {
            events.extend([
                event(own, 0, Kind::LockRead, own, Link::Init),
                event(own, 1, Kind::LockWrite, own, Link::Init),
                event(own, 3, Kind::LockRead, 1 - own, lock(1 - own)),
                event(own, 4, Kind::BlockSpin, own, Link::None),
            ]);
        }
        events.extend(has_later_write.then(|| event(0, 2, Kind::Unlock, 0, lock(0))));
        events
    });
    let found = findings::find(&trace);
    found.iter().map(|finding| finding.kind).collect()
}

#[test]
fn a_waiter_that_could_read_a_later_write_is_not_deadlocked() {
    assert!(two_waiters(false).contains(&FindingKind::Deadlock));
    assert!(!two_waiters(true).contains(&FindingKind::Deadlock));
}

#[test]
fn load_buffering_has_an_order_and_hb() {
    let access = |thread, index, kind, ordering, link| Event {
        ordering,
        link,
        ..Event::new(Pos::new(thread, index), kind)
    };
    let write_of = |thread| Link::Event(Pos::new(thread, 1));
    // The synchronising edge is the one that the order has to leave pointing backwards.
    let events = [
        access(0, 0, Kind::Read, Ordering::Acquire, write_of(1)),
        access(0, 1, Kind::Write, Ordering::Relaxed, Link::None),
        access(1, 0, Kind::Read, Ordering::Relaxed, write_of(0)),
        access(1, 1, Kind::Write, Ordering::Release, Link::None),
    ];
    let relations = relations_of(&events, Model::named("IMM"));
    assert!(!relations.is_interleaving());
    assert_eq!(
        relations.after(Pos::new(1, 0)),
        [(0, 0), (0, 1), (1, 1)].map(|(t, i)| Pos::new(t, i))
    );
    assert_eq!(relations.after(Pos::new(0, 1)), []);
}

#[test]
fn fr_leads_to_the_next_write() {
    let event = |thread, kind, link| Event {
        link,
        ..Event::new(Pos::new(thread, 0), kind)
    };
    let first = Link::Event(Pos::new(0, 0));
    let events = [
        event(0, Kind::Write, Link::Init),
        event(1, Kind::Write, first),
        event(2, Kind::Read, Link::Init),
        event(3, Kind::Read, first),
    ];
    let relations = relations_of(&events, Model::ReleaseAcquire);
    let at = |thread| Pos::new(thread, 0);
    assert_eq!(relations.fr_edges(), [(at(2), at(0)), (at(3), at(1))]);
    assert_eq!(relations.causal_order(), [2, 0, 3, 1].map(at));
}

#[test]
fn arm8_has_a_happens_before_of_its_own() {
    use {Kind::*, Ordering::*};
    // Thread 0 publishes with a relaxed write, and thread 1 reads that and goes on.
    let orders = |model, before_write: (Kind, Ordering), after_read: (Kind, Ordering)| {
        let event = |thread, index, (kind, ordering), link| Event {
            ordering,
            link,
            ..Event::new(Pos::new(thread, index), kind)
        };
        let events = vec![
            event(0, 0, before_write, Link::None),
            event(0, 1, (Write, Relaxed), Link::Init),
            event(1, 0, (Read, Relaxed), Link::Event(Pos::new(0, 1))),
            event(1, 1, after_read, Link::None),
        ];
        Relations::of_events(events, model).happens_before(Pos::new(0, 0), Pos::new(1, 1))
    };
    let cases = [
        ((Fence, Release), (Fence, Acquire), [true, true]),
        ((Fence, Release), (Fence, Release), [false, true]),
        ((ThreadCreate, NotAtomic), (Fence, Acquire), [true, false]),
        ((Fence, Release), (ThreadJoin, NotAtomic), [true, false]),
    ];
    for (before, after, expected) in cases {
        let models = [trace::MemoryModel::Rc11, trace::MemoryModel::Arm8];
        assert_eq!(
            models.map(|model| orders(model, before, after)),
            expected,
            "{before:?} {after:?}"
        );
    }
}

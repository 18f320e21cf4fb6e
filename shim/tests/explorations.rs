//! Random explorations, recorded through the hooks, come back as they were: from the file, from
//! text, from a part of the file, and from several workers. The host speaks in records or in packed events.

use genmc_trace_shim::{Options, PackedEvent, Recorder, Session};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;
use trace::text::TextWriter;
use trace::{
    Cursor, End, EventRecord, Header, Input, Kind, Link, LinkKind, Ordering, Pos, StepKind,
    StopReason, Store, StoreOptions, Trace, ValueKind,
};

/// What a step does, as numbers that are reduced to whatever choices the graph offers.
#[derive(Debug, Clone)]
struct Plan {
    thread: u32,
    choices: [u8; 4],
    children: Vec<Plan>,
}

fn plans() -> impl Strategy<Value = Plan> {
    let step = |children| {
        (0..4_u32, any::<[u8; 4]>(), children).prop_map(|(thread, choices, children)| Plan {
            thread,
            choices,
            children,
        })
    };
    let leaf = (0..4_u32, any::<[u8; 4]>()).prop_map(|(thread, choices)| Plan {
        thread,
        choices,
        children: Vec::new(),
    });
    leaf.prop_recursive(12, 150, 2, move |inner| {
        step(prop::collection::vec(inner, 1..4))
    })
}

type Events = BTreeMap<Pos, EventRecord>;

/// A step as the host saw it: its parent's events, its own, and how it ended.
type Seen = (Vec<(Pos, Kind, Link)>, Vec<(Pos, Kind, Link)>, Option<End>);

fn link_of(record: &EventRecord) -> Link {
    match record.link_kind {
        LinkKind::None => Link::None,
        LinkKind::Init => Link::Init,
        LinkKind::Event => Link::Event(record.link),
    }
}

fn outline(events: &Events) -> Vec<(Pos, Kind, Link)> {
    events
        .values()
        .map(|record| (record.pos, record.kind, link_of(record)))
        .collect()
}

/// Deletes an access. A write takes its readers along, and leaves no gap in coherence.
fn delete(events: &mut Events, pos: Pos) {
    let Some(&gone) = events.get(&pos).filter(|event| event.location != 0) else {
        return;
    };
    let follows = |event: &EventRecord| link_of(event) == Link::Event(pos);
    events.retain(|&at, event| at != pos && !(event.kind.is_read() && follows(event)));
    for successor in events.values_mut().filter(|event| follows(event)) {
        (successor.link_kind, successor.link) = (gone.link_kind, gone.link);
    }
}

struct Host {
    recorder: Recorder,
    uses_cells: bool,
    graph: Events,
    locations: [u32; 2],
    idle_workers: Vec<u32>,
    seen: Vec<Seen>,
    last_token: u64,
}

impl Host {
    /// Adds one event. A revisit that adds a write may first delete accesses, which can leave holes.
    fn child_of(&self, parent: &Events, plan: &Plan, is_revisit: bool) -> (Pos, Events) {
        let [kind, location, link, deletions] = plan.choices.map(usize::from);
        let mut events = parent.clone();
        let last = events
            .keys()
            .filter(|pos| pos.thread == plan.thread)
            .map(|pos| pos.index)
            .max();
        let pos = Pos::new(plan.thread, last.unwrap_or(0) + 1);
        let kind = [
            Kind::Read,
            Kind::Write,
            Kind::Write,
            Kind::Fence,
            Kind::LoopBegin,
        ][kind % 5];
        if is_revisit && kind.is_write() {
            let is_deleted = |at: &&Pos| deletions >> ((at.index + at.thread) % 8) & 1 == 1;
            parent
                .keys()
                .filter(is_deleted)
                .for_each(|&at| delete(&mut events, at));
        }

        let is_access = kind.is_read() || kind.is_write();
        let location = if is_access {
            self.locations[location % 2]
        } else {
            0
        };
        let writes: Vec<_> = events
            .values()
            .filter(|other| other.kind.is_write() && other.location == location)
            .collect();
        let source = writes.get(link % (writes.len() + 1)).map(|&&write| write);
        let record = EventRecord {
            value: if kind.is_read() {
                source.map_or(0, |write| write.value)
            } else {
                (link as i64 - 100) as u64
            },
            pos,
            link: source.map_or(Pos::new(0, 0), |write| write.pos),
            location,
            object: location,
            source: 0,
            spelling: 0,
            kind,
            ordering: if kind.is_bookkeeping() {
                Ordering::NotAtomic
            } else {
                Ordering::SeqCst
            },
            link_kind: [LinkKind::None, LinkKind::Init, LinkKind::Event]
                [usize::from(is_access) + usize::from(source.is_some())],
            value_kind: if is_access {
                ValueKind::Signed
            } else {
                ValueKind::None
            },
        };
        let is_displaced = |other: &&mut EventRecord| {
            other.kind.is_write()
                && other.location == location
                && link_of(other) == link_of(&record)
        };
        if let Some(successor) = events
            .values_mut()
            .find(is_displaced)
            .filter(|_| kind.is_write())
        {
            (successor.link_kind, successor.link) = (LinkKind::Event, pos);
        }
        events.insert(pos, record);
        (pos, events)
    }

    fn edit_into(&mut self, events: &Events) {
        self.graph
            .keys()
            .filter(|pos| !events.contains_key(pos))
            .for_each(|&pos| self.recorder.remove(pos));
        events.values().for_each(|record| self.recorder.put(record));
        self.graph = events.clone();
    }

    fn shape(&self, record: &EventRecord) -> u32 {
        let is_linked = record.link_kind != LinkKind::None;
        self.recorder.session().shape(&EventRecord {
            link: Pos::new(0, 0),
            link_kind: if is_linked {
                LinkKind::Init
            } else {
                LinkKind::None
            },
            value: if record.kind.is_read() {
                0
            } else {
                record.value
            },
            ..*record
        })
    }

    fn packed(&self, events: &Events, pos: Pos) -> PackedEvent {
        let link = match link_of(&events[&pos]) {
            Link::None => PackedEvent::UNLINKED,
            Link::Init => PackedEvent::AS_RECORDED,
            Link::Event(write) => self.shape(&events[&write]),
        };
        PackedEvent::new(self.shape(&events[&pos]), link)
    }

    /// As GenMC does: it names no write but the new one, and may try it elsewhere first.
    fn place_from_parent(&mut self, parent: &Events, events: &Events, added: Pos) {
        let tail = |thread| {
            let last = events
                .keys()
                .rfind(|pos| pos.thread == thread && **pos != added);
            last.map_or(PackedEvent::new(PackedEvent::AS_RECORDED, 0), |&last| {
                self.packed(events, last)
            })
        };
        let threads = events.keys().map(|pos| pos.thread + 1).max().unwrap_or(0);
        let tails: Vec<_> = (0..threads).map(tail).collect();
        self.recorder.end_threads_in(&tails);
        let holes = parent.keys().filter(|pos| !events.contains_key(pos));
        holes.for_each(|&pos| self.recorder.remove(pos));
        let packed = self.packed(events, added);
        if added.index.is_multiple_of(2) {
            self.recorder
                .place(PackedEvent::new(packed.shape(), PackedEvent::AS_RECORDED));
        }
        self.recorder.place(packed);
    }

    fn explore(&mut self, parent: &Events, plans: &[Plan]) {
        let tokens = self.last_token..self.last_token + plans.len() as u64;
        self.last_token = tokens.end;
        for (plan, token) in plans.iter().zip(tokens.clone()) {
            let is_revisit = token != tokens.start;
            let (pos, events) = self.child_of(parent, plan, is_revisit);
            let (kind, cause) = (StepKind::Backward, Link::None);
            match (is_revisit, self.uses_cells) {
                (true, false) => self.recorder.take_revisit(token, kind, pos, cause),
                (true, true) => self
                    .recorder
                    .take_revisit_from_parent(token, kind, pos, cause),
                (false, false) => self.recorder.extend(pos),
                (false, true) => self.recorder.extend_by(self.packed(&events, pos)),
            }
            if !is_revisit {
                let others = tokens.clone().skip(1);
                others.for_each(|token| self.recorder.queue_revisit(token));
            }
            if !self.uses_cells {
                self.edit_into(&events);
            } else if is_revisit {
                self.place_from_parent(parent, &events, pos);
            }
            let end = plan
                .children
                .is_empty()
                .then(|| [End::Complete, End::Blocked, End::Moot][plan.thread as usize % 3]);
            self.seen.push((outline(parent), outline(&events), end));
            let giver = self.idle_workers.pop_if(|_| is_revisit).map(|worker| {
                let mut taker = self.recorder.session().recorder(worker);
                self.recorder.hand_over(token);
                taker.take_over(token);
                std::mem::replace(&mut self.recorder, taker)
            });
            self.explore(&events, &plan.children);
            if let Some(end) = end {
                self.recorder.end(end);
            }
            if let Some(giver) = giver {
                (self.recorder, self.graph) = (giver, events);
            }
        }
    }
}

fn record(plan: &Plan, workers: u32, restart_steps: u64) -> (Vec<u8>, Vec<Seen>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let header = Header {
        workers,
        ..Header::default()
    };
    let session = Session::create(
        file.path(),
        &header,
        &[],
        Options {
            restart_steps,
            ..Options::default()
        },
    )
    .unwrap();
    let locations = ["x", "a::b<int, int>.c[1]"].map(|name| session.name(name));
    let (recorder, idle_workers) = (session.recorder(0), (1..workers).collect());
    let mut host = Host {
        recorder,
        uses_cells: plan.choices[3].is_multiple_of(2),
        graph: Events::new(),
        locations,
        idle_workers,
        seen: Vec::new(),
        last_token: 0,
    };
    host.explore(&Events::new(), std::slice::from_ref(plan));
    drop(host.recorder);
    session.finish(StopReason::Finished, 0).unwrap();
    (std::fs::read(file.path()).unwrap(), host.seen)
}

fn read(bytes: &[u8]) -> Trace {
    Trace::read(Input::from_reader(bytes)).unwrap()
}

fn steps_of(trace: &Trace) -> Vec<Seen> {
    let (tree, mut cursor) = (&trace.tree, Cursor::default());
    let mut outline = |step| {
        cursor
            .seek(tree, step)
            .events()
            .map(|event| (event.pos, event.kind, event.link))
            .collect()
    };
    tree.steps()
        .filter_map(|step| Some((outline(tree.parent(step)?), outline(step), tree.end(step))))
        .collect()
}

fn text(bytes: &[u8], all_events: bool) -> Vec<u8> {
    let mut text = Vec::new();
    let mut writer = TextWriter::new(&mut text, all_events);
    trace::stream(Input::from_reader(bytes), |visit| writer.step(visit)).unwrap();
    writer.finish().unwrap();
    text
}

fn sorted(mut steps: Vec<Seen>) -> Vec<Seen> {
    steps.sort();
    steps
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, max_shrink_iters: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn one_worker_keeps_the_order_of_exploration(plan in plans(), restart_steps in 1..40_u64) {
        let (bytes, seen) = record(&plan, 1, restart_steps);
        let trace = read(&bytes);
        prop_assert_eq!(steps_of(&trace), seen);
        prop_assert_eq!(trace::check(&trace, 1), []);
        prop_assert_eq!(trace.warnings, []);
    }

    #[test]
    fn several_workers_join_into_one_tree(plan in plans(), workers in 2..6_u32, restart_steps in 1..40_u64) {
        let (bytes, seen) = record(&plan, workers, restart_steps);
        let trace = read(&bytes);
        prop_assert_eq!(sorted(steps_of(&trace)), sorted(seen));
        let indexed = Store::open(Input::from_reader(&bytes[..]), &StoreOptions::default()).unwrap();
        prop_assert!(!indexed.was_scanned());
        prop_assert_eq!(steps_of(&indexed.load_all().unwrap()), steps_of(&trace));
        prop_assert_eq!(trace::check(&trace, 1), []);
    }

    #[test]
    fn text_survives_a_trip_through_a_trace(plan in plans(), workers in 1..3_u32, all_events: bool) {
        let written = text(&record(&plan, workers, 1000).0, all_events);
        let mut saved = Vec::new();
        trace::file::save_restarting_every(5, &read(&written), &mut saved).unwrap();
        prop_assert_eq!(text(&saved, all_events), written);
    }

    #[test]
    fn a_damaged_file_gives_only_true_graphs(plan in plans(), workers in 1..4_u32, at: prop::sample::Index, cut: bool) {
        let (mut bytes, seen) = record(&plan, workers, 6);
        let at = at.index(bytes.len() - 1) + 1;
        if cut { bytes.truncate(at) } else { bytes[at] ^= 0x10 }
        let trace = read(&bytes);
        prop_assert_eq!(trace.warnings.len(), 1);
        for (_, graph, end) in steps_of(&trace) {
            prop_assert!(seen.iter().any(|step| step.1 == graph && (end.is_none() || end == step.2)));
        }
        let mut saved = Vec::new();
        trace::file::save(&trace, &mut saved).unwrap();
        let salvaged = read(&saved);
        prop_assert_eq!(steps_of(&salvaged), steps_of(&trace));
        // Only damage to the index loses nothing.
        prop_assert_eq!(salvaged.run.is_finished(), !trace.warnings[0].is_loss());
        prop_assert!(salvaged.warnings.is_empty() && trace::check(&salvaged, 1).is_empty());
    }
}

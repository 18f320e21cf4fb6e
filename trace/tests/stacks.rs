//! Call stacks in tables and files, and the choice of sites.

use genmc_trace_model::file::save_restarting_every;
use genmc_trace_model::{
    Change, Delta, Event, Exploration, Facts, Frame, Input, Kind, Ordering, Origin, Pos, Progress,
    Provenance, Report, Run, SpinLoop, StackId, StepId, StepKind, Store, StoreOptions, Tables,
    Trace, TreeBuilder, Wrappers,
};

const SPINNING: SpinLoop = SpinLoop::Inside { id: 7, depth: 2 };
const STORE: Facts = Facts::ONE_GIVEN_LOCATION.union(Facts::GIVEN_VALUE);

/// Outermost first.
fn stack(tables: &mut Tables, frames: &[(&str, u32, &str, Facts)]) -> StackId {
    let push = |caller, &(file, line, function, facts): &(&str, u32, &str, Facts)| {
        let frame = Frame::new(
            tables.intern_name(file),
            line,
            5,
            tables.intern_name(function),
        );
        tables.intern_stack(caller, frame.with_facts(facts))
    };
    frames.iter().fold(StackId::EMPTY, push)
}

/// Three steps, each a call of `unlock` from another line, and then a failed assertion.
fn unlocking() -> Trace {
    let mut builder = TreeBuilder::default();
    let mut step = StepId::ROOT;
    for line in 1..=3 {
        let frames = [
            ("./client.c", line, "worker", Facts::empty()),
            ("lib/lock.h", 20, "unlock", STORE | Facts::OWN_VALUE),
            ("lib/atomic/core.h", 30, "write_rel", STORE),
        ];
        let at = stack(&mut builder.tables, &frames);
        let event = Event::new(Pos::new(0, line), Kind::CasRead);
        let mut provenance = Provenance::from(at);
        provenance.failure_ordering = Some(Ordering::Acquire);
        provenance.spin_loop = SPINNING;
        let id = builder.tables.intern_event_at(event, provenance);
        let mut delta = Delta::new(StepKind::Extension, event.pos);
        delta.changes.push(Change::Put(id));
        let delta = builder.tables.intern_delta(&delta);
        step = builder.push(step, delta).unwrap();
    }
    let frames = [
        ("./client.c", 9, "worker", Facts::empty()),
        ("lib/check.h", 40, "check", Facts::ONLY_CALLS_LIBRARY),
    ];
    let at = stack(&mut builder.tables, &frames);
    builder.report_at(step, Report::default(), at);
    Trace::new(
        builder.finish().unwrap(),
        Run::from_origin(Origin::Recorded),
    )
}

fn rules(rules: &[(&str, bool)]) -> Wrappers {
    let mut wrappers = Wrappers::default();
    for &(glob, is_wrapper) in rules {
        wrappers.add(glob, is_wrapper).unwrap();
    }
    wrappers
}

fn saved() -> Vec<u8> {
    let mut bytes = Vec::new();
    save_restarting_every(2, &unlocking(), &mut bytes).unwrap();
    bytes
}

#[test]
fn rules_overrule_the_automatic_site() {
    let mut tree = unlocking().tree;
    let cases: &[(&[(&str, bool)], u32)] = &[
        (&[("unlock", true)], 1),
        (&[("write_*", false)], 30),
        (&[("lock.h", true)], 1),
        (&[("ock.h", true)], 20),
        (&[("./lib/", true)], 1),
        (&[("/home/me/lib/lock.h", true)], 1),
        (&[("atomic/*.h", false)], 30),
        (&[("*", true)], 1),
        (&[("*lock", false), ("lib/lock.h", true)], 20),
        (&[("lib/atomic", true), ("*", false)], 20),
        (&[("unlock", true), ("unlock", false)], 20),
        (&[], 20),
    ];
    for &(given, line) in cases {
        tree.set_wrappers(&rules(given));
        let (id, event) = tree.tables().events().next().unwrap();
        assert_eq!(event.source.line, line, "{given:?}");
        assert_eq!(tree.tables().frame(tree.tables().site(id)).line, line);
    }
    let given = rules(&[("unlock", true), ("unlokc", true)]);
    assert!(given.unmatched(tree.tables()).eq(["unlokc"]));
    let error = Wrappers::default().add("a[", true).unwrap_err();
    assert!(error.to_string().contains("`a[`"));
}

#[test]
fn an_event_keeps_its_id_when_its_site_moves() {
    let mut tables = unlocking().tree.tables().clone();
    let (id, &event) = tables.events().next().unwrap();
    tables.set_wrappers(&rules(&[("unlock", true)]));
    let mut provenance = tables.provenance(id);
    assert_eq!(tables.intern_event_at(event, provenance), id);
    provenance.stack = tables.caller(provenance.stack);
    assert_ne!(tables.intern_event_at(event, provenance), id);
}

#[test]
fn a_file_keeps_whole_stacks_across_restarts() {
    let mut tree = Trace::read(Input::from_reader(&saved()[..])).unwrap().tree;
    let tables = tree.tables();
    assert_eq!(tables.events().len(), 3);
    for (id, event) in tables.events() {
        let frames = tables.frames(tables.stack(id));
        let places = frames.map(|frame| (frame.line, frame.column));
        assert!(places.eq([(30, 5), (20, 5), (event.pos.index, 5)]));
        assert_eq!(event.source.line, 20);
        assert_eq!(tables.failure_ordering(id), Some(Ordering::Acquire));
        assert_eq!(tables.spin_loop(id), SPINNING);
    }
    let (step, report) = &tree.reports()[0];
    assert_eq!(report.line, Some(("./client.c".into(), 9)));
    assert_eq!(tables.frames(tree.report_stack(*step, report)).count(), 2);
    tree.set_wrappers(&rules(&[("check", false)]));
    assert_eq!(tree.reports()[0].1.line, Some(("lib/check.h".into(), 40)));
}

#[test]
fn a_stream_follows_the_rules_across_restarts() {
    let (bytes, mut lines) = (saved(), Vec::new());
    let wrappers = rules(&[("unlock", true), ("check", false)]);
    let store = Store::open(Input::from_reader(&bytes[..]), &StoreOptions::default());
    let store = store.unwrap().with_wrappers(&wrappers);
    let visited = store.visit_steps(&Progress::default(), |visit| {
        lines.extend(visit.graph.events().last().map(|event| event.source.line));
        Ok(())
    });
    visited.unwrap();
    assert_eq!(lines, [1, 2, 3]);
    let report = &store.summary().reports[0].1;
    assert_eq!(report.line, Some(("lib/check.h".into(), 40)));
}

#[test]
fn a_reader_that_knows_no_stacks_finds_the_sites() {
    let bytes = saved();
    let mut frames = proto::FrameReader::new(&bytes[..]).unwrap();
    let mut lines = Vec::new();
    while let proto::Piece::Frame { content, .. } = frames.next_piece().unwrap() {
        let events = content.chunks.iter().flat_map(|chunk| &chunk.events);
        lines.extend(events.map(|event| event.line));
    }
    lines.dedup();
    assert_eq!(lines, [20]);
}

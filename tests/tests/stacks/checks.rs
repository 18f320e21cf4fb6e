//! What must hold of the recording of each program in tests/programs/stacks/. The live tests ask it
//! of new recordings, with GenMC's inliner and cache on and off.

use std::collections::BTreeSet;
use trace::{EventId, Kind, Ordering, SpinLoop, StackId, Tables, Trace};

pub type Check = fn(&Trace);

pub const CHECKS: [(&str, Check); 6] = [
    ("calls", stacks_hold_every_call),
    ("sites", wrappers_are_skipped_and_algorithms_are_not),
    ("waits", waits_have_their_loops_and_assumptions),
    ("types", allocations_and_pointers_are_named_by_type),
    ("wrapper", each_call_of_a_wrapper_is_a_site),
    ("heap-name", an_allocation_has_the_type_of_its_slot),
];

/// Such as `act:19 reader:29`.
fn calls(tables: &Tables, stack: StackId) -> String {
    let frames = tables.frames(stack);
    let frames = frames.map(|frame| format!("{}:{}", tables.name(frame.function), frame.line));
    frames.collect::<Vec<_>>().join(" ")
}

/// The events whose labels begin with `label`.
fn labelled<'a>(tables: &'a Tables, label: &'a str) -> impl Iterator<Item = EventId> + 'a {
    let ids = tables.events().map(|(id, _)| id);
    ids.filter(move |&id| tables.label(id).starts_with(label))
}

#[track_caller]
fn assert_stacks(tables: &Tables, label: &str, expected: &[&str]) {
    let found = labelled(tables, label).map(|id| calls(tables, tables.stack(id)));
    let expected = expected.iter().map(|stack| stack.to_string());
    assert_eq!(BTreeSet::from_iter(found), expected.collect(), "{label}");
}

#[track_caller]
fn assert_labels(tables: &Tables, labels: &[&str]) {
    for label in labels {
        let all = || Vec::from_iter(labelled(tables, "").map(|id| tables.label(id)));
        let found = labelled(tables, label).next();
        assert!(found.is_some(), "no {label} in {:#?}", all());
    }
}

fn stacks_hold_every_call(trace: &Trace) {
    let tables = trace.tree.tables();
    let descents = [
        "descend:12 climber:23",
        "descend:12 descend:11 climber:23",
        "descend:12 descend:11 descend:11 climber:23",
    ];
    assert_stacks(tables, "URsc (x,", &descents);
    assert_stacks(tables, "UWsc (x,", &descents);
    let reads = [
        "add_both:15 act:19 reader:29",
        "add_both:15 act:19 reader:30",
    ];
    assert_stacks(tables, "Rsc (x,", &reads);
    assert_stacks(tables, "THREAD_CREATE [thread 1]", &["start:37 main:42"]);
    assert_stacks(tables, "THREAD_CREATE [thread 2]", &["start:37 main:43"]);

    let columns = |label| -> BTreeSet<_> {
        let sites = labelled(tables, label).map(|id| tables.frame(tables.site(id)));
        sites.map(|site| site.column).collect()
    };
    assert_eq!(columns("Rsc (x,"), [36].into());
    assert_eq!(columns("Rsc (y,"), [54].into());
}

pub fn wrappers_are_skipped_and_algorithms_are_not(trace: &Trace) {
    let tables = trace.tree.tables();
    let text = trace.run.source_text(&trace.run.header.program).unwrap();
    let lines = (1..).zip(text.lines());
    let marked = lines.filter_map(|(line, text)| text.ends_with("/* site */").then_some(line));
    let counts = |kind: Kind| {
        kind.is_read() || kind.is_write() || [Kind::Fence, Kind::Malloc, Kind::Free].contains(&kind)
    };
    // Without the inliner, a local variable whose address is passed on is in memory.
    let is_local = |name: &str| name.contains('#') && !name.starts_with("heap#");
    let events = tables.events().map(|(_, event)| event);
    let sites = events
        .filter(|event| counts(event.kind) && !is_local(tables.name(event.object)))
        .map(|event| event.source.line);
    assert_eq!(BTreeSet::from_iter(sites), marked.collect());
}

fn waits_have_their_loops_and_assumptions(trace: &Trace) {
    let tables = trace.tree.tables();
    let loop_of = |label| {
        let loops: Vec<_> = labelled(tables, label)
            .map(|id| tables.spin_loop(id))
            .collect();
        assert!(loops.iter().all(|&other| other == loops[0]), "{label}");
        loops[0]
    };
    let (mut ids, mut depths) = (BTreeSet::new(), Vec::new());
    for label in ["Racq (first", "Racq (second", "CRar (lock", "Rrlx (lock"] {
        let SpinLoop::Inside { id, depth } = loop_of(label) else {
            panic!("{label} is in no spin loop");
        };
        ids.insert(id);
        depths.push(depth);
    }
    assert_eq!((ids.len(), depths), (4, vec![1, 1, 1, 2]));
    assert_eq!(loop_of("Rrlx (checked"), SpinLoop::Outside);

    let failure = |label| tables.failure_ordering(labelled(tables, label).next().unwrap());
    assert_eq!(failure("CRar (lock"), Some(Ordering::Relaxed));
    assert_eq!(failure("Rrlx (lock"), None);

    let blocks = tables.events();
    let blocks = blocks.filter(|(_, event)| event.kind == Kind::BlockAssume);
    let lines: BTreeSet<_> = blocks.map(|(_, event)| event.source.line).collect();
    assert_eq!(lines, [31].into());
}

fn allocations_and_pointers_are_named_by_type(trace: &Trace) {
    let tables = trace.tree.tables();
    let labels = [
        "Wna (bucket.entries[0], &entry#0)",
        "Wna (entry#0_2.value, 5)",
        "Wna (message#0.body, 7)",
        "UWsc (post, &parcel#0)",
        "Wsc (head, &items[0])",
        "Wsc (items[0].next, &items[1])",
        "Wna (to_pair, &items[1].pair)",
        "Wna (to_int, &items[1].pair.left)",
    ];
    assert_labels(tables, &labels);
    assert_stacks(tables, "MALLOC message#0", &["allocate:13 main:29"]);
}

fn each_call_of_a_wrapper_is_a_site(trace: &Trace) {
    let tables = trace.tree.tables();
    let site = |label| calls(tables, tables.site(labelled(tables, label).next().unwrap()));
    assert_eq!(site("Wrlx (stats"), "prod:5");
    assert_eq!(site("Wrlx (ready"), "prod:7");
    assert_stacks(tables, "Wrlx (ready", &["store_rlx:4 prod:7"]);
    for stack in tables.stacks().skip(1) {
        let file = tables.name(tables.frame(stack).file);
        assert!(trace.run.source_text(file).is_some(), "{file}");
    }
}

fn an_allocation_has_the_type_of_its_slot(trace: &Trace) {
    assert_labels(trace.tree.tables(), &["Wna (rec#0.data, 1)", "FREE rec#0"]);
}

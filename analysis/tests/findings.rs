//! The findings on recorded traces of buggy programs.

use genmc_trace_analysis::findings::{
    self, Finding, FindingKind, FindingKind::*, MarkRole, MarkRole::*,
};
use std::path::Path;
use trace::relations::{EdgeKind, Model, Relations};
use trace::{Cursor, Kind, Link, Pos, Progress, StepId, StepKind, StopReason, Trace};

fn load(name: &str) -> Trace {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["tests/fixtures/findings", "examples/traces"];
    let paths = folders.map(|folder| root.join(folder).join(format!("{name}.gtrace")));
    let path = paths.iter().find(|path| path.exists()).expect(name);
    trace::load(path, &Progress::default()).unwrap()
}

fn kinds(trace: &Trace) -> Vec<FindingKind> {
    let found = findings::find(trace);
    found.iter().map(|finding| finding.kind).collect()
}

#[track_caller]
fn only(name: &str, kind: FindingKind) -> Finding {
    let mut found = findings::find(&load(name));
    found.retain(|finding| finding.kind == kind);
    assert_eq!(found.len(), 1, "{found:#?}");
    found.remove(0)
}

fn lines(finding: &Finding, role: MarkRole) -> Vec<u32> {
    let marks = finding.marks.iter().filter(|mark| mark.role == role);
    marks.map(|mark| mark.line.as_ref().unwrap().line).collect()
}

fn has_note(finding: &Finding, words: &str) -> bool {
    finding.notes.iter().any(|note| note.contains(words))
}

#[test]
fn the_weak_side_of_an_edge_is_named() {
    // The reported line, the other event's, and those that need release and acquire.
    let cases: [(_, _, _, &[u32], &[u32]); 6] = [
        ("stack-bug", 43, 26, &[31], &[]),
        ("queue", 25, 15, &[], &[23]),
        ("early-publish", 23, 14, &[15], &[]),
        ("refcount", 17, 15, &[], &[16]),
        ("relay-no-release", 38, 10, &[14], &[]),
        ("relay-no-acquire", 38, 10, &[], &[33]),
    ];
    for (name, reported, other, release, acquire) in cases {
        let error = only(name, Error);
        assert_eq!(lines(&error, Reported), [reported], "{name}");
        assert_eq!(lines(&error, Conflicting), [other], "{name}");
        assert_eq!(lines(&error, NeedsRelease), release, "{name}");
        assert_eq!(lines(&error, NeedsAcquire), acquire, "{name}");
        assert_eq!(error.help.len(), 1, "{name}");
    }
    assert!(
        only("stack-bug", Error).help[0]
            .starts_with("the CAS at examples/stack.c:31 needs release")
    );
    assert!(only("refcount", Error).help[0].contains("memory_order_acq_rel"));
}

#[test]
fn a_chain_runs_through_a_release_sequence() {
    let chain = only("relay-no-release", Error).chain;
    let rf = chain.iter().filter(|edge| edge.kind == EdgeKind::Rf);
    let rf: Vec<_> = rf.map(|edge| (edge.to.thread, edge.is_weak())).collect();
    assert_eq!(rf, [(2, true), (3, false), (4, false)]);
}

#[test]
fn without_a_chain_nothing_is_guessed() {
    let race = only("plain-race", Error);
    assert_eq!(
        (lines(&race, Reported), lines(&race, Conflicting)),
        (vec![14], vec![8])
    );
    assert!(has_note(&race, "no chain") && race.help.is_empty() && race.chain.is_empty());

    let freed = only("use-after-free", Error);
    assert_eq!(
        (lines(&freed, Reported), lines(&freed, Conflicting)),
        (vec![9], vec![8])
    );
    assert!(has_note(&freed, "really comes first") && freed.help.is_empty());
}

#[test]
fn a_stale_read_has_its_newer_write_and_its_edge() {
    let error = only("stale-read", Error);
    let roles = [
        Reported,
        StaleRead,
        NewerWrite,
        NeedsRelease,
        MarkRole::Link,
    ];
    assert_eq!(
        roles.map(|role| lines(&error, role)),
        [[18], [18], [10], [11], [17]]
    );
}

#[test]
fn store_buffering_needs_seq_cst() {
    let error = only("dekker", Error);
    assert_eq!(
        (lines(&error, StaleRead), lines(&error, NewerWrite)),
        (vec![11], vec![10])
    );
    assert!(error.chain.is_empty() && error.help[0].contains("memory_order_seq_cst"));
}

#[test]
fn deadlocks_say_who_holds_and_who_waits() {
    let cases: [(_, &[u32], &[u32], _); 5] = [
        ("deadlock", &[10, 19], &[18, 9], "1 -> 2 -> 1"),
        ("philosophers", &[14; 3], &[13; 3], "1 -> 2 -> 3 -> 1"),
        ("join-deadlock", &[18, 8], &[16], "0 -> 1 -> 0"),
        ("forgotten-unlock", &[18], &[9], "when it ended"),
        ("barrier-short", &[16, 16, 29], &[], "only 2 of 3 threads"),
    ];
    for (name, waits, holds, words) in cases {
        let deadlock = only(name, Deadlock);
        assert_eq!(lines(&deadlock, Waits), waits, "{name}");
        assert_eq!(lines(&deadlock, Holds), holds, "{name}");
        assert!(deadlock.message.contains(words), "{deadlock:?}");
        assert_eq!(deadlock.executions, Some(1));
    }
    let detached = load("forgotten-unlock-detached");
    assert_eq!(kinds(&detached), [Blocked]);
    assert!(has_note(
        &findings::find(&detached)[0],
        "ended without unlocking"
    ));
}

#[test]
fn correct_programs_have_no_findings() {
    for name in [
        "mp",
        "sb",
        "counter",
        "ticket-lock",
        "barrier",
        "philosophers-ordered",
    ] {
        assert!(
            kinds(&load(name)).iter().all(|&kind| kind == Blocked),
            "{name}"
        );
    }
}

#[test]
fn spins_and_assumptions_show_what_was_read() {
    for (name, kind) in [("spin", Deadlock), ("spin-liveness", Error)] {
        let finding = only(name, kind);
        assert_eq!(
            (lines(&finding, Waits), lines(&finding, SeenWrite)),
            (vec![15], vec![9])
        );
    }
    let assumed = only("assume", Vacuous);
    assert_eq!(
        (lines(&assumed, Assumption), lines(&assumed, SeenWrite)),
        (vec![11], vec![10])
    );
}

#[test]
fn leaks_are_counted_by_site() {
    let leak = only("leak", Leak);
    assert_eq!(
        (lines(&leak, Allocation), leak.executions),
        (vec![13], Some(2))
    );
    assert!(leak.message.ends_with("in 2 of 4 complete executions"));
    // Two objects leak in each execution, which counts once.
    assert_eq!(only("stack", Leak).executions, Some(10));
    let trace = load("leak");
    let leaks_at = |&step: &StepId| {
        findings::at_step(&trace, step)
            .iter()
            .any(|found| found.kind == Leak)
    };
    assert_eq!(trace.tree.steps().filter(leaks_at).count(), 2);
}

#[test]
fn a_vacuous_pass_says_why_it_is_one() {
    assert!(
        only("unroll", Vacuous)
            .message
            .contains("cut off by -unroll=2")
    );
    assert_eq!(kinds(&load("spin-liveness")), [Error]);
    let mut cut = load("spin");
    cut.run.end.as_mut().unwrap().reason = StopReason::StepLimit.into();
    let found = findings::find(&cut);
    assert_eq!(kinds(&cut), [Deadlock, Vacuous]);
    assert!(
        found[1]
            .message
            .starts_with("recording stopped at the step limit")
    );
}

#[test]
fn a_backward_revisit_is_told_in_both_orders() {
    let tree = load("lb").tree;
    let is_backward = |&step: &StepId| tree.delta(step).kind == StepKind::Backward;
    let (step, mut cursor) = (tree.steps().find(is_backward).unwrap(), Cursor::default());
    let sentence = findings::sentence(&tree, &mut cursor, step);
    assert!(sentence.starts_with("Backward revisit: thread 2 writes 1 to `y`"));
    assert!(sentence.contains("deletes 2 events"), "{sentence}");

    let graph = cursor.graph(&tree);
    let accesses = |mut order: Vec<Pos>| {
        order.retain(|&pos| !graph.get(pos).unwrap().kind.is_bookkeeping());
        order
    };
    let (read, other_read, write) = (Pos::new(1, 1), Pos::new(2, 1), Pos::new(2, 2));
    assert_eq!(
        accesses(findings::addition_order(&tree, step)),
        [read, other_read, write]
    );
    let relations = Relations::new(graph, Model::ReleaseAcquire);
    assert_eq!(
        accesses(relations.causal_order()),
        [other_read, write, read]
    );
    assert_eq!(findings::choices(&tree, step)[&read][0].write, Link::Init);
}

#[test]
fn every_choice_leads_to_a_sibling_that_makes_it() {
    let mut choice_count = 0;
    for name in ["lb", "counter", "stack", "deadlock", "relay"] {
        let (tree, mut cursor) = (load(name).tree, Cursor::default());
        for step in tree.steps() {
            let events: Vec<_> = cursor.seek(&tree, step).events().copied().collect();
            let mut added = findings::addition_order(&tree, step);
            added.sort();
            assert!(added.iter().eq(events.iter().map(|event| &event.pos)));
            for (pos, choices) in findings::choices(&tree, step) {
                let own = events.iter().find(|event| event.pos == pos).unwrap();
                for choice in choices {
                    let read = cursor.seek(&tree, choice.step).get(pos).unwrap();
                    assert_eq!((read.link, read.value), (choice.write, choice.value));
                    assert_ne!((read.link, read.value), (own.link, own.value));
                    let parent = tree.parent(choice.step).unwrap();
                    assert!(tree.subtree(parent).contains(&step.0));
                    choice_count += 1;
                }
            }
        }
    }
    assert!(choice_count > 100);
}

#[test]
fn a_barrier_round_has_its_members() {
    let (tree, mut cursor) = (load("barrier").tree, Cursor::default());
    let graph = cursor.seek(&tree, tree.steps().last().unwrap());
    let waits = graph
        .thread(2)
        .filter(|event| event.kind == Kind::BarrierWait);
    let rounds = waits.map(|wait| findings::barrier_round(graph, wait.pos).unwrap().arrivals);
    let expected = [4, 9].map(|index| [Pos::new(1, index), Pos::new(2, index)]);
    assert_eq!(rounds.collect::<Vec<_>>(), expected);
    assert_eq!(findings::barrier_round(graph, Pos::new(1, 1)), None);
}

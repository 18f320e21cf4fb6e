//! What GenMC has gained since v0.13. These are ignored unless `GENMC` is v0.20.

use crate::genmc::{is_v0_20, printed_counts, record, record_with_estimation};
use genmc_trace_tests::{cli, load};
use libtest_mimic::Trial;
use std::collections::BTreeSet;
use trace::{Kind, Ordering, StepKind, Trace};

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 6] = [
        ("a_weak_cas_fails_in_a_step", a_weak_cas_fails_in_a_step),
        ("rwlocks_have_the_users_lines", rwlocks_have_the_users_lines),
        ("random_runs_are_samples", random_runs_are_samples),
        ("a_pruned_run_keeps_its_start", a_pruned_run_keeps_its_start),
        ("the_cache_keeps_stacks", the_cache_keeps_stacks),
        ("armv8_has_sound_graphs", armv8_has_sound_graphs),
    ];
    let trial = |(name, test)| {
        let trial = crate::trial(&format!("v0_20::{name}"), test, &["GENMC"]);
        let is_ignored = trial.has_ignored_flag() || !is_v0_20();
        trial.with_ignored_flag(is_ignored)
    };
    tests.map(trial).into()
}

/// A sound trace that has the counts which GenMC printed.
fn checked(flags: &str, cflags: &str, program: &str) -> Trace {
    let (path, ran) = record(flags, cflags, program);
    cli(&[&"check", &path]).succeeded();
    let trace = load(&path);
    let tally = trace.tree.total();
    let counts = (tally.complete, tally.blocked);
    assert_eq!(counts, printed_counts(&ran), "{program} {flags}");
    assert_eq!(tally.failing > 0, ran.status == 42, "{program} {flags}");
    trace
}

fn a_weak_cas_fails_in_a_step() {
    let trace = checked("", "", "tests/programs/v0.20/weak-cas.c");
    let (tree, tables) = (&trace.tree, trace.tree.tables());
    let deltas = tree.steps().skip(1).map(|step| tree.delta(step));
    let revisits: Vec<_> = deltas
        .filter(|delta| delta.kind == StepKind::OtherRevisit)
        .map(|delta| tables.name(delta.kind_name))
        .collect();
    assert_eq!(revisits, ["spurious failure"]);

    let find = |words: &str| {
        let mut events = tables.events();
        let found = events.find(|&(id, _)| tables.label(id).contains(words));
        found.unwrap_or_else(|| panic!("no {words}"))
    };
    assert_eq!(find("failed spuriously").1.source.line, 11);
    let (id, failed) = find("(y, 0)");
    assert_eq!(failed.ordering, Ordering::Relaxed);
    assert_eq!(tables.failure_ordering(id), Some(Ordering::Relaxed));
}

fn rwlocks_have_the_users_lines() {
    let program = "tests/fixtures/printed/rwlock.c";
    let trace = checked("", "", program);
    let events = trace.tree.tables().events().map(|(_, event)| event);
    let locks = events.filter(|event| event.kind == Kind::LockWrite);
    let lines: BTreeSet<_> = locks.map(|event| event.source.line).collect();
    assert_eq!(lines, [9, 23].into());
    assert_eq!(checked("", "-DBUG", program).tree.failing_steps().len(), 1);
}

fn random_runs_are_samples() {
    let trace = checked("-mode=random -random-budget=20", "", "examples/stack.c");
    assert!(trace.run.sample && trace.run.is_finished());
    assert!(trace.tree.total().complete > 1);

    let (path, ran) = record_with_estimation("-mode=estimate", "", "examples/sb.c");
    ran.succeeded();
    cli(&[&"check", &path]).succeeded();
    let trace = load(&path);
    assert!(trace.run.sample && trace.tree.total().complete > 1);
}

fn a_pruned_run_keeps_its_start() {
    let flags = "-sc -mode=random -random-budget=3 -max-graph-size=5";
    let (path, ran) = record(flags, "-DN=12", "examples/counter.c");
    ran.succeeded();
    cli(&[&"check", &path]).succeeded();
    let trace = load(&path);
    assert!(trace.run.sample && trace.tree.step_count() > 10);
    assert_eq!(trace.tree.total().complete, 0);
}

/// The cache is off by default, and the driver makes plain accesses and allocations anew from it.
fn the_cache_keeps_stacks() {
    let sites = |flags| -> BTreeSet<_> {
        let trace = checked(flags, "-DN=3", "examples/sync/stack_client.c");
        let tables = trace.tree.tables();
        let events = tables.events().map(|(_, event)| event);
        let events = events.filter(|event| event.kind.is_write() || event.kind == Kind::Malloc);
        events
            .map(|event| (tables.name(event.location).to_owned(), event.source.line))
            .collect()
    };
    assert_eq!(sites("-cache-instructions"), sites(""));
}

fn armv8_has_sound_graphs() {
    assert_eq!(
        checked("-arm8", "", "examples/holes.c")
            .tree
            .total()
            .complete,
        4
    );
    for program in [
        "lb.c",
        "stack.c",
        "sync/mcs_client.c",
        "sync/queue_client.c",
    ] {
        checked("-arm8", "", &format!("examples/{program}"));
    }
}

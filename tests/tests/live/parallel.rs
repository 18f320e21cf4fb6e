//! GenMC with `-nthreads`.

use crate::genmc::{cache_flag, is_v0_20, printed_counts, record};
use genmc_trace_tests::{Ran, cli, edges, executions, load};
use tempfile::TempPath;
use trace::Trace;

const PROGRAMS: [(&str, &str); 5] = [
    ("counter.c", "-DN=5"),
    ("stack.c", "-DN=3"),
    ("ticket-lock.c", "-DN=4"),
    ("bank.c", "-DN=3 -DK=1"),
    ("deadlock.c", ""),
];

/// When two workers meet an error at once, GenMC can crash, patched or not. v0.20 fails a check of its
/// own in about one run of twenty, and aborts.
fn record_uncrashed(flags: &str, cflags: &str, program: &str) -> (TempPath, Ran) {
    let mut runs = (0..3).map(|_| record(flags, cflags, program));
    let uncrashed = runs.find(|(path, ran)| {
        let crashed = [libc::SIGSEGV, libc::SIGABRT].contains(&(ran.status - 128));
        assert!(!crashed || !load(path).tree.failing_steps().is_empty());
        !crashed
    });
    uncrashed.expect("GenMC crashed three times in a row")
}

/// v0.20 replays an execution to print a report. If another worker halts the run meanwhile, the
/// report is not printed, and the replay counts as one more execution.
fn counted_twice(trace: &Trace, ran: &Ran) -> u64 {
    if !is_v0_20() || trace.tree.failing_steps().is_empty() {
        return 0;
    }
    let lines = ran.stdout.lines().chain(ran.stderr.lines());
    let printed = lines.filter(|line| line.starts_with("Warning: ") || line.starts_with("Error: "));
    (trace.tree.reports().len() - printed.count()) as u64
}

/// Gives `compare` the one-worker trace and each of several parallel ones.
fn for_each_pair(flags: &str, programs: &[(&str, &str)], compare: impl Fn(&Trace, &Trace, &str)) {
    for (program, cflags) in programs {
        let program = format!("examples/{program}");
        let alone = load(&record(flags, cflags, &program).0);
        for workers in [2, 8].repeat(3) {
            let (path, ran) =
                record_uncrashed(&format!("{flags} -nthreads={workers}"), cflags, &program);
            let (trace, case) = (load(&path), format!("{program} with {workers} workers"));
            let (tally, (complete, blocked)) = (trace.tree.total(), printed_counts(&ran));
            assert!(
                tally.complete <= complete && tally.blocked <= blocked,
                "{case}"
            );
            assert_eq!(
                tally.complete + tally.blocked + counted_twice(&trace, &ran),
                complete + blocked,
                "{case}"
            );
            cli(&[&"check", &path]).succeeded();
            compare(&alone, &trace, &case);
        }
    }
}

pub fn workers_find_the_same_executions() {
    for_each_pair("", &PROGRAMS, |alone, together, case| {
        assert!(
            executions(&alone.tree) == executions(&together.tree),
            "{case}"
        );
    });
}

pub fn without_the_cache_workers_build_the_same_tree() {
    for_each_pair(cache_flag(false), &PROGRAMS, |alone, together, case| {
        assert!(edges(&alone.tree) == edges(&together.tree), "{case}");
    });
}

pub fn an_error_halts_the_other_workers() {
    for_each_pair(
        "",
        &[("stack.c", "-DN=4 -DBUG"), ("stale-read.c", "")],
        |_, together, case| {
            assert!(
                together.run.is_finished() && !together.tree.failing_steps().is_empty(),
                "{case}"
            );
        },
    );
}

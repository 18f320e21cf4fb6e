//! What ISP itself reported: a test for each row of `expected.tsv`, and our own programs' consoles.

use crate::{findings, log};
use genmc_trace_tests::{cli, info, repository};
use std::fs;

/// A finding's kind, and the rank and line of each mark that ISP reported too.
type Reported<'a> = (&'a str, &'a [(u64, u64)]);

/// Checks the log's counts against its row, and its findings against `expected`.
fn row(name: &str, blocked: u64, expected: &[Reported]) {
    let table = fs::read_to_string(repository().join("tests/fixtures/isp/expected.tsv")).unwrap();
    let mut rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let row = rows.find(|row| row[2].ends_with(&format!("-l {name}.log")));
    let [program, ranks, _, interleavings, reports] = row.unwrap()[..] else {
        panic!("a row has five columns");
    };
    let facts = info(&log(name));
    let complete = interleavings.parse::<u64>().unwrap() - blocked;
    assert_eq!(
        (&facts["complete"], &facts["blocked"]),
        (&complete.into(), &blocked.into())
    );
    assert_eq!(facts["arguments"][1], ranks);
    assert_eq!(facts["sources"][0], program);
    assert_eq!(facts["finished"], true);

    let rank_and_line = |mark: &serde_json::Value| {
        let (_, rest) = mark["label"].as_str()?.split_once("rank ")?;
        Some((rest[..1].parse().ok()?, mark["line"].as_u64()?))
    };
    let found = findings(name);
    let found = found.iter().map(|finding| {
        let kind = finding["kind"].as_str().unwrap();
        let roles = match kind {
            "warning" => ["reported", "conflicting"],
            "leak" => ["allocation"; 2],
            _ => ["reported", "waits"],
        };
        let marks = finding["marks"].as_array().unwrap().iter();
        let marks = marks.filter(|mark| roles.iter().any(|role| mark["role"] == *role));
        (kind, marks.filter_map(rank_and_line).collect::<Vec<_>>())
    });
    let expected = expected.iter().map(|&(kind, marks)| (kind, marks.to_vec()));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
    let status = i32::from(!reports.starts_with("exit 0"));
    cli(&[&"explain", &"--fail-on", &"error,deadlock", &log(name)]).exited(status);
}

macro_rules! rows {
    ($($test:ident: $log:literal, $blocked:literal, $findings:expr;)*) => {
        $(#[test]
        fn $test() {
            row($log, $blocked, &$findings);
        })*

        #[test]
        fn every_row_has_a_test() {
            let table = include_str!("../../fixtures/isp/expected.tsv");
            assert_eq!(table.lines().skip(1).count(), [$($log),*].len());
        }
    };
}

rows! {
    wildcard: "wildcard", 0, [];
    deadlock: "deadlock", 1, [("deadlock", &[(0, 12)])];
    deadlock_without_buffering: "deadlock-blocking", 1, [("deadlock", &[(0, 12), (1, 14)])];
    assertion: "assertion", 0, [("error", &[(1, 21)])];
    leak: "leak", 0, [("leak", &[(0, 14)]), ("leak", &[(0, 11), (1, 11)]), ("leak", &[(1, 18)])];
    mismatch_that_is_not_printed: "mismatch", 0, [];
    mismatch: "mismatch-reported", 0,
        [("warning", &[(2, 17), (0, 12)]), ("warning", &[(2, 17), (0, 11)])];
    nonblocking: "nonblocking", 0, [];
    collectives: "collectives", 0, [];
    barriers: "barriers", 0, [("warning", &[(0, 19), (1, 19), (2, 19)])];
}

#[test]
fn our_own_programs_have_the_counts_and_verdicts_that_isp_printed() {
    let runs = fs::read_to_string(repository().join("tests/programs/mpi/runs.tsv")).unwrap();
    for run in runs.lines().skip(1) {
        let (name, status) = (
            run.split('\t').next().unwrap(),
            run.rsplit('\t').next().unwrap(),
        );
        let printed = fs::read_to_string(log(name).with_extension("printed")).unwrap();
        let (facts, found) = (info(&log(name)), findings(name));
        let count = |key: &str| facts[key].as_u64().unwrap() as usize;
        let has = |kind| found.iter().any(|finding| finding["kind"] == kind);
        // The interleaving in which a rank vanishes is not whole.
        let begun = printed.matches("INTERLEAVING :").count() - usize::from(status == "22");
        assert_eq!(count("complete") + count("blocked"), begun, "{name}");
        assert_eq!(
            count("blocked"),
            printed.matches("Detected a DEADLOCK").count(),
            "{name}"
        );
        assert_eq!(has("deadlock"), status == "1", "{name}");
        assert_eq!(has("error"), !["0", "1"].contains(&status), "{name}");

        let leaks = printed.lines().filter_map(|line| {
            let (_, rest) = line.strip_prefix("Rank ")?.split_once(": ")?;
            rest.strip_suffix(" resource leaks detected.")?
                .parse::<usize>()
                .ok()
        });
        let reports = facts["reports"].as_array().unwrap().iter();
        let ours = reports.filter(|report| report["kind"].as_str().unwrap().starts_with("Leaked"));
        assert_eq!(ours.count(), leaks.sum::<usize>(), "{name}");
    }
}

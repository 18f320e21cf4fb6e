//! What `explain` says beyond ISP's own reports.

use crate::{findings, log, read, text};
use analysis::findings::explain;
use genmc_trace_tests::cli;

/// All that the first finding says, a line for each part.
fn said(name: &str) -> String {
    let finding = &findings(name)[0];
    let list = |key: &str| finding[key].as_array().unwrap().iter();
    let parts = [&finding["message"]].into_iter();
    let parts = parts.chain(list("marks").map(|mark| &mark["label"]));
    let parts = parts.chain(list("notes")).chain(list("help"));
    parts
        .map(|part| format!("{}\n", part.as_str().unwrap()))
        .collect()
}

#[track_caller]
fn says(name: &str, phrases: &[&str]) {
    let said = said(name);
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in\n{said}");
    }
    assert!(
        !said.contains("thread") && !said.contains("execution"),
        "{said}"
    );
}

#[test]
fn a_deadlock_is_set_against_an_interleaving_that_passes() {
    says(
        "deadlock",
        &[
            "rank 0 waits in Recv from 2, tag 0, for rank 2, which has finished, in 1 of 2 interleavings",
            "rank 1's Send to 0, tag 0, is never received",
            "this is interleaving 2, in which the wildcard at deadlock.c:11 matches rank 2's Send",
            "interleaving 1 (step 3) passes: there it matches rank 1's Send at deadlock.c:14",
        ],
    );
    says(
        "assertion",
        &[
            "assertion.c:18 matches rank 2's Send",
            "matches rank 0's Isend",
        ],
    );
}

#[test]
fn the_blamed_wildcard_is_the_one_that_decides_and_not_the_last() {
    says(
        "teams",
        &[
            "cycle: 0 -> 2 -> 0, in 2 of 6 interleavings",
            "rank 2 waits in Bcast on {0, 2}, for rank 0",
            "(Probe from any, tag 0) matches rank 3",
            "the same collectives",
        ],
    );
}

#[test]
fn a_deadlock_without_a_wildcard_blames_none() {
    says(
        "ring-unbuffered",
        &["0 -> 1 -> 2 -> 3 -> 0", "no wildcard", "MPI_Sendrecv"],
    );
    assert_eq!(findings("ring-unbuffered").len(), 1);
}

#[test]
fn each_way_of_getting_stuck_is_named() {
    says(
        "stuck-root",
        &["all its members have arrived", "the same root"],
    );
    says(
        "stuck-unreceived",
        &["rank 1's Send to 0, tag 3, is never received, in 1 of 1"],
    );
    says(
        "stuck-probed",
        &["rank 1's Send to 0, tag 3, is never received"],
    );
    says(
        "stuck-receives",
        &["0 -> 1 -> 2 -> 0", "let one rank send first"],
    );
    says(
        "stuck-wildcard",
        &["for any of ranks 1 and 2, which have finished"],
    );
    says(
        "stuck-requests",
        &[
            "waits in Waitall for rank 2",
            "Irecv from 2, tag 0, is never matched",
        ],
    );
}

#[test]
fn a_run_that_a_rank_ends_is_an_error() {
    says(
        "mishap-abort",
        &["calls MPI_Abort", "interleaving 1 (step 3) passes"],
    );
    says("mishap-invalid", &["there is no rank 9 among 3"]);
    says("mishap-crash", &["ends without MPI_Finalize"]);
}

#[test]
fn a_leak_that_a_replay_repeats_counts_once_in_each_interleaving() {
    let found = findings("either");
    assert_eq!(found.len(), 2);
    assert!(found.iter().all(|finding| finding["executions"] == 2));
    says("either", &["rank 0 leaks 1 request"]);
}

#[test]
fn a_barrier_in_a_loop_can_be_removed_only_if_it_never_matters() {
    let note = |log: &str| explain(&read(log).unwrap()).pop().unwrap().notes.concat();
    let whole = text("halo");
    assert!(note(&whole).starts_with("it can be removed"));
    let one_round = whole.strip_suffix(&"halo.c 25\n".repeat(3)).unwrap();
    assert!(note(one_round).contains("only 1 of the 2 times"));
}

#[test]
fn a_step_names_its_match_and_the_other_choices() {
    let step = |name, number: &str| cli(&[&"explain", &"--step", &number, &log(name)]).succeeded();
    assert_eq!(
        step("deadlock", "1").stdout,
        "Step 1: Rank 0 calls Recv from any, tag 0 at deadlock.c:11; it matches rank 1's Send at \
         deadlock.c:14.\nAt step 4 it matches rank 2 instead, the send (2, 0).\n"
    );
    assert!(
        step("collectives", "1")
            .stdout
            .contains("together with ranks 1, 2 and 3")
    );
    let last = step("deadlock", "5").stdout;
    assert!(
        last.contains("4 calls are never issued") && last.contains("(step 3) passes"),
        "{last}"
    );
}

#[test]
fn a_cut_log_proves_little() {
    let whole = text("wildcard");
    let found = explain(&read(&whole[..whole.len() / 2]).unwrap());
    assert_eq!(
        Vec::from_iter(found.iter().map(|finding| finding.kind.name())),
        ["vacuous"]
    );
}

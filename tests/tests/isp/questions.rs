//! `profile`, `outcomes`, `find` and `diff`, and the same answers from a trace that is read in slices.

use crate::{all_logs, log, text};
use genmc_trace_tests::{cli, cli_command, gathering_log, load, run};
use serde_json::json;
use std::fs;
use std::path::Path;

#[test]
fn profile_names_the_receives_that_multiply_the_interleavings() {
    let answer = cli(&[&"profile", &"--json", &log("teams")])
        .succeeded()
        .json();
    let lines = answer["lines"].as_array().unwrap();
    assert_eq!(lines.len(), 1);
    let keys = ["line", "executions", "factor", "blocked"];
    assert_eq!(
        json!(keys.map(|key| &lines[0][key])),
        json!([15, 5, 6.0, 2])
    );
    let printed = cli(&[&"profile", &log("teams")]).stdout;
    assert!(
        printed.starts_with("6 interleavings: 4 complete, 2 blocked"),
        "{printed}"
    );
    assert!(
        printed.contains("communicator") && !printed.contains("rf"),
        "{printed}"
    );
}

#[test]
fn outcomes_are_the_ranks_that_the_wildcards_match() {
    let answer = cli(&[&"outcomes", &"--json", &log("wildcard")])
        .succeeded()
        .json();
    let outcomes = answer["outcomes"].as_array().unwrap().iter();
    let senders = outcomes.map(|outcome| &outcome["values"]["R0 wildcard.c:12 world"]);
    assert_eq!(
        json!(Vec::from_iter(senders)),
        json!([
            [1, 2, 3],
            [1, 3, 2],
            [2, 1, 3],
            [2, 3, 1],
            [3, 1, 2],
            [3, 2, 1]
        ])
    );
    cli(&[&"outcomes", &log("teams")]).said("end in a deadlock are left out: 2");
}

#[test]
fn find_takes_the_words_of_mpi() {
    let count = |name, query: &str| {
        cli(&[&"find", &"--json", &log(name), &query])
            .succeeded()
            .json()["count"]
            .clone()
    };
    for (name, query, expected) in [
        ("wildcard", "call (0, 0) from rank 3", 2),
        (
            "wildcard",
            "call (0, 0) from tag 13 and call (0, 1) from rank 1",
            1,
        ),
        ("deadlock", "blocked and wildcard line 11 from rank 2", 1),
        ("deadlock", "blocked and wildcard from rank 1", 0),
        ("deadlock", "rank 1 pending line 14", 1),
        ("deadlock", "MPI_Recv line 12 from Send", 1),
        ("teams", "complete and rank 0 Bcast", 4),
        ("teams", "call (0, 1) probe from rank 3", 2),
        ("teams", "wait", 0),
        ("either", "warning", 2),
        ("mismatch", "warning", 0),
        ("assertion", "error and Irecv from send rank 2", 1),
    ] {
        assert_eq!(count(name, query), expected, "{query}");
    }
    let printed = cli(&[&"find", &log("deadlock"), &"blocked"]).stdout;
    assert!(
        printed.starts_with("1 of 2 interleavings matches"),
        "{printed}"
    );
    cli(&[&"find", &log("deadlock"), &"Recieve"])
        .exited(2)
        .said("this run has Finalize, Recv, Send");
}

#[test]
fn diff_compares_the_matches() {
    let folder = tempfile::tempdir().unwrap();
    let against = |name, other: String| {
        let path = folder.path().join("other.log");
        fs::write(&path, other).unwrap();
        let answer = cli(&[&"diff", &"--json", &log(name), &path]).json();
        ["common", "only_a", "only_b"].map(|key| answer[key].as_u64().unwrap())
    };
    assert_eq!(against("wildcard", gathering_log(3, 4)), [4, 2, 0]);
    assert_eq!(against("deadlock", text("deadlock-blocking")), [1, 0, 0]);
    assert_eq!(against("mismatch", text("deadlock")), [1, 1, 0]);
    assert_eq!(
        against("mismatch", text("mismatch").replace("Send", "Ssend")),
        [2, 0, 0]
    );
    let printed = cli(&[&"diff", &log("mismatch"), &log("deadlock")])
        .exited(1)
        .stdout;
    assert!(
        printed.contains("(0, 0): Recv from any, tag 0 [(2, 0)]"),
        "{printed}"
    );
}

#[test]
fn a_trace_in_tiny_slices_gives_the_answers_of_its_log() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("run.gtrace");
    for path in all_logs()
        .iter()
        .filter(|path| !path.ends_with("mishap-crash.log"))
    {
        let trace = load(path);
        trace::file::save_restarting_every(2, &trace, fs::File::create(&saved).unwrap()).unwrap();
        let last = (trace.tree.step_count() - 1).to_string();
        let commands: [&[&str]; 5] = [
            &["explain"],
            &["explain", "--step", &last],
            &["profile"],
            &["outcomes"],
            &["convert"],
        ];
        for command in commands {
            let answer = |file: &Path| {
                run(cli_command().args(command).arg(file))
                    .succeeded()
                    .stdout
            };
            assert_eq!(answer(&saved), answer(path), "{command:?} {path:?}");
        }
    }
}

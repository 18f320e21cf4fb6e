//! The example programs against what GenMC is known to do with them.

use crate::genmc::{command, has_model, is_v0_20, printed_counts, record, scratch_file};
use genmc_trace_tests::{Ran, cli, edges, info, load, repository, run};
use runner::doctor::leaves;

struct Row {
    program: String,
    flags: &'static str,
    cflags: &'static str,
    complete: u64,
    blocked: u64,
    status: i32,
    reports: Vec<&'static str>,
}

fn rows() -> impl Iterator<Item = Row> {
    include_str!("../../fixtures/counts.tsv")
        .lines()
        .skip(1)
        .map(|line| {
            let fields: Vec<_> = line.split('\t').collect();
            Row {
                program: format!("examples/{}", fields[0]),
                flags: fields[1],
                cflags: fields[2],
                complete: fields[3].parse().unwrap(),
                blocked: fields[4].parse().unwrap(),
                status: fields[5].parse().unwrap(),
                reports: fields[6].split_terminator(';').collect(),
            }
        })
        .filter(|row| {
            let mut models = ["tso", "imm"].into_iter();
            models.all(|model| !row.flags.contains(model) || has_model(model))
        })
}

pub fn small_programs_give_the_reference_trees() {
    for name in ["mp", "two-writers", "lb"] {
        let (trace, text) = (
            record("", "", format!("examples/{name}.c")).0,
            scratch_file(),
        );
        cli(&[&"convert", &trace, &"-o", &text]).succeeded();
        let reference = load(&repository().join(format!("tests/fixtures/{name}.log")));
        // v0.20 tries a read's writes in another order, so another of the siblings is the extension.
        let [ours, expected] = [load(&text), reference].map(|trace| {
            let mut edges = edges(&trace.tree);
            edges.iter_mut().for_each(|edge| edge.2 &= !is_v0_20());
            edges
        });
        assert_eq!(ours, expected, "{name}");
    }
}

pub fn counts_reports_and_leaves_are_genmcs() {
    for row in rows() {
        let case = format!("{} {} {}", row.program, row.flags, row.cflags);
        // Parallel workers print into each other's lines.
        let compares_leaves = !row.flags.contains("nthreads");
        let printing = if compares_leaves {
            leaves::PRINT_FLAGS
        } else {
            ""
        };
        let (trace, ran) = record(
            &format!("{} {printing}", row.flags),
            row.cflags,
            &row.program,
        );
        assert_eq!(ran.status, row.status, "{case}");
        let info = info(&trace);
        let reports: Vec<_> = info["reports"]
            .as_array()
            .unwrap()
            .iter()
            .map(|report| &report["kind"])
            .collect();
        // The table is v0.13's. v0.20 blocks in other places, and has other words for one error.
        let (complete, blocked) = match is_v0_20() {
            true => printed_counts(&ran),
            false => (row.complete, row.blocked),
        };
        assert_eq!(
            (&info["complete"], &info["blocked"]),
            (&complete.into(), &blocked.into()),
            "{case}"
        );
        assert_eq!(reports.len(), row.reports.len(), "{case}");
        assert!(is_v0_20() || reports == row.reports, "{case}: {reports:?}");
        assert_eq!(info["finished"], true, "{case}");
        cli(&[&"check", &trace]).succeeded();
        if compares_leaves {
            leaves::compare(&load(&trace).tree, &ran.stderr)
                .unwrap_or_else(|reason| panic!("{case}: {reason}"));
        }
    }
}

pub fn output_and_status_are_those_of_an_unpatched_build() {
    let timeless = |ran: Ran| Ran {
        stdout: ran.stdout.split("Total wall-clock").take(1).collect(),
        ..ran
    };
    for row in rows() {
        let flags = format!("-disable-estimation {}", row.flags);
        let output = |variable, trace| {
            timeless(run(&mut command(
                variable,
                trace,
                &flags,
                row.cflags,
                &row.program,
            )))
        };
        let (expected, trace) = (output("GENMC_UNPATCHED", None), scratch_file());
        assert_eq!(output("GENMC", Some(&trace)), expected);
        assert_eq!(output("GENMC", None), expected);
    }
}

pub fn run_records_a_program_with_an_awkward_name() {
    let folder = tempfile::tempdir().unwrap();
    let (program, trace) = (
        folder.path().join("my $(false) 'counter'.c"),
        folder.path().join("out put.gtrace"),
    );
    std::fs::copy(repository().join("examples/counter.c"), &program).unwrap();
    cli(&[
        &"run",
        &program,
        &"-o",
        &trace,
        &"-D",
        &"N=(2 + 2)",
        &"--model",
        &"sc",
    ])
    .succeeded()
    .said("24 complete");
    let info = info(&trace);
    assert_eq!(info["model"], "SC");
    assert!(
        info["sources"][0]
            .as_str()
            .unwrap()
            .ends_with("my $(false) 'counter'.c"),
        "{info}"
    );
    cli(&[&"run", &"examples/stale-read.c", &"-o", &trace]).exited(42);

    let before = std::fs::read(&trace).unwrap();
    std::fs::write(&program, "not C").unwrap();
    cli(&[&"run", &program, &"-o", &trace]).exited(5);
    assert_eq!(std::fs::read(&trace).unwrap(), before);
}

pub fn an_optional_revisit_after_a_moot_leaf_keeps_the_count() {
    let (trace, ran) = record("", "", "tests/programs/optional-moot.c");
    let tally = load(&trace).tree.total();
    assert_eq!((tally.complete, tally.blocked), printed_counts(&ran));
    assert_eq!((tally.moot, tally.superseded), (1, u64::from(!is_v0_20())));
}

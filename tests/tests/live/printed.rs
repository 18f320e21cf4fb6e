//! An unpatched GenMC gives the executions that a patched one records.

use crate::genmc::{command, has_model, printed_counts, scratch_file};
use genmc_trace_tests::{cli, cli_command, load, run};
use runner::{Genmc, Job};
use std::collections::HashMap;
use trace::{Cursor, Event, Graph, Input, Trace, check};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    vec![
        crate::trial(
            "printed::doctor_passes_a_patched_genmc",
            || doctor_passes("GENMC"),
            &["GENMC"],
        ),
        crate::trial(
            "printed::doctor_passes_an_unpatched_genmc",
            || doctor_passes("GENMC_UNPATCHED"),
            &["GENMC_UNPATCHED"],
        ),
        crate::trial(
            "printed::run_finds_the_recorded_executions",
            run_finds_the_recorded_executions,
            &["GENMC", "GENMC_UNPATCHED"],
        ),
        crate::trial(
            "printed::samples_are_left_out",
            samples_are_left_out,
            &["GENMC_UNPATCHED"],
        ),
    ]
}

/// A graph less its names and values, which GenMC prints in another way. A write's location is
/// given as the first write to it.
fn shape(graph: Graph) -> Vec<String> {
    let mut first_writes = HashMap::new();
    let line = |event: &Event| {
        let write = event.kind.is_write();
        let location = write.then(|| *first_writes.entry(event.location).or_insert(event.pos));
        let (kind, ordering) = (event.kind.spelling(), event.ordering.spelling());
        format!("{} {kind}{ordering} {} {location:?}", event.pos, event.link)
    };
    let accesses = graph.events().filter(|event| !event.kind.is_bookkeeping());
    accesses.map(line).collect()
}

fn run_finds_the_recorded_executions() {
    let outline = |variable: &str, arguments: &str| {
        let (file, genmc) = (scratch_file(), std::env::var_os(variable).unwrap());
        let mut command = cli_command();
        command
            .arg("run")
            .arg("--genmc")
            .arg(genmc)
            .arg("-o")
            .arg(&file);
        let ran = run(command.args(arguments.split(' ')));
        assert!(!ran.stderr.contains("THREAD_"), "{}", ran.stderr);
        let trace = load(&file);
        assert_eq!(check(&trace, 5), []);
        let (tree, mut cursor) = (&trace.tree, Cursor::default());
        let is_counted = |end| [trace::End::Complete, trace::End::Blocked].contains(&end);
        let ends = tree
            .steps()
            .filter(|&step| tree.end(step).is_some_and(is_counted));
        let graphs: Vec<_> = ends
            .map(|step| {
                (
                    tree.end(step),
                    tree.ran_to_completion(step),
                    shape(cursor.seek(tree, step)),
                )
            })
            .collect();
        let reports = tree.reports().iter();
        let reports: Vec<_> = reports.map(|(_, at)| (at.kind.clone(), at.event)).collect();
        (ran.status, trace.run.header.model.clone(), graphs, reports)
    };
    let version = Genmc::find(&Job::default()).unwrap().version();
    let with_dependencies = match version.as_deref() {
        Some("0.20.0") => "examples/holes.c --model arm8",
        _ => "examples/holes.c --model imm",
    };
    for arguments in [
        "examples/sb.c",
        "examples/sb.c --model sc",
        "examples/mp.c",
        "examples/two-writers.c",
        "examples/deadlock.c",
        "examples/leak.c",
        "examples/stale-read.c",
        "examples/stack.c",
        "examples/stack.c -DBUG",
        with_dependencies,
        "examples/ticket-lock.c -DN=3",
        "tests/programs/names.c",
        "examples/optional.c",
    ] {
        if arguments.ends_with("imm") && !has_model("imm") {
            continue;
        }
        let printed = outline("GENMC_UNPATCHED", arguments);
        assert!(!printed.2.is_empty(), "{arguments}");
        assert_eq!(printed, outline("GENMC", arguments), "{arguments}");
    }
}

fn samples_are_left_out() {
    let flags = "-print-exec-graphs -print-blocked-execs";
    let ran = run(&mut command(
        "GENMC_UNPATCHED",
        None,
        flags,
        "",
        "examples/stack.c",
    ));
    let text = format!("{}{}", ran.stderr, ran.stdout);
    let trace = Trace::read(Input::from_reader(text.as_bytes())).unwrap();
    let tally = trace.tree.total();
    assert_eq!((tally.complete, tally.blocked), printed_counts(&ran));
    assert!(ran.stderr.matches("<-1, 0>").count() >= trace.tree.step_count());
}

fn doctor_passes(variable: &str) {
    let genmc = std::env::var_os(variable).unwrap();
    let checkup = cli(&[&"doctor", &"--json", &"--genmc", &genmc]).json();
    assert_eq!(checkup["ok"], true, "{checkup}");
    assert_eq!(checkup["patched"], variable == "GENMC");
}

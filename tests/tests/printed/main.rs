//! Real output of unpatched GenMC, against the recorded traces of the same programs.

mod v0_20;

use genmc_trace_tests::{Ran, cli, cli_command, executions, info, load, repository, run};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use trace::{Cursor, Input, Pos, StepId, Trace, check};

fn fixture(name: &str) -> PathBuf {
    repository().join(format!("tests/fixtures/printed/{name}.txt"))
}

fn text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

fn read(text: &str) -> Trace {
    let trace = Trace::read(Input::from_reader(text.as_bytes())).unwrap();
    assert_eq!(check(&trace, 5), []);
    trace
}

fn recorded(name: &str) -> Trace {
    load(&repository().join(format!("examples/traces/{name}.gtrace")))
}

fn counts(trace: &Trace) -> (u64, u64, u64) {
    let tally = trace.tree.total();
    (tally.complete, tally.blocked, tally.superseded)
}

fn warns(trace: &Trace, words: &str) -> bool {
    let mut warnings = trace.warnings.iter();
    warnings.any(|warning| warning.to_string().contains(words))
}

#[test]
fn executions_are_those_of_a_recorded_run() {
    let (printed, recorded) = (read(&text("two-writers-v0.12")), recorded("two-writers"));
    assert_eq!(executions(&printed.tree), executions(&recorded.tree));
    let header = &printed.run.header;
    assert_eq!((&*header.version, &*header.model), ("0.12.0", "SC"));
    assert_eq!(
        (printed.tree.step_count(), printed.tree.reports().len()),
        (4, 1)
    );
    let mut cursor = Cursor::default();
    assert_eq!(
        cursor.seek(&printed.tree, StepId(1)).thread_name(2),
        Some("second")
    );
    assert!(!printed.run.has_tree() && warns(&printed, "no tree"));
}

#[test]
fn an_optional_block_takes_a_blocked_execution_back() {
    assert_eq!(
        counts(&read(&text("optional"))),
        counts(&recorded("optional"))
    );
}

#[test]
fn samples_are_left_out_in_any_order_of_the_streams() {
    let redirected = text("deadlock-redirected");
    let (errors, output) = redirected.split_at(redirected.find("GenMC v").unwrap());
    for both in [redirected.clone(), format!("{output}{errors}")] {
        let trace = read(&both);
        assert_eq!(counts(&trace), counts(&recorded("deadlock")));
        assert_eq!(trace.warnings.len(), 1, "{:?}", trace.warnings);
    }
    let alone = read(errors);
    assert!(alone.tree.step_count() > 4 && warns(&alone, "-disable-estimation"));
}

#[test]
fn a_terminal_shows_where_samples_end_even_without_totals() {
    let terminal = text("chatty-terminal");
    assert!(terminal.contains(";<-1, 0> main:"));
    assert_eq!(counts(&read(&terminal)), (2, 0, 0));
    let unfinished = read(&terminal[..terminal.find("*** Verification").unwrap()]);
    assert_eq!(counts(&unfinished), (2, 0, 0));
    assert!(!unfinished.run.is_finished());
}

#[test]
fn an_error_in_estimation_leaves_its_sample() {
    let trace = read(&text("stale-read-estimation"));
    assert!(trace.run.sample && trace.run.is_finished());
    assert_eq!(
        (trace.tree.step_count(), trace.tree.failing_steps()),
        (2, &[StepId(1)][..])
    );
    assert!(trace.tree.reports()[0].1.message.ends_with("== 42"));
}

#[test]
fn reports_join_their_executions_and_bring_their_lines() {
    let (output, errors) = (text("stack-bug-stdout"), text("stack-bug-stderr"));
    for (text, expected_counts, steps) in [
        (
            format!("{errors}{output}"),
            counts(&recorded("stack-bug")),
            [1, 3],
        ),
        (
            format!("{output}{errors}"),
            counts(&recorded("stack-bug")),
            [1, 3],
        ),
        (output.clone(), (0, 0, 0), [1, 2]),
    ] {
        let Trace { tree, .. } = &read(&text);
        assert_eq!(counts(&read(&text)), expected_counts);
        let [(warned, warning), (failed, error)] = tree.reports() else {
            panic!("{:?}", tree.reports());
        };
        assert_eq!([warned.0, failed.0], steps);
        assert_eq!((&*warning.kind, &*warning.message), ("Unfreed memory", ""));
        assert_eq!(error.conflicting, Some(Pos::new(2, 1)));
        let mut cursor = Cursor::default();
        let source = cursor
            .seek(tree, *failed)
            .get(error.event.unwrap())
            .unwrap()
            .source;
        assert_eq!(
            (tree.tables().name(source.file), source.line),
            ("stack.c", 43)
        );
    }
    let alone = read(&errors);
    assert!(warns(&alone, "standard output") && warns(&alone, "stops midway"));
    assert!(!alone.tree.ran_to_completion(StepId(3)));
}

#[test]
fn an_error_joins_its_execution_even_if_the_threads_ran_on() {
    let Trace { tree, .. } = read(&text("v0.13/early-publish"));
    assert_eq!(
        (tree.step_count(), tree.failing_steps()),
        (2, &[StepId(1)][..])
    );
}

#[test]
fn a_text_cut_anywhere_gives_only_whole_graphs() {
    let whole = text("two-writers-v0.12");
    let all = executions(&read(&whole).tree);
    let first_graph = whole.find("main:").unwrap() + "main:".len();
    for end in first_graph..whole.len() {
        let kept = executions(&read(&whole[..end]).tree);
        assert!(kept.iter().all(|hash| all.contains(hash)), "cut at {end}");
        assert!(
            kept.len() >= whole[..end].matches("]\n\n").count(),
            "cut at {end}"
        );
    }
    assert!(warns(&read(&whole[..first_graph + 20]), "cut short"));
}

#[test]
fn the_way_a_text_was_saved_makes_no_difference() {
    let clean = text("stack-bug-stderr") + &text("stack-bug-stdout");
    let shape = |text: &str| {
        let Trace { tree, warnings, .. } = read(text);
        (
            executions(&tree),
            tree.total(),
            tree.reports().to_vec(),
            warnings,
        )
    };
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', " \r\n")),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n").replace('\t', "    "),
        clean.replace("\n\n", "\n").trim_end().into(),
    ] {
        assert_eq!(shape(&saved), shape(&clean));
    }
}

#[test]
fn explain_finds_the_error_in_output_as_logs_and_people_leave_it() {
    for (name, error) in [
        (
            "ci-timestamps.txt",
            "Attempt to access non-allocated memory",
        ),
        ("run.txt.gz", "Attempt to access non-allocated memory"),
        ("colour-race.txt", "Non-atomic race"),
        ("error-report-head.txt", "Non-atomic race"),
        ("old-format-race.txt", "Non-atomic race"),
    ] {
        let ran = cli(&[&"explain", &format!("tests/fixtures/reading/{name}")]).succeeded();
        assert!(
            ran.stdout.contains(&format!("]: {error}")),
            "{name}: {}",
            ran.stdout
        );
    }
}

#[test]
fn a_pasted_log_gives_its_whole_blocks() {
    for (name, steps, is_cut) in [("cut-midline", 3, true), ("markdown-fence", 9, false)] {
        let trace = load(&repository().join(format!("tests/fixtures/reading/{name}.log")));
        assert_eq!(
            (trace.tree.step_count(), warns(&trace, "cut short")),
            (steps, is_cut)
        );
    }
}

#[test]
fn interleaved_workers_are_refused_by_name() {
    cli(&[&"info", &fixture("counter-nthreads")])
        .exited(2)
        .said("-nthreads");
}

#[test]
fn commands_read_it_from_a_pipe() {
    let input = File::open(fixture("deadlock-redirected")).unwrap();
    let ran = run(cli_command().args(["info", "--json", "-"]).stdin(input));
    let summary = ran.succeeded().said("no tree").json();
    assert_eq!(
        (&summary["blocked"], &summary["tree"]),
        (&1.into(), &false.into())
    );
}

/// Runs `run` with a script for GenMC, which has no `-trace-out`.
fn run_with(folder: &Path, script: &str, arguments: &[&str]) -> Ran {
    let genmc = folder.join("genmc");
    let help = "[ \"$1\" = --help ] && exec echo -print-exec-graphs";
    fs::write(
        &genmc,
        format!("#!/bin/sh\n{help}\ncd tests/fixtures/printed\n{script}\n"),
    )
    .unwrap();
    fs::set_permissions(&genmc, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = cli_command();
    command
        .args(["run", "examples/stack.c", "--genmc"])
        .arg(genmc);
    run(command
        .arg("-o")
        .arg(folder.join("out.gtrace"))
        .args(arguments))
}

#[test]
fn run_records_an_unpatched_genmc_and_a_failed_run_keeps_the_old_trace() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, out) = (folder.path(), folder.path().join("out.gtrace"));
    let replay = "cat stack-bug-stderr.txt >&2; cat stack-bug-stdout.txt; exit 42";
    let ran = run_with(folder, replay, &[])
        .exited(42)
        .said("is not patched");
    assert_eq!(ran.stdout, text("stack-bug-stdout"));
    assert!(!ran.said("Tip:").stderr.contains("THREAD_"));
    let trace = load(&out);
    assert_eq!(counts(&trace), counts(&recorded("stack-bug")));
    assert!(trace.run.is_finished() && trace.run.source_text("examples/stack.c").is_some());

    let before = fs::read(&out).unwrap();
    run_with(folder, "printf 'no such header' >&2; exit 5", &[])
        .exited(5)
        .said("no such header");
    run_with(folder, "cat counter-nthreads.txt >&2", &[])
        .exited(2)
        .said("cannot read");
    run_with(folder, replay, &["--", "-nthreads=2"])
        .exited(2)
        .said("-nthreads");
    assert_eq!(fs::read(&out).unwrap(), before);
    assert_eq!(folder.read_dir().unwrap().count(), 2);

    run_with(folder, "head -n 40 stack-bug-stderr.txt >&2; kill $$", &[]).exited(143);
    assert_eq!(
        (&info(&out)["finished"], &info(&out)["steps"]),
        (&false.into(), &2.into())
    );
    run_with(folder, replay, &["--max-steps", "1"]).exited(42);
    assert_eq!(counts(&load(&out)), (1, 0, 0));
    assert!(load(&out).run.why_unfinished().unwrap().contains("limit"));
}

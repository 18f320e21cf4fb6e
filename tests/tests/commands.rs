//! `convert`, `info`, `check`, `patch` and `run`, as a user starts them, without GenMC.

use genmc_trace_tests::{cli, cli_command, edges, info, load, repository, run};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

const LB: &str = "examples/traces/lb.gtrace";

fn small_examples() -> impl Iterator<Item = PathBuf> {
    let traces = repository()
        .join("examples/traces")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    traces.filter(|path| path.metadata().unwrap().len() < 10_000)
}

#[test]
fn the_examples_convert_to_the_reference_trees() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["mp", "two-writers", "lb"] {
        let text = folder.path().join(name);
        cli(&[
            &"convert",
            &format!("examples/traces/{name}.gtrace"),
            &"-o",
            &text,
        ])
        .succeeded();
        assert_eq!(
            edges(&load(&text).tree),
            edges(&load(&repository().join(format!("tests/fixtures/{name}.log"))).tree)
        );
    }
    let thesis = "(1, 1): Wsc (x, 1)\n(1, 2): Wsc (y, 2)\n(2, 1): Wsc (y, 1)\nCoherence:\ny: [ (2, 1) (1, 2) ]\nHash: ";
    assert!(
        fs::read_to_string(folder.path().join("two-writers"))
            .unwrap()
            .contains(thesis)
    );
}

#[test]
fn every_example_is_sound_and_its_text_survives_a_trip_through_a_trace() {
    let folder = tempfile::tempdir().unwrap();
    let (text, trace) = (folder.path().join("a.log"), folder.path().join("a.gtrace"));
    for example in small_examples() {
        cli(&[&"check", &example]).succeeded();
        for option in ["--to=text", "--all-events"] {
            cli(&[&"convert", &example, &option, &"-o", &text]).succeeded();
            cli(&[&"convert", &text, &"-o", &trace]).succeeded();
            cli(&[&"check", &trace]).succeeded();
            assert_eq!(
                cli(&[&"convert", &trace, &option]).stdout,
                fs::read_to_string(&text).unwrap(),
                "{example:?}"
            );
        }
    }
}

#[test]
fn info_gives_genmcs_counts_and_reports() {
    let pick = |file: &str, keys: &[&str]| {
        let info = info(Path::new(file));
        keys.iter().map(|&key| info[key].clone()).collect::<Value>()
    };
    let keys = ["complete", "blocked", "superseded", "finished", "model"];
    assert_eq!(
        pick("examples/traces/stack.gtrace", &keys),
        json!([10, 6, 0, true, "RC11"])
    );
    assert_eq!(
        pick("examples/traces/optional.gtrace", &keys),
        json!([0, 1, 1, true, "RC11"])
    );
    assert_eq!(
        pick(
            "tests/fixtures/lb.log",
            &["steps", "complete", "moot", "model"]
        ),
        json!([9, null, null, null])
    );
    let report = &info(Path::new("examples/traces/stale-read.gtrace"))["reports"][0];
    assert_eq!(
        (&report["kind"], &report["severity"]),
        (&json!("Safety violation"), &json!("error"))
    );
}

#[test]
fn a_cut_trace_is_a_warning_but_to_check_and_can_be_made_sound() {
    let folder = tempfile::tempdir().unwrap();
    let (cut, sound) = (
        folder.path().join("cut.gtrace"),
        folder.path().join("sound.gtrace"),
    );
    let bytes = fs::read(repository().join(LB)).unwrap();
    fs::write(&cut, &bytes[..bytes.len() - 1]).unwrap();
    let summary = cli(&[&"info", &"--json", &cut])
        .succeeded()
        .said("cut short");
    assert_eq!(
        (summary.stderr.lines().count(), &summary.json()["finished"]),
        (1, &json!(false))
    );
    assert_eq!(
        cli(&[&"check", &"--json", &cut]).exited(1).json()["ok"],
        false
    );
    cli(&[&"convert", &cut, &"--to", &"gtrace", &"-o", &sound]).succeeded();
    cli(&[&"check", &sound]).succeeded();
    assert_eq!(
        (&info(&sound)["complete"], &info(&sound)["finished"]),
        (&json!(3), &json!(false))
    );
}

#[test]
fn a_failed_command_destroys_neither_output_nor_input() {
    let folder = tempfile::tempdir().unwrap();
    let (bad, output, link) = (
        folder.path().join("bad.log"),
        folder.path().join("out"),
        folder.path().join("link"),
    );
    fs::write(&bad, "ExecutionGraph:\nnonsense\n").unwrap();
    fs::copy(repository().join(LB), &output).unwrap();
    std::os::unix::fs::symlink(&output, &link).unwrap();
    cli(&[&"convert", &bad, &"-o", &output])
        .exited(2)
        .said("bad.log: line 2");
    cli(&[&"convert", &output, &"-o", &link])
        .exited(2)
        .said("is the input");
    cli(&[&"convert", &LB, &"-o", &"/dev/full"])
        .exited(2)
        .said("No space");
    assert_eq!(
        fs::read(&output).unwrap(),
        fs::read(repository().join(LB)).unwrap()
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
}

#[test]
fn unreadable_input_is_named() {
    for (file, words) in [
        ("no-such-file", "No such file"),
        ("examples", "directory"),
        ("/dev/null", "empty"),
        ("Cargo.toml", "neither"),
    ] {
        for command in ["info", "check", "convert"] {
            cli(&[&command, &file]).exited(2).said(file).said(words);
        }
    }
}

#[test]
fn standard_input_is_read_and_a_closed_pipe_ends_quietly() {
    let input = fs::File::open(repository().join(LB)).unwrap();
    assert_eq!(
        run(cli_command().args(["convert", "-"]).stdin(input)),
        cli(&[&"convert", &LB])
    );
    let mut convert = cli_command();
    convert
        .args(["convert", "examples/traces/statistics.gtrace"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = convert.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn run_says_what_to_do_without_genmc() {
    cli(&[&"run", &"examples/lb.c", &"--genmc", &"no-such-genmc"])
        .exited(2)
        .said("genmc-trace patch");
    cli(&[&"run", &"examples/lb.c", &"--genmc", &"true"])
        .exited(2)
        .said("does not seem to be GenMC");
    cli(&[&"run", &"no-such.c"]).exited(2).said("no-such.c");
    cli(&[&"run", &"examples/lb.c", &"-o", &"examples/lb.c"])
        .exited(2)
        .said("is the program");
}

#[test]
fn patch_refuses_a_folder_that_is_not_genmc() {
    cli(&[&"patch", &"examples"])
        .exited(2)
        .said("src/main.cpp")
        .said("v0.13.0");
}

#[test]
fn completions_and_the_man_page_list_the_commands() {
    for ran in [cli(&[&"completions", &"bash"]), cli(&[&"man"])] {
        assert!(ran.succeeded().stdout.contains("convert"));
    }
}

#[test]
fn a_litmus_test_keeps_its_own_names_for_threads() {
    let trace = tempfile::NamedTempFile::new().unwrap();
    cli(&[&"run", &"examples/mp.litmus", &"-o", &trace.path()]).succeeded();
    assert!(cli(&[&"outcomes", &trace.path()]).stdout.contains("P1"));
    let sentence = cli(&[&"explain", &trace.path(), &"--step", &"5"]).stdout;
    assert!(
        sentence.contains("P1 reads") && sentence.contains("P0's write"),
        "{sentence}"
    );
}

//! `--fail-on`, the explanation after a run, and the job of docs/ci.md.

use crate::{Folder, PATCHED};
use genmc_trace_tests::{cli, cli_command, repository, run};
use std::process::Command;

/// GenMC records this example and exits with `status`.
fn recording(example: &str, status: i32) -> Folder {
    let trace = repository().join(format!("examples/traces/{example}.gtrace"));
    Folder::with_genmc(
        PATCHED,
        &format!("cat '{}' > \"$out\"; exit {status}", trace.display()),
    )
}

/// A shell's command line, in which `genmc-trace` is the program under test.
fn shell(folder: &Folder, program: &[&str], line: &str) -> Command {
    let ours = std::path::PathBuf::from(cli_command().get_program());
    folder.script(
        "bin/genmc-trace",
        &format!("exec '{}' \"$@\"", ours.display()),
    );
    let path = format!(
        "{}:{}",
        folder.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = Command::new(program[0]);
    command
        .args(&program[1..])
        .arg(line)
        .current_dir(folder.path("."));
    command
        .env("PATH", path)
        .env("GENMC", folder.path("genmc"))
        .env("NO_COLOR", "1");
    command
}

#[test]
fn explain_fails_on_the_given_kinds_alone() {
    for (example, kinds, status) in [
        ("deadlock", "error,deadlock", 1),
        ("deadlock", "error,leak", 0),
        ("stack-bug", "ERROR", 1),
        ("leak", "error,deadlock,vacuous", 0),
        ("leak", "leak", 1),
        ("mp", "error,deadlock,vacuous,leak,warning", 0),
        ("mp", "eror", 2),
    ] {
        let trace = format!("examples/traces/{example}.gtrace");
        for format in ["--blocked", "--json", "--sarif"] {
            cli(&[&"explain", &trace, &format, &"--fail-on", &kinds]).exited(status);
        }
    }
}

#[test]
fn the_status_stands_if_nobody_reads_the_output() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let arguments = [
        "explain",
        "examples/traces/deadlock.gtrace",
        "--fail-on=deadlock",
    ];
    run(cli_command().args(arguments).stdout(writer)).exited(1);
}

#[test]
fn run_fails_on_a_deadlock_and_genmcs_status_comes_first() {
    let deadlock = recording("deadlock", 0);
    assert!(
        !run(&mut deadlock.cli("run main.c"))
            .succeeded()
            .stderr
            .contains("deadlock[")
    );
    for output in ["main.gtrace", "-"] {
        let ran = run(&mut deadlock.cli(&format!("run main.c -o {output} --fail-on deadlock")));
        ran.exited(1)
            .said("deadlock[")
            .said("failed: --fail-on deadlock");
    }
    run(&mut deadlock.cli("run main.c --fail-on error")).succeeded();
    run(&mut recording("stack-bug", 42).cli("run main.c --fail-on error"))
        .exited(42)
        .said("error[");
    run(&mut recording("mp", 0).cli("run main.c --fail-on vacuous")).succeeded();
}

#[test]
fn on_a_terminal_run_explains_a_failure_and_nothing_else() {
    for (example, status, words) in [
        ("stack-bug", 42, Some("help: ")),
        ("deadlock", 0, Some("deadlock[")),
        ("leak", 0, None),
    ] {
        let folder = recording(example, status);
        let mut terminal = shell(
            &folder,
            &["script", "/dev/null", "-qec"],
            "genmc-trace run main.c",
        );
        let shown = run(&mut terminal).exited(status).stdout;
        match words {
            Some(words) => assert!(shown.contains(words), "{shown}"),
            None => assert!(!shown.contains("[step"), "{shown}"),
        }
    }
}

#[test]
fn the_documented_job_fails_and_leaves_its_files() {
    let folder = recording("deadlock", 0);
    folder.write("test/queue.c", "");
    let page = include_str!("../../../docs/ci.md");
    let commands = page
        .lines()
        .filter_map(|line| Some(line.split_once(" run: ")?.1));
    let statuses: Vec<_> = commands
        .map(|line| run(&mut shell(&folder, &["sh", "-c"], line)).status)
        .collect();
    assert_eq!(statuses, [1, 0]);
    assert!(
        folder
            .read("run.sarif")
            .contains("\"ruleId\": \"deadlock\"")
    );
    assert!(folder.read("report.html").contains("1 deadlock"));
}

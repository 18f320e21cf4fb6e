//! Runs that crash, are killed or never start.

use crate::{Folder, PATCHED, UNPATCHED, signal, wait_until};
use genmc_trace_tests::{Ran, run};
use std::process::Stdio;

#[test]
fn run_says_why_a_trace_is_partial() {
    for (ending, status, words) in [
        ("kill -SEGV $$", 139, "GenMC crashed with SIGSEGV"),
        ("kill -KILL $$", 137, "GenMC was killed by SIGKILL"),
        ("kill -TERM $$", 143, "the run was stopped"),
        ("exit 17", 17, "GenMC gave up with status 17"),
    ] {
        let script = format!("ulimit -c 0; cp \"$sample\" \"$out\"; {ending}");
        let ran = run(&mut Folder::with_genmc(PATCHED, &script).cli("run main.c"));
        (ran.exited(status))
            .said(words)
            .said("so main.gtrace is partial");
    }
}

#[test]
fn a_missing_file_of_the_program_gets_a_hint_on_a_line_of_its_own() {
    let script = "printf 'ERROR: Tried to execute an unknown external function: f' >&2; exit 17";
    let ran = run(&mut Folder::with_genmc(PATCHED, script).cli("run main.c"));
    ran.exited(17)
        .said("function: f\nhelp: if one of your files");
}

#[test]
fn a_run_that_finds_an_error_is_not_partial() {
    let folder = Folder::with_genmc(PATCHED, "cp \"$sample\" \"$out\"; exit 42");
    let ran = run(&mut folder.cli("run main.c")).exited(42);
    assert!(!ran.said("recorded: main.gtrace").stderr.contains("warning"));
}

#[test]
fn after_a_compile_error_the_trace_is_said_to_be_older() {
    for help in [PATCHED, UNPATCHED] {
        let folder = Folder::with_genmc(help, "exit 5");
        let ran = run(&mut folder.cli("run main.c")).exited(5);
        assert!(!ran.said("did not compile").stderr.contains("older"));
        assert_eq!(folder.listing(), ["genmc", "main.c"]);
        folder.write("main.gtrace", "older");
        (run(&mut folder.cli("run main.c")).exited(5)).said("main.gtrace is an older trace");
        assert_eq!(folder.read("main.gtrace"), "older");
    }
}

/// Waits for SIGTERM, for a minute at most, and leaves a file when it starts and when it gets that.
const WAITS: &str = "trap ': > ended; exit 143' TERM; : > started
for _ in $(seq 600); do sleep 0.1; done";

#[test]
#[cfg(target_os = "linux")]
fn genmc_does_not_outlive_a_killed_run() {
    let folder = Folder::with_genmc(PATCHED, WAITS);
    let mut child = folder.cli("run main.c").spawn().unwrap();
    wait_until(|| folder.path("started").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| folder.path("ended").exists());
}

#[test]
fn a_genmc_that_ignores_the_request_to_stop_is_killed() {
    let folder = Folder::with_genmc(PATCHED, "trap '' TERM; : > started; exec sleep 60");
    let child = folder
        .cli("run main.c")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| folder.path("started").exists());
    signal(&child, libc::SIGTERM);
    Ran::from(child.wait_with_output().unwrap()).exited(137);
}

#[test]
fn a_second_run_into_one_file_is_refused() {
    let folder = Folder::with_genmc(UNPATCHED, WAITS);
    folder.copy_example("mp.litmus");
    let mut first = folder.cli("run main.c").spawn().unwrap();
    wait_until(|| folder.path("started").exists());
    for second in ["run main.c", "run mp.litmus -o main.gtrace"] {
        (run(&mut folder.cli(second)).exited(2)).said("main.gtrace: another run is recording");
    }
    signal(&first, libc::SIGTERM);
    first.wait().unwrap();
    run(&mut folder.cli("run mp.litmus -o main.gtrace")).succeeded();
}

#[test]
fn the_recorder_refuses_a_file_that_another_is_writing() {
    let (folder, header) = (
        Folder::new(),
        trace::Header {
            workers: 1,
            ..Default::default()
        },
    );
    let path = folder.path("out.gtrace");
    let open = || shim::Session::create(&path, &header, &[], shim::Options::default());
    let first = open().unwrap();
    let refusal = open().err().unwrap();
    assert_eq!(refusal.kind(), std::io::ErrorKind::ResourceBusy);
    first.finish(trace::StopReason::Finished, 0).unwrap();
    assert!(genmc_trace_tests::load(&path).run.is_finished());
}

#[test]
fn a_run_that_lost_the_race_for_its_file_claims_no_trace() {
    let script = "cp \"$sample\" \"$out\"; echo 'ERROR: Cannot write the trace' >&2; exit 17";
    let ran = run(&mut Folder::with_genmc(PATCHED, script).cli("run main.c"));
    ran.exited(17).said("nothing was recorded");
}

#[test]
fn a_file_that_is_no_program_overwrites_no_trace() {
    let folder = Folder::with_genmc(PATCHED, ": > \"$out\"");
    folder.write("mp.gtrace", "good");
    for name in ["mp.txt", "mp.h", "mp"] {
        folder.write(name, "");
        run(&mut folder.cli(&format!("run {name}")))
            .exited(2)
            .said("is no program");
    }
    run(&mut folder.cli("run tmp -o mp.gtrace"))
        .exited(2)
        .said("is a folder");
    assert_eq!(folder.read("mp.gtrace"), "good");
    run(&mut folder.cli("run mp.txt -- -- -xc")).succeeded();
}

//! `run --isp`, with the stand-in of `tests/isp/`. Its programs are scripts that write ISP's log.

use crate::{Folder, PATCHED, signal, wait_until};
use genmc_trace_tests::{Ran, load, repository, run};
use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};

/// A folder whose `main.c` logs `name` of `tests/programs/mpi/`, and then runs `script`.
fn logging(name: &str, script: &str) -> Folder {
    let folder = Folder::new();
    let log = repository().join(format!("tests/programs/mpi/{name}.log"));
    let text = format!("cp '{}' \"$log\"\n{script}\n", log.display());
    folder.write("main.c", &text);
    folder
}

fn with_isp(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.cli(arguments);
    command.env("ISP", repository().join("tests/isp/isp"));
    command
}

#[test]
fn flags_reach_isp_the_compiler_and_the_program() {
    let script = "printf '<%s>' \"$@\" $ISP_USE_ENV $ISP_HOSTNAME $ISP_NUMPROCS; cat input";
    let folder = logging("farm", script);
    folder.write("input", "in the user's folder");
    folder.write("it's *.cpp", "");
    let mut command = with_isp(&folder, "run main.c");
    command.args(["it's *.cpp", "-DWORDS=\"a b\"", "--arg", "-x y"]);
    command.args("--isp -n 3 --unbuffered --barriers -- -m -- -lz".split(' '));
    let ran = run(&mut command).exited(0);
    for words in [
        "ispcc [-UWORDS] [-DWORDS=\"a b\"] [-lz] [-c] [main.c]",
        "ispcxx [-UWORDS] [-DWORDS=\"a b\"] [-lz] [-c] [it's *.cpp]",
        "1.o] [-lz] [-lm]",
        "isp -x -l isp.log -n 3 -b -f -m ./rank",
        "<-x y><1><socket><3>in the user's folder",
    ] {
        assert!(ran.stdout.contains(words), "{words}: {}", ran.stdout);
    }
    ran.said("4 complete and 0 blocked interleavings");
    assert_eq!(
        folder.listing(),
        ["input", "it's *.cpp", "main.c", "main.gtrace"]
    );
}

#[test]
fn the_sources_are_embedded_unless_that_is_refused() {
    for (flag, text) in [("-n3", Some("the source")), ("--no-sources", None)] {
        let folder = logging("farm", "");
        folder.write("farm.c", "the source");
        run(&mut with_isp(&folder, &format!("run main.c --isp {flag}"))).exited(0);
        let trace = load(&folder.path("main.gtrace"));
        assert_eq!(trace.run.source_text("farm.c").as_deref(), text);
    }
}

#[test]
fn the_status_is_isps_and_a_run_that_broke_off_is_partial() {
    for (log, script, status, mishap) in [
        ("teams", "exit 1", 1, None),
        ("overtake", "exit 3", 3, None),
        ("mishap-abort", "exit 4", 4, None),
        ("mishap-invalid", "exit 5", 5, None),
        ("mishap-crash", "exit 22", 22, Some("a rank crashed")),
        ("farm", "exit 21", 21, Some("made other calls")),
        (
            "teams",
            "echo Verification stopped.; exit 1",
            1,
            Some("first deadlock"),
        ),
    ] {
        let folder = logging(log, script);
        let ran = run(&mut with_isp(&folder, "run main.c --isp")).exited(status);
        let is_partial = ran.stderr.contains("main.gtrace is partial");
        assert_eq!(is_partial, mishap.is_some(), "{log}: {}", ran.stderr);
        if let Some(words) = mishap {
            ran.said(words);
            assert!(!load(&folder.path("main.gtrace")).run.is_finished());
        }
    }
}

#[test]
fn fail_on_judges_a_run_that_isp_passes() {
    for (log, flags, status) in [
        ("halo", "--fail-on leak", 1),
        ("halo", "--fail-on error,deadlock,vacuous", 0),
        ("ring", "--fail-on vacuous -- -e random", 1),
    ] {
        let arguments = format!("run main.c --isp {flags}");
        run(&mut with_isp(&logging(log, ""), &arguments)).exited(status);
    }
}

#[test]
fn a_run_that_never_explores_keeps_the_older_trace() {
    let deserted = "true & wait; echo Started Process: $!; sleep 60";
    for (program, flags, words) in [
        ("#error", "", "the program did not compile"),
        ("", " -- --unknown", "ISP refused its arguments"),
        (deserted, "", "the ranks ended before"),
    ] {
        let folder = Folder::new();
        folder.write("main.c", program);
        folder.write("main.gtrace", "older");
        let ran = run(&mut with_isp(&folder, &format!("run main.c --isp{flags}")));
        ran.exited(2).said(words).said("is an older trace");
        assert_eq!(folder.read("main.gtrace"), "older");
    }
}

#[test]
fn a_program_that_is_built_already_is_run_as_it_is() {
    let folder = logging("ring", "");
    folder.script("my ring", &folder.read("main.c"));
    let ran = run(with_isp(&folder, "run --isp").arg("my ring")).exited(0);
    assert!(!ran.stdout.contains("ispcc") && folder.path("my ring.gtrace").exists());
    let ran = run(with_isp(&folder, "run --isp -DN=1").arg("my ring"));
    ran.exited(2).said("is built already");
}

#[test]
fn mistakes_get_advice() {
    let folder = Folder::with_genmc(PATCHED, "echo \"'mpi.h' file not found\" >&2; exit 5");
    folder.script("alone/isp", "");
    folder.write("test.litmus", "");
    for (arguments, status, words) in [
        ("run main.c --isp=missing", 2, "Install an MPI"),
        ("run main.c --isp=alone/isp", 2, "alone/ispcc"),
        ("run test.litmus --isp", 2, "is not for ISP"),
        ("run main.c -n 3", 2, "--isp"),
        ("run main.c --isp -n 0", 2, "0 is not in 1.."),
        ("run main.c --isp --model sc", 2, "cannot be used with"),
        ("run main.c", 5, "for an MPI program, add --isp"),
    ] {
        let ran = run(&mut with_isp(&folder, arguments));
        ran.exited(status).said(words);
    }
    assert!(!folder.path("main.gtrace").exists());
}

/// A rank that ISP leaves running: it waits for SIGTERM, and leaves a file before and after.
const RANK: &str = "(trap ': > ended; exit' TERM; : > started
for _ in $(seq 600); do sleep 0.1; done) 2>/dev/null &";

#[test]
fn no_rank_outlives_a_run_that_ends_or_is_interrupted() {
    let folder = logging(
        "farm",
        &format!("{RANK} until [ -e started ]; do sleep 0.1; done"),
    );
    run(&mut with_isp(&folder, "run main.c --isp")).exited(0);
    assert!(folder.path("ended").exists());

    let folder = logging("farm", &format!("{RANK} wait"));
    let mut command = with_isp(&folder, "run main.c --isp");
    drop(UnixListener::bind(folder.path("socket")).unwrap());
    command.env("SOCKET", folder.path("socket"));
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| folder.path("started").exists());
    signal(&child, libc::SIGINT);
    let ran = Ran::from(child.wait_with_output().unwrap()).exited(143);
    ran.said("the run was stopped, so main.gtrace is partial");
    wait_until(|| folder.listing() == ["ended", "main.c", "main.gtrace", "started"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_rank_outlives_a_killed_run() {
    let folder = logging("farm", &format!("{RANK} wait"));
    let mut child = with_isp(&folder, "run main.c --isp").spawn().unwrap();
    wait_until(|| folder.path("started").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| folder.path("ended").exists());
}

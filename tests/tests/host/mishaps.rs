//! Whatever befalls a host with several workers, it ends as it would without the recorder.

use crate::compile;
use genmc_trace_tests::{Group, load, run};
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use tempfile::{NamedTempFile, TempDir, TempPath};
use trace::{StopReason, Trace};

const EXECUTIONS_PER_DOT: u64 = 16;

fn start(path: &Path, scenario: &str, number: u64) -> Group {
    static HOST: OnceLock<PathBuf> = OnceLock::new();
    let mut command = Command::new(HOST.get_or_init(|| compile("workers")));
    Group::start(command.arg(path).arg(scenario).arg(number.to_string()))
}

fn scratch_file() -> TempPath {
    NamedTempFile::new().unwrap().into_temp_path()
}

fn named_pipe() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pipe");
    run(Command::new("mkfifo").arg(&path)).succeeded();
    (folder, path)
}

/// Opens a named pipe without waiting for its writer.
fn idle_reader(path: &Path) -> File {
    let mut options = File::options();
    options.read(true).custom_flags(libc::O_NONBLOCK);
    options.open(path).unwrap()
}

#[track_caller]
fn whole_trace(path: &Path, reason: StopReason, code: i32) -> Trace {
    let trace = load(path);
    let end = trace.run.end.map(|end| (end.reason(), end.code));
    assert_eq!(end, Some((reason, code)));
    assert!(trace::check(&trace, 1).is_empty());
    trace
}

#[test]
fn every_execution_is_kept_as_the_journals_wrap_around() {
    let path = scratch_file();
    start(&path, "finish", 15_000).wait().succeeded();
    let trace = whole_trace(&path, StopReason::Finished, 0);
    assert_eq!(trace.tree.total().complete, 4 * 15_000);
    assert!(trace.tree.reports()[0].1.message == "w".repeat(400_000));
}

#[test]
fn a_thousand_signals_at_any_moment_keep_the_status_and_the_executions() {
    let signals = [
        libc::SIGINT,
        libc::SIGTERM,
        libc::SIGHUP,
        libc::SIGSEGV,
        libc::SIGABRT,
    ];
    for round in 0..1000 {
        // With no dot for executions, the signal comes at about the time that the session opens.
        let (signal, dots) = (signals[round % 5], (round * 37 % 23).saturating_sub(2));
        let path = scratch_file();
        let mut host = start(&path, "endless", 0);
        host.await_output(1 + dots);
        std::thread::sleep(std::time::Duration::from_micros(round as u64 * 61 % 500));
        host.signal(signal, round % 2 == 0);
        assert_eq!(host.wait().exited(128 + signal).stderr, "");
        if dots > 0 || path.metadata().unwrap().len() > 0 {
            let trace = whole_trace(&path, StopReason::Signal, signal);
            assert!(trace.tree.total().complete >= dots as u64 * EXECUTIONS_PER_DOT);
        }
    }
}

#[test]
fn a_stack_overflow_or_an_exit_in_any_worker_keeps_the_trace() {
    let cases = [
        ("overflow", 139, StopReason::Signal, libc::SIGSEGV),
        ("exit", 17, StopReason::Exit, 17),
    ];
    for (scenario, status, reason, code) in cases {
        for worker in 0..4 {
            let path = scratch_file();
            start(&path, scenario, worker).wait().exited(status);
            assert!(whole_trace(&path, reason, code).tree.total().complete >= 100);
        }
    }
}

/// The less the host leaks for each execution, the likelier it is that the allocation which fails
/// is one that the recorder makes in the host, with its lock held.
#[test]
#[cfg(target_os = "linux")]
fn a_host_that_runs_out_of_memory_aborts_with_a_whole_trace() {
    for leaked_bytes in (0..20).map(|round| 1 << round) {
        let path = scratch_file();
        let ran = start(&path, "starve", leaked_bytes).wait();
        ran.exited(128 + libc::SIGABRT);
        whole_trace(&path, StopReason::Signal, libc::SIGABRT);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_recorder_that_runs_out_of_memory_leaves_the_host_to_finish() {
    for megabytes in [8, 12, 24] {
        let path = scratch_file();
        let ran = start(&path, "starve-recorder", megabytes).wait();
        let ran = ran.succeeded();
        assert!(ran.stdout.ends_with("verified\n"));
        assert_eq!(ran.stderr.matches("recording has stopped").count(), 1);
        assert!(trace::check(&load(&path), 1).is_empty());
    }
}

#[test]
fn a_killed_host_loses_nothing_and_then_frees_its_file() {
    let path = scratch_file();
    let mut first = start(&path, "endless", 0);
    first.await_output(1 + 50);
    let second = start(&path, "finish", 1).wait();
    second.exited(1).said("another run is recording");
    first.signal(libc::SIGKILL, false);
    first.wait_for_all().exited(128 + libc::SIGKILL);
    let trace = load(&path);
    assert!(trace.run.end.is_none() && trace.tree.total().complete >= 50 * EXECUTIONS_PER_DOT);
    start(&path, "finish", 1).wait().succeeded();
}

#[test]
fn a_named_pipe_gets_the_trace_or_is_refused_for_want_of_a_reader() {
    let ((_folder, pipe), copy) = (named_pipe(), scratch_file());
    let unread = start(&pipe, "finish", 1).wait();
    unread.exited(1).said("named pipe that nothing reads");

    let host = start(&pipe, "finish", 1000);
    std::fs::write(&copy, std::fs::read(&pipe).unwrap()).unwrap();
    host.wait().succeeded();
    let trace = whole_trace(&copy, StopReason::Finished, 0);
    assert_eq!(trace.tree.total().complete, 4000);
}

#[test]
fn a_pipe_that_closes_stops_only_the_recording() {
    let (_folder, pipe) = named_pipe();
    let reader = idle_reader(&pipe);
    let mut host = start(&pipe, "endless", 0);
    host.await_output(2);
    drop(reader);
    let ran = host.wait().succeeded().said("Broken pipe");
    assert!(ran.stdout.ends_with("verified\n") && ran.stderr.lines().count() == 1);
}

#[test]
fn a_pipe_that_nobody_empties_keeps_no_process_from_a_signal() {
    let hosts = [libc::SIGTERM, libc::SIGKILL].map(|signal| {
        std::thread::spawn(move || {
            let (_folder, pipe) = named_pipe();
            let _reader = idle_reader(&pipe);
            let mut options = File::options();
            options.write(true).custom_flags(libc::O_NONBLOCK);
            let mut filler = options.open(&pipe).unwrap();
            std::io::copy(&mut std::io::repeat(0), &mut filler).unwrap_err();
            let mut host = start(&pipe, "finish", 16);
            host.await_output(1);
            // Its long report cannot be sent, so by now it waits or soon will.
            std::thread::sleep(std::time::Duration::from_millis(500));
            host.signal(signal, false);
            host.wait_for_all().exited(128 + signal);
        })
    });
    for host in hosts {
        host.join().unwrap();
    }
}

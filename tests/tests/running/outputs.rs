//! Outputs that are pipes, full, closed or misnamed.

use crate::{Folder, signal, wait_until};
use genmc_trace_tests::{Ran, info, run};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

fn with_examples() -> Folder {
    let folder = Folder::new();
    folder.copy_example("mp.litmus");
    folder.copy_example("traces/stack.gtrace");
    folder
}

#[test]
fn a_named_pipe_gets_the_output() {
    let folder = with_examples();
    run(Command::new("mkfifo").arg(folder.path("pipe"))).succeeded();
    for (arguments, complete) in [
        ("run mp.litmus", 3),
        ("convert stack.gtrace --to gtrace", 10),
    ] {
        let mut writer = folder.cli(&format!("{arguments} -o pipe")).spawn().unwrap();
        fs::write(folder.path("copy"), fs::read(folder.path("pipe")).unwrap()).unwrap();
        assert!(writer.wait().unwrap().success());
        assert_eq!(info(&folder.path("copy"))["complete"], complete);
    }
}

#[test]
fn a_dash_is_standard_output() {
    let folder = with_examples();
    let copy = File::create(folder.path("copy")).unwrap();
    (run(folder.cli("run mp.litmus -o -").stdout(copy)).succeeded()).said("Observation MP");
    assert_eq!(info(&folder.path("copy"))["complete"], 3);
    let converted = run(&mut folder.cli("convert stack.gtrace -o -")).succeeded();
    assert!(converted.stdout.contains("Hash:"));
    assert_eq!(
        folder.listing(),
        ["copy", "main.c", "mp.litmus", "stack.gtrace"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_verdict_that_cannot_be_printed_is_an_error() {
    let (folder, full) = (with_examples(), File::create("/dev/full").unwrap());
    let ran = run(folder.cli("run mp.litmus").stdout(full));
    ran.exited(2).said("cannot write to standard output");
    assert_eq!(info(&folder.path("mp.gtrace"))["finished"], true);
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let folder = with_examples();
    let bytes = fs::read(folder.path("stack.gtrace")).unwrap();
    fs::write(folder.path("cut.gtrace"), &bytes[..bytes.len() - 1]).unwrap();
    for (arguments, status) in [
        ("check cut.gtrace", 1),
        ("check cut.gtrace --json", 1),
        ("run mp.litmus", 0),
        ("diff mp.gtrace stack.gtrace", 1),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        run(folder.cli(arguments).stdout(closed)).exited(status);
    }
}

#[test]
fn convert_puts_no_text_under_another_formats_name() {
    let folder = with_examples();
    for (name, advice) in [
        ("x.json", "--to jsonl"),
        ("x.SVG", "export"),
        ("x.log.gz", "compressor"),
    ] {
        let mut convert = folder.cli(&format!("convert stack.gtrace -o {name}"));
        run(&mut convert).exited(2).said(name).said(advice);
        assert!(!folder.path(name).exists());
    }
    run(&mut folder.cli("convert stack.gtrace -o x.json --to jsonl")).succeeded();
    assert!(folder.read("x.json").starts_with('{'));
}

#[test]
fn a_full_disk_is_blamed_on_the_output_and_leaves_the_older_one() {
    let folder = with_examples();
    folder.write("out", "older");
    let limit_files = || {
        let limit = libc::rlimit {
            rlim_cur: 100,
            rlim_max: 100,
        };
        // SAFETY: `limit` is live, and ignoring a signal needs no handler.
        unsafe {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
        }
        Ok(())
    };
    for format in ["text", "jsonl", "gtrace"] {
        let mut convert = folder.cli(&format!("convert stack.gtrace -o out --to {format}"));
        // SAFETY: the closure only makes system calls.
        let ran = run(unsafe { convert.pre_exec(limit_files) });
        ran.exited(2)
            .said("error: cannot write out: File too large");
    }
    assert_eq!(folder.read("out"), "older");
    assert_eq!(
        folder.listing(),
        ["main.c", "mp.litmus", "out", "stack.gtrace"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupted_convert_leaves_nothing() {
    let folder = with_examples();
    let mut convert = folder.cli("convert - -o out.log");
    let mut child = convert.stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, bytes) = (
        child.stdin.take().unwrap(),
        fs::read(folder.path("stack.gtrace")).unwrap(),
    );
    input.write_all(&bytes[..bytes.len() - 1]).unwrap();
    let is_output = |open: fs::DirEntry| {
        open.path()
            .read_link()
            .is_ok_and(|file| file.parent() == Some(folder.0.path()))
    };
    let open_files = || fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap();
    wait_until(|| open_files().flatten().any(is_output));
    signal(&child, libc::SIGTERM);
    Ran::from(child.wait_with_output().unwrap()).exited(143);
    assert_eq!(folder.listing(), ["main.c", "mp.litmus", "stack.gtrace"]);
}

//! `run --isp` with the real ISP that `$ISP` names.

use genmc_trace_tests::{Group, IspRun, cli_command, run};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// MPI's launcher listens on all interfaces, so these tests refuse to run where there are others
/// than loopback.
fn run_in(folder: &Path, program: &Path) -> Command {
    let devices = std::fs::read_to_string("/proc/net/dev").unwrap();
    let mut names = devices.lines().filter_map(|line| line.split_once(':'));
    assert!(
        names.all(|(name, _)| name.trim() == "lo"),
        "run these tests in a network namespace with nothing but loopback; see testing.md"
    );
    let mut command = cli_command();
    command.current_dir(IspRun::folder()).env("TMPDIR", folder);
    command.args(["run", "--isp"]).arg(program).arg("-o");
    command.arg(folder.join("run.gtrace"));
    command
}

pub fn counts_verdicts_and_statuses_are_isps() {
    for row in IspRun::all() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = run_in(folder.path(), row.program.as_ref());
        command
            .args(row.flags.split(' '))
            .args(["--arg", &row.argument]);
        let ran = run(&mut command).exited(row.status);
        row.assert_agrees(&folder.path().join("run.gtrace"), &ran.stdout);
    }
}

pub fn awkward_names_and_cpp_compile() {
    let folder = tempfile::TempDir::with_prefix("it's a * ").unwrap();
    let program = folder.path().join("my ring.cpp");
    std::fs::copy(IspRun::folder().join("ring.c"), &program).unwrap();
    run(run_in(folder.path(), &program).arg("-b")).exited(1);
    let trace = genmc_trace_tests::load(&folder.path().join("run.gtrace"));
    assert!(trace.run.source_text(program.to_str().unwrap()).is_some());
}

pub fn ranks_that_never_reach_mpi_end_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(run_in(folder.path(), "mishap.c".as_ref()).args(["--arg", "early"]));
    ran.exited(2).said("the ranks ended before");
}

/// The command lines of the processes that have `folder` for their temporary files.
fn processes_of(folder: &Path) -> Vec<String> {
    let read = |path| Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned());
    let setting = format!("TMPDIR={}\0", folder.display());
    let all = std::fs::read_dir("/proc").unwrap().flatten();
    all.filter(|it| read(it.path().join("environ")).is_some_and(|it| it.contains(&setting)))
        .filter_map(|it| read(it.path().join("cmdline")))
        .collect()
}

pub fn no_process_outlives_an_interrupted_or_killed_run() {
    for signal in [libc::SIGINT, libc::SIGKILL] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = run_in(folder.path(), "mishap.c".as_ref());
        let mut group = Group::start(command.args(["-n3", "--arg", "spins"]));
        group.await_line("spinning");
        assert!(processes_of(folder.path()).len() > 3);
        group.signal(signal, true);
        group.wait_for_all();
        let started = Instant::now();
        while let left @ [_, ..] = &processes_of(folder.path())[..] {
            assert!(started.elapsed() < Duration::from_secs(30), "{left:?}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

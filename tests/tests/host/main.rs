//! The static library, linked into a C++ program and driven through the bridge.

mod mishaps;

use genmc_trace_tests::{Ran, artifact, cli, edges, info, load, repository, run};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use tempfile::{NamedTempFile, TempPath};
use trace::{Cursor, Progress, StepId, StopReason};

/// The static library, and the folder of the headers that cxx generates.
fn shim() -> &'static (PathBuf, PathBuf) {
    static SHIM: OnceLock<(PathBuf, PathBuf)> = OnceLock::new();
    SHIM.get_or_init(|| {
        let library = artifact("genmc-trace-shim", "libgenmc_trace_shim.a");
        (
            library.clone(),
            library.ancestors().nth(2).unwrap().join("cxxbridge"),
        )
    })
}

fn compiler() -> Command {
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .target(env!("TARGET"))
        .host(env!("TARGET"))
        .opt_level(0)
        .debug(false)
        .cargo_metadata(false);
    let mut command = build.std("c++20").get_compiler().to_command();
    command
        .args(["-Wall", "-Wextra", "-Werror", "-isystem"])
        .arg(&shim().1);
    for folder in ["trace/include", "shim/include"] {
        command.arg("-I").arg(repository().join(folder));
    }
    command
}

fn compile(name: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let source = repository().join(format!("tests/host/{name}.cpp"));
    let mut command = compiler();
    command.arg(source).arg(&shim().0).arg("-pthread");
    run(command.arg("-o").arg(&program)).succeeded();
    program
}

/// The host of release 0.1, unchanged, so that it shows that the header still serves it.
fn host() -> &'static Path {
    static HOST: OnceLock<PathBuf> = OnceLock::new();
    HOST.get_or_init(|| compile("host"))
}

fn play(scenario: &str) -> (TempPath, Ran) {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    let ran = run(Command::new(host()).arg(&path).arg(scenario));
    (path, ran)
}

fn ending(path: &Path) -> (usize, StopReason, i32) {
    cli(&[&"check", &path]).succeeded();
    let trace = load(path);
    let end = trace.run.end.unwrap();
    (trace.tree.step_count(), end.reason(), end.code)
}

/// The part in `v0.13/` needs GenMC's headers; `-DGENMC_TRACE_WERROR=ON` holds it to the same.
#[test]
fn the_adapter_compiles_without_warnings() {
    let llvm_config = std::env::var_os("LLVM_CONFIG").unwrap_or("llvm-config".into());
    let headers = run(Command::new(llvm_config).arg("--includedir"))
        .succeeded()
        .stdout;
    let files = repository()
        .join("genmc-patch/adapter")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let sources = files.filter(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    run(compiler()
        .args(["-fsyntax-only", "-isystem", headers.trim()])
        .args(sources))
    .succeeded();
}

#[test]
fn an_exploration_is_recorded_with_the_hashes_that_the_host_saw() {
    let (path, ran) = play("warn");
    let (info, trace) = (info(&path), load(&path));
    assert_eq!(
        (&info["steps"], &info["complete"], &info["model"]),
        (&16.into(), &8.into(), &"RC11".into())
    );
    assert_eq!(
        (&info["reports"][0]["kind"], &info["reports"][0]["step"]),
        (&"Unordered writes".into(), &2.into())
    );
    assert_eq!(ending(&path), (16, StopReason::Finished, 0));
    let mut cursor = Cursor::default();
    let graph = cursor.seek(&trace.tree, StepId(1));
    assert_eq!(
        ran.succeeded().stdout,
        format!("{} 1\nverified\n", graph.hash())
    );
    assert_eq!(
        graph
            .events()
            .map(|event| event.source.line)
            .collect::<Vec<_>>(),
        [7]
    );
}

#[test]
fn two_workers_make_the_tree_that_one_does() {
    let (together, alone) = (play("parallel").0, play("plain").0);
    assert_eq!(edges(&load(&together).tree), edges(&load(&alone).tree));
    cli(&[&"check", &together]).succeeded();
}

#[test]
fn an_exit_or_a_signal_keeps_even_the_open_step() {
    let (path, ran) = play("exit");
    assert_eq!((ran.status, ending(&path)), (17, (3, StopReason::Exit, 17)));
    for signal in [
        libc::SIGABRT,
        libc::SIGFPE,
        libc::SIGSEGV,
        libc::SIGINT,
        libc::SIGTERM,
    ] {
        let (path, ran) = play(&format!("raise{signal}"));
        assert_eq!(
            (ran.status, ending(&path)),
            (128 + signal, (3, StopReason::Signal, signal))
        );
    }
}

#[test]
fn a_signal_drops_a_step_that_is_half_made() {
    for scenario in ["mid-access", "mid-revisit"] {
        let (path, ran) = play(scenario);
        assert_eq!(
            (ran.status, ending(&path)),
            (128 + libc::SIGINT, (3, StopReason::Signal, libc::SIGINT))
        );
        cli(&[&"info", &path]).succeeded().said("SIGINT");
        run(Command::new("zstd").arg("--test").arg(&path)).succeeded();
    }
}

#[test]
fn a_signal_at_any_moment_keeps_every_execution_before_it() {
    for round in 0..30 {
        let path = NamedTempFile::new().unwrap().into_temp_path();
        let mut command = Command::new(host());
        command.arg(&path).arg("endless").stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut counts = BufReader::new(child.stdout.take().unwrap()).lines();
        let seen = counts.nth(round * 701).unwrap();
        let signal = [libc::SIGINT, libc::SIGTERM][round % 2];
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, signal) };
        let counted: u64 = counts.last().unwrap_or(seen).unwrap().parse().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(ending(&path).2, signal);
        let recorded = info(&path)["complete"].as_u64().unwrap();
        assert!(
            (counted..=counted + 1).contains(&recorded),
            "{counted} {recorded}"
        );
    }
}

#[test]
fn a_host_that_hangs_and_is_killed_has_written_its_steps() {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    let mut child = Command::new(host())
        .arg(&path)
        .arg("hang")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let has_written = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        trace::load(&path, &Progress::default()).is_ok_and(|trace| trace.tree.step_count() == 2)
    });
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(has_written);
    cli(&[&"info", &path]).succeeded().said("cut short");
    cli(&[&"check", &path]).exited(1);
}

#[test]
fn the_step_limit_stops_only_the_recording() {
    let (path, ran) = play("limit");
    assert!(ran.succeeded().stdout.ends_with("verified\n"));
    assert_eq!(ending(&path), (5, StopReason::StepLimit, 0));
}

#[test]
fn a_panic_gives_one_warning_and_a_readable_trace() {
    let (path, ran) = play("panic");
    let ran = ran.succeeded().said("panicked");
    assert!(
        ran.stdout.ends_with("verified\n") && ran.stderr.lines().count() == 1,
        "{ran:?}"
    );
    assert_eq!(ending(&path), (2, StopReason::RecorderFailed, 0));
}

#[test]
fn a_full_disk_gives_one_warning_and_a_readable_trace() {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    let ran = run(Command::new("sh")
        .args(["-c", "ulimit -f 2; exec \"$@\"", "sh"])
        .arg(host())
        .arg(&path)
        .arg("large"));
    let ran = ran.succeeded().said("recording has stopped");
    assert!(
        ran.stdout.ends_with("verified\n") && ran.stderr.lines().count() == 1,
        "{ran:?}"
    );
    assert!(
        cli(&[&"info", &"--json", &path])
            .succeeded()
            .said("cut short")
            .json()["steps"]
            .as_u64()
            > Some(1)
    );
}

#[test]
fn an_unwritable_path_is_refused_at_once() {
    let ran = run(Command::new(host()).args(["no/such/folder/run.gtrace", "plain"]));
    assert_eq!(ran.exited(1).said("No such file").stdout, "");
}

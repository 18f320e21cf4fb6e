//! Runs that end badly, and files that cannot be written.

use crate::genmc::{
    command, is_v0_20, printed_counts, record, record_with_estimation, scratch_file,
};
use genmc_trace_tests::{Group, Ran, cli, edges, info, load, run};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use trace::{Progress, StopReason, Trace};

const MISHAP: &str = "tests/programs/mishap.c";
const EXHAUST: &str = "tests/programs/exhaust.c";

fn has_event(trace: &Trace, label: &str) -> bool {
    trace
        .tree
        .tables()
        .events()
        .any(|(id, _)| trace.tree.tables().label(id).starts_with(label))
}

pub fn an_error_in_estimation_leaves_a_sample() {
    // Estimation is random, and may leave the error to verification.
    let mut runs = (0..40).map(|_| record_with_estimation("", "", "examples/stale-read.c"));
    let (trace, ran) = runs
        .find(|(_, ran)| ran.stdout.contains("Estimation unsuccessful"))
        .unwrap();
    let info = info(&trace);
    assert_eq!(
        (ran.status, &info["sample"], &info["finished"]),
        (42, &true.into(), &true.into())
    );
    assert_eq!(info["reports"][0]["kind"], "Safety violation");
    assert!(has_event(&load(&trace), "Rrlx (payload, 0)"));
    cli(&[&"check", &trace]).succeeded();
}

pub fn estimation_leaves_no_steps_otherwise() {
    let with = load(&record_with_estimation("", "", "examples/stack.c").0);
    assert!(!with.run.sample);
    assert_eq!(
        edges(&with.tree),
        edges(&load(&record("", "", "examples/stack.c").0).tree)
    );
}

pub fn a_crash_keeps_the_last_event() {
    let cases = [
        (
            "-DDIVIDE",
            StopReason::Signal,
            libc::SIGFPE,
            "Rsc (zero, 0)",
        ),
        ("-DABORT", StopReason::Signal, libc::SIGABRT, "Wsc (x, 7)"),
        (
            "-DCALL_NULL",
            StopReason::Signal,
            libc::SIGSEGV,
            "Rsc (zero, 0)",
        ),
        ("-DUNKNOWN", StopReason::Exit, 17, "Wsc (x, 7)"),
    ];
    for (cflags, reason, code, last_event) in cases {
        for flags in ["", "-disable-estimation", "-disable-estimation -nthreads=2"] {
            // A worker's `exit` destroys statics that the main thread may still need to start the next
            // worker. So GenMC, patched or not, dies of SIGSEGV in about one such run of 3,000.
            let may_crash = reason == StopReason::Exit && flags.contains("-nthreads");
            let attempt = || {
                let (path, ran) = record_with_estimation(flags, cflags, MISHAP);
                let unrecorded = run(&mut command("GENMC", None, flags, cflags, MISHAP));
                (path, [ran.status, unrecorded.status])
            };
            let (path, [recorded, unrecorded]) = match attempt() {
                (_, statuses) if may_crash && statuses.contains(&(128 + libc::SIGSEGV)) => {
                    attempt()
                }
                first => first,
            };
            assert_eq!(recorded, unrecorded, "{cflags} {flags}");
            let trace = load(&path);
            assert_eq!(
                trace.run.end.map(|end| (end.reason(), end.code)),
                Some((reason, code)),
                "{cflags} {flags}"
            );
            assert!(has_event(&trace, last_event), "{cflags} {flags}");
            cli(&[&"check", &path]).succeeded();
        }
    }
}

pub fn a_signal_keeps_an_endless_run() {
    for cflags in ["-DCOUNT", "-DHANG"] {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGKILL] {
            let path = scratch_file();
            let mut genmc = command(
                "GENMC",
                Some(&path),
                "-disable-estimation -disable-spin-assume",
                cflags,
                MISHAP,
            );
            let mut genmc = Group::start(&mut genmc);
            let has_written = || {
                trace::load(&path, &Progress::default())
                    .is_ok_and(|trace| has_event(&trace, "Wsc (x, 7)"))
            };
            let wrote = (0..600).any(|_| {
                std::thread::sleep(Duration::from_millis(100));
                has_written()
            });
            genmc.signal(signal, false);
            genmc.wait_for_all().exited(128 + signal);
            assert!(wrote && has_written(), "{cflags}");
            assert_eq!(
                load(&path).run.end.map(|end| end.code),
                (signal != libc::SIGKILL).then_some(signal)
            );
        }
    }
}

/// The program as LLVM IR, so that no limit or signal meets the compiler.
fn compiled(cflags: &str, program: &str) -> tempfile::TempPath {
    let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
    let flags = format!("-output-llvm-before={}", file.path().display());
    let mut genmc = Group::start(&mut command("GENMC", None, &flags, cflags, program));
    let has_compiled = (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains("\n!0 = "))
    });
    std::thread::sleep(Duration::from_millis(100));
    genmc.signal(libc::SIGKILL, true);
    assert!(has_compiled);
    file.into_temp_path()
}

fn limited(limit: &str, genmc: &Command) -> Ran {
    let mut shell = Command::new("sh");
    shell.args([
        "-c",
        &format!("ulimit -c 0; ulimit {limit}; exec \"$@\""),
        "sh",
    ]);
    Group::start(shell.arg(genmc.get_program()).args(genmc.get_args())).wait()
}

/// With several workers, GenMC itself hangs when one of them runs out of memory.
pub fn a_lack_of_memory_or_stack_keeps_the_status_and_the_trace() {
    let (recursing, chained) = (compiled("", EXHAUST), compiled("-DSTACK", EXHAUST));
    let heaps = (0..20).map(|step| format!("-d {}", 20_000 + 1_700 * step));
    let heaps = heaps.map(|limit| (limit, 1, &recursing, libc::SIGABRT));
    let stacks = [1, 2, 4].map(|workers| ("-s 100".into(), workers, &chained, libc::SIGSEGV));
    // v0.20 does not recurse deeply on that program.
    let stacks = stacks.into_iter().filter(|_| !is_v0_20());
    for (limit, workers, program, signal) in heaps.chain(stacks) {
        let (path, flags) = (
            scratch_file(),
            format!("-disable-estimation -nthreads={workers}"),
        );
        for trace in [None, Some(&*path)] {
            let genmc = command("GENMC", trace, &flags, "", program);
            limited(&limit, &genmc).exited(128 + signal);
        }
        let trace = load(&path);
        assert_eq!(trace.run.end.map(|end| end.code), Some(signal), "{limit}");
        assert!(has_event(&trace, "Wsc (x, 7)"), "{limit}");
    }
}

pub fn a_thousand_signals_at_any_moment_keep_the_status_and_the_trace() {
    let program = compiled("-DN=11", "examples/counter.c");
    let signals = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    let (mut delay, mut recorded) = (Duration::ZERO, 0);
    for round in 0..1000 {
        let (path, signal) = (scratch_file(), signals[round % 3]);
        let flags = "-disable-estimation -nthreads=4";
        let mut genmc = Group::start(&mut command("GENMC", Some(&path), flags, "", &program));
        std::thread::sleep(delay + Duration::from_micros(round as u64 * 7919 % 30_000));
        genmc.signal(signal, round % 2 == 0);
        genmc.wait().exited(128 + signal);
        // On any machine, about one signal in ten comes before GenMC has opened the trace.
        if path.metadata().unwrap().len() == 0 {
            delay += Duration::from_millis(9);
            continue;
        }
        delay = delay.saturating_sub(Duration::from_millis(1));
        let trace = load(&path);
        assert_eq!(trace.run.end.map(|end| end.code), Some(signal));
        assert!(trace::check(&trace, 1).is_empty());
        recorded += usize::from(trace.tree.total().complete > 0);
    }
    assert!(recorded > 100, "only {recorded} runs had an execution");
}

pub fn a_bad_output_is_refused_or_survived() {
    let with_output = |path: &Path| run(&mut command("GENMC", Some(path), "", "", "examples/sb.c"));
    let refused = with_output(Path::new("no/such/folder.gtrace"))
        .exited(17)
        .said("no/such/folder.gtrace");
    assert!(!refused.stdout.contains("Estimation complete"));

    let full = with_output(Path::new("/dev/full")).succeeded();
    assert_eq!(
        (
            printed_counts(&full),
            full.stderr.matches("recording has stopped").count()
        ),
        ((4, 0), 1)
    );

    let folder = tempfile::tempdir().unwrap();
    let (program, source) = (folder.path().join("own.c"), "int main(void) { return 0; }");
    std::fs::write(&program, source).unwrap();
    run(&mut command("GENMC", Some(&program), "", "", &program)).exited(17);
    assert_eq!(std::fs::read_to_string(program).unwrap(), source);
}

pub fn the_step_limit_stops_only_the_recording() {
    let (trace, ran) = record(
        "-trace-max-steps=100 -trace-no-sources",
        "-DN=5",
        "examples/counter.c",
    );
    assert_eq!(printed_counts(&ran.succeeded()), (120, 0));
    let info = info(&trace);
    assert_eq!(
        (&info["steps"], &info["finished"]),
        (&100.into(), &false.into())
    );
    assert_eq!(info["stopped"], "recording stopped at the step limit");
    assert_eq!(info["sources"], serde_json::json!([]));
}

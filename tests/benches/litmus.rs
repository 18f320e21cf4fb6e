//! Executions a second on the counter with 8 threads: the built-in explorer beside the GenMC that
//! `$GENMC` names. Each figure is the best of three runs, in CPU time of the whole process.

use genmc_trace_tests::{cli_command, info, repository, run};
use std::process::Command;

const THREADS: u64 = 8;
const RUNS: usize = 3;

/// User and system time of the children that have ended.
fn children_seconds() -> f64 {
    // SAFETY: `rusage` is plain numbers, and `getrusage` writes only to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// `count_follows` is the text before the number of executions in the command's output.
fn measure(name: &str, command: &mut Command, count_follows: &str) {
    let executions: u64 = (1..=THREADS).product();
    let time = |_| {
        let before = children_seconds();
        let printed = run(command).succeeded().stdout;
        assert!(
            printed.contains(&format!("{count_follows}{executions}")),
            "{printed}"
        );
        children_seconds() - before
    };
    let seconds = (0..RUNS).map(time).fold(f64::INFINITY, f64::min);
    let rate = executions as f64 / seconds;
    println!("{name:<22} {executions} executions {seconds:>6.2} s {rate:>8.0} executions/s");
}

fn main() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    let (test, trace) = (
        folder.path().join("a.litmus"),
        folder.path().join("a.gtrace"),
    );
    let increment = "atomic_fetch_add_explicit(count, 1, memory_order_relaxed);";
    let threads = (0..THREADS).map(|n| format!("P{n}(atomic_int *count) {{ {increment} }}\n"));
    let threads: String = threads.collect();
    std::fs::write(
        &test,
        format!("C counter\n{{}}\n{threads}forall (count={THREADS})\n"),
    )?;

    let mut built_in = cli_command();
    built_in.arg("run").arg(&test).arg("-o").arg(&trace);
    measure("built in, recording", &mut built_in, "Positive: ");
    println!("{:<22} {} steps", "", info(&trace)["steps"]);

    let Some(genmc) = std::env::var_os("GENMC").filter(|path| !path.is_empty()) else {
        println!("GenMC is skipped: set $GENMC");
        return Ok(());
    };
    let mut genmc = Command::new(genmc);
    genmc.args(["-disable-estimation", "--", &format!("-DN={THREADS}")]);
    genmc.arg(repository().join("examples/counter.c"));
    measure("GenMC, not recording", &mut genmc, "executions explored: ");
    Ok(())
}

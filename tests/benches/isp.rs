//! The time that commands take on a log of ISP with 10,000 interleavings. docs/mpi.md has the method.

use anyhow::{Result, ensure};
use genmc_trace_tests::{cli_command, gathering_log, info, run};
use std::time::Instant;

const INTERLEAVINGS: usize = 10_000;
const SENDERS: usize = 8;
const BUDGET_SECONDS: f64 = 2.0;
const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (path, log) = (
        folder.path().join("gathering.log"),
        gathering_log(SENDERS, INTERLEAVINGS),
    );
    std::fs::write(&path, &log)?;
    ensure!(info(&path)["complete"] == INTERLEAVINGS);
    let (lines, megabytes) = (log.lines().count(), log.len() as f64 / 1e6);
    println!("{INTERLEAVINGS} interleavings, {lines} lines, {megabytes:.1} MB");
    for command in ["info", "explain", "profile"] {
        let seconds = |_| {
            let start = Instant::now();
            run(cli_command().arg(command).arg(&path)).succeeded();
            start.elapsed().as_secs_f64()
        };
        let mut rounds: Vec<_> = (0..ROUNDS).map(seconds).collect();
        rounds.sort_by(f64::total_cmp);
        let median = rounds[ROUNDS / 2];
        println!("{command}: {median:.2} s");
        ensure!(median <= BUDGET_SECONDS, "{command} is over budget");
    }
    Ok(())
}

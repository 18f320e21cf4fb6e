//! The time and memory that each question takes of the trace files given as arguments.
//! docs/internals/questions-speed.md has the method. GNU time does the measuring.

use anyhow::{Context, Result, ensure};
use genmc_trace_tests::{cli_command, info, repository};
use std::ffi::OsStr;
use std::process::{Command, Stdio};

/// The budget for reading up to `STEPS` steps; it grows in proportion for more.
const SECONDS: f64 = 5.0;
const MEGABYTES: f64 = 1000.0;
const STEPS: f64 = 10e6;
const ROUNDS: usize = 3;

/// Has each kind of condition, and is about most events of any program.
const QUERY: &str = "complete and thread 2 from thread 1 and not (final > 1 or read = 7)";

/// CPU seconds, and peak resident megabytes.
fn measure(arguments: &[&OsStr]) -> Result<(f64, f64)> {
    let mut time = Command::new("time");
    time.args(["-f", "%U %S %M"])
        .arg(cli_command().get_program());
    let ran = time.args(arguments).stdout(Stdio::null()).output();
    let ran = ran.context("cannot start GNU time")?;
    let remarks = String::from_utf8_lossy(&ran.stderr);
    ensure!(ran.status.success(), "{arguments:?} failed: {remarks}");
    let figures = remarks.lines().last().unwrap_or_default().split(' ');
    let figures: Vec<f64> = figures.map(str::parse).collect::<Result<_, _>>()?;
    let [user, system, kibibytes] = figures[..].try_into()?;
    Ok((user + system, kibibytes * 1024.0 / 1e6))
}

fn main() -> Result<()> {
    let files = std::env::args_os().skip(1).filter(|word| word != "--bench");
    let mut files: Vec<_> = files.map(|file| repository().join(file)).collect();
    if files.is_empty() {
        eprintln!("No trace files were named, so this measures a small example.");
        files.push(repository().join("examples/traces/statistics.gtrace"));
    }
    println!("| Trace | Steps | `profile` | `outcomes` | `find` | `diff` with itself |");
    println!("|---|---|---|---|---|---|");
    let mut over_budget = Vec::new();
    for path in &files {
        let steps = info(path)["steps"].as_f64().context("a count of steps")?;
        let (file, name) = (path.as_os_str(), path.file_stem().unwrap_or_default());
        let questions: [(&[&OsStr], f64); 4] = [
            (&["profile".as_ref(), file], 1.0),
            (&["outcomes".as_ref(), file], 1.0),
            (&["find".as_ref(), file, QUERY.as_ref()], 1.0),
            (&["diff".as_ref(), file, file], 2.0),
        ];
        print!("| {} | {steps} |", name.display());
        for (arguments, traces) in questions {
            let rounds = (0..ROUNDS).map(|_| measure(arguments));
            let mut rounds = rounds.collect::<Result<Vec<_>>>()?;
            rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (seconds, megabytes) = rounds[ROUNDS / 2];
            print!(" {seconds:.1} s, {megabytes:.0} MB |");
            let scale = (traces * steps / STEPS).max(1.0);
            if seconds > SECONDS * scale || megabytes > MEGABYTES * scale {
                over_budget.push(format!("{arguments:?}"));
            }
        }
        println!();
    }
    ensure!(
        over_budget.is_empty(),
        "over budget: {}",
        over_budget.join(", ")
    );
    Ok(())
}

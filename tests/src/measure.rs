//! The time and memory that a command takes, for the benchmarks. It needs GNU time.

use anyhow::{Context, Result, ensure};
use std::fmt;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    /// Until the first byte on standard output.
    pub seconds_to_output: f64,
    /// The peak of resident memory.
    pub megabytes: f64,
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            seconds,
            cpu_seconds,
            megabytes,
            ..
        } = self;
        write!(
            f,
            "{seconds:.2} s ({cpu_seconds:.2} s CPU), {megabytes:.0} MB"
        )
    }
}

/// A command that takes less is run three times, and the quickest counts.
const REPEATED_BELOW_SECONDS: f64 = 5.0;

/// Fails unless the command exits with 0.
pub fn measure(command: &Command) -> Result<Usage> {
    let mut best = run_once(command)?;
    for _ in 0..2 {
        if best.seconds < REPEATED_BELOW_SECONDS {
            best = std::cmp::min_by(best, run_once(command)?, |a, b| {
                a.seconds.total_cmp(&b.seconds)
            });
        }
    }
    Ok(best)
}

fn run_once(command: &Command) -> Result<Usage> {
    // A child of this process would count this process's memory as its own.
    let mut time = Command::new("time");
    time.args(["-f", "%U %S %M"]).arg(command.get_program());
    time.args(command.get_args()).stdout(Stdio::piped());
    let start = Instant::now();
    let mut child = time
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start GNU time")?;
    let mut output = child.stdout.take().context("a pipe")?;
    io::copy(&mut output.by_ref().take(1), &mut io::sink())?;
    let seconds_to_output = start.elapsed().as_secs_f64();
    io::copy(&mut output, &mut io::sink())?;
    let (ran, seconds) = (child.wait_with_output()?, start.elapsed().as_secs_f64());
    let remarks = String::from_utf8_lossy(&ran.stderr);
    ensure!(ran.status.success(), "{command:?} failed: {remarks}");
    let figures = remarks.lines().last().unwrap_or_default().split(' ');
    let figures: Vec<f64> = figures.map(str::parse).collect::<Result<_, _>>()?;
    let [user, system, kibibytes] = figures[..].try_into()?;
    Ok(Usage {
        seconds,
        cpu_seconds: user + system,
        seconds_to_output,
        megabytes: kibibytes * 1024.0 / 1e6,
    })
}

/// Collects the targets that were missed, so that a benchmark prints all its figures first.
#[derive(Default)]
pub struct Targets(Vec<String>);

impl Targets {
    pub fn at_most(&mut self, what: &str, (seconds, megabytes): (f64, f64), limits: (f64, f64)) {
        if seconds > limits.0 || megabytes > limits.1 {
            self.0.push(what.into());
        }
    }

    /// 20 million steps a second within 150 MB. A small trace may take a second.
    pub fn scan(&mut self, what: &str, steps: f64, used: Usage) {
        self.at_most(
            what,
            (used.seconds, used.megabytes),
            ((steps / 20e6).max(1.0), 150.0),
        );
    }

    pub fn check(self) -> Result<()> {
        ensure!(self.0.is_empty(), "over the target: {}", self.0.join(", "));
        Ok(())
    }
}

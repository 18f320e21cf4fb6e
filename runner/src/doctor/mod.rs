//! Checks a GenMC: records a few programs with it, and compares each trace with what it printed.

pub mod leaves;

use crate::watch::{Printed, within_time_limit};
use crate::{Error, Genmc, Job, Outcome, Stop, Verdict};
use std::path::Path;
use std::time::Duration;
use trace::{Input, Progress, Trace};

/// Each program takes a sound GenMC well under a second.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// How many of its last lines are quoted of a GenMC that gave up.
const QUOTED_LINES: usize = 6;

#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Program {
    pub name: &'static str,
    /// What its exploration has that the others lack.
    pub covers: &'static str,
    text: &'static str,
}

macro_rules! programs {
    ($($name:literal => $covers:literal,)*) => {
        &[$(Program {
            name: $name,
            covers: $covers,
            text: include_str!(concat!("../../../examples/", $name)),
        }),*]
    };
}

pub const PROGRAMS: &[Program] = programs! {
    "sb.c" => "revisits of reads",
    "two-writers.c" => "coherence, a warning",
    "deadlock.c" => "mutexes, blocked executions",
    "stack.c" => "compare-and-swap, the heap",
    "stale-read.c" => "a failed assertion",
};

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Diagnosis {
    Agrees {
        executions: usize,
    },
    /// Says how the trace differs from what GenMC printed.
    Differs(String),
    /// Says why there is no trace to compare.
    DidNotRun(String),
}

impl Diagnosis {
    pub fn problem(&self) -> Option<&str> {
        match self {
            Self::Agrees { .. } => None,
            Self::Differs(problem) | Self::DidNotRun(problem) => Some(problem),
        }
    }
}

/// Records `program` as `run` would. An error is a failure of ours or of the system, not of GenMC.
pub fn examine(genmc: &Genmc, program: &Program, stop: &Stop) -> Result<Diagnosis, Error> {
    let folder = crate::scratch_folder()?;
    let job = Job {
        program: folder.path().join(program.name),
        output: folder.path().join("run.gtrace"),
        genmc_args: leaves::PRINT_FLAGS.split(' ').map(String::from).collect(),
        ..Job::default()
    };
    std::fs::write(&job.program, program.text).map_err(Error::at(&job.program))?;
    let mut printed = Printed::default();
    let (recorded, was_stopped) = within_time_limit(TIME_LIMIT, stop, |stop| {
        genmc.run_source(&job, stop, &mut |update| printed.add(update))
    });
    if was_stopped && !stop.is_requested() {
        let reason = format!("GenMC did not finish in {} s", TIME_LIMIT.as_secs());
        return Ok(Diagnosis::DidNotRun(reason));
    }
    let outcome = match recorded {
        Err(Error::Job(unreadable)) => return Ok(Diagnosis::Differs(unreadable)),
        recorded => recorded?,
    };
    let [stdout, stderr] = [&printed.stdout, &printed.stderr].map(|at| String::from_utf8_lossy(at));
    if let Some(mishap) = outcome.verdict().mishap() {
        return Ok(Diagnosis::DidNotRun(with_last_lines(mishap, &stderr)));
    }
    Ok(match compare(&job.output, outcome, &stdout, &stderr) {
        Ok(executions) => Diagnosis::Agrees { executions },
        Err(difference) => Diagnosis::Differs(difference),
    })
}

fn with_last_lines(mishap: String, stderr: &str) -> String {
    let lines = stderr.lines().filter(|line| !line.trim().is_empty());
    let mut last: Vec<_> = lines.rev().take(QUOTED_LINES).collect();
    last.reverse();
    match last.is_empty() {
        true => mishap,
        false => format!("{mishap}. Its last lines:\n{}", last.join("\n")),
    }
}

fn compare(path: &Path, outcome: Outcome, stdout: &str, stderr: &str) -> Result<usize, String> {
    if !outcome.wrote_trace {
        let fault = "GenMC ended normally, but there is no trace";
        return Err(with_last_lines(fault.into(), stderr));
    }
    let trace = Input::open(path, &Progress::default())
        .and_then(Trace::read)
        .map_err(|error| format!("the trace cannot be read: {error}"))?;
    let found_error = outcome.verdict() == Verdict::FoundError;
    compare_with_printed(&trace, found_error, stdout, stderr)
}

/// Checks that the trace is whole and sound, and has the totals, reports and graphs that GenMC
/// printed in the same run, given [`leaves::PRINT_FLAGS`]. Returns how many graphs were compared.
pub fn compare_with_printed(
    trace: &Trace,
    found_error: bool,
    stdout: &str,
    stderr: &str,
) -> Result<usize, String> {
    if let Some(loss) = trace.warnings.iter().find(|warning| warning.is_loss()) {
        return Err(loss.to_string());
    } else if let Some(reason) = trace.run.why_unfinished() {
        return Err(format!("the trace says that {reason}"));
    } else if let Some(fault) = trace::check(trace, 1).first() {
        return Err(format!("the trace is not sound: {fault}"));
    }
    let tally = trace.tree.total();
    let (complete, blocked) = printed_counts(stdout).ok_or("GenMC printed no totals")?;
    if (tally.complete, tally.blocked) != (complete, blocked) {
        return Err(format!(
            "the trace has {} complete and {} blocked executions, but GenMC counted {complete} and \
             {blocked}",
            tally.complete, tally.blocked
        ));
    }
    if (tally.failing > 0) != found_error {
        return Err(match found_error {
            true => "GenMC found an error, but the trace has none".into(),
            false => "the trace has an error, but GenMC found none".into(),
        });
    }
    let is_printed = |kind: &str| stdout.contains(&format!(": {kind}!"));
    let (reports, printed) = (trace.tree.reports(), stdout.matches("in graph:\n").count());
    let matching = reports
        .iter()
        .filter(|(_, at)| is_printed(&at.kind))
        .count();
    // v0.20 prints a report some time after it finds it, and an error can halt it in between.
    let may_have_more = found_error && trace.run.header.version.starts_with("0.20.");
    if matching < printed || (reports.len() != printed && !may_have_more) {
        let kinds: Vec<_> = reports.iter().map(|(_, report)| &report.kind).collect();
        return Err(format!(
            "the trace's reports are {kinds:?}, which are not the {printed} that GenMC printed"
        ));
    }
    leaves::compare(&trace.tree, stderr)
}

/// The complete and blocked executions that GenMC says it saw.
pub fn printed_counts(stdout: &str) -> Option<(u64, u64)> {
    let count = |words| {
        let (_, rest) = stdout.split_once(words)?;
        rest.split_whitespace().next()?.parse().ok()
    };
    Some((
        count("complete executions explored: ")?,
        count("blocked executions seen: ").unwrap_or(0),
    ))
}

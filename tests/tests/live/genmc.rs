//! Starts GenMC.

use genmc_trace_tests::{Ran, repository, run};
use std::path::Path;
use std::process::Command;
use tempfile::{NamedTempFile, TempPath};

/// `flags` and `cflags` are split at spaces. `program` is relative to the repository.
pub fn command(
    variable: &str,
    trace: Option<&Path>,
    flags: &str,
    cflags: &str,
    program: impl AsRef<Path>,
) -> Command {
    let mut command = Command::new(std::env::var_os(variable).unwrap());
    command
        .current_dir(repository())
        .args(trace.map(|trace| format!("-trace-out={}", trace.display())));
    command
        .args(flags.split_whitespace())
        .arg("--")
        .args(cflags.split_whitespace())
        .arg(program.as_ref());
    command
}

pub fn scratch_file() -> TempPath {
    NamedTempFile::new().unwrap().into_temp_path()
}

pub fn record_with_estimation(
    flags: &str,
    cflags: &str,
    program: impl AsRef<Path>,
) -> (TempPath, Ran) {
    let trace = scratch_file();
    let ran = run(&mut command("GENMC", Some(&trace), flags, cflags, program));
    (trace, ran)
}

pub fn record(flags: &str, cflags: &str, program: impl AsRef<Path>) -> (TempPath, Ran) {
    record_with_estimation(&format!("-disable-estimation {flags}"), cflags, program)
}

/// The complete and blocked executions that GenMC says it saw.
pub fn printed_counts(ran: &Ran) -> (u64, u64) {
    runner::doctor::printed_counts(&ran.stdout).unwrap_or_default()
}

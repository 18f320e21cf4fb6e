//! Starts GenMC.

use genmc_trace_tests::{Ran, repository, run};
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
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

/// Whether `GENMC` is of that release, and not v0.12 or v0.13.
pub fn is_v0_20() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let ran = run(Command::new(std::env::var_os("GENMC").unwrap()).arg("--version"));
        (ran.stdout + &ran.stderr).contains("v0.20.")
    })
}

/// Whether `GENMC` was built with this model, such as `imm`.
pub fn has_model(model: &str) -> bool {
    let flags = format!("-{} -disable-mm-detector", model.to_lowercase());
    record(&flags, "", "examples/mp.c").1.status == 0
}

/// The flag that turns GenMC's instruction cache on or off, unless it is so by default.
pub fn cache_flag(is_on: bool) -> &'static str {
    match (is_v0_20(), is_on) {
        (true, true) => "-cache-instructions",
        (false, false) => "-disable-instruction-caching",
        _ => "",
    }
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

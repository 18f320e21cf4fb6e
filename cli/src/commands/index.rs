use crate::{input, output};
use anyhow::{Result, bail};
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Exploration, StoreOptions, printable};

/// Keep an index beside a cut, damaged or older trace, so that it opens at once
///
/// The index goes to FILE.index, and the trace is not changed. A trace that was recorded to its end
/// has an index of its own.
#[derive(clap::Args)]
pub struct Args {
    /// A .gtrace file
    file: PathBuf,
}

pub fn run(Args { file }: Args) -> Result<ExitCode> {
    let not_a_trace = || {
        format!(
            "{}: only a .gtrace file on disk can have an index",
            input::name(&file)
        )
    };
    if file.as_os_str() == "-" {
        bail!(not_a_trace());
    }
    let store = input::open(&file, &StoreOptions::for_reading_all())?;
    if !store.can_keep_index() {
        bail!(not_a_trace());
    }
    let summary = store.summary();
    input::warn_about(&file, &summary.run, &summary.warnings);
    let kept = trace::file::kept_index_path(&file);
    output::write_to(Some(&kept), &file, |out| Ok(store.write_index(out)?))?;
    writeln!(
        stdout(),
        "{}: the index of {} steps",
        printable(&input::name(&kept)),
        summary.steps
    )?;
    Ok(ExitCode::SUCCESS)
}

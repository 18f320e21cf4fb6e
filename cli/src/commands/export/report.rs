//! The HTML report.

use super::Args;
use crate::{input, output};
use analysis::findings;
use anyhow::{Result, ensure};
use std::process::ExitCode;

pub fn write(args: &Args) -> Result<ExitCode> {
    let chooses_a_part =
        args.step.is_some() || args.tree || args.flame || args.execution.is_wanted();
    let chooses_a_look =
        args.all_events || !args.hide.is_empty() || args.legend || args.dark || args.transparent;
    ensure!(
        !chooses_a_part && !chooses_a_look,
        "a report is about the whole run, and follows its reader's theme; the options for figures \
         do not apply to it"
    );
    let page = input::with_store(&args.file, |store| {
        input::scanning(&args.file, "analysing", |progress| {
            let findings = findings::explain_run(store, progress)?;
            export::html_report(store, &findings, &input::name(&args.file), progress)
        })
    })?;
    output::write_to(Some(&args.output), &args.file, |out| {
        Ok(out.write_all(page.as_bytes())?)
    })?;
    Ok(ExitCode::SUCCESS)
}

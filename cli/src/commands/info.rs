use crate::{input, output};
use analysis::questions::summary_rows;
use anyhow::Result;
use serde_json::{Value, json};
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Exploration, Summary, printable};

/// Summarise a trace
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let summary = input::with_store(&args.file, |store| Ok(store.summary()))?;
    input::warn_if_no_ends(&args.file, &summary.run);
    if args.json {
        output::print_json(&as_json(&summary))?;
    } else {
        let mut out = stdout().lock();
        for (label, value) in summary_rows(&summary) {
            writeln!(out, "{label:<13} {}", printable(&value))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(summary: &Summary) -> Value {
    let Summary {
        run,
        steps,
        tally,
        reports,
        warnings,
    } = summary;
    let header = &run.header;
    let with_ends = |count: u64| run.has_ends().then_some(count);
    let with_tree = |count: u64| with_ends(count).filter(|_| run.has_tree());
    let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let reports = reports.iter().map(|(step, report)| {
        json!({ "kind": report.kind, "step": step, "severity": report.severity(), "message": report.message })
    });
    json!({
        "steps": steps,
        "complete": with_ends(tally.complete),
        "blocked": with_ends(tally.blocked),
        "moot": with_tree(tally.moot),
        "inconsistent": with_tree(tally.inconsistent),
        "superseded": with_tree(tally.superseded),
        "finished": run.has_ends().then(|| summary.is_finished()),
        "stopped": run.why_unfinished(),
        "sample": run.sample,
        "tree": run.has_tree(),
        "model": known(&header.model),
        "tool": known(&header.tool),
        "version": known(&header.version),
        "program": known(&header.program),
        "arguments": header.arguments,
        "workers": header.workers,
        "sources": run.files.iter().filter(|file| file.content.is_some()).map(|file| &file.path).collect::<Vec<_>>(),
        "reports": reports.collect::<Vec<_>>(),
        "warnings": warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}

use crate::{input, output};
use anyhow::Result;
use serde_json::{Value, json};
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Summary, printable};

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
    let summary = input::read_with(&args.file, |input| {
        trace::stream_with_wrappers(input, crate::wrappers::rules(), |_| Ok(()))
    })?;
    input::warn_about(&args.file, &summary.run, &summary.warnings);
    input::warn_if_no_ends(&args.file, &summary.run);
    if args.json {
        output::print_json(&as_json(&summary))?;
    } else {
        let mut out = stdout().lock();
        for (label, value) in as_rows(&summary)
            .iter()
            .filter(|(_, value)| !value.trim().is_empty())
        {
            writeln!(out, "{label:<13} {}", printable(value))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn is_finished(summary: &Summary) -> bool {
    summary.run.is_finished() && !summary.warnings.iter().any(|warning| warning.is_loss())
}

fn severity(report: &trace::Report) -> &'static str {
    if report.is_error { "error" } else { "warning" }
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
        json!({ "kind": report.kind, "step": step, "severity": severity(report), "message": report.message })
    });
    json!({
        "steps": steps,
        "complete": with_ends(tally.complete),
        "blocked": with_ends(tally.blocked),
        "moot": with_tree(tally.moot),
        "inconsistent": with_tree(tally.inconsistent),
        "superseded": with_tree(tally.superseded),
        "finished": run.has_ends().then(|| is_finished(summary)),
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

fn as_rows(summary: &Summary) -> Vec<(&'static str, String)> {
    let Summary {
        run,
        steps,
        tally,
        reports,
        ..
    } = summary;
    let header = &run.header;
    let mut rows = vec![
        ("program", header.program.clone()),
        ("explorer", format!("{} {}", header.tool, header.version)),
        ("arguments", header.arguments.join(" ")),
        ("model", header.model.clone()),
        ("steps", steps.to_string()),
    ];
    if run.has_ends() {
        rows.extend([
            ("complete", tally.complete.to_string()),
            ("blocked", tally.blocked.to_string()),
        ]);
        if run.has_tree() {
            rows.extend([
                ("moot", tally.moot.to_string()),
                ("inconsistent", tally.inconsistent.to_string()),
            ]);
        }
        rows.extend((tally.superseded > 0).then(|| ("superseded", tally.superseded.to_string())));
        let why_not = || {
            format!(
                "no: {}",
                run.why_unfinished()
                    .unwrap_or("a part of the file is lost".into())
            )
        };
        rows.push((
            "finished",
            if is_finished(summary) {
                "yes".into()
            } else {
                why_not()
            },
        ));
    }
    rows.extend(run.sample.then(|| {
        (
            "sample",
            "one random execution from estimation, not an exploration".into(),
        )
    }));
    rows.extend((!run.has_tree()).then(|| {
        (
            "tree",
            "none: this is a flat list of printed executions".into(),
        )
    }));
    rows.extend(
        reports
            .iter()
            .map(|(step, report)| (severity(report), format!("{} at step {step}", report.kind))),
    );
    rows
}

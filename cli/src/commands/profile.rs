use super::answer::{self, Format, PLAIN, write_rows};
use crate::{input, output};
use analysis::questions::{Cost, Counts, Profile, profile};
use anyhow::Result;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Trace, printable};

/// Say which source lines and variables make a run big
///
/// An execution is charged to every line with a choice (a revisit) on the way to it. So a line's
/// executions are those that would not be explored if it had no choices. For a run that was cut
/// short, this also names a loop that seems never to end.
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let trace = input::load(&args.file)?;
    let profile = input::with_progress("counting", || None, || profile(&trace));
    answer::warn_of(&args.file, &profile.notes);
    let limit = args.format.limit(15);
    if args.format.json {
        output::print_json(&as_json(&trace, &profile, limit))?;
    } else {
        answer::print(|out| write_text(out, &trace, &profile, limit))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(trace: &Trace, profile: &Profile, limit: usize) -> Value {
    let with_ends = |count: u64| trace.run.has_ends().then_some(count);
    let with_tree = |count: u64| with_ends(count).filter(|_| trace.run.has_tree());
    let counts = |counts: Counts| {
        json!({
            "executions": counts.executions,
            "complete": with_ends(counts.complete),
            "wasted": with_ends(counts.wasted()),
            "blocked": with_ends(counts.blocked),
            "moot": with_tree(counts.moot),
            "inconsistent": with_tree(counts.inconsistent),
        })
    };
    let charged = |cost: &Cost| {
        let mut entry = counts(cost.all);
        entry["rf"] = counts(cost.rf);
        entry["co"] = counts(cost.co);
        entry["last"] = counts(cost.last);
        entry["choices"] = cost.choices.into();
        entry["step"] = cost.step.0.into();
        entry
    };
    let lines = profile.lines.iter().take(limit).map(|line| {
        let mut entry = charged(&line.cost);
        entry["file"] = json!(line.line.file);
        entry["line"] = json!(line.line.line);
        entry["variables"] = json!(line.variables);
        entry
    });
    let variables = profile.variables.iter().take(limit).map(|variable| {
        let mut entry = charged(&variable.cost);
        entry["variable"] = json!(variable.variable);
        entry
    });
    let endless_loop = profile.endless_loop.as_ref().map(|found| {
        json!({
            "lines": found.lines,
            "thread": found.thread,
            "function": found.function,
            "rounds": found.rounds,
            "step": found.step.0,
        })
    });
    let stopped_at = profile.stopped_at.as_ref();
    json!({
        "total": counts(profile.total),
        "lines": lines.collect::<Value>(),
        "variables": variables.collect::<Value>(),
        "loop": endless_loop,
        "stopped_at": stopped_at.map(|(step, line)| json!({ "step": step.0, "source": line })),
        "notes": profile.notes,
    })
}

const LEGEND: &str = "\
executions: below any of its choices, so rows overlap; rf, co: below one of that kind
last: those whose last choice it made, so rows add up; step: its costliest choice";

fn write_text(out: &mut dyn Write, trace: &Trace, profile: &Profile, limit: usize) -> Result<()> {
    writeln!(out, "{}", profile.summary(trace, PLAIN))?;
    write_stop(out, trace, profile)?;
    if profile.lines.is_empty() && profile.variables.is_empty() {
        if trace.run.has_tree() {
            writeln!(out, "No choice was revisited.")?;
        }
        return Ok(());
    }
    write_rows(out, trace, &profile.line_table(trace, PLAIN), limit)?;
    write_rows(out, trace, &profile.variable_table(PLAIN), limit)?;
    Ok(writeln!(out, "\n{LEGEND}")?)
}

fn write_stop(out: &mut dyn Write, trace: &Trace, profile: &Profile) -> Result<()> {
    if let Some((remark, _)) = profile.stop_remark() {
        writeln!(out, "{}", printable(&remark))?;
    }
    let lines = match (&profile.endless_loop, &profile.stopped_at) {
        (Some(found), _) => &found.lines[..],
        (None, Some((_, line))) => line.as_slice(),
        (None, None) => &[],
    };
    for line in lines {
        let quoted = format!("  {line}  {}", line.text(trace).unwrap_or_default());
        writeln!(out, "{}", printable(quoted.trim_end()))?;
    }
    Ok(())
}

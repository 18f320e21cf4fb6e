pub(super) mod report;

use crate::{input, output};
use analysis::questions::{Cost, Counts, Profile, profile};
use anyhow::Result;
use report::{Format, counted, write_rest, write_table};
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
    report::warn_of(&args.file, &profile.notes);
    let limit = args.format.limit(15);
    if args.format.json {
        output::print_json(&as_json(&trace, &profile, limit))?;
    } else {
        report::print(|out| write_text(out, &trace, &profile, limit))?;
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
    let total = profile.total;
    let waste = [
        (total.blocked, "blocked"),
        (total.moot, "moot"),
        (total.inconsistent, "inconsistent"),
    ];
    let waste = waste.iter().filter(|(count, _)| *count > 0);
    let waste: Vec<_> = waste.map(|(count, end)| format!("{count} {end}")).collect();
    write!(out, "{}", counted(total.executions, "execution"))?;
    if trace.run.has_ends() {
        write!(out, ": {} complete", total.complete)?;
    }
    match &waste[..] {
        [] if !trace.run.has_ends() || !trace.run.has_tree() => writeln!(out)?,
        [] => writeln!(out, ", none wasted")?,
        _ => writeln!(out, ", {} wasted ({})", total.wasted(), waste.join(", "))?,
    }
    write_stop(out, trace, profile)?;
    if profile.lines.is_empty() && profile.variables.is_empty() {
        if trace.run.has_tree() {
            writeln!(out, "No choice was revisited.")?;
        }
        return Ok(());
    }

    let header = |names: &[&str]| {
        let numbers = ["executions", "share", "rf", "co", "wasted", "last", "step"];
        numbers.iter().chain(names).map(|&s| s.into()).collect()
    };
    let row = |cost: &Cost, names: Vec<String>| {
        // Rounded down, since no line accounts for everything.
        let permille = 1000 * cost.all.executions / total.executions;
        let wasted = trace.run.has_ends().then(|| cost.all.wasted().to_string());
        let numbers = vec![
            cost.all.executions.to_string(),
            format!("{}.{}%", permille / 10, permille % 10),
            cost.rf.executions.to_string(),
            cost.co.executions.to_string(),
            wasted.unwrap_or("?".into()),
            cost.last.executions.to_string(),
            cost.step.to_string(),
        ];
        [numbers, names].concat()
    };
    if !profile.lines.is_empty() {
        let rows = profile.lines.iter().take(limit).map(|line| {
            let text = line.line.text(trace);
            let text = text.unwrap_or_else(|| line.variables.join(", "));
            row(&line.cost, vec![line.line.to_string(), text])
        });
        writeln!(out)?;
        write_table(out, 7, [header(&["line"])].into_iter().chain(rows))?;
        write_rest(out, profile.lines.len(), limit)?;
    }
    if !profile.variables.is_empty() {
        let rows = profile.variables.iter().take(limit);
        let rows = rows.map(|variable| row(&variable.cost, vec![variable.variable.clone()]));
        writeln!(out)?;
        write_table(out, 7, [header(&["variable"])].into_iter().chain(rows))?;
        write_rest(out, profile.variables.len(), limit)?;
    }
    Ok(writeln!(out, "\n{LEGEND}")?)
}

fn write_stop(out: &mut dyn Write, trace: &Trace, profile: &Profile) -> Result<()> {
    let lines = match (&profile.endless_loop, &profile.stopped_at) {
        (Some(found), _) => {
            writeln!(out, "{}", printable(&found.to_string()))?;
            &found.lines[..]
        }
        (None, Some((step, line))) => {
            writeln!(out, "The trace stops in mid-execution, after step {step}.")?;
            line.as_slice()
        }
        (None, None) => &[],
    };
    for line in lines {
        let quoted = format!("  {line}  {}", line.text(trace).unwrap_or_default());
        writeln!(out, "{}", printable(quoted.trim_end()))?;
    }
    Ok(())
}

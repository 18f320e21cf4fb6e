use super::answer::{self, Format, PLAIN, write_rest, write_rows};
use crate::{input, output};
use analysis::questions::{Charge, Counts, RunProfile, profile_run};
use anyhow::Result;
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Exploration, Run, printable};

/// Say which source lines, variables and calls make a run big
///
/// An execution is charged to every line with a choice (a revisit) on the way to it. So a line's
/// executions are those that would not be explored if it had no choices. For a run that was cut
/// short, this also names a loop that seems never to end.
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Also write the call tree to this file, for speedscope to draw as a flame graph; - for standard output alone
    #[arg(long, value_name = "OUT.json")]
    speedscope: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (profile, run) = input::with_store(&args.file, |store| {
        let profile = input::scanning(&args.file, "counting", |progress| {
            profile_run(store, progress)
        })?;
        Ok((profile, store.summary().run))
    })?;
    answer::warn_of(&args.file, &profile.notes);
    if let Some(path) = &args.speedscope {
        let name = input::name(&args.file);
        output::write_to(Some(path), &args.file, |out| {
            Ok(export::write_speedscope(&profile.calls, &name, out)?)
        })?;
        if path.as_os_str() == "-" {
            return Ok(ExitCode::SUCCESS);
        }
    }
    let limit = args.format.limit(15);
    if args.format.json {
        output::print_json(&as_json(&run, &profile, limit))?;
    } else {
        answer::print(|out| write_text(out, &run, &profile, limit))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(run: &Run, profile: &RunProfile, limit: usize) -> Value {
    let with_ends = |count: u64| run.has_ends().then_some(count);
    let with_tree = |count: u64| with_ends(count).filter(|_| run.has_tree());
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
    let charged = |cost: &Charge| {
        let mut entry = counts(cost.all);
        entry["rf"] = counts(cost.rf);
        entry["co"] = counts(cost.co);
        entry["last"] = counts(cost.last);
        entry["factor"] = cost.factor(profile.total.executions).into();
        entry["choices"] = cost.choices.into();
        entry["step"] = cost.step.into();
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
    let calls = &profile.calls;
    let kept = calls.heaviest(limit);
    let call_nodes = kept.iter().map(|&index| {
        let node = &calls.nodes[index];
        let mut entry = charged(&node.cost);
        entry["parent"] = json!(
            node.parent
                .and_then(|parent| kept.binary_search(&parent).ok())
        );
        entry["kind"] = json!(node.kind);
        entry["name"] = json!(node.name);
        entry["function"] = json!(node.function);
        entry["file"] = json!(node.line.as_ref().map(|line| &line.file));
        entry["line"] = json!(node.line.as_ref().map(|line| line.line));
        entry["column"] = json!((node.column > 0).then_some(node.column));
        entry["variables"] = json!(node.variables);
        entry["weight"] = json!(node.weight);
        entry
    });
    let endless_loop = profile.endless_loop.as_ref().map(|found| {
        json!({
            "lines": found.lines,
            "thread": found.thread,
            "function": found.function,
            "rounds": found.rounds,
            "step": found.step,
        })
    });
    let stopped_at = profile.stopped_at.as_ref();
    json!({
        "total": counts(profile.total),
        "lines": lines.collect::<Value>(),
        "variables": variables.collect::<Value>(),
        "calls": call_nodes.collect::<Value>(),
        "loop": endless_loop,
        "stopped_at": stopped_at.map(|(step, line)| json!({ "step": step, "source": line })),
        "notes": profile.notes,
    })
}

const LEGEND: &str = "\
factor: how many times larger its choices make the run
last: those whose last choice it made, so rows add up; step: its costliest choice";
const CALLS_LEGEND: &str =
    "weight: its part if each execution is split among its choices, so siblings add up";

fn write_text(out: &mut dyn Write, run: &Run, profile: &RunProfile, limit: usize) -> Result<()> {
    writeln!(out, "{}", profile.summary(run, PLAIN))?;
    write_stop(out, run, profile)?;
    if profile.lines.is_empty() && profile.variables.is_empty() {
        if run.has_tree() {
            writeln!(out, "No choice was revisited.")?;
        }
        return Ok(());
    }
    write_rows(out, &profile.line_table(run, PLAIN), limit)?;
    write_rows(out, &profile.variable_table(run, PLAIN), limit)?;
    let (calls, vocabulary) = (&profile.calls, run.vocabulary());
    let kinds = vocabulary
        .has_memory
        .then_some("; rf, co: below one of that kind");
    let legend = format!(
        "{}s: below any of its choices, so rows overlap{}\n{LEGEND}",
        vocabulary.execution,
        kinds.unwrap_or_default()
    );
    if calls.has_calls() {
        write_rows(out, &calls.table(limit, PLAIN), usize::MAX)?;
        write_rest(out, calls.sites().count() as u64, limit)?;
        return Ok(writeln!(out, "\n{legend}\n{CALLS_LEGEND}")?);
    }
    Ok(writeln!(out, "\n{legend}")?)
}

fn write_stop(out: &mut dyn Write, run: &Run, profile: &RunProfile) -> Result<()> {
    if let Some((remark, _)) = profile.stop_remark() {
        writeln!(out, "{}", printable(&remark))?;
    }
    let lines = match (&profile.endless_loop, &profile.stopped_at) {
        (Some(found), _) => &found.lines[..],
        (None, Some((_, line))) => line.as_slice(),
        (None, None) => &[],
    };
    for line in lines {
        let quoted = format!("  {line}  {}", line.text_in(run).unwrap_or_default());
        writeln!(out, "{}", printable(quoted.trim_end()))?;
    }
    Ok(())
}

use crate::{input, output};
use anyhow::Result;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::{Exploration, StoreOptions, printable};

const MAX_FAULTS: usize = 20;

/// Check a trace's framing, index, hashes and graphs
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (steps, problems) = match problems_of(&args.file) {
        Ok((steps, problems)) => (Some(steps), problems),
        Err(error) => match error.downcast_ref::<trace::Error>() {
            Some(damage) if damage.is_damage() => (None, vec![damage.to_string()]),
            _ => return Err(error),
        },
    };
    let name = input::name(&args.file);
    if args.json {
        output::ignore_closed_pipe(output::print_json(
            &serde_json::json!({ "ok": problems.is_empty(), "steps": steps, "problems": problems }),
        ))?;
    } else if problems.is_empty() {
        writeln!(
            stdout(),
            "{}: sound, {} steps",
            printable(&name),
            steps.unwrap_or_default()
        )?;
    } else {
        problems
            .iter()
            .for_each(|problem| output::remark("fault", format_args!("{name}: {problem}")));
    }
    Ok(ExitCode::from(u8::from(!problems.is_empty())))
}

/// With the number of steps.
fn problems_of(path: &Path) -> Result<(u64, Vec<String>)> {
    let store = input::open(path, &StoreOptions::for_reading_all())?;
    let summary = store.summary();
    // The reader of another explorer's log has a remark of its own for a cut.
    let is_cut_log = summary.run.end.is_none() && summary.run.vocabulary().has_own_log;
    let (losses, notes): (Vec<_>, Vec<_>) =
        (summary.warnings.iter().cloned()).partition(|warning| warning.is_loss() || is_cut_log);
    input::warn_about(path, &summary.run, &notes);
    let mut problems: Vec<_> = losses.iter().map(ToString::to_string).collect();
    if !input::scanning(path, "checking the index", |progress| {
        store.agrees_with_stored_index(progress)
    })? {
        problems.push(
            "its index is damaged or wrong; `genmc-trace index` keeps a sound one beside it".into(),
        );
    }
    let faults = input::scanning(path, "checking", |progress| {
        trace::check_run(&store, MAX_FAULTS, progress)
    })?;
    problems.extend(
        faults
            .iter()
            .map(|(step, reason)| format!("step {step}: {reason}")),
    );
    Ok((summary.steps, problems))
}

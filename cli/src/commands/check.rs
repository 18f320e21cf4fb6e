use crate::{input, output};
use anyhow::Result;
use std::io::{Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use trace::{Trace, printable};

const MAX_FAULTS: usize = 20;

/// Check a trace's framing, hashes and graphs
#[derive(clap::Args)]
pub struct Args {
    /// A trace or a text file; - for standard input
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let read = input::read_with(&args.file, |input| match Trace::read(input) {
        Err(error) if error.is_damage() => Ok(Err(error)),
        result => result.map(Ok),
    })?;
    let (steps, problems) = match read {
        Ok(trace) => {
            let (losses, notes): (Vec<_>, Vec<_>) = trace
                .warnings
                .iter()
                .cloned()
                .partition(|warning| warning.is_loss());
            input::warn_about(&args.file, &trace.run, &notes);
            let faults =
                input::with_progress("checking", || None, || trace::check(&trace, MAX_FAULTS));
            let problems = losses
                .iter()
                .map(ToString::to_string)
                .chain(faults.iter().map(ToString::to_string));
            (Some(trace.tree.step_count()), problems.collect())
        }
        Err(damage) => (None, vec![damage.to_string()]),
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

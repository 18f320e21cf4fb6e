//! `fix` and `relax`.

mod json;
mod text;

use super::{answer, view};
use crate::input::status_line;
use crate::interrupt::Interrupts;
use crate::{job, output};
use anyhow::{Context, Result, bail};
use indicatif::HumanCount;
use orders::{Evidence, Goal, Progress, Report, Settings};
use runner::Update;
use std::collections::HashMap;
use std::fs::File;
use std::io::{Write, stderr};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: job::Options,
    /// The folder for the traces of failures [default: the program's name with .fix or .relax]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Change only the sites in these files or functions
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Apply the diff, and verify the source once more
    #[arg(long)]
    write: bool,
    /// How many runs may go on at once [default: the number of processors]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Give up a run after this long [default: 20 times the slowest that has passed, and at least 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Open the failure that stood in the way, if there is no verified result
    #[arg(long)]
    view: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let duration = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a positive number of seconds")
}

pub fn run(goal: Goal, args: Args) -> Result<ExitCode> {
    let extension = if goal == Goal::Fix { "fix" } else { "relax" };
    let folder = (args.output).unwrap_or_else(|| args.options.name_with(extension));
    if folder == Path::new("-") || folder.exists() && !folder.is_dir() {
        bail!(
            "{} is no folder; name one for the traces with -o",
            folder.display()
        );
    }
    let (job, build) = args.options.into_job(folder.clone());
    let mut settings = Settings::default();
    settings.jobs =
        (args.jobs.or(std::thread::available_parallelism().ok())).map_or(1, usize::from);
    (settings.timeout, settings.write) = (args.timeout, args.write);
    settings.wrappers = crate::wrappers::rules().clone();
    for glob in &args.only {
        settings.only.add(glob, true)?;
    }

    let (interrupts, status) = (Interrupts::catch()?, status_line());
    let mut show = |progress| match progress {
        Progress::Building(Update::Stderr(line)) => {
            drop(status.suspend(|| stderr().write_all(&line)))
        }
        Progress::Building(Update::Note(note)) => status.suspend(|| output::warn(note)),
        Progress::Running {
            run,
            changed_sites,
            steps,
        } => status.set_message(format!(
            "run {run}, with {changed_sites} orders changed: {} steps",
            HumanCount(steps)
        )),
        _ => {}
    };
    let mut report = orders::search(goal, &job, &build, &settings, &interrupts.stop, &mut show)?;
    drop(status);
    keep_traces(goal, &mut report, &folder);
    let printed = match args.json {
        true => output::print_json(&json::report(&report)),
        false => answer::print(|out| text::write_report(out, goal, &report)),
    };
    let (problem, is_done) = (report.problem.take(), report.verified);
    // Its temporary files go before Ctrl-C may end this program again.
    drop((report, interrupts));
    output::ignore_closed_pipe(printed)?;
    let is_success = is_done && problem.is_none();
    if let Some(evidence) = problem
        .and_then(|problem| problem.evidence)
        .filter(|_| args.view)
    {
        view::open(&evidence.trace)?;
    }
    Ok(ExitCode::from(u8::from(!is_success)))
}

/// Copies the traces worth keeping into `folder`, and points the report at the copies. After Ctrl-C
/// none is kept, and `fix` keeps none for the failures that it has mended.
fn keep_traces(goal: Goal, report: &mut Report, folder: &Path) {
    let (mut kept, mut is_keeping) = (HashMap::new(), report.finished);
    let mut keep = |evidence: &mut Option<Evidence>, name: &str| {
        let Some(Evidence { trace, .. }) = evidence.as_mut().filter(|_| is_keeping) else {
            return *evidence = None;
        };
        let name = if name.is_empty() {
            format!("failure-{}", kept.len() + 1)
        } else {
            name.into()
        };
        let copy: &PathBuf = kept.entry(trace.clone()).or_insert_with(|| {
            let copy = folder.join(name).with_extension("gtrace");
            // The result took long to find, and is worth printing without its traces.
            if let Err(error) = copy_trace(trace, &copy) {
                output::warn(format_args!("{error:#}"));
                is_keeping = false;
            }
            copy
        });
        trace.clone_from(copy);
        if !is_keeping {
            *evidence = None;
        }
    };
    if let Some(problem) = &mut report.problem {
        keep(&mut problem.evidence, "failure");
    }
    for reason in report.sites.iter_mut().flat_map(|site| &mut site.reasons) {
        match goal {
            Goal::Relax => keep(&mut reason.evidence, ""),
            _ => reason.evidence = None,
        }
    }
}

fn copy_trace(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().unwrap_or(to);
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot create {}", folder.display()))?;
    output::write_to(Some(to), from, |out| {
        Ok(std::io::copy(&mut File::open(from)?, out).map(drop)?)
    })
}

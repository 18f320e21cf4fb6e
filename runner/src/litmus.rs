//! Records litmus tests with the built-in explorer.

use crate::{Counts, Error, Job, Outcome, Stop, Update, Verdict};
use litmus::{Ending, Explored, Model, Settings, SyntaxError, Test};
use std::io::{BufReader, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};
use trace::{Input, Trace, printable};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// [`explore_litmus`] records no more, so that loading the trace stays quick.
const MAX_LOADED_STEPS: u64 = 10_000_000;

pub fn is_litmus(program: &Path) -> bool {
    let extension = program.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("litmus")
}

/// The test that a job names.
pub fn read_litmus(job: &Job) -> Result<Test, Error> {
    model(job)?;
    refuse_genmc_options(job)?;
    let text = litmus::read(&job.program).map_err(Error::at(&job.program))?;
    litmus::parse(&text).map_err(|cause| Error::Litmus {
        path: job.program.clone(),
        cause,
    })
}

/// Records `test` as the job's program.
pub fn run_litmus(
    job: &Job,
    test: &Test,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<Outcome, Error> {
    let file = job.program.to_string_lossy();
    let settings = Settings {
        file: &file,
        model: model(job)?,
        omit_source: job.omit_sources,
        max_steps: job.max_steps,
    };
    let mut progress = |counts| update(Update::Progress(counts));
    let explored = trace::file::claim_empty(&job.output)
        .and_then(|file| record(test, settings, file, stop, &mut progress))
        .map_err(Error::at(&job.output))?;
    if let Ending::Finished(verdict) = &explored.ending {
        let lines = verdict.split_inclusive('\n');
        lines.for_each(|line| update(Update::Stdout(line.into())));
    }
    notes(&explored).for_each(|note| update(Update::Note(note)));
    let verdict = match explored.ending {
        Ending::Finished(_) => Verdict::Verified,
        Ending::Stopped => Verdict::Signal(libc::SIGTERM),
        Ending::Failed => Verdict::FoundError,
    };
    Ok(Outcome {
        status: verdict.status(),
        wrote_trace: true,
    })
}

fn model(job: &Job) -> Result<Model, Error> {
    let Some(name) = &job.model else {
        return Ok(Model::default());
    };
    Model::from_name(name).ok_or_else(|| {
        let [others @ .., last] = Model::ALL.map(|model| model.name().to_lowercase());
        Error::Job(format!(
            "a litmus test runs under {} or {last}, not {}",
            others.join(", "),
            printable(name)
        ))
    })
}

fn refuse_genmc_options(job: &Job) -> Result<(), Error> {
    let options = [
        (!job.defines.is_empty(), "-D"),
        (!job.include_dirs.is_empty(), "-I"),
        (job.genmc.is_some(), "--genmc"),
        (job.estimate, "--estimate"),
        (!job.genmc_args.is_empty(), "an argument after `--`"),
    ];
    match options.into_iter().find(|&(is_given, _)| is_given) {
        Some((_, option)) => Err(Error::Job(format!(
            "{option} does not apply to a litmus test, which runs without GenMC"
        ))),
        None => Ok(()),
    }
}

fn record(
    test: &Test,
    settings: Settings,
    sink: impl Write + Send + 'static,
    stop: &Stop,
    progress: &mut dyn FnMut(Counts),
) -> std::io::Result<Explored> {
    let mut reported_at = Instant::now();
    let explored = litmus::record_into(test, settings, sink, &mut |counts| {
        if reported_at.elapsed() >= PROGRESS_INTERVAL {
            reported_at = Instant::now();
            progress(counts);
        }
        if stop.is_requested() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    progress(explored.counts);
    Ok(explored)
}

fn notes(explored: &Explored) -> impl Iterator<Item = String> {
    let reports = explored.reports.iter();
    let reports = reports.map(|report| format!("{}: {}", report.kind, report.message));
    let steps = explored.counts.steps;
    let truncated = (explored.is_truncated).then(|| format!("recording stopped at {steps} steps"));
    let stopped = (explored.ending == Ending::Stopped)
        .then(|| "the exploration was stopped, so there is no verdict".into());
    let lapsed = explored.lapsed_release_line.map(|line| {
        format!(
            "as in GenMC and C++20, the write on line {line} continues no release sequence; \
             in herd's rc11.cat it does, so herd may answer otherwise"
        )
    });
    reports.chain(lapsed).chain(truncated).chain(stopped)
}

/// A litmus test, explored and loaded.
pub struct LitmusRun {
    pub trace: Trace,
    /// The final states and the verdict, as herd prints them. `None` if the exploration was stopped
    /// or failed.
    pub verdict: Option<String>,
    /// A sentence for each race and error, and for why the trace or the verdict is missing something.
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum LitmusError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("cannot record: {0}")]
    Record(#[from] std::io::Error),
    #[error("cannot load the recording: {0}")]
    Load(#[from] trace::Error),
}

/// Explores the text of a test, which the trace calls `file`. If it is stopped, the trace holds
/// what was explored until then.
pub fn explore_litmus(
    file: &str,
    text: &str,
    model: Model,
    stop: &Stop,
    progress: &mut dyn FnMut(Counts),
) -> Result<LitmusRun, LitmusError> {
    let test = litmus::parse(text)?;
    let settings = Settings {
        file,
        model,
        omit_source: false,
        max_steps: Some(MAX_LOADED_STEPS),
    };
    let (reader, writer) = std::io::pipe()?;
    let loading = std::thread::spawn(|| Trace::read(Input::from_reader(BufReader::new(reader))));
    let explored = record(&test, settings, writer, stop, progress);
    // If loading fails, the recorder sees only a closed pipe. So this error comes first.
    let trace = loading
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    let explored = explored?;
    Ok(LitmusRun {
        trace,
        notes: notes(&explored).collect(),
        verdict: match explored.ending {
            Ending::Finished(verdict) => Some(verdict),
            _ => None,
        },
    })
}

use super::explain::AfterRun;
use super::view;
use crate::fail_on::FailOn;
use crate::input::status_line;
use crate::interrupt::Interrupts;
use crate::{isp, job, output};
use anyhow::{Context, Result, bail};
use indicatif::HumanCount;
use runner::{Build, Counts, Ending, Isp, Job, Stop, Update};
use std::fs::File;
use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

/// Record a program's exploration
#[derive(clap::Args)]
pub struct Args {
    /// The trace to write; - for standard output [default: the program's name with .gtrace, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: job::Options,
    #[command(flatten)]
    fail_on: FailOn,
    /// Open the trace afterwards
    #[arg(long)]
    view: bool,
    #[command(flatten)]
    isp: isp::Options,
}

/// What to explore, and with which explorer.
struct Program {
    job: Job,
    build: Build,
    isp: Option<Isp>,
}

impl Program {
    fn explore(&self, stop: &Stop, update: &mut dyn FnMut(Update)) -> Result<Ending> {
        Ok(match &self.isp {
            Some(isp) => isp.run(&self.job, &self.build, stop, update)?,
            None => runner::run_with(&self.job, &self.build, stop, update)?.into(),
        })
    }

    /// The explorer's word for what it counts.
    fn leaves(&self) -> &'static str {
        match self.isp {
            Some(_) => "interleavings",
            None => "executions",
        }
    }
}

struct Recorded {
    outcome: Ending,
    counts: Counts,
    /// Whether all that the explorer printed could be passed on.
    printed: io::Result<()>,
    analysis: Result<AfterRun>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let path = (args.output).unwrap_or_else(|| args.options.name_with("gtrace"));
    let is_stdout = path == Path::new("-") || path == Path::new("/dev/stdout");
    let is_stream = is_stdout || path.exists() && !path.is_file() && !path.is_dir();
    if is_stdout && stdout().is_terminal() {
        bail!("a trace is binary; name a file with -o");
    } else if is_stream && args.view {
        bail!("--view needs the trace in a file; name one with -o");
    }
    let (job, build) = args.options.into_job(path.clone());
    let isp = args.isp.into_isp();
    let (program, fail_on) = (Program { job, build, isp }, &args.fail_on);
    let leaves = program.leaves();
    let recorded = match (is_stream, is_stdout) {
        (false, _) => record(&program, fail_on, &mut stdout())?,
        (true, false) => record_to_stream(program, fail_on, Some(&path), &mut stdout())?,
        (true, true) => record_to_stream(program, fail_on, None, &mut stderr())?,
    };
    let name = if is_stdout {
        Path::new("standard output")
    } else {
        &path
    };
    let Recorded {
        outcome,
        counts,
        printed,
        analysis,
    } = recorded;
    if outcome.wrote_trace {
        output::remark(
            "recorded",
            format_args!("{} ({})", name.display(), describe(counts, leaves)),
        );
    }
    if let Some(remark) = outcome.remark(name) {
        output::warn(remark);
    }
    let status = match analysis {
        Ok(analysis) => analysis.print(&outcome, fail_on),
        Err(error) if outcome.status == 0 && fail_on.is_given() => return Err(error),
        Err(error) => {
            output::warn(format_args!("{error:#}"));
            outcome.status as u8
        }
    };
    if outcome.wrote_trace && args.view {
        view::open(&path)?;
    }
    match output::ignore_closed_pipe(printed.context("cannot write to standard output")) {
        Err(error) if outcome.status == 0 => return Err(error),
        Err(error) => output::remark("error", format_args!("{error:#}")),
        Ok(()) => {}
    }
    Ok(ExitCode::from(status))
}

/// The explorer's own standard output goes to `out`.
fn record(program: &Program, fail_on: &FailOn, out: &mut dyn Write) -> Result<Recorded> {
    let interrupts = Interrupts::catch()?;
    let (status, started) = (status_line(), Instant::now());
    let (mut counts, mut printed) = (Counts::default(), Ok(()));
    let mut last_error_line = Vec::new();
    let mut lacks_mpi = false;
    let outcome = program.explore(&interrupts.stop, &mut |update| match update {
        // The recording goes on even if our output fails.
        Update::Stdout(line) if printed.is_ok() => {
            printed = status.suspend(|| out.write_all(&line))
        }
        Update::Stdout(_) => {}
        Update::Stderr(line) => {
            drop(status.suspend(|| stderr().write_all(&line)));
            lacks_mpi |= String::from_utf8_lossy(&line).contains("'mpi.h' file not found");
            last_error_line = line;
        }
        Update::Note(note) => status.suspend(|| output::warn(note)),
        Update::Progress(latest) => {
            counts = latest;
            let rate = HumanCount((counts.steps as f64 / started.elapsed().as_secs_f64()) as u64);
            let so_far = describe(counts, program.leaves());
            status.set_message(match counts.steps {
                0 => so_far,
                _ => format!("{so_far}, {rate} steps/s"),
            });
        }
    })?;
    let printed = printed.and_then(|()| out.flush());
    drop((status, interrupts));
    follow_up(&String::from_utf8_lossy(&last_error_line));
    if lacks_mpi && program.isp.is_none() {
        output::remark("help", "for an MPI program, add --isp and -n RANKS");
    }
    Ok(Recorded {
        analysis: AfterRun::new(&program.job.output, &outcome, counts, fail_on),
        outcome,
        counts,
        printed,
    })
}

/// When GenMC gives up, its message has no line break, and may need a word of advice.
fn follow_up(last_error_line: &str) {
    if !last_error_line.is_empty() && !last_error_line.ends_with('\n') {
        let _ = writeln!(stderr());
    }
    if last_error_line.contains("unknown external function") {
        output::remark(
            "help",
            "if one of your files defines that function, name that file too",
        );
    }
}

/// Progress is read from the growing trace, which a pipe or a device does not allow. So the trace
/// goes to a temporary file first, and then to `stream` or standard output.
fn record_to_stream(
    mut program: Program,
    fail_on: &FailOn,
    stream: Option<&Path>,
    out: &mut dyn Write,
) -> Result<Recorded> {
    let folder = runner::scratch_folder()?;
    program.job.output = folder.path().join("run.gtrace");
    let recorded = record(&program, fail_on, out)?;
    let job = &program.job;
    let trace = (recorded.outcome.wrote_trace).then(|| File::open(&job.output));
    // A pipe may never get a reader, and Ctrl-C must then leave nothing behind.
    drop(folder);
    // Even with no trace the pipe is opened, as its reader would wait for ever.
    let copied = output::write_to(stream, &job.program, |out| {
        if let Some(trace) = trace {
            io::copy(&mut trace?, out)?;
        }
        Ok(())
    });
    output::ignore_closed_pipe(copied).map(|()| recorded)
}

/// ISP's steps are not known until it ends.
fn describe(counts: Counts, leaves: &str) -> String {
    let (complete, blocked) = (HumanCount(counts.complete), HumanCount(counts.blocked));
    let ends = format!("{complete} complete and {blocked} blocked {leaves}");
    match counts.steps {
        0 => ends,
        steps => format!("{} steps, {ends}", HumanCount(steps)),
    }
}

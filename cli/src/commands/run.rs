use super::view;
use crate::input::status_line;
use crate::output::{remark, warn};
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use indicatif::HumanCount;
use runner::{Counts, Job, Stop, Update};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use trace::MemoryModel;

/// Record a program's exploration
#[derive(clap::Args)]
pub struct Args {
    /// A C or C++ program, its LLVM IR, or a litmus test
    program: PathBuf,
    /// The trace to write [default: the program's name with .gtrace, in this folder]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The memory model [default: rc11]
    #[arg(long, value_parser = model_names(), ignore_case = true)]
    model: Option<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for headers in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// The GenMC to run [default: $GENMC, or genmc on the path]
    #[arg(long, value_name = "PATH")]
    genmc: Option<PathBuf>,
    /// Let GenMC estimate the size of the run first
    #[arg(long)]
    estimate: bool,
    /// Leave the source files out of the trace
    #[arg(long)]
    no_sources: bool,
    /// Stop recording, but not verifying, after this many steps
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Open the trace afterwards
    #[arg(long)]
    view: bool,
    /// Arguments for GenMC; after a second `--`, for the compiler
    #[arg(last = true)]
    genmc_args: Vec<String>,
}

fn model_names() -> PossibleValuesParser {
    PossibleValuesParser::new(MemoryModel::ALL.iter().map(|model| model.lowercase_name()))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let beside_us =
        || Path::new(args.program.file_name().unwrap_or_default()).with_extension("gtrace");
    let job = Job {
        output: args.output.unwrap_or_else(beside_us),
        program: args.program,
        model: args.model.map(|model| model.to_lowercase()),
        defines: args.defines,
        include_dirs: args.include_dirs,
        genmc: args.genmc,
        genmc_args: args.genmc_args,
        estimate: args.estimate,
        omit_sources: args.no_sources,
        max_steps: args.max_steps,
    };
    // An interrupt ends the run, and we stay to say what was kept.
    let (stop, is_over) = (Stop::default(), Arc::new(AtomicBool::new(false)));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, is_over.clone())?;
        signal_hook::flag::register(signal, stop.0.clone())?;
    }
    let (status, started, mut counts) = (status_line(), Instant::now(), Counts::default());
    let outcome = runner::run(&job, &stop, &mut |update| match update {
        // The recording goes on even if nobody reads our output.
        Update::Stdout(line) => drop(status.suspend(|| stdout().write_all(&line))),
        Update::Stderr(line) => drop(status.suspend(|| stderr().write_all(&line))),
        Update::Note(note) => status.suspend(|| warn(note)),
        Update::Progress(latest) => {
            counts = latest;
            let rate = HumanCount((counts.steps as f64 / started.elapsed().as_secs_f64()) as u64);
            status.set_message(format!("{}, {rate} steps/s", describe(counts)));
        }
    })?;
    drop(status);
    is_over.store(true, Ordering::Relaxed);
    if outcome.wrote_trace {
        remark(
            "recorded",
            format_args!("{} ({})", job.output.display(), describe(counts)),
        );
        if args.view {
            let mut viewer = view::command(view::Args {
                file: Some(job.output),
                ..Default::default()
            });
            viewer.status().map_err(view::cannot_start)?;
        }
    }
    Ok(ExitCode::from(outcome.status as u8))
}

fn describe(
    Counts {
        steps,
        complete,
        blocked,
    }: Counts,
) -> String {
    format!(
        "{} steps, {} complete and {} blocked executions",
        HumanCount(steps),
        HumanCount(complete),
        HumanCount(blocked)
    )
}

use anyhow::{Result, anyhow};
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const VIEWER: &str = "genmc-trace-viewer";

/// Open a trace in a window
#[derive(clap::Args, Default)]
pub struct Args {
    /// A trace, a text log, or a program to run
    pub file: Option<PathBuf>,
    /// Further files of the program
    #[arg(value_name = "MORE")]
    pub more_files: Vec<PathBuf>,
    /// Take each file's macros, headers and standard from this compile_commands.json, or its folder
    #[arg(long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    /// Select this step
    #[arg(long, value_name = "N")]
    pub step: Option<u64>,
    /// Save a picture of the window, and close it
    #[arg(long, value_name = "OUT.png")]
    pub screenshot: Option<PathBuf>,
    /// Further options of genmc-trace-viewer
    #[arg(last = true)]
    pub viewer_args: Vec<std::ffi::OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    Err(cannot_start(command(args).exec()))
}

/// Opens a trace, and waits until the window is closed.
pub fn open(trace: &Path) -> Result<()> {
    let args = Args {
        file: Some(trace.into()),
        ..Args::default()
    };
    command(args).status().map(drop).map_err(cannot_start)
}

fn command(args: Args) -> Command {
    let beside = std::env::current_exe().map(|program| program.with_file_name(VIEWER));
    let mut command = Command::new(
        beside
            .ok()
            .filter(|path| path.exists())
            .unwrap_or_else(|| VIEWER.into()),
    );
    command
        .args(crate::wrappers::flags())
        .args(args.viewer_args);
    if let Some(step) = args.step {
        command.arg("--step").arg(step.to_string());
    }
    if let Some(screenshot) = args.screenshot {
        command.arg("--screenshot").arg(screenshot);
    }
    if let Some(database) = args.compile_commands {
        command.arg("--compile-commands").arg(database);
    }
    let files: Vec<_> = args.file.into_iter().chain(args.more_files).collect();
    let looks_like_flag = |file: &PathBuf| file.to_string_lossy().starts_with('-');
    command
        .args(files.iter().any(looks_like_flag).then_some("--"))
        .args(files);
    command
}

fn cannot_start(error: std::io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => anyhow!(
            "{VIEWER} is neither beside this program nor on the path; install that package too"
        ),
        _ => anyhow!("cannot start {VIEWER}: {error}"),
    }
}

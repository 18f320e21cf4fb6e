//! What release 0.1.0 of `runner` offers.

use runner::{
    Counts as _, EXAMPLES as _, Error, Example as _, Job, LitmusError, LitmusRun, Model as _,
    Outcome, Stop, SyntaxError as _, Update, explore_litmus, is_litmus, run,
};
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;

structs! {
    LitmusRun { trace: trace::Trace, verdict: Option<String>, notes: Vec<String> }
    Job {
        program: PathBuf, output: PathBuf, model: Option<String>, defines: Vec<String>,
        include_dirs: Vec<PathBuf>, genmc: Option<PathBuf>, genmc_args: Vec<String>, estimate: bool,
        omit_sources: bool, max_steps: Option<u64>,
    }
    Outcome { status: i32, wrote_trace: bool }
    Stop { 0: Arc<std::sync::atomic::AtomicBool> }
}

enums! {
    LitmusError { Syntax(litmus::SyntaxError), Record(std::io::Error), Load(trace::Error) }
    Update { Stdout(Vec<u8>), Stderr(Vec<u8>), Note(String), Progress(trace::file::Counts) }
    Error {
        NoGenmc { path: PathBuf, cause: std::io::Error }, NotGenmc(PathBuf),
        File { path: PathBuf, cause: std::io::Error },
        Litmus { path: PathBuf, cause: litmus::SyntaxError }, Job(String), Io(std::io::Error),
    }
}

methods! {
    Stop { request(&Stop) -> (), is_requested(&Stop) -> bool }
}

functions! {
    explore_litmus(&str, &str, litmus::Model, &Stop, &mut dyn FnMut(trace::file::Counts)) -> Result<LitmusRun, LitmusError>,
    is_litmus(&Path) -> bool,
    run(&Job, &Stop, &mut dyn FnMut(Update)) -> Result<Outcome, Error>,
}

traits! {
    LitmusError: Send, Sync, Debug, std::error::Error, Display, From<litmus::SyntaxError>,
        From<std::io::Error>, From<trace::Error>;
    LitmusRun: Send, Sync;
    Job: Send, Sync, Debug, Clone, Default;
    Update: Send, Sync, Debug, Clone, PartialEq, Eq;
    Outcome: Send, Sync, Debug, Clone, Copy, PartialEq, Eq;
    Stop: Send, Sync, Debug, Clone, Default;
    Error: Send, Sync, Debug, std::error::Error, Display, From<std::io::Error>;
}

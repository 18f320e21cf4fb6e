//! Starts, watches and stops a recording.

mod command;
mod genmc;
mod litmus;
mod verdict;
mod watch;

pub use self::litmus::{LitmusError, LitmusRun, explore_litmus, is_litmus};
pub use ::litmus::{EXAMPLES, Example, Model, SyntaxError};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
pub use trace::file::Counts;
pub use verdict::Verdict;

#[derive(Debug, Clone, Default)]
pub struct Job {
    pub program: PathBuf,
    pub output: PathBuf,
    /// A [`MemoryModel::lowercase_name`](trace::MemoryModel::lowercase_name).
    pub model: Option<String>,
    /// `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    /// Without it, `$GENMC` or else `genmc` on the path.
    pub genmc: Option<PathBuf>,
    /// What follows a `--` among them goes to the compiler.
    pub genmc_args: Vec<String>,
    /// Lets GenMC estimate the size of the run first.
    pub estimate: bool,
    pub omit_sources: bool,
    pub max_steps: Option<u64>,
}

/// What happens during a run, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Update {
    /// A line of the explorer's, with its line break.
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    /// Something of our own that the user should know.
    Note(String),
    /// The output file has grown, and holds this much of the run.
    Progress(Counts),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    /// The explorer's exit status, or 128 plus the signal that ended it.
    pub status: i32,
    /// False if the run failed before it began to explore; an older output is then untouched.
    pub wrote_trace: bool,
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        Verdict::from_status(self.status)
    }
}

/// Asks a run, from any thread, to end early and keep what it has. Clones share their state.
#[derive(Debug, Clone, Default)]
pub struct Stop(pub Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot start GenMC as `{}`: {cause}\nName it with --genmc or $GENMC, or put it on the path. \
         To get one that records, run `genmc-trace patch DIR` on GenMC's source tree and build it \
         by GenMC's own instructions.",
        path.display()
    )]
    NoGenmc {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("`{}` does not seem to be GenMC: its --help lists none of GenMC's flags", .0.display())]
    NotGenmc(PathBuf),
    #[error("{}: {cause}", path.display())]
    File {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error("{}:{cause}", path.display())]
    Litmus { path: PathBuf, cause: SyntaxError },
    #[error("{0}")]
    Job(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Records a program, and returns when the run is over.
pub fn run(job: &Job, stop: &Stop, update: &mut dyn FnMut(Update)) -> Result<Outcome, Error> {
    std::fs::File::open(&job.program).map_err(|cause| Error::File {
        path: job.program.clone(),
        cause,
    })?;
    if safe_file::is_same(&job.program, &job.output) {
        return Err(Error::Job(format!(
            "{} is the program; name another output",
            job.output.display()
        )));
    }
    if is_litmus(&job.program) {
        return litmus::run(job, stop, update);
    }
    genmc::run(job, stop, update)
}

//! Starts, watches and stops a recording.

mod build;
pub mod doctor;
mod ending;
mod files;
mod genmc;
mod isp;
mod litmus;
mod verdict;
mod watch;

pub use self::litmus::{
    LitmusError, LitmusRun, explore_litmus, is_litmus, read_litmus, run_litmus,
};
pub use ::litmus::{EXAMPLES, Example, Model, SyntaxError, read as litmus_text};
pub use build::{Build, BuildError, Compiler, Unit};
pub use ending::Ending;
pub use files::is_program;
pub use genmc::Genmc;
pub use isp::Isp;
use std::path::{Path, PathBuf};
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

    /// What to tell the user if `output` is not the whole of this run.
    pub fn remark(&self, output: &Path) -> Option<String> {
        Ending::from(*self).remark(output)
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

impl Error {
    /// For `map_err`: names the file that an error is about.
    pub fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::File {
            path: path.into(),
            cause,
        }
    }
}

/// Records a program, and returns when the run is over. On Linux, GenMC ends if the calling thread
/// or its process is killed.
pub fn run(job: &Job, stop: &Stop, update: &mut dyn FnMut(Update)) -> Result<Outcome, Error> {
    run_with(job, &Build::default(), stop, update)
}

/// As [`run`], for a program of several files or with the flags of its build.
pub fn run_with(
    job: &Job,
    build: &Build,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<Outcome, Error> {
    build.check_files(job)?;
    files::check_output(&job.output)?;
    if is_litmus(&job.program) {
        return run_litmus(job, &read_litmus(job)?, stop, update);
    }
    let genmc = Genmc::find(job)?;
    if *build == Build::default() {
        return genmc.run_source(job, stop, update);
    }
    let units = build.units(job, update)?;
    match Compiler::of(&genmc, stop).and_then(|compiler| compiler.build(&units, stop, update)) {
        Ok(ir) => genmc.run_ir(job, &ir, stop, update),
        Err(error) => error.into_outcome(),
    }
}

fn scratch_file(ending: &str) -> Result<tempfile::NamedTempFile, Error> {
    let mut builder = tempfile::Builder::new();
    let file = builder.prefix("genmc-trace-").suffix(ending).tempfile();
    file.map_err(Error::at(&std::env::temp_dir()))
}

/// A new temporary folder, which goes when it is dropped.
pub fn scratch_folder() -> Result<tempfile::TempDir, Error> {
    tempfile::TempDir::with_prefix("genmc-trace-").map_err(Error::at(&std::env::temp_dir()))
}

//! Checks a job's files before anything is started or overwritten.

use crate::genmc::split_arguments;
use crate::{Build, Counts, Error, Job, is_litmus};
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use trace::Trace;

pub const CPP: [&str; 7] = ["cpp", "cc", "cxx", "c++", "cp", "C", "ii"];
const C_AND_IR: [&str; 4] = ["c", "i", "ll", "bc"];
/// What only GenMC can build: a file of Rust, and a Cargo project.
const RUST: [&str; 2] = ["rs", "toml"];

/// Whether this is a program's source by its name, which a trace or a log is not.
pub fn is_program(file: &Path) -> bool {
    is_litmus(file) || ends_in(file, &CPP) || ends_in(file, &C_AND_IR) || ends_in(file, &RUST)
}

pub fn ends_in(file: &Path, endings: &[&str]) -> bool {
    let ending = file.extension().unwrap_or_default();
    endings.iter().any(|&known| ending == known)
}

pub fn is_executable(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// The program that a shell would start by this name.
pub fn locate(program: &Path) -> Option<PathBuf> {
    if program.parent() != Some(Path::new("")) {
        return is_executable(program).then(|| program.into());
    }
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(program));
    candidates.find(|path| is_executable(path))
}

impl Build {
    /// Refuses files that cannot be read or run, and an output that is one of them.
    pub fn check_files(&self, job: &Job) -> Result<(), Error> {
        let names_language = (split_arguments(job).1.iter()).any(|flag| flag.starts_with("-x"));
        for file in self.files(job) {
            let refuse = |why: &str| Err(Error::Job(format!("{} {why}", file.display())));
            // Opening a named pipe to try it would take its writer's one chance.
            let metadata = file.metadata().map_err(Error::at(file))?;
            if metadata.is_dir() {
                return refuse("is a folder; name the program's files");
            } else if metadata.is_file() {
                File::open(file).map_err(Error::at(file))?;
            }
            if safe_file::is_same(file, &job.output) {
                return refuse("is the program; name another output");
            } else if !is_program(file) && !names_language {
                return refuse(
                    "is no program by its name, which should end in .c, .cpp, .ll or .litmus",
                );
            } else if *self != Self::default() && (is_litmus(file) || ends_in(file, &RUST)) {
                return refuse("runs alone: it cannot be linked, and takes no compile commands");
            }
        }
        match &self.compile_commands {
            Some(path) if safe_file::is_same(path, &job.output) => Err(Error::Job(format!(
                "{} is an input; name another output",
                path.display()
            ))),
            _ => Ok(()),
        }
    }
}

/// Fails if another run is recording into the file now, which spares the wait for the compiler.
pub fn check_output(output: &Path) -> Result<(), Error> {
    match output.is_file().then(|| trace::file::claim(output)) {
        Some(Err(busy)) if busy.kind() == io::ErrorKind::ResourceBusy => {
            Err(Error::at(output)(busy))
        }
        _ => Ok(()),
    }
}

/// An output that is only written when the run is over. It is opened before the run, so that a bad
/// path costs no time.
pub struct LateOutput<'a> {
    path: &'a Path,
    file: safe_file::Output,
    _claim: Claim<'a>,
}

impl<'a> LateOutput<'a> {
    pub fn claim(path: &'a Path) -> Result<Self, Error> {
        let _claim = Claim::new(path).map_err(Error::at(path))?;
        let file = safe_file::Output::create(path).map_err(Error::at(path))?;
        Ok(Self { path, file, _claim })
    }

    pub fn save(self, trace: &Trace) -> Result<Counts, Error> {
        let saved = self.file.commit(|out| trace::file::save(trace, out));
        saved.map_err(Error::at(self.path))?;
        let tally = trace.tree.total();
        Ok(Counts {
            steps: trace.tree.step_count() as u64,
            complete: tally.complete,
            blocked: tally.blocked,
        })
    }
}

/// Keeps other runs off an output.
struct Claim<'a> {
    _file: Option<File>,
    /// The output, if it had to be created to be claimed.
    created: Option<&'a Path>,
}

impl<'a> Claim<'a> {
    fn new(path: &'a Path) -> io::Result<Self> {
        let created = (!path.exists()).then_some(path);
        let is_file = created.is_some() || path.is_file();
        let _file = is_file.then(|| trace::file::claim(path)).transpose()?;
        Ok(Self { _file, created })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let is_empty = |path: &&Path| path.metadata().is_ok_and(|file| file.len() == 0);
        if let Some(unused) = self.created.filter(is_empty) {
            let _ = std::fs::remove_file(unused);
        }
    }
}

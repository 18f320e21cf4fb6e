//! Checks a job's files before anything is started or overwritten.

use crate::genmc::split_arguments;
use crate::{Build, Error, Job, is_litmus};
use std::path::Path;

/// What clang compiles as C, C++ or LLVM IR.
const COMPILED: [&str; 11] = [
    "c", "i", "cpp", "cc", "cxx", "c++", "cp", "C", "ii", "ll", "bc",
];
/// What only GenMC can build: a file of Rust, and a Cargo project.
const RUST: [&str; 2] = ["rs", "toml"];

/// Whether this is a program's source by its name, which a trace or a log is not.
pub fn is_program(file: &Path) -> bool {
    is_litmus(file) || ends_in(file, &COMPILED) || ends_in(file, &RUST)
}

fn ends_in(file: &Path, endings: &[&str]) -> bool {
    let ending = file.extension().unwrap_or_default();
    endings.iter().any(|&known| ending == known)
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
                std::fs::File::open(file).map_err(Error::at(file))?;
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
        Some(Err(busy)) if busy.kind() == std::io::ErrorKind::ResourceBusy => {
            Err(Error::at(output)(busy))
        }
        _ => Ok(()),
    }
}

//! Compiles and links a program of several files, which GenMC cannot do itself.

mod compile_commands;
mod compiler;

pub use compiler::Compiler;
pub(crate) use compiler::operand;

use crate::genmc::split_arguments;
use crate::{Error, Job, Outcome, Update, Verdict};
use compile_commands::CompileCommands;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// What a program consists of, beside a [`Job`]'s one file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    /// C, C++ or LLVM IR to link with it.
    pub more_files: Vec<PathBuf>,
    /// A `compile_commands.json`, or its folder, which gives each file's flags.
    pub compile_commands: Option<PathBuf>,
}

/// One file to compile.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Unit {
    pub file: PathBuf,
    pub flags: Vec<OsString>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The compiler or the linker has said why, or was stopped.
    #[error("the program did not compile")]
    Failed(Verdict),
    #[error(transparent)]
    Other(#[from] Error),
}

impl BuildError {
    /// What GenMC's own run ends with, if its program does not compile.
    pub fn into_outcome(self) -> Result<Outcome, Error> {
        match self {
            Self::Failed(verdict) => Ok(Outcome {
                status: verdict.status(),
                wrote_trace: false,
            }),
            Self::Other(error) => Err(error),
        }
    }
}

impl Build {
    /// The job's program, then the others.
    pub fn files<'a>(&'a self, job: &'a Job) -> impl Iterator<Item = &'a Path> {
        let files = [&job.program].into_iter().chain(&self.more_files);
        files.map(PathBuf::as_path)
    }

    /// Each file once, with the build's flags and then the job's, which so have the last word.
    pub fn units(&self, job: &Job, update: &mut dyn FnMut(Update)) -> Result<Vec<Unit>, Error> {
        let mut units = Vec::<Unit>::new();
        for file in self.files(job) {
            if !units
                .iter()
                .any(|unit| safe_file::is_same(&unit.file, file))
            {
                let (file, flags) = (file.into(), Vec::new());
                units.push(Unit { file, flags });
            }
        }
        if let Some(path) = &self.compile_commands {
            CompileCommands::read(path)?.give_flags(&mut units, update)?;
        }
        for Unit { flags, .. } in &mut units {
            // The first folder that has a header wins, but the last definition of a macro.
            let folders = job.include_dirs.iter();
            flags.splice(0..0, folders.flat_map(|dir| ["-I".into(), dir.into()]));
            for define in &job.defines {
                let name = define.split(['=', '(']).next().unwrap_or_default();
                flags.extend([format!("-U{name}").into(), format!("-D{define}").into()]);
            }
            flags.extend(split_arguments(job).1.iter().map(OsString::from));
        }
        Ok(units)
    }
}

//! The options of the commands that run a program.

use clap::builder::PossibleValuesParser;
use runner::{Build, Job};
use std::path::{Path, PathBuf};
use trace::MemoryModel;

#[derive(clap::Args)]
pub struct Options {
    /// The program's files in C, C++ or LLVM IR, or a litmus test
    #[arg(required = true, value_name = "PROGRAM")]
    files: Vec<PathBuf>,
    /// Take each file's macros, headers and standard from this compile_commands.json, or its folder
    #[arg(long, value_name = "FILE")]
    compile_commands: Option<PathBuf>,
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
    /// Arguments for GenMC; after a second `--`, for the compiler
    #[arg(last = true)]
    genmc_args: Vec<String>,
}

fn model_names() -> PossibleValuesParser {
    PossibleValuesParser::new(MemoryModel::ALL.iter().map(|model| model.lowercase_name()))
}

impl Options {
    /// The first file's name with another extension, in this folder.
    pub fn name_with(&self, extension: &str) -> PathBuf {
        Path::new(self.files[0].file_name().unwrap_or_default()).with_extension(extension)
    }

    pub fn into_job(mut self, output: PathBuf) -> (Job, Build) {
        let job = Job {
            output,
            program: self.files.remove(0),
            model: self.model.map(|model| model.to_lowercase()),
            defines: self.defines,
            include_dirs: self.include_dirs,
            genmc: self.genmc,
            genmc_args: self.genmc_args,
            estimate: self.estimate,
            omit_sources: self.no_sources,
            max_steps: self.max_steps,
        };
        let mut build = Build::default();
        build.more_files = self.files;
        build.compile_commands = self.compile_commands;
        (job, build)
    }
}

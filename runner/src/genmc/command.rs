//! Spells a job as GenMC's command line.

use crate::{Error, Job};
use std::path::Path;
use std::process::Command;
use tempfile::NamedTempFile;

/// What GenMC is given to check.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// The job's program, to compile.
    Source,
    Ir(&'a Path),
}

/// The job's arguments for GenMC, and those for the compiler.
pub fn split_arguments(job: &Job) -> (&[String], &[String]) {
    let mut parts = job.genmc_args.splitn(2, |argument| argument == "--");
    (
        parts.next().unwrap_or_default(),
        parts.next().unwrap_or_default(),
    )
}

pub struct Invocation {
    pub command: Command,
    /// An empty file that GenMC compiles in place of the program. It must outlive the process.
    _stand_in: Option<NamedTempFile>,
}

/// GenMC pastes the compiler's flags and the program's path into a shell command as they are.
pub fn invocation(
    genmc: &Path,
    job: &Job,
    input: Input,
    recording_flags: Vec<std::ffi::OsString>,
) -> Result<Invocation, Error> {
    let (flags, compiler_flags) = split_arguments(job);
    let mut command = Command::new(genmc);
    command.args(recording_flags);
    if !job.estimate
        && !flags
            .iter()
            .any(|flag| flag.trim_start_matches('-') == "disable-estimation")
    {
        command.arg("-disable-estimation");
    }
    command
        .args(job.model.iter().map(|model| format!("-{model}")))
        .args(flags)
        .arg("--");
    if let Input::Ir(file) = input {
        command.arg(file);
        return Ok(Invocation {
            command,
            _stand_in: None,
        });
    }
    for define in &job.defines {
        command.arg(format!("-D{}", quoted(define)?));
    }
    for folder in &job.include_dirs {
        command.arg(format!("-I{}", quoted(&folder.to_string_lossy())?));
    }
    for flag in compiler_flags {
        command.arg(quoted(flag)?);
    }
    let program = job.program.to_string_lossy();
    let extension = job
        .program
        .extension()
        .unwrap_or_default()
        .to_string_lossy();
    let is_compiled = ["c", "cpp", "cc", "cxx"].contains(&&*extension);
    let mut stand_in = None;
    if is_compiled && (quoted(&program)? != program || program.starts_with('-')) {
        // GenMC needs this path quoted for its shell command, but unquoted to open the file.
        // So it gets an empty file, and the program is included into that.
        let empty = crate::scratch_file(&format!(".{extension}"))?;
        command
            .arg(format!("-include{}", quoted(&program)?))
            .arg(stand_in.insert(empty).path());
    } else {
        command.arg(&job.program);
    }
    Ok(Invocation {
        command,
        _stand_in: stand_in,
    })
}

/// Leaves `N=3` and `-DN=3` alone, so that the trace shows them as they were typed.
fn quoted(text: &str) -> Result<String, Error> {
    let error = |error| Error::Job(format!("cannot pass {text:?} to the compiler: {error}"));
    let parts = text
        .split('=')
        .map(|part| shlex::try_quote(part).map_err(error));
    Ok(parts.collect::<Result<Vec<_>, _>>()?.join("="))
}

//! Records with GenMC.

mod command;
mod unpatched;

pub(crate) use command::split_arguments;

use crate::watch::{OutputWatcher, Printed, supervise, within_time_limit};
use crate::{Error, Job, Outcome, Stop, Update};
use command::{Input, invocation};
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// How a patched GenMC begins to say that it cannot open its output.
const REFUSAL: &[u8] = b"ERROR: Cannot write the trace";
/// GenMC answers `--help` and `--version` as soon as LLVM is loaded, which a slow disk can delay.
const ANSWER_TIME_LIMIT: Duration = Duration::from_secs(20);
/// Its help takes some 10 kB. The rest of a longer answer is dropped.
const MAX_ANSWER_BYTES: usize = 1 << 20;

/// A GenMC that starts, and what it offers.
#[derive(Debug, Clone)]
pub struct Genmc {
    path: PathBuf,
    help: String,
}

impl Genmc {
    /// The one that the job names, else `$GENMC`, else `genmc` on the path.
    pub fn find(job: &Job) -> Result<Self, Error> {
        let from_environment = || std::env::var_os("GENMC").filter(|path| !path.is_empty());
        let path = (job.genmc.clone())
            .or_else(|| from_environment().map(PathBuf::from))
            .unwrap_or_else(|| "genmc".into());
        let answer = match ask(&path, "--help") {
            Ok(answer) => answer,
            Err(cause) => return Err(Error::NoGenmc { path, cause }),
        };
        let help = String::from_utf8_lossy(&answer.stdout).into();
        let genmc = Self { path, help };
        if genmc.is_patched() || genmc.help.contains("-print-exec-graphs") {
            return Ok(genmc);
        }
        let refusal = Error::NotGenmc(genmc.path);
        // It may well be GenMC, and only lack a shared library.
        let complaint = String::from_utf8_lossy(&answer.stderr);
        Err(match complaint.lines().next() {
            Some(line) => Error::Job(format!("{refusal}. It said: {line:.300}")),
            None => refusal,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Like [`path`](Self::path), but with its folder if it was found on the path.
    pub fn location(&self) -> PathBuf {
        crate::files::locate(&self.path).unwrap_or_else(|| self.path.clone())
    }

    /// Such as `0.13.0`.
    pub fn version(&self) -> Option<String> {
        let answer = ask(&self.path, "--version").ok()?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        let (_, rest) = answer.split_once("GenMC v")?;
        rest.split_whitespace().next().map(String::from)
    }

    pub fn is_patched(&self) -> bool {
        self.help.contains("-trace-out")
    }

    /// False if it has no patch, or that of release 0.1.0, which records no call stacks.
    pub fn has_current_patch(&self) -> bool {
        self.help.contains("-trace-program")
    }

    /// Records `ir`, the job's program as LLVM IR in text.
    pub fn run_ir(
        &self,
        job: &Job,
        ir: &str,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Outcome, Error> {
        let mut file = crate::scratch_file(".ll")?;
        file.write_all(ir.as_bytes())
            .map_err(Error::at(file.path()))?;
        self.record(job, Input::Ir(file.path()), stop, update)
    }

    /// Lets GenMC compile the job's program, and records it.
    pub(crate) fn run_source(
        &self,
        job: &Job,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Outcome, Error> {
        self.record(job, Input::Source, stop, update)
    }

    fn record(
        &self,
        job: &Job,
        input: Input,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Outcome, Error> {
        if !self.is_patched() {
            return unpatched::run(&self.path, job, input, stop, update);
        }
        let mut watcher = OutputWatcher::new(&job.output);
        let flags = self.recording_flags(job, input);
        let mut invocation = invocation(&self.path, job, input, flags)?;
        // If another run took the file first, it is that run which makes it grow.
        let mut was_refused = false;
        let mut pass_on = |heard: Update| {
            was_refused |= matches!(&heard, Update::Stderr(line) if line.starts_with(REFUSAL));
            update(heard);
        };
        let command = &mut invocation.command;
        let status = supervise(command, Some(&mut watcher), stop, &mut pass_on)?;
        Ok(Outcome {
            status,
            wrote_trace: watcher.is_written() && !was_refused,
        })
    }

    fn recording_flags(&self, job: &Job, input: Input) -> Vec<OsString> {
        let with_path =
            |flag: &str, path: &Path| [flag.as_ref(), path.as_os_str()].join(OsStr::new("="));
        let is_renamed = matches!(input, Input::Ir(_)) && self.has_current_patch();
        let flags = [
            Some(with_path("-trace-out", &job.output)),
            is_renamed.then(|| with_path("-trace-program", &job.program)),
            job.omit_sources.then(|| "-trace-no-sources".into()),
            (job.max_steps).map(|steps| format!("-trace-max-steps={steps}").into()),
        ];
        flags.into_iter().flatten().collect()
    }
}

fn ask(genmc: &Path, flag: &str) -> io::Result<Printed> {
    let (mut command, mut answer) = (Command::new(genmc), Printed::default());
    command.arg(flag).stdin(Stdio::null());
    let (status, is_late) = within_time_limit(ANSWER_TIME_LIMIT, &Stop::default(), |stop| {
        supervise(&mut command, None, stop, &mut |update| {
            if answer.stdout.len() + answer.stderr.len() < MAX_ANSWER_BYTES {
                answer.add(update);
            }
        })
    });
    if is_late {
        let seconds = ANSWER_TIME_LIMIT.as_secs();
        let cause = format!("it did not answer {flag} in {seconds} s");
        return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
    }
    status.map(|_| answer)
}

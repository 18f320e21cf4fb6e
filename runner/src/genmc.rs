//! Records with GenMC.

mod unpatched;

use crate::command::invocation;
use crate::watch::{OutputWatcher, supervise};
use crate::{Error, Job, Outcome, Stop, Update};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn run(job: &Job, stop: &Stop, update: &mut dyn FnMut(Update)) -> Result<Outcome, Error> {
    let from_environment = || {
        std::env::var_os("GENMC")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    };
    let genmc = job
        .genmc
        .clone()
        .or_else(from_environment)
        .unwrap_or_else(|| "genmc".into());
    if !is_patched(&genmc)? {
        return unpatched::run(&genmc, job, stop, update);
    }
    let mut trace_out = OsString::from("-trace-out=");
    trace_out.push(&job.output);
    let mut flags = vec![trace_out];
    flags.extend(job.omit_sources.then(|| "-trace-no-sources".into()));
    flags.extend(
        job.max_steps
            .map(|steps| format!("-trace-max-steps={steps}").into()),
    );
    let mut watcher = OutputWatcher::new(&job.output);
    let mut invocation = invocation(&genmc, job, flags)?;
    let status = supervise(&mut invocation.command, Some(&mut watcher), stop, update)?;
    Ok(Outcome {
        status,
        wrote_trace: watcher.is_written(),
    })
}

fn is_patched(genmc: &Path) -> Result<bool, Error> {
    let output = Command::new(genmc)
        .arg("--help")
        .stdin(Stdio::null())
        .output();
    let help = output
        .map_err(|cause| Error::NoGenmc {
            path: genmc.into(),
            cause,
        })?
        .stdout;
    let help = String::from_utf8_lossy(&help);
    match (
        help.contains("-trace-out"),
        help.contains("-print-exec-graphs"),
    ) {
        (false, false) => Err(Error::NotGenmc(genmc.into())),
        (is_patched, _) => Ok(is_patched),
    }
}

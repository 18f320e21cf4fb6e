//! Runs an MPI program under ISP, and turns ISP's log into a trace.

mod compile;
mod console;
mod launcher;
mod status;

use crate::files::{LateOutput, is_executable, locate};
use crate::genmc::split_arguments;
use crate::watch::{in_own_group, supervise};
use crate::{Build, BuildError, Ending, Error, Job, Stop, Update, is_program};
use console::Console;
use std::path::PathBuf;
use trace::{Progress, RunEnd, Sampling, StopReason, Trace, flag_value};

/// In the scratch folder, where ISP runs.
const LOG: &str = "isp.log";

/// How to run ISP. A [`Job`] gives the program, its flags, and further arguments for ISP.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Isp {
    /// Without it, `$ISP` or else `isp` on the path. `ispcc` and `ispcxx` stand beside it.
    pub path: Option<PathBuf>,
    /// Without it, ISP takes 2.
    pub ranks: Option<u32>,
    /// A send waits for its receive, as MPI allows.
    pub unbuffered: bool,
    pub finds_irrelevant_barriers: bool,
    pub program_args: Vec<String>,
}

impl Isp {
    /// Compiles and explores the job's program, and returns when none of its processes is left.
    /// A program that `ispcc` has built already is run as it is.
    pub fn run(
        &self,
        job: &Job,
        build: &Build,
        stop: &Stop,
        update: &mut dyn FnMut(Update),
    ) -> Result<Ending, Error> {
        let is_built = !is_program(&job.program) && is_executable(&job.program);
        match is_built {
            true => compile::check_built(job, build)?,
            false => compile::check_sources(job, build)?,
        }
        let isp = self.find()?;
        let output = LateOutput::claim(&job.output)?;
        let scratch = crate::scratch_folder()?;
        let folder = std::path::absolute(scratch.path())?;
        let program = match is_built {
            true => std::path::absolute(&job.program)?,
            false => match compile::build(&isp, job, build, &folder, stop, update) {
                Ok(program) => program,
                Err(BuildError::Failed(verdict)) => return Ok(status::after_build(verdict)),
                Err(BuildError::Other(error)) => return Err(error),
            },
        };
        let launcher = launcher::write(&folder, &program, &self.program_args)?;
        let flags = self.flags(job);
        // `isp` is a script that splits its arguments at spaces, so it gets no path of the user's.
        let mut command = in_own_group(&isp);
        // With -x, ISP's scheduler opens no port, so runs cannot clash over one.
        command.args(["-x", "-l", LOG]).args(&flags).arg(launcher);
        command.current_dir(&folder);
        let console = Console::default();
        let status = console.watch(stop, |stop| {
            supervise(&mut command, None, stop, &mut |line| {
                console.pass_on(line, update)
            })
        })?;
        launcher::remove_socket(&folder);
        let log = folder.join(LOG);
        let mut ending =
            status::ending(status, &console.heard(), log.exists(), stop.is_requested());
        let mut trace = match trace::load(&log, &Progress::default()) {
            Ok(trace) => trace,
            Err(_) if ending.mishap.is_some() => return Ok(ending),
            Err(error) => return Err(Error::Job(format!("cannot read ISP's log: {error}"))),
        };
        match ending.mishap {
            Some(_) => trace.run.end = Some(early_end(ending.status, stop)),
            None => (trace.warnings.iter()).for_each(|it| update(Update::Note(it.to_string()))),
        }
        describe(&mut trace, job, flags);
        update(Update::Progress(output.save(&trace)?));
        ending.wrote_trace = true;
        Ok(ending)
    }

    fn find(&self) -> Result<PathBuf, Error> {
        let from_environment = || std::env::var_os("ISP").filter(|path| !path.is_empty());
        let path = (self.path.clone())
            .or_else(|| from_environment().map(PathBuf::from))
            .unwrap_or_else(|| "isp".into());
        match locate(&path) {
            Some(found) => Ok(std::path::absolute(found)?),
            None => Err(Error::Job(format!(
                "cannot find ISP as `{}`\nInstall an MPI such as MPICH, and build ISP 0.3 against \
                 it by ISP's own instructions. Then put `isp` on the path, or name it with \
                 --isp=PATH or $ISP. A log that ISP wrote elsewhere (`isp -l FILE`) opens without it.",
                path.display()
            ))),
        }
    }

    fn flags(&self, job: &Job) -> Vec<String> {
        let ranks = self.ranks.iter().flat_map(|n| ["-n".into(), n.to_string()]);
        let switches = [
            self.unbuffered.then_some("-b"),
            self.finds_irrelevant_barriers.then_some("-f"),
        ];
        let switches = switches.into_iter().flatten().map(String::from);
        let further = split_arguments(job).0.iter().cloned();
        ranks.chain(switches).chain(further).collect()
    }
}

fn early_end(status: i32, stop: &Stop) -> RunEnd {
    let (reason, code) = match stop.is_requested() {
        true => (StopReason::Cancelled, 0),
        false => (StopReason::Exit, status),
    };
    let reason = reason.into();
    RunEnd { reason, code }
}

/// Adds what the job knows and the log does not say.
fn describe(trace: &mut Trace, job: &Job, flags: Vec<String>) {
    let run = &mut trace.run;
    run.sample |= Sampling::from_arguments(&flags).is_some();
    run.header.program = job.program.to_string_lossy().into();
    // The log gives the number of ranks even where ISP chose it.
    let ranks =
        flag_value(&run.header.arguments, "n").filter(|_| flag_value(&flags, "n").is_none());
    let ranks = ranks
        .into_iter()
        .flat_map(|count| ["-n".into(), count.into()]);
    run.header.arguments = ranks.chain(flags).collect();
    if job.omit_sources {
        run.files.iter_mut().for_each(|file| file.content = None);
    }
}

//! Finds memory orders with which a program passes: stronger ones for a program that fails, and
//! the weakest ones for one that passes. docs/internals/orders.md describes the method.

mod catalogue;
mod failure;
mod goals;
mod ir;
mod pool;
mod program;
mod report;
mod search;
mod site;
mod source;
mod trials;

pub use catalogue::Frame;
pub use goals::{Goal, search};
pub use report::{Evidence, Problem, Reason, Report, SiteReport};
pub use site::OperationKind;

use analysis::findings::Explanation;
use catalogue::{Catalogue, Orders};
use program::Program;
use runner::{Build, Error, Job, Outcome, Stop, Update};
use std::time::Duration;
use trace::{Trace, Wrappers};

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Settings {
    /// How many runs may go on at once. 0 means 1.
    pub jobs: usize,
    /// For each run. Without one, it follows from how long the runs that passed took.
    pub timeout: Option<Duration>,
    /// If it has any globs, only the sites in those files and functions are changed.
    pub only: Wrappers,
    pub wrappers: Wrappers,
    /// Applies the diff, and verifies the source once more.
    pub write: bool,
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Progress {
    /// What the compiler prints, and notes on the build.
    Building(Update),
    Running {
        /// From 1.
        run: usize,
        changed_sites: usize,
        steps: u64,
    },
}

/// Records the program into the job's output as it would be with `finding.fixes[fix]`. No source
/// file is touched. `trace` holds the finding's step, in a run of this job.
pub fn try_fix(
    job: &Job,
    build: &Build,
    trace: &Trace,
    finding: &Explanation,
    fix: usize,
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<Outcome, Error> {
    try_fixes(
        job,
        build,
        &[TriedFix {
            trace,
            finding,
            fix,
        }],
        stop,
        update,
    )
}

/// `finding.fixes[fix]`, for a finding of `trace`.
#[derive(Clone, Copy)]
pub struct TriedFix<'a> {
    pub trace: &'a Trace,
    pub finding: &'a Explanation,
    pub fix: usize,
}

/// As [`try_fix`], with several fixes together. The first is from a run of the program as it is
/// written, and each later one from the run with all before it.
pub fn try_fixes(
    job: &Job,
    build: &Build,
    fixes: &[TriedFix],
    stop: &Stop,
    update: &mut dyn FnMut(Update),
) -> Result<Outcome, Error> {
    let program = match Program::load(job, build, stop, update) {
        Ok(program) => program,
        Err(error) => return error.into_outcome(),
    };
    let (client, mut orders) = (&program.clients[0], Orders::new());
    let mut catalogue = Catalogue::default();
    for &TriedFix {
        trace,
        finding,
        fix,
    } in fixes
    {
        let origins = catalogue.read(client, &trace.run, trace.tree.tables(), &orders);
        let failure = failure::Failure::new(trace, finding.clone(), &origins, &orders);
        let Some(changes) = failure.fixes.get(fix).cloned().flatten() else {
            return Err(Error::Job(format!(
                "{} has no operation at the place of this fix. If the source has changed since the run, run it again.",
                job.program.display()
            )));
        };
        orders.extend(changes);
    }
    client.run(&catalogue.edits(&orders), &job.output, stop, update)
}

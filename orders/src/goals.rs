//! The course of `fix` and of `relax`, from the user's files to a report.

use crate::catalogue::Orders;
use crate::program::Program;
use crate::report::{self, Problem, Report, Rows};
use crate::search::{Search, Stopped, Subject, Trial, Unfixed};
use crate::site::{OperationKind, Site};
use crate::source::{Patch, Texts};
use crate::trials::Trials;
use crate::{Progress, Settings};
use analysis::findings::ChangeKind;
use runner::{Build, BuildError, Error, Job, Stop};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use trace::Ordering;

const STOPPED: &str = "stopped before any run had passed";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Strengthens orders and adds fences until the program passes, and then drops what is not needed.
    Fix,
    /// Weakens the orders of a program that passes, until no single site can be weaker.
    Relax,
}

/// Each file that defines `main`, and each litmus test, is a client, and all must pass. The job's
/// output is not written. If it is stopped, the report has the best orders that have passed.
pub fn search(
    goal: Goal,
    job: &Job,
    build: &Build,
    settings: &Settings,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Report, Error> {
    if let Some(sampling) = trace::Sampling::from_arguments(&job.genmc_args) {
        return Err(Error::Job(format!(
            "with {} GenMC only samples, and so can verify no orders; leave it out",
            sampling.flags().join(" ")
        )));
    }
    let mut report = Report {
        verified: false,
        finished: false,
        runs: 0,
        model: String::new(),
        clients: Vec::new(),
        sites: Vec::new(),
        diff: String::new(),
        written: false,
        problem: None,
        notes: Vec::new(),
        folder: runner::scratch_folder()?,
    };
    let Some(program) = load(job, build, stop, progress)? else {
        report.problem = Some(Problem::new(STOPPED));
        return Ok(report);
    };
    let (texts, folder) = (program.read_sources(), report.folder.path().to_owned());
    let mut search = Search::new(
        Trials::new(&program, settings, &folder, stop, progress),
        settings.jobs,
    );
    report.problem = match goal {
        Goal::Fix => fix(&mut search),
        Goal::Relax => relax(&mut search)?,
    }
    .err();
    let patch = describe(&mut report, goal, &search, &texts, stop);
    drop(search);
    if settings.write && report.verified && report.changes().next().is_some() {
        let has_words = report.changes().any(|change| !change.is_in_diff);
        let refusal = match goal {
            _ if !report.finished => Some("the search was stopped"),
            _ if patch.is_empty() => Some("no change can be made by a diff"),
            Goal::Fix if has_words => Some("the diff holds only a part of the fix"),
            _ => None,
        };
        let written = match refusal {
            Some(why) => Err(Problem::new(why)),
            None => write(&patch, || {
                verify_again(&mut report, goal, (job, build), settings, stop, progress)
            })?,
        };
        report.written = written.is_ok();
        report.problem = written.err().map(|problem| Problem {
            message: format!("the source is unchanged, since {}", problem.message),
            ..problem
        });
    }
    Ok(report)
}

/// `None` if it was stopped.
fn load(
    job: &Job,
    build: &Build,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<Option<Program>, Error> {
    match Program::load(job, build, stop, &mut |update| {
        progress(Progress::Building(update))
    }) {
        Ok(program) => Ok(Some(program)),
        Err(_) if stop.is_requested() => Ok(None),
        Err(BuildError::Other(error)) => Err(error),
        Err(failed) => Err(Error::Job(failed.to_string())),
    }
}

fn fix(search: &mut Search<Trials>) -> Result<(), Problem> {
    search.strengthen().map_err(|unfixed| match unfixed {
        Unfixed::Stopped => Problem::new(STOPPED),
        Unfixed::Undecided(why) => Problem::new(why),
        Unfixed::NoFix(failure) => {
            let context = match () {
                _ if failure.finding.fixes.is_empty() => "no memory order or fence mends this",
                _ if failure.fixes.iter().all(Option::is_none) => {
                    "the sites that would mend this cannot be changed"
                }
                _ if search.subject.fixes(&failure).is_empty() => {
                    "no change within --only mends this"
                }
                _ => "the orders that should rule this out did not",
            };
            Problem::of(context, &failure, &search.subject)
        }
    })?;
    let changed = search.verified().into_iter().flat_map(Orders::keys);
    let bounds = changed
        .map(|&site| (site, search.subject.written(site)))
        .collect();
    // Stopping now loses only the proof that each change is needed.
    let _ = search.weaken(costliest_first(&search.subject, bounds));
    Ok(())
}

fn relax(search: &mut Search<Trials>) -> Result<Result<(), Problem>, Error> {
    search.subject.accepts_deadlocks = true;
    if let Err(mut problem) = passes(search, "the program does not pass as it is written") {
        let advice = "relax starts from a program that passes, and `genmc-trace fix` looks for orders with which it does";
        problem
            .notes
            .extend(problem.evidence.is_some().then(|| advice.into()));
        return Ok(Err(problem));
    }
    search.subject.check_only()?;
    // Weaker orders allow more executions, which may reach code that none did before.
    let mut tried = BTreeSet::new();
    loop {
        let sites = relaxable(&search.subject).filter(|&site| tried.insert(site));
        let bounds: Vec<_> = sites.map(|site| (site, Ordering::Relaxed)).collect();
        if bounds.is_empty()
            || search.weaken(costliest_first(&search.subject, bounds)) == Err(Stopped)
        {
            return Ok(Ok(()));
        }
    }
}

fn passes(search: &mut Search<Trials>, context: &str) -> Result<(), Problem> {
    match search.verify_as_written() {
        Trial::Passed => Ok(()),
        Trial::Stopped => Err(Problem::new(STOPPED)),
        Trial::Undecided(why) => Err(Problem::new(format!("{context}: {why}"))),
        Trial::Failed(failures) => Err(Problem::of(context, &failures[0], &search.subject)),
    }
}

fn relaxable(trials: &Trials) -> impl Iterator<Item = Site> {
    let operations = trials
        .catalogue
        .atomics()
        .map(|operation| (operation, &trials.catalogue.operations[operation]));
    let operations =
        operations.filter(|&(operation, entry)| !entry.varies && trials.may_change(operation));
    operations.flat_map(|(operation, entry)| {
        let has_failure = entry.written.failure.is_some() && trials.catalogue.checks_failure_orders;
        let parts = [
            has_failure.then_some(ChangeKind::FailureOrder),
            Some(ChangeKind::Order),
        ];
        parts
            .into_iter()
            .flatten()
            .map(move |part| Site { operation, part })
    })
}

/// Where only one of two sites can be weaker, it should be a fence, or else the one that runs more.
fn costliest_first(trials: &Trials, mut bounds: Vec<(Site, Ordering)>) -> Vec<(Site, Ordering)> {
    bounds.sort_by_key(|&(site, _)| {
        let catalogue = &trials.catalogue;
        let is_fence = crate::catalogue::is_fence_beside(site.part)
            || catalogue.operation(site.operation).kind == OperationKind::Fence;
        Reverse((is_fence, catalogue.operations[site.operation].events))
    });
    bounds
}

fn describe(
    report: &mut Report,
    goal: Goal,
    search: &Search<Trials>,
    texts: &Texts,
    stop: &Stop,
) -> Patch {
    let trials = &search.subject;
    (report.runs, report.model, report.finished) =
        (trials.runs, trials.model.clone(), !stop.is_requested());
    report.clients = (trials.program.clients.iter())
        .map(|client| client.job.program.clone())
        .collect();
    let Some(orders) = search.verified() else {
        return Patch::default();
    };
    // After Ctrl-C the result is still worth this short wait.
    let wrappers =
        (trials.program).replacement_wrappers(&trials.catalogue.edits(orders), &Stop::default());
    let patch = Patch::new(&trials.catalogue, orders, texts, &wrappers);
    let rows = Rows {
        search,
        orders,
        patch: &patch,
        wrappers: &wrappers,
    };
    report.sites = rows
        .of((0..trials.catalogue.operations.len())
            .filter(|&operation| trials.may_change(operation)));
    report
        .sites
        .retain(|row| goal == Goal::Relax || row.from != row.to);
    report.notes = report::notes(trials, orders, &wrappers, goal == Goal::Relax);
    let mut reasons = report.sites.iter().flat_map(|site| &site.reasons);
    if reasons.any(|reason| reason.message.contains("Unordered writes")) {
        let note = "unordered writes need not be a bug; GenMC refuses them unless it is given -disable-ipr and -disable-sr, with which weaker orders may pass";
        report.notes.push(note.into());
    }
    (report.verified, report.diff) = (true, patch.unified_diff());
    patch
}

/// Leaves the patch in the files only if `verify` then passes.
fn write(
    patch: &Patch,
    verify: impl FnOnce() -> Result<(), Problem>,
) -> Result<Result<(), Problem>, Error> {
    if let Err(error) = patch.write() {
        return Ok(Err(Problem::new(error.to_string())));
    }
    let verified = verify();
    if verified.is_err() {
        patch.take_back()?;
    }
    Ok(verified)
}

/// Compiles and runs the files as they are now.
fn verify_again(
    report: &mut Report,
    goal: Goal,
    (job, build): (&Job, &Build),
    settings: &Settings,
    stop: &Stop,
    progress: &mut dyn FnMut(Progress),
) -> Result<(), Problem> {
    let context = "it does not pass with the diff";
    let program = load(job, build, stop, progress)
        .map_err(|error| Problem::new(format!("{context}: {error}")))?;
    let stopped = || Problem::new("its last verification was stopped");
    let (program, folder) = (
        program.ok_or_else(stopped)?,
        report.folder.path().join("written"),
    );
    std::fs::create_dir(&folder).map_err(|error| Problem::new(error.to_string()))?;
    let mut trials = Trials::new(&program, settings, &folder, stop, progress);
    (trials.runs, trials.accepts_deadlocks) = (report.runs, goal == Goal::Relax);
    let mut search = Search::new(trials, settings.jobs);
    let passed = passes(&mut search, context);
    report.runs = search.subject.runs;
    passed.map_err(|problem| {
        if stop.is_requested() {
            stopped()
        } else {
            problem
        }
    })
}

//! Runs explorations side by side, each within a time limit, and reads their traces.

use crate::program::Client;
use crate::site::Edit;
use analysis::findings::{self, Explanation, FindingKind};
use analysis::first_leaves;
use runner::{Outcome, Stop, Update};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use trace::{End, Exploration as _, Input, Progress, Store, StoreOptions, Tables, Trace, Wrappers};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How many of the executions with a litmus test's unwanted outcome are explained in each run.
const MAX_OUTCOMES: usize = 64;

pub struct Task<'a> {
    pub client: &'a Client,
    pub edits: &'a [Edit],
    pub output: PathBuf,
    /// Once one task of a trial has failed, its others are not started.
    pub trial: usize,
}

pub enum Ending {
    Stopped,
    Skipped,
    /// It left nothing to read, for this reason.
    Undecided(String),
    Explored(Box<Exploration>),
}

/// What a search needs of a run's trace.
pub struct Reading {
    /// Only the paths to the findings.
    pub trace: Trace,
    /// Those of the whole run.
    pub events: Tables,
    pub findings: Vec<Explanation>,
}

pub struct Exploration {
    pub read: Reading,
    /// Why the explorer did not come to the end.
    pub mishap: Option<String>,
    pub time: Duration,
}

pub struct Pool<'a> {
    pub jobs: usize,
    pub timeout: Option<Duration>,
    pub wrappers: &'a Wrappers,
    pub stop: &'a Stop,
}

/// What a running task shares with the thread that watches it.
#[derive(Default)]
struct Control {
    stop: Stop,
    /// Cancels the reading of its trace.
    reading: Progress,
    steps: AtomicU64,
}

impl Pool<'_> {
    /// `progress` gets the number of tasks started, and the steps of those that are running.
    pub fn run(&self, tasks: &[Task], progress: &mut dyn FnMut(usize, u64)) -> Vec<Ending> {
        let controls: Vec<_> = tasks.iter().map(|_| Control::default()).collect();
        let mut endings: Vec<_> = tasks.iter().map(|_| Ending::Stopped).collect();
        let (mut started, mut failed_trials) = (0, Vec::new());
        let watcher = &std::thread::current();
        std::thread::scope(|scope| {
            let (mut waiting, mut running) = (0..tasks.len(), Vec::new());
            loop {
                while running.len() < self.jobs
                    && !self.stop.is_requested()
                    && let Some(at) = waiting.next()
                {
                    let (task, control) = (&tasks[at], &controls[at]);
                    if failed_trials.contains(&task.trial) {
                        endings[at] = Ending::Skipped;
                        continue;
                    }
                    let worker = scope.spawn(move || {
                        let ending = self.explore(task, control);
                        watcher.unpark();
                        ending
                    });
                    running.push((at, Instant::now(), worker));
                    started += 1;
                }
                if running.is_empty() {
                    return;
                }
                progress(
                    started,
                    running
                        .iter()
                        .map(|&(at, ..)| controls[at].steps.load(Relaxed))
                        .sum(),
                );
                std::thread::park_timeout(POLL_INTERVAL);
                for (at, since, _) in &running {
                    if self.stop.is_requested()
                        || self.timeout.is_some_and(|limit| since.elapsed() > limit)
                    {
                        controls[*at].stop.request();
                    }
                    if self.stop.is_requested() {
                        controls[*at].reading.cancel();
                    }
                }
                for (at, _, worker) in running.extract_if(.., |(.., worker)| worker.is_finished()) {
                    endings[at] = worker
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                    if matches!(&endings[at], Ending::Explored(run) if run.read.findings.iter().any(is_failure))
                    {
                        failed_trials.push(tasks[at].trial);
                    }
                }
            }
        });
        endings
    }

    fn explore(&self, task: &Task, control: &Control) -> Ending {
        let (started, mut last_words) = (Instant::now(), String::new());
        let ran =
            task.client.run(
                task.edits,
                &task.output,
                &control.stop,
                &mut |update| match update {
                    Update::Progress(counts) => control.steps.store(counts.steps, Relaxed),
                    Update::Stderr(line) => {
                        keep_if_telling(&mut last_words, &String::from_utf8_lossy(&line))
                    }
                    _ => {}
                },
            );
        let (outcome, time): (Outcome, _) = match ran {
            Ok(outcome) => (outcome, started.elapsed()),
            Err(error) => return Ending::Undecided(error.to_string()),
        };
        let mishap = outcome.verdict().mishap();
        if self.stop.is_requested() && mishap.is_some() {
            return Ending::Stopped;
        } else if control.stop.is_requested() && mishap.is_some() {
            let seconds = self.timeout.unwrap_or_default().as_secs_f32();
            return Ending::Undecided(format!(
                "the run timed out after {seconds} s, which proves nothing"
            ));
        }
        let mishap = mishap.map(|mishap| {
            if last_words.is_empty() {
                mishap
            } else {
                format!("{mishap} ({last_words})")
            }
        });
        if !outcome.wrote_trace {
            return Ending::Undecided(mishap.unwrap_or_else(|| "GenMC recorded nothing".into()));
        }
        match self.read(task, &control.reading) {
            Ok(read) => Ending::Explored(Box::new(Exploration { read, mishap, time })),
            Err(_) if self.stop.is_requested() => Ending::Stopped,
            Err(error) => Ending::Undecided(
                mishap.unwrap_or_else(|| format!("cannot read the run's trace: {error}")),
            ),
        }
    }

    fn read(&self, task: &Task, progress: &Progress) -> Result<Reading, trace::Error> {
        let input = Input::open(&task.output, progress)?;
        let store = Store::open(input, &StoreOptions::default())?.with_wrappers(self.wrappers);
        let mut findings = findings::explain_run(&store, progress)?;
        if let Some(forbids_witnesses) = task.client.forbids_witnesses() {
            findings.extend(unwanted_outcomes(&store, forbids_witnesses, progress)?);
        }
        let grave =
            (findings.iter()).filter(|at| is_failure(at) || at.kind == FindingKind::Deadlock);
        let steps: Vec<_> = grave.map(|finding| finding.step).collect();
        Ok(Reading {
            trace: store.paths_to(&steps)?.into_owned(),
            events: store.events(progress)?.into_owned(),
            findings,
        })
    }
}

/// GenMC says why it gives up in a line with the word "error", or else in its last one.
fn keep_if_telling(kept: &mut String, line: &str) {
    let is_error = |line: &str| line.to_lowercase().contains("error");
    if !line.trim().is_empty() && !line.starts_with("Tip:") && !is_error(kept) {
        *kept = line.trim().into();
    }
}

/// An error, a hang, or a race that the explorer only warns of. A deadlock on locks is apart.
pub fn is_failure(finding: &Explanation) -> bool {
    let is_race =
        finding.kind == FindingKind::Warning && finding.message.starts_with("Non-atomic race");
    finding.kind == FindingKind::Error || finding.is_hang() || is_race
}

fn unwanted_outcomes(
    store: &Store,
    forbids_witnesses: bool,
    progress: &Progress,
) -> Result<Vec<Explanation>, trace::Error> {
    let numbers = first_leaves(store, MAX_OUTCOMES, progress, |tree, step| {
        (tree.leaf(step))
            .is_some_and(|leaf| leaf.end == End::Complete && leaf.witness == forbids_witnesses)
    })?;
    let verb = if forbids_witnesses {
        "satisfies"
    } else {
        "violates"
    };
    findings::explain_paths(store, &numbers, |trace, steps| {
        let explain = |&step| {
            let mut finding = findings::explain_outcome(trace, step);
            finding.message = format!("an execution {verb} the test's condition");
            finding
        };
        steps.iter().map(explain).collect()
    })
}

//! Shows a program to the search: runs all of its clients, and judges whether they pass.

use crate::catalogue::{Catalogue, Orders, is_fence_beside};
use crate::failure::Failure;
use crate::pool::{Ending, Exploration, Pool, Reading, Task, is_failure};
use crate::program::Program;
use crate::search::{Subject, Trial};
use crate::site::{OperationKind, Site};
use crate::{Progress, Settings};
use analysis::Line;
use analysis::findings::{ChangeKind, Explanation, FindingKind};
use indexmap::IndexSet;
use runner::{Error, Stop};
use std::path::Path;
use std::time::Duration;
use trace::{Ordering, Wrappers};

/// Without `--timeout`, a run may take this many times as long as the slowest that has passed,
const TIMEOUT_FACTOR: u32 = 20;
/// and at least this long.
const LEAST_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Trials<'a> {
    pub program: &'a Program,
    pub catalogue: Catalogue,
    pub runs: usize,
    /// As the traces name it.
    pub model: String,
    /// What limits the worth of the last pass.
    pub caveats: IndexSet<String>,
    /// Makes the next trial's deadlocks on locks a part of the program, and so no failures.
    pub accepts_deadlocks: bool,
    accepted_deadlocks: Vec<(usize, Vec<Line>)>,
    slowest_pass: Option<Duration>,
    /// For naming the traces.
    tasks: usize,
    settings: &'a Settings,
    folder: &'a Path,
    stop: &'a Stop,
    progress: &'a mut dyn FnMut(Progress),
}

impl<'a> Trials<'a> {
    /// The traces of failures go into `folder`.
    pub fn new(
        program: &'a Program,
        settings: &'a Settings,
        folder: &'a Path,
        stop: &'a Stop,
        progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        Self {
            program,
            catalogue: Catalogue::default(),
            runs: 0,
            model: String::new(),
            caveats: IndexSet::new(),
            accepts_deadlocks: false,
            accepted_deadlocks: Vec::new(),
            slowest_pass: None,
            tasks: 0,
            settings,
            folder,
            stop,
            progress,
        }
    }

    /// Whether the user lets this operation be changed.
    pub fn may_change(&self, operation: usize) -> bool {
        self.settings.only.is_empty() || self.is_in(&self.settings.only, operation)
    }

    /// Refuses a glob of `only` that matches no site, as it is probably mistyped.
    pub fn check_only(&self) -> Result<(), Error> {
        for (glob, _) in self.settings.only.rules() {
            let mut alone = Wrappers::default();
            alone
                .add(glob, true)
                .map_err(|error| Error::Job(error.to_string()))?;
            if !self
                .catalogue
                .atomics()
                .any(|operation| self.is_in(&alone, operation))
            {
                return Err(Error::Job(format!(
                    "--only {glob} matches no file or function with an atomic operation that the program runs"
                )));
            }
        }
        Ok(())
    }

    fn is_in(&self, globs: &Wrappers, operation: usize) -> bool {
        let file = self
            .catalogue
            .operation(operation)
            .site()
            .file
            .to_string_lossy();
        globs
            .verdict(&file, &self.catalogue.site_frame(operation).function)
            .is_some()
    }

    /// The endings are those of one trial, by client.
    fn judge<'p>(
        &mut self,
        orders: &Orders,
        endings: impl Iterator<Item = (Ending, &'p Path)>,
    ) -> Trial<Failure> {
        let (mut failures, mut undecided, mut is_stopped) = (Vec::new(), None, false);
        let mut caveats = IndexSet::new();
        for (client, (ending, file)) in endings.enumerate() {
            let failures_before = failures.len();
            let why = match ending {
                Ending::Stopped => {
                    is_stopped = true;
                    None
                }
                Ending::Skipped => None,
                Ending::Undecided(why) => Some(why),
                Ending::Explored(run) => {
                    self.read(client, *run, orders, &mut failures, &mut caveats)
                }
            };
            undecided = undecided.or(why.map(|why| self.about(client, &why)));
            for failure in &mut failures[failures_before..] {
                (failure.client, failure.trace) = (client, file.into());
            }
            if failures.len() == failures_before {
                let _ = std::fs::remove_file(file);
            }
        }
        match undecided {
            _ if is_stopped => Trial::Stopped,
            _ if !failures.is_empty() => Trial::Failed(failures),
            Some(why) => Trial::Undecided(why),
            None => {
                self.caveats = caveats;
                Trial::Passed
            }
        }
    }

    /// Adds what one client's run shows, and returns why it proves nothing, if it does not.
    fn read(
        &mut self,
        client: usize,
        run: Exploration,
        orders: &Orders,
        failures: &mut Vec<Failure>,
        caveats: &mut IndexSet<String>,
    ) -> Option<String> {
        let Exploration {
            read:
                Reading {
                    trace,
                    mut events,
                    findings,
                },
            mishap,
            time,
        } = run;
        self.model.clone_from(&trace.run.header.model);
        let origins =
            (self.catalogue).read(&self.program.clients[client], &trace.run, &events, orders);
        let tables = trace.tree.tables();
        let origin = |(id, _)| Some((id, *origins.get(&events.import_event(tables, id))?));
        let origins = tables.events().filter_map(origin).collect();
        let failures_before = failures.len();
        // GenMC v0.20 explores on after some errors, and what it then finds may follow from them.
        // If it does not, it shows again once they are mended.
        let is_mendable = |finding: &Explanation| is_failure(finding) && !finding.fixes.is_empty();
        let has_mendable = findings.iter().any(is_mendable);
        for finding in findings {
            if has_mendable && is_failure(&finding) && !is_mendable(&finding) {
                continue;
            }
            if is_failure(&finding) || self.is_new_deadlock(client, &finding) {
                failures.push(Failure::new(&trace, finding, &origins, orders));
            } else if matches!(finding.kind, FindingKind::Deadlock | FindingKind::Vacuous) {
                caveats.insert(self.about(client, &format!("even so, {}", finding.message)));
            }
        }
        let why = (mishap.or_else(|| trace.run.why_unfinished()))
            .or_else(|| (!trace.run.is_finished()).then(|| "the run's trace is cut short".into()))
            .or_else(|| {
                (trace.tree.total().complete == 0)
                    .then(|| "no execution is complete, which proves nothing".into())
            });
        if why.is_none() && failures.len() == failures_before {
            self.slowest_pass = self.slowest_pass.max(Some(time));
        }
        why
    }

    fn is_new_deadlock(&mut self, client: usize, finding: &Explanation) -> bool {
        if finding.kind != FindingKind::Deadlock {
            return false;
        }
        let mut lines: Vec<_> = finding.lines().into_iter().cloned().collect();
        lines.sort_by_key(|line| (line.line, line.file.clone()));
        if self.accepts_deadlocks {
            self.accepted_deadlocks.push((client, lines));
            return false;
        }
        !self.accepted_deadlocks.contains(&(client, lines))
    }

    /// Names the client, if there are several.
    pub fn about(&self, client: usize, text: &str) -> String {
        match &self.program.clients[..] {
            [_] => text.into(),
            clients => format!("{}: {text}", clients[client].job.program.display()),
        }
    }
}

impl Subject for Trials<'_> {
    type Site = Site;
    type Failure = Failure;

    fn run(&mut self, candidates: &[Orders]) -> Vec<Trial<Failure>> {
        let edits: Vec<_> = candidates
            .iter()
            .map(|orders| self.catalogue.edits(orders))
            .collect();
        let mut tasks = Vec::new();
        for (trial, edits) in edits.iter().enumerate() {
            for client in &self.program.clients {
                self.tasks += 1;
                let output = self.folder.join(format!("{}.gtrace", self.tasks));
                tasks.push(Task {
                    client,
                    edits,
                    output,
                    trial,
                });
            }
        }
        let scaled = |slowest: Duration| {
            Duration::from_secs((slowest * TIMEOUT_FACTOR).max(LEAST_TIMEOUT).as_secs())
        };
        let pool = Pool {
            jobs: self.settings.jobs.max(1),
            timeout: self.settings.timeout.or(self.slowest_pass.map(scaled)),
            wrappers: &self.settings.wrappers,
            stop: self.stop,
        };
        let runs_before = self.runs;
        let changed_sites = candidates.iter().map(Orders::len).max().unwrap_or(0);
        let endings = pool.run(&tasks, &mut |started, steps| {
            self.runs = runs_before + started;
            (self.progress)(Progress::Running {
                run: self.runs,
                changed_sites,
                steps,
            });
        });
        let mut endings = endings
            .into_iter()
            .zip(tasks.iter().map(|task| task.output.as_path()));
        let clients = self.program.clients.len();
        let trials = candidates
            .iter()
            .map(|orders| self.judge(orders, endings.by_ref().take(clients)))
            .collect();
        self.accepts_deadlocks = false;
        trials
    }

    fn written(&self, site: Site) -> Ordering {
        self.catalogue.written(site)
    }

    fn legal(&self, site: Site) -> &'static [Ordering] {
        let kind = match site.part {
            part if is_fence_beside(part) => OperationKind::Fence,
            ChangeKind::FailureOrder => OperationKind::Load,
            _ => self.catalogue.operation(site.operation).kind,
        };
        kind.legal_orders()
    }

    fn is_possible(&self, failure: &Failure, orders: &Orders) -> Option<bool> {
        failure.is_possible(&self.catalogue, orders)
    }

    fn fixes(&self, failure: &Failure) -> Vec<Orders> {
        let is_allowed = |fix: &&Orders| fix.keys().all(|site| self.may_change(site.operation));
        failure
            .fixes
            .iter()
            .flatten()
            .filter(is_allowed)
            .cloned()
            .collect()
    }
}

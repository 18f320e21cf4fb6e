//! What `run` says of the trace that it has just recorded.

use super::diagnostic::Printer;
use super::wants_colour;
use crate::fail_on::FailOn;
use crate::input;
use analysis::findings::{self, FindingKind};
use anyhow::Result;
use runner::{Counts, Ending};
use std::io::{IsTerminal, Write, stderr};
use std::path::Path;
use trace::Exploration;

/// A larger run is scanned only if `--fail-on` needs that, as the user would have to wait.
const MAX_UNASKED_STEPS: u64 = 5_000_000;

/// The grave findings of a run, rendered, and the findings that `--fail-on` judges.
#[derive(Default)]
pub struct AfterRun {
    text: String,
    findings: Vec<findings::Explanation>,
}

impl AfterRun {
    /// Analyses the trace if a person is watching, or if `fail_on` needs it.
    pub fn new(path: &Path, outcome: &Ending, counts: Counts, fail_on: &FailOn) -> Result<Self> {
        let has_verdict = outcome.verdict.is_conclusive();
        let is_worth_waiting = outcome.status != 0 || counts.steps <= MAX_UNASKED_STEPS;
        let is_watched = stderr().is_terminal() && is_worth_waiting;
        if !has_verdict || !(fail_on.is_given() || is_watched && outcome.wrote_trace) {
            return Ok(Self::default());
        }
        anyhow::ensure!(outcome.wrote_trace, "--fail-on has no trace to judge");
        // If GenMC has failed, so has the run, and a scan would only keep its errors waiting.
        let scans = outcome.status == 0 || counts.steps <= MAX_UNASKED_STEPS;
        let (findings, run) = input::with_recorded_store(path, |store| {
            let findings = input::scanning(path, "analysing", |progress| match scans {
                true => findings::explain_run(store, progress),
                false => findings::explain_errors(store),
            })?;
            Ok((findings, store.summary().run))
        })?;
        let printer = Printer::new(&run, wants_colour(&stderr()));
        let is_shown = |kind| kind <= FindingKind::Vacuous || fail_on.includes(kind);
        let shown = findings.iter().filter(|finding| is_shown(finding.kind));
        let text = shown
            .map(|finding| format!("\n{}\n", printer.render(finding)))
            .collect();
        Ok(Self { text, findings })
    }

    /// Standard output is GenMC's, so this goes to standard error. Returns the run's exit status,
    /// in which GenMC's own failure comes first.
    pub fn print(&self, outcome: &Ending, fail_on: &FailOn) -> u8 {
        // There is nowhere left to report a failure to.
        let _ = stderr().write_all(self.text.as_bytes());
        match outcome.status {
            0 => fail_on.status(&self.findings),
            status => status as u8,
        }
    }
}

//! Looks for findings in the background. A large run gives its reported errors first.

use std::sync::Arc;

use analysis::findings::{self, Explanation, FindingKind};
use trace::Exploration;

use crate::Reading;
use crate::job::{Job, JobContext, Waker};
use crate::open::reading::unreadable;

/// How much of the run the list covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Nothing yet. The list may be that of an earlier reading.
    Pending,
    /// The reported errors, while the rest is scanned.
    Scanning,
    /// The reported errors. To scan a large run anew each time that it grows would never end.
    PutOff,
    /// The reported errors, since the scan was stopped or has failed.
    Stopped,
    #[default]
    Done,
}

type Errors = Option<Vec<Explanation>>;

#[derive(Debug, Default)]
pub struct Search {
    job: Option<Job<Vec<Explanation>, Errors>>,
    stage: Stage,
    /// The trace has changed since the job began.
    is_outdated: bool,
    /// The job began while the trace was still being written.
    was_growing: bool,
    skips_scan: bool,
}

impl Search {
    pub fn stage(&self) -> Stage {
        match self.is_outdated {
            true => Stage::Pending,
            false => self.stage,
        }
    }

    /// The share of a large run that has been scanned, while that goes on.
    pub fn scanned(&self) -> Option<f32> {
        let job = self
            .job
            .as_ref()
            .filter(|_| self.stage == Stage::Scanning)?;
        Some(job.fraction().unwrap_or(0.0))
    }

    pub(crate) fn outdate(&mut self) {
        self.is_outdated = true;
    }

    pub(super) fn stop_scan(&mut self) {
        if self.stage == Stage::Scanning {
            (self.job, self.stage) = (None, Stage::Stopped);
        }
    }

    /// Returns a new list if one has come, and the reason if the search has failed.
    /// One job runs at a time, however fast a trace grows.
    pub(super) fn poll(
        &mut self,
        reading: &Arc<Reading>,
        is_growing: bool,
        waker: &Waker,
    ) -> (Option<Vec<Explanation>>, Option<String>) {
        let (mut list, ended) = self.job.as_ref().map(Job::poll).unwrap_or_default();
        if list.is_some() {
            self.stage = Stage::Scanning;
        }
        self.job.take_if(|_| ended.is_some());
        let mut failure = None;
        match ended {
            Some(Ok(found)) if self.skips_scan => (list, self.stage) = (Some(found), Stage::PutOff),
            Some(Ok(found)) => (list, self.stage) = (Some(found), Stage::Done),
            Some(Err(reason)) => {
                list = list.or((self.stage == Stage::Pending).then(Vec::new));
                (failure, self.stage) = (Some(reason), Stage::Stopped);
            }
            None => {}
        }
        self.is_outdated |= self.was_growing && !is_growing;
        if self.is_outdated {
            self.stop_scan();
        }
        if self.job.is_none() && std::mem::take(&mut self.is_outdated) {
            self.start(reading.clone(), is_growing, waker);
        }
        (list, failure)
    }

    fn start(&mut self, reading: Arc<Reading>, is_growing: bool, waker: &Waker) {
        let skips_scan = is_growing && reading.is_large();
        (self.stage, self.was_growing, self.skips_scan) = (Stage::Pending, is_growing, skips_scan);
        self.job = Some(Job::start(waker, move |context| {
            let mut found = findings::explain_errors(&reading.store).map_err(unreadable)?;
            if !skips_scan {
                found = scan(&reading, found, context).map_err(unreadable)?;
            }
            // That a run has proved little so far is no news while it goes on.
            found.retain(|finding| !is_growing || finding.kind != FindingKind::Vacuous);
            Ok(found)
        }));
    }
}

fn scan(
    reading: &Reading,
    errors: Vec<Explanation>,
    context: &JobContext<Errors>,
) -> Result<Vec<Explanation>, trace::Error> {
    if reading.is_large() {
        context.report(|news| *news = Some(errors.clone()));
        reading.give_way();
        let events = reading.store.events(&context.progress)?;
        reading.events.get_or_init(|| events.into_owned().into());
    }
    findings::explain_rest(&reading.store, errors, &context.progress)
}

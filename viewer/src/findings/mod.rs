//! The list of findings, made in the background.

pub(crate) mod panel;

use std::sync::Arc;

use analysis::findings::{self, Finding, FindingKind, Mark, MarkRole};
use trace::{StepId, Trace};

use crate::job::{Job, Waker};
use crate::{Debugger, Direction, Document, Notice};

const PENDING: &str = "the findings are not ready yet";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FindingsMessage {
    Toggle,
    /// Goes to a finding's step and marks its events.
    Pick(usize),
    Next(Direction),
    /// Goes to the event and the line of one of the open finding's marks.
    PickMark(usize),
}

#[derive(Debug, Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// The one whose details are shown.
    pub open: Option<usize>,
    pub is_shown: bool,
    /// The list opens when faults first appear, and then stays as the user leaves it.
    had_faults: bool,
    /// The trace has changed since the last search began.
    is_outdated: bool,
    /// The last search began while the trace was still being written.
    was_growing: bool,
    search: Option<Job<Vec<Finding>>>,
}

impl Findings {
    /// Until the search ends, the steps in the list may be those of an earlier trace.
    pub fn is_pending(&self) -> bool {
        self.is_outdated || self.search.is_some()
    }

    /// How many there are, but for causes of blocking, which correct programs have too.
    pub fn faults(&self) -> usize {
        self.list
            .partition_point(|finding| finding.kind != FindingKind::Blocked)
    }

    /// Whether the gravest finding is an execution that went wrong.
    pub(crate) fn has_failure(&self) -> bool {
        let gravest = self.opened().and(self.list.first());
        gravest.is_some_and(|it| matches!(it.kind, FindingKind::Error | FindingKind::Deadlock))
    }

    pub(crate) fn opened(&self) -> Option<&Finding> {
        self.list.get(self.open?).filter(|_| !self.is_pending())
    }

    /// An empty list for another run of the same program.
    pub(crate) fn renewed(&self) -> Findings {
        Findings {
            is_shown: self.is_shown,
            had_faults: self.had_faults,
            ..Findings::default()
        }
    }

    pub(crate) fn outdate(&mut self) {
        self.is_outdated = true;
    }

    /// Returns whether a new list has come. One search runs at a time, however fast a trace grows.
    pub(crate) fn poll(
        &mut self,
        trace: &Arc<Trace>,
        is_growing: bool,
        waker: &Waker,
    ) -> Result<bool, String> {
        self.is_outdated |= self.was_growing && !is_growing;
        let ended = self.search.as_ref().and_then(|search| search.poll().1);
        self.search.take_if(|_| ended.is_some());
        if self.search.is_none() && std::mem::take(&mut self.is_outdated) {
            let trace = trace.clone();
            self.was_growing = is_growing;
            self.search = Some(Job::start(waker, move |_| {
                let mut found = findings::find(&trace);
                // That a run has proved little so far is no news while it goes on.
                found.retain(|finding| !is_growing || finding.kind != FindingKind::Vacuous);
                Ok(found)
            }));
        }
        let Some(ended) = ended else { return Ok(false) };

        self.list.clear();
        let open = self.open.take();
        self.list = ended?;
        self.is_shown |= !self.had_faults && self.faults() > 0;
        self.had_faults = self.faults() > 0;
        self.open = open
            .filter(|&open| open < self.list.len())
            .or((self.faults() > 0).then_some(0));
        Ok(true)
    }

    /// Returns the finding's step.
    pub(crate) fn open(&mut self, index: usize) -> Result<StepId, &'static str> {
        if self.is_pending() {
            return Err(PENDING);
        }
        let step = self.list.get(index).ok_or("there is no such finding")?.step;
        self.open = Some(index);
        Ok(step)
    }

    /// Opens the gravest finding of a step, unless one of them is open.
    pub(crate) fn open_at(&mut self, step: StepId) {
        if self.opened().is_some_and(|finding| finding.step != step) || self.open.is_none() {
            let here = self.list.iter().position(|finding| finding.step == step);
            self.open = here.or(self.open);
        }
    }

    /// The open finding if the selection is elsewhere, or else its neighbour.
    pub(crate) fn next(
        &self,
        selected: Option<StepId>,
        direction: Direction,
    ) -> Result<usize, &'static str> {
        let count = self.list.len();
        match (self.open, direction) {
            _ if self.is_pending() => Err(PENDING),
            _ if count == 0 => Err("there are no findings"),
            (None, _) => Ok(0),
            (Some(open), _) if Some(self.list[open].step) != selected => Ok(open),
            (Some(open), Direction::Next) => Ok((open + 1) % count),
            (Some(open), Direction::Previous) => Ok((open + count - 1) % count),
        }
    }
}

impl Debugger {
    pub(crate) fn update_findings(
        &mut self,
        document: &mut Document,
        message: FindingsMessage,
    ) -> Result<(), Notice> {
        match message {
            FindingsMessage::Toggle => self.findings.is_shown ^= true,
            FindingsMessage::Pick(index) => self.pick_finding(document, index)?,
            FindingsMessage::Next(direction) => {
                let next = self.findings.next(document.selected, direction);
                self.pick_finding(document, next.map_err(Notice::hint)?)?;
                self.findings.is_shown = true;
            }
            FindingsMessage::PickMark(index) => self.pick_mark(document, index)?,
        }
        Ok(())
    }

    fn pick_finding(&mut self, document: &mut Document, index: usize) -> Result<(), Notice> {
        let step = self.findings.open(index).map_err(Notice::hint)?;
        self.select_step(document, step)?;
        self.source.is_wanted = true;
        self.select_event(document, None);
        Ok(())
    }

    fn pick_mark(&mut self, document: &mut Document, index: usize) -> Result<(), Notice> {
        let Some(finding) = self.findings.open else {
            return Ok(());
        };
        self.pick_finding(document, finding)?;
        if let Some(mark) = self.findings.list[finding].marks.get(index).cloned() {
            self.select_event(document, mark.event);
            if self.source.line != mark.line.as_ref().map(|line| line.line) || mark.event.is_none()
            {
                self.source.show(&document.trace, mark.line.as_ref(), 0);
            }
        }
        Ok(())
    }
}

fn needs_change(mark: &Mark) -> bool {
    matches!(mark.role, MarkRole::NeedsRelease | MarkRole::NeedsAcquire)
}

/// The mark of the line to change, if the finding knows it; else its first.
pub fn culprit(finding: &Finding) -> Option<&Mark> {
    let marks = &finding.marks;
    marks
        .iter()
        .find(|mark| needs_change(mark))
        .or(marks.first())
}

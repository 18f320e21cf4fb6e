//! The list of findings, made in the background.

pub(crate) mod panel;
mod search;

use std::borrow::Cow;

use analysis::findings::{CallStack, Explanation, FindingKind, MarkRole};
use trace::Pos;

pub use self::search::{Search, Stage};
use crate::outbox::Outbox;
use crate::run::RunMessage;
use crate::{Arrangement, Debugger, Direction, Document, Message, Notice};

const PENDING: &str = "the findings are not ready yet";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FindingsMessage {
    Toggle,
    /// Goes to a finding's step and marks its events.
    Pick(usize),
    Next(Direction),
    /// Goes to the event and the line of one of the open finding's marks.
    PickMark(usize),
    /// Draws the reason for one of the open finding's fixes, and goes to a line that it changes.
    PickFix {
        fix: usize,
        change: usize,
    },
    /// Lists the causes of ordinary blocking, or sums them up in one line.
    ToggleBlocked,
    /// Gives up the scan of a large run, and keeps the explorer's own errors.
    StopScan,
    RestartScan,
}

#[derive(Debug, Default)]
pub struct Findings {
    pub list: Vec<Explanation>,
    /// The one whose details are shown.
    pub open: Option<usize>,
    /// Which of its fixes the picture and the source show.
    pub fix: usize,
    pub is_shown: bool,
    pub lists_blocked: bool,
    /// The user asked for the open finding, and did not just come upon its step.
    pub(crate) is_picked: bool,
    /// The list opens when faults first appear, and then stays as the user leaves it.
    had_faults: bool,
    pub search: Search,
}

impl Findings {
    /// If so, the steps in the list may be those of an earlier trace.
    pub fn is_pending(&self) -> bool {
        self.search.stage() == Stage::Pending
    }

    pub fn is_busy(&self) -> bool {
        matches!(self.search.stage(), Stage::Pending | Stage::Scanning)
    }

    /// The number of the step that `message` would select.
    pub(crate) fn step_needed_by(&self, message: &Message, document: &Document) -> Option<u64> {
        let selected = document.selected_number();
        let index = match *message {
            Message::Findings(FindingsMessage::Pick(index)) => index,
            Message::Findings(FindingsMessage::Next(to)) => self.next(selected, to).ok()?,
            Message::Findings(FindingsMessage::PickMark(_) | FindingsMessage::PickFix { .. }) => {
                self.open?
            }
            Message::Arrange(Arrangement::Execution) if selected.is_none() => self.open?,
            Message::Run(RunMessage::TryFix(ref trial)) => return Some(trial.finding.step),
            Message::ShowFailure => 0,
            _ => return None,
        };
        Some(self.list.get(index).filter(|_| !self.is_pending())?.step)
    }

    /// How many there are, but for causes of blocking, which correct programs have too.
    pub fn faults(&self) -> usize {
        self.list
            .partition_point(|finding| finding.kind != FindingKind::Blocked)
    }

    /// How many have a line of their own in the list.
    fn listed(&self) -> usize {
        match self.lists_blocked {
            true => self.list.len(),
            false => self.faults(),
        }
    }

    fn toggle_blocked(&mut self) {
        self.lists_blocked ^= true;
        self.open = self.open.filter(|&open| open < self.listed());
    }

    /// Whether the gravest finding is an execution that went wrong.
    pub(crate) fn has_failure(&self) -> bool {
        let gravest = self.opened().and(self.list.first());
        gravest.is_some_and(|it| matches!(it.kind, FindingKind::Error | FindingKind::Deadlock))
    }

    pub(crate) fn opened(&self) -> Option<&Explanation> {
        self.list.get(self.open?).filter(|_| !self.is_pending())
    }

    /// The event and the stack of the line to change, or else of the open finding's first mark.
    pub(crate) fn culprit(&self) -> Option<(Option<Pos>, &CallStack)> {
        let finding = self.opened()?;
        let change = (finding.fixes.get(self.fix)).and_then(|fix| fix.changes.first());
        let change = change.map(|change| (change.events.first().copied(), &change.stack));
        change.or(finding.marks.first().map(|mark| (mark.event, &mark.stack)))
    }

    /// `finding` as it would be if the chosen fix were its best.
    pub(crate) fn with_chosen_fix<'a>(&self, finding: &'a Explanation) -> Cow<'a, Explanation> {
        let Some(fix) = finding.fixes.get(self.fix).filter(|_| self.fix > 0) else {
            return Cow::Borrowed(finding);
        };
        let mut other = finding.clone();
        (other.chain, other.cycle) = (fix.chain.clone(), fix.cycle.clone());
        other.fixes = vec![fix.clone()];
        for mark in &mut other.marks {
            if matches!(mark.role, MarkRole::NeedsRelease | MarkRole::NeedsAcquire) {
                mark.role = MarkRole::Link;
            }
        }
        Cow::Owned(other)
    }

    /// An empty list for another run of the same program.
    pub(crate) fn renewed(&self) -> Findings {
        Findings {
            is_shown: self.is_shown,
            had_faults: self.had_faults,
            ..Findings::default()
        }
    }

    /// Returns whether a new list has come.
    pub(crate) fn poll(&mut self, document: &Document, is_growing: bool, out: &mut Outbox) -> bool {
        let (list, failure) = self.search.poll(&document.reading, is_growing, &out.waker);
        if let Some(reason) = failure.filter(|_| !document.must_be_reopened()) {
            out.fail(&reason);
        }
        list.map(|list| self.replace_list(list)).is_some()
    }

    fn replace_list(&mut self, list: Vec<Explanation>) {
        let old = std::mem::replace(&mut self.list, list);
        let same = self.open.and_then(|open| {
            let mut list = self.list.iter();
            list.position(|finding| Some(finding) == old.get(open))
        });
        if same.is_none() {
            self.fix = 0;
        }
        self.is_shown |= !self.had_faults && self.faults() > 0;
        self.had_faults = self.faults() > 0;
        self.open = (same.or(self.open))
            .filter(|&open| open < self.listed())
            .or((self.faults() > 0).then_some(0));
    }

    /// Returns the number of the finding's step.
    pub(crate) fn open(&mut self, index: usize) -> Result<u64, &'static str> {
        if self.is_pending() {
            return Err(PENDING);
        }
        let step = self.list.get(index).ok_or("there is no such finding")?.step;
        if self.open.replace(index) != Some(index) {
            self.fix = 0;
        }
        self.lists_blocked |= index >= self.faults();
        Ok(step)
    }

    /// Opens the gravest finding of a step, unless one of them is open.
    pub(crate) fn open_at(&mut self, step: u64) {
        if self.opened().is_some_and(|finding| finding.step != step) || self.open.is_none() {
            let listed = &self.list[..self.listed()];
            if let Some(here) = listed.iter().position(|finding| finding.step == step) {
                (self.open, self.fix) = (Some(here), 0);
            }
        }
    }

    /// The open finding if the selection is elsewhere, or else its neighbour.
    pub(crate) fn next(
        &self,
        selected: Option<u64>,
        direction: Direction,
    ) -> Result<usize, &'static str> {
        let count = self.listed();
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
                let next = self.findings.next(document.selected_number(), direction);
                self.pick_finding(document, next.map_err(Notice::hint)?)?;
                self.findings.is_shown = true;
            }
            FindingsMessage::PickMark(index) => {
                let mark = self.findings.opened().and_then(|it| it.marks.get(index));
                let (event, calls) = mark.map(|mark| (mark.event, mark.stack.clone())).unzip();
                self.pick_place(document, event.flatten(), calls)?;
            }
            FindingsMessage::PickFix { fix, change } => {
                let chosen = self.findings.opened().and_then(|it| it.fixes.get(fix));
                let calls = chosen.and_then(|fix| Some(fix.changes.get(change)?.stack.clone()));
                self.findings.fix = fix;
                self.pick_place(document, None, calls)?;
            }
            FindingsMessage::ToggleBlocked => self.findings.toggle_blocked(),
            FindingsMessage::StopScan => self.findings.search.stop_scan(),
            FindingsMessage::RestartScan => self.findings.search.outdate(),
        }
        Ok(())
    }

    fn pick_finding(&mut self, document: &mut Document, index: usize) -> Result<(), Notice> {
        let step = self.findings.open(index).map_err(Notice::hint)?;
        let step = (document.trace.tree.step(step)).ok_or(Notice::hint(PENDING))?;
        // Selecting it again would close the gaps that the user has opened.
        if document.selected != Some(step) {
            self.select_step(document, step)?;
        }
        (self.source.is_wanted, self.findings.is_picked) = (true, true);
        self.select_event(document, None);
        Ok(())
    }

    /// Goes to the open finding's step, and to one place of it.
    fn pick_place(
        &mut self,
        document: &mut Document,
        event: Option<Pos>,
        calls: Option<CallStack>,
    ) -> Result<(), Notice> {
        if let Some((finding, calls)) = self.findings.open.zip(calls) {
            self.pick_finding(document, finding)?;
            self.select_event(document, event);
            self.show_calls(document, calls);
        }
        Ok(())
    }
}

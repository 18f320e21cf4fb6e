//! GenMC's errors and warnings: which events each is about, and what it takes to be rid of it.

use super::cause::{self, Failure};
use super::{Explanation, MarkRole, SourceMarker, blocked, hang, words};
use trace::relations::Relations;
use trace::{
    Event, Graph, Kind, Link, Name, Omissions, Ordering, Report, Sampling, StepId, Trace, printable,
};

pub fn explain(trace: &Trace, graph: Graph, step: StepId, report: &Report) -> Explanation {
    let mut finding = restate(trace, graph, step, report);
    if trace.run.sampling() == Some(Sampling::Pruned) {
        // GenMC calls an unlock invalid once it has forgotten the lock, for one.
        finding.note("this may come from the pruning; repeat the run without -max-graph-size");
    }
    let Some(event) = report.event.and_then(|pos| graph.get(pos)) else {
        return finding;
    };
    if let Some(flaw) = cause::flaw(trace, step, graph) {
        finding.note(flaw);
        return finding;
    }
    let relations = Relations::of(graph, trace.run.model());
    if report.kind == "Liveness violation" {
        hang::explain_reported(&mut finding, trace, step, graph, &relations);
        return finding;
    }
    let mut reported = Reported {
        finding: &mut finding,
        graph,
        relations: &relations,
        omissions: Omissions::of(&trace.run, graph),
        event,
    };
    if let Some(failure) = reported.failure(report) {
        let shows_last_read = matches!(failure, Failure::Reached(ref ends) if ends.len() == 1);
        cause::diagnose(&mut finding, &trace.run, graph, failure);
        if shows_last_read && finding.fixes.is_empty() {
            mark_last_read(&mut finding, graph, event, report);
        }
    }
    finding
}

fn is_assertion(report: &Report) -> bool {
    report.line.is_some() || report.kind == "Safety violation"
}

/// What the report itself says.
fn restate(trace: &Trace, graph: Graph, step: StepId, report: &Report) -> Explanation {
    let mut finding = Explanation::of_report(trace.tree.number(step), report);
    let lines = report.message.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty()).map(printable);
    let event = report.event.and_then(|pos| graph.get(pos));
    if is_assertion(report) {
        let label = lines.next().unwrap_or("it fails here".into());
        let label = match report.event {
            Some(pos) => format!("in thread {}: {label}", pos.thread),
            None => label.into(),
        };
        let role = MarkRole::Reported;
        (finding.marks).push(SourceMarker::of_report(
            &trace.tree,
            step,
            report,
            role,
            label,
        ));
    } else if let Some(event) = event.filter(|event| !event.kind.is_block()) {
        finding.mention(graph, event, MarkRole::Reported);
        if !graph.tables().name(event.location).is_empty() {
            finding.message += &format!(" ({})", words::location(graph, event));
        }
    }
    finding.notes.extend(lines.map(String::from));
    if let Some(other) = report.conflicting.and_then(|pos| graph.get(pos)) {
        finding.mention(graph, other, MarkRole::Conflicting);
    }
    finding
}

/// The value behind a failed assertion or a wild pointer most likely comes from there.
fn mark_last_read(finding: &mut Explanation, graph: Graph, event: &Event, report: &Report) {
    let last = match report.kind.as_str() {
        "Safety violation" => Some(event),
        "Attempt to access non-allocated memory" => words::previous(graph, event),
        _ => None,
    };
    if let Some(read) = last.and_then(|last| blocked::last_read(graph, last)) {
        blocked::mark_read(finding, graph, read, "last ");
    }
}

fn ends_life(event: &Event) -> bool {
    matches!(event.kind, Kind::Free | Kind::StackFree | Kind::Retire)
}

/// The event that GenMC reported, in its graph. GenMC does not always name the second event.
struct Reported<'a> {
    finding: &'a mut Explanation,
    graph: Graph<'a>,
    relations: &'a Relations,
    omissions: Omissions,
    event: &'a Event,
}

impl<'a> Reported<'a> {
    /// There is none for a report whose condition we cannot check.
    fn failure(&mut self, report: &Report) -> Option<Failure> {
        let other = report.conflicting.and_then(|pos| self.graph.get(pos));
        let reached = Some(Failure::Reached(vec![self.event.pos]));
        match (report.kind.as_str(), other) {
            _ if is_assertion(report) => reached,
            ("Non-atomic race" | "Malloc-free race", _) => Some(self.race(other?, report.is_error)),
            ("Unordered writes", _) => {
                // GenMC may name the last write that is ordered, in place of one that is not.
                let named = other.filter(|other| self.is_unordered(other));
                if named.is_none() {
                    self.finding
                        .marks
                        .retain(|mark| mark.role != MarkRole::Conflicting);
                }
                let other = self.conflicting(named.or_else(|| self.unordered_write()))?;
                Some(self.race(other, false))
            }
            ("Attempt to access non-allocated memory", _) => self.unallocated(other),
            ("Attempt to read from uninitialized memory", None) => self.uninitialised(),
            ("Attempt to access freed memory", _) => self.freed(other),
            ("Double-free error", _) => {
                let first =
                    self.conflicting(other.or_else(|| self.on_object().find(|at| ends_life(at))))?;
                Some(Failure::Reached(vec![first.pos, self.event.pos]))
            }
            ("Attempt to free non-allocated memory", None) => {
                self.mark_allocation();
                reached
            }
            ("Invalid unlock() operation", None) => {
                self.conflicting(self.last_write());
                reached
            }
            ("Mixed-size accesses" | "Annotation error", None) => {
                self.conflicting(self.last_write());
                None
            }
            ("Attempt to read from uninitialized memory" | "Invalid join() operation", _) => {
                reached
            }
            _ => None,
        }
    }

    fn conflicting(&mut self, other: Option<&'a Event>) -> Option<&'a Event> {
        other.inspect(|other| {
            self.finding
                .mention(self.graph, other, MarkRole::Conflicting)
        })
    }

    fn other_writes(&self) -> impl Iterator<Item = &'a Event> + use<'a> {
        let event = self.event;
        self.graph.events().filter(move |write| {
            write.kind.is_write() && write.location == event.location && write.pos != event.pos
        })
    }

    /// The other events on the same variable or allocation.
    fn on_object(&self) -> impl Iterator<Item = &'a Event> + use<'a> {
        let Event { object, pos, .. } = *self.event;
        let events = self.graph.events();
        events.filter(move |event| {
            object != Name::EMPTY && event.object == object && event.pos != pos
        })
    }

    fn allocation(&self) -> Option<&'a Event> {
        self.on_object()
            .find(|event| matches!(event.kind, Kind::Malloc | Kind::StackAlloc))
    }

    fn mark_allocation(&mut self) {
        if let Some(allocation) = self.allocation() {
            self.finding
                .mention(self.graph, allocation, MarkRole::Allocation);
        }
    }

    /// `first` has to happen before `later`. So do the accesses that lead to `later` and that
    /// `is_like` accepts: a fix that left one of them out would only move the error there.
    fn unordered(&self, first: &Event, later: &Event, is_like: impl Fn(&Event) -> bool) -> Failure {
        let causes = self
            .relations
            .causes(words::previous(self.graph, later).map(|event| event.pos));
        let others = causes.into_iter().filter_map(|pos| self.graph.get(pos));
        let others = others
            .filter(|other| other.pos != first.pos && other.kind.is_access() && is_like(other));
        let others = others.filter(|other| !self.relations.happens_before(other.pos, later.pos));
        Failure::Unordered {
            earlier: [first]
                .into_iter()
                .chain(others)
                .map(|event| event.pos)
                .collect(),
            later: later.pos,
        }
    }

    /// Either may come first, so it is the one that po and rf put first. An error stands for all
    /// races of its access, since the explorer stops there; a warning only for its own.
    fn race(&self, other: &Event, stands_for_all: bool) -> Failure {
        let (first, later) = match self.relations.causes([other.pos]).contains(&self.event.pos) {
            true => (self.event, other),
            false => (other, self.event),
        };
        self.unordered(first, later, |access| {
            stands_for_all
                && access.location == later.location
                && (access.kind.is_write() || later.kind.is_write())
                && access.ordering.min(later.ordering) == Ordering::NotAtomic
        })
    }

    fn unallocated(&mut self, named: Option<&'a Event>) -> Option<Failure> {
        if let Some(allocation) = self.conflicting(named.or_else(|| self.allocation())) {
            let access = self.event;
            let initialises = |write: &Event| {
                write.kind.is_write()
                    && write.location == access.location
                    && write.link == Link::Init
            };
            return Some(self.unordered(allocation, access, initialises));
        }
        if self.omissions.allocations {
            self.finding
                .note("the text does not say what allocation the address is in, if any");
            return None;
        }
        self.finding
            .note("the address is in no variable and in no allocation of this execution");
        Some(Failure::Reached(vec![self.event.pos]))
    }

    fn uninitialised(&mut self) -> Option<Failure> {
        let location = words::location(self.graph, self.event);
        let causes = self.relations.causes([self.event.pos]);
        let is_cause = |write: &&Event| causes.binary_search(&write.pos).is_ok();
        match self.other_writes().next() {
            // The reason of the fix names the write that matters.
            _ if self.other_writes().any(|write| is_cause(&write)) => {}
            _ if self.omissions.allocations => {
                self.finding.note(format!(
                    "the text does not show whether anything has written {location}"
                ));
                return None;
            }
            Some(write) => {
                self.conflicting(Some(write));
                let (write, read) = (words::named(write), words::named(self.event));
                self.finding.note(format!(
                    "no chain of po and rf leads from {write} to {read}"
                ));
            }
            None => {
                self.finding.note(format!(
                    "nothing has written {location} so far in this execution"
                ));
                self.mark_allocation();
            }
        }
        Some(Failure::Uninitialised(self.event.pos))
    }

    /// GenMC reports whichever of the access and the free it added last.
    fn freed(&mut self, other: Option<&'a Event>) -> Option<Failure> {
        let other =
            self.conflicting(other.or_else(|| self.on_object().find(|event| ends_life(event))))?;
        let (access, free) = match ends_life(self.event) {
            true => (other, self.event),
            false => (self.event, other),
        };
        // A hazard pointer, and not happens-before alone, makes an access to retired memory safe.
        (free.kind != Kind::Retire).then(|| {
            self.unordered(access, free, |other| {
                free.object != Name::EMPTY && other.object == free.object
            })
        })
    }

    /// When this warning counts as an error, GenMC names only one of the writes.
    fn unordered_write(&self) -> Option<&'a Event> {
        let is_rmw = |write: &Event| write.kind.is_rmw_write();
        let unordered = self.other_writes().filter(|write| self.is_unordered(write));
        let write = unordered.min_by_key(|write| is_rmw(write) && is_rmw(self.event));
        write.filter(|_| !self.omissions.bookkeeping)
    }

    fn is_unordered(&self, other: &Event) -> bool {
        let (first, second) = (other.pos, self.event.pos);
        !self.relations.happens_before(first, second)
            && !self.relations.happens_before(second, first)
    }

    /// The write that the access conflicts with: the one it reads, or else the latest.
    fn last_write(&self) -> Option<&'a Event> {
        let is_latest = |write: &&Event| {
            let mut newer = self.relations.newer_writes(write.pos);
            write.link != Link::None && newer.next().is_none_or(|newer| newer == self.event.pos)
        };
        let seen = self.event.link.pos().and_then(|pos| self.graph.get(pos));
        seen.or_else(|| self.other_writes().find(is_latest))
    }
}

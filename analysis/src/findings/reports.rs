//! GenMC's errors and warnings, each with its cause.

use super::ordering::{explain_chain, explain_race, no_chain, with_ordering};
use super::{Finding, FindingKind, Line, Mark, MarkRole, blocked, stale, words};
use trace::relations::{Model, Relations};
use trace::{Event, Graph, Kind, Link, Name, Report, StepId, printable};

pub fn explain(graph: Graph, model: Model, step: StepId, report: &Report) -> Finding {
    let kind = match report.is_error {
        true => FindingKind::Error,
        false => FindingKind::Warning,
    };
    let mut finding = Finding::new(kind, step, printable(&report.kind).into());
    let lines = report.message.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty()).map(printable);
    let event = report.event.and_then(|pos| graph.get(pos));
    let other = report.conflicting.and_then(|pos| graph.get(pos));
    let is_assertion = report.kind == "Safety violation";
    if report.line.is_some() || is_assertion {
        let label = lines.next().unwrap_or("it fails here".into());
        finding.marks.push(Mark {
            role: MarkRole::Reported,
            event: None,
            line: (report.line.clone()).map(|(file, line)| Line { file, line }),
            label: match report.event {
                Some(pos) => format!("in thread {}: {label}", pos.thread),
                None => label.into(),
            },
        });
    } else if let Some(event) = event.filter(|event| !event.kind.is_block()) {
        finding.mark(
            graph,
            event,
            MarkRole::Reported,
            with_ordering(graph, event),
        );
        if !graph.tables().name(event.location).is_empty() {
            finding.message += &format!(" ({})", words::location(graph, event));
        }
    }
    finding.notes.extend(lines.map(String::from));
    if let Some(other) = other {
        mark_other(&mut finding, graph, other);
    }
    let Some(event) = event else {
        return finding;
    };
    let relations = Relations::new(graph, model);
    let mut cause = Cause {
        finding: &mut finding,
        graph,
        relations: &relations,
        event,
    };
    match (report.kind.as_str(), other) {
        _ if is_assertion => stale::explain(&mut finding, graph, &relations, event),
        ("Liveness violation", _) => blocked::mark_all(&mut finding, graph),
        ("Non-atomic race" | "Unordered writes" | "Malloc-free race", Some(other)) => {
            explain_race(&mut finding, graph, &relations, [other, event]);
        }
        ("Unordered writes", None) => cause.unordered_write(),
        ("Attempt to access non-allocated memory", _) => cause.unallocated(other),
        ("Attempt to read from uninitialized memory", None) => cause.uninitialised(),
        ("Attempt to access freed memory", _) => cause.freed(other),
        ("Double-free error", None) => drop(cause.mark_free()),
        ("Attempt to free non-allocated memory", None) => cause.mark_allocation(),
        ("Invalid unlock() operation" | "Mixed-size accesses" | "Annotation error", None) => {
            cause.last_write()
        }
        _ => {}
    }
    finding
}

fn mark_other(finding: &mut Finding, graph: Graph, other: &Event) {
    if !finding.has_mark(other.pos) {
        let label = with_ordering(graph, other);
        finding.mark(graph, other, MarkRole::Conflicting, label);
    }
}

fn ends_life(event: &Event) -> bool {
    matches!(event.kind, Kind::Free | Kind::StackFree | Kind::Retire)
}

struct Cause<'a> {
    finding: &'a mut Finding,
    graph: Graph<'a>,
    relations: &'a Relations,
    /// The event that GenMC reported.
    event: &'a Event,
}

impl<'a> Cause<'a> {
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
            let label = words::clause(self.graph, allocation);
            self.finding
                .mark(self.graph, allocation, MarkRole::Allocation, label);
        }
    }

    fn mark_free(&mut self) -> Option<&'a Event> {
        let free = self.on_object().find(|event| ends_life(event))?;
        mark_other(self.finding, self.graph, free);
        Some(free)
    }

    /// For `first`, which has to happen before `second`.
    fn must_precede(&mut self, first: &Event, second: &Event) {
        self.finding.notes.push(format!(
            "the {} {} does not happen before the {} {}",
            words::noun(first),
            first.pos,
            words::noun(second),
            second.pos
        ));
        match self.relations.chain(|pos| pos == first.pos, second.pos) {
            Some(chain) => explain_chain(self.finding, self.graph, chain),
            None => self.finding.notes.push(no_chain(first, second)),
        }
    }

    fn unallocated(&mut self, named: Option<&'a Event>) {
        if let Some(allocation) = named.or_else(|| self.allocation()) {
            mark_other(self.finding, self.graph, allocation);
            return self.must_precede(allocation, self.event);
        }
        let note = "the address is in no variable and in no allocation of this execution";
        self.finding.notes.push(note.into());
        let before = words::previous(self.graph, self.event);
        if let Some(read) = before.and_then(|before| blocked::last_read(self.graph, before)) {
            blocked::mark_read(self.finding, self.graph, read, "last ");
        }
    }

    fn uninitialised(&mut self) {
        let (graph, read) = (self.graph, self.event);
        let writes: Vec<_> = self.other_writes().map(|write| write.pos).collect();
        let is_write = |pos| writes.binary_search(&pos).is_ok();
        let chain = self.relations.chain(is_write, read.pos);
        let linked = chain.and_then(|chain| chain.first().map(|edge| edge.from));
        match (linked.or(writes.first().copied())).and_then(|pos| graph.get(pos)) {
            Some(write) => {
                mark_other(self.finding, graph, write);
                self.must_precede(write, read);
            }
            None => {
                let location = words::location(graph, read);
                let note = format!("nothing has written {location} so far in this execution");
                self.finding.notes.push(note);
                self.mark_allocation();
            }
        }
    }

    /// GenMC reports whichever of the access and the free it added last, and not always the other.
    fn freed(&mut self, other: Option<&'a Event>) {
        let Some(other) = other.or_else(|| self.mark_free()) else {
            return;
        };
        let (access, free) = match ends_life(self.event) {
            true => (other, self.event),
            false => (self.event, other),
        };
        match self.relations.chain(|pos| pos == free.pos, access.pos) {
            Some(_) => self.finding.notes.push(format!(
                "po and rf lead from the free {} to the {} {}, so the free really comes first",
                free.pos,
                words::noun(access),
                access.pos
            )),
            None => self.must_precede(access, free),
        }
    }

    /// When this warning counts as an error, GenMC names only one of the writes.
    fn unordered_write(&mut self) {
        let (relations, event) = (self.relations, self.event);
        let is_unordered = |write: &&Event| {
            !(relations.happens_before(write.pos, event.pos)
                || relations.happens_before(event.pos, write.pos)
                || write.kind.is_rmw_write() && event.kind.is_rmw_write())
        };
        if let Some(other) = self.other_writes().find(is_unordered) {
            mark_other(self.finding, self.graph, other);
            explain_race(self.finding, self.graph, relations, [other, event]);
        }
    }

    /// Shows the write that the access conflicts with: the one it reads, or else the latest.
    fn last_write(&mut self) {
        let is_latest = |write: &&Event| {
            let mut newer = self.relations.newer_writes(write.pos);
            write.link != Link::None && newer.next().is_none_or(|newer| newer == self.event.pos)
        };
        let seen = self.event.link.pos().and_then(|pos| self.graph.get(pos));
        if let Some(write) = seen.or_else(|| self.other_writes().find(is_latest)) {
            mark_other(self.finding, self.graph, write);
        }
    }
}

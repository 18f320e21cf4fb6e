//! Tells the recorder, the same that GenMC links, what the explorer does.

use crate::graph::{Access, Graph, Write};
use crate::set::{Id, Set};
use crate::thread::Machine;
use crate::trust::Choice;
use crate::verdict::Verdict;
use crate::{Ending, Explored, Test, model};
use shim::{FrameRecord, Recorder, Session};
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use trace::file::Counts;
use trace::{
    End, EventRecord, Kind, Leaf, Link, LinkKind, Ordering, Pos, Report, StepKind, ValueKind,
};

const STEPS_PER_POLL: u64 = 64;

pub struct Recording<'a> {
    test: &'a Test,
    file: &'a str,
    recorder: Recorder,
    poll: &'a mut dyn FnMut(Counts) -> ControlFlow<()>,
    /// The session's id of each location's name, and of each line and column with an access.
    names: Vec<u32>,
    sources: HashMap<(u32, u32), u32>,
    /// The recorder's graph: which events it has, and the record and place of each.
    shown: Set,
    records: Vec<(EventRecord, (u32, u32))>,
    /// The recorder wants a token for each pending revisit. They are taken last in, first out, so
    /// the number of pending ones will do.
    queued: u64,
    explored_steps: u64,
    counts: Counts,
    verdict: Verdict<'a>,
    racing_lines: HashSet<(u32, u32)>,
    reports: Vec<Report>,
    lapsed_release_line: Option<u32>,
}

const THREAD_START: EventRecord = EventRecord {
    value: 0,
    pos: Pos::new(0, 0),
    link: Pos::new(0, 0),
    location: 0,
    object: 0,
    source: 0,
    spelling: 0,
    kind: Kind::ThreadStart,
    ordering: Ordering::Acquire,
    link_kind: LinkKind::None,
    value_kind: ValueKind::None,
};

impl<'a> Recording<'a> {
    /// Records the first step, which starts every thread.
    pub fn new(
        test: &'a Test,
        file: &'a str,
        session: &Session,
        poll: &'a mut dyn FnMut(Counts) -> ControlFlow<()>,
    ) -> Self {
        let mut recorder = session.recorder(0);
        let mut sources = HashMap::new();
        recorder.extend(Pos::new(1, 0));
        for (number, thread) in (1..).zip(&test.threads) {
            let function = format!("P{}", number - 1);
            let source =
                |(line, column)| session.frame(0, FrameRecord::new(file, line, column, &function));
            recorder.put(&EventRecord {
                pos: Pos::new(number, 0),
                source: source((thread.line, 0)),
                ..THREAD_START
            });
            let accesses = thread.code.iter().filter(|at| at.op.events() > 0);
            let places = accesses.map(|at| (at.line, at.column));
            sources.extend(places.map(|place| (place, source(place))));
        }
        recorder.close_step();
        let names = test.locations.keys().map(|name| session.name(name));
        Self {
            test,
            file,
            recorder,
            poll,
            names: names.collect(),
            sources,
            shown: Set::EMPTY,
            records: vec![(THREAD_START, (0, 0)); crate::limits::MAX_EVENTS],
            queued: 0,
            explored_steps: 0,
            counts: Counts {
                steps: 1 + u64::from(session.is_recording()),
                ..Counts::default()
            },
            verdict: Verdict::new(test),
            racing_lines: HashSet::new(),
            reports: Vec::new(),
            lapsed_release_line: None,
        }
    }

    /// `early` is why the exploration did not come to its end.
    pub fn finish(self, early: Option<Ending>) -> Explored {
        Explored {
            ending: early.unwrap_or_else(|| Ending::Finished(self.verdict.to_string())),
            counts: self.counts,
            is_truncated: !self.is_on(),
            reports: self.reports,
            lapsed_release_line: self.lapsed_release_line,
        }
    }

    /// Opens the step that adds an event, which has so many other ways of being added.
    pub fn extend(&mut self, access: &Access, revisits: usize) {
        self.recorder.extend(access.pos);
        if self.is_on() {
            (0..revisits as u64).for_each(|n| self.recorder.queue_revisit(self.queued + n));
            self.queued += revisits as u64;
        }
    }

    /// Opens the step of one of those other ways.
    pub fn revisit(&mut self, graph: &Graph, access: &Access, choice: Choice) {
        let (kind, event, cause) = match choice {
            Choice::ReadFrom(write) => (StepKind::ForwardRead, access.id, write),
            Choice::WriteAfter(write) => (StepKind::ForwardWrite, access.id, write),
            Choice::Revisit { read, .. } => (StepKind::Backward, read, Some(access.id)),
            Choice::Fence => unreachable!("there is one way to add a fence"),
        };
        let pos = |id: Id| graph[id].access.pos;
        let cause = cause.map(pos).map_or(Link::Init, Link::Event);
        self.queued = self.queued.saturating_sub(1);
        self.recorder
            .take_revisit(self.queued, kind, pos(event), cause);
    }

    /// Gives the open step its graph, and closes it.
    pub fn show(&mut self, graph: &Graph) -> Result<(), Ending> {
        if self.is_on() {
            for id in (self.shown - graph.all).iter() {
                self.recorder.cut(self.records[id].0.pos);
            }
            for id in graph.all.iter() {
                self.put(graph, id);
            }
            self.shown = graph.all;
            self.recorder.close_step();
            self.counts.steps += u64::from(self.is_on());
        }
        self.explored_steps += 1;
        if self.explored_steps % STEPS_PER_POLL == 1 && (self.poll)(self.counts).is_break() {
            return Err(Ending::Stopped);
        }
        Ok(())
    }

    fn put(&mut self, graph: &Graph, id: Id) {
        let (event, access) = (&graph[id], &graph[id].access);
        let (old, old_place) = self.records[id];
        let place = (access.line, access.column);
        let mut record = EventRecord {
            pos: access.pos,
            kind: access.kind,
            ordering: event.ordering,
            source: old.source,
            ..THREAD_START
        };
        if place != old_place {
            record.source = self.sources[&place];
        }
        if let Some(location) = access.location {
            (record.location, record.object) = (self.names[location], self.names[location]);
            (record.value_kind, record.value) = (ValueKind::Signed, i64::from(event.value) as u64);
            let link: Write = if access.kind.is_read() {
                event.rf
            } else {
                graph.co_predecessor(id)
            };
            (record.link_kind, record.link) = match link {
                Some(write) => (LinkKind::Event, graph[write].access.pos),
                None => (LinkKind::Init, record.link),
            };
        }
        if record != old || !self.shown.has(id) {
            self.recorder.put(&record);
            self.records[id] = (record, place);
        }
    }

    pub fn inconsistent(&mut self) {
        self.recorder.end(End::Inconsistent);
    }

    pub fn complete(&mut self, graph: &Graph, machine: &mut Machine) {
        for (later, earlier) in model::races(graph) {
            self.race(&graph[later].access, &graph[earlier].access);
        }
        if self.lapsed_release_line.is_none() {
            let write = model::lapsed_release_sequence(graph);
            self.lapsed_release_line = write.map(|write| graph[write].access.line);
        }
        self.recorder.end(Leaf {
            witness: self.verdict.count(graph, machine),
            ..End::Complete.into()
        });
        self.counts.complete += u64::from(self.is_on());
    }

    /// Each pair of lines is reported once, at the first execution in which it races.
    fn race(&mut self, later: &Access, earlier: &Access) {
        self.verdict.is_undefined = true;
        let (first, second) = (later.line.min(earlier.line), later.line.max(earlier.line));
        if self.racing_lines.insert((first, second)) {
            let location = later
                .location
                .and_then(|at| self.test.locations.get_index(at));
            let name = location.map_or("", |(name, _)| name);
            self.report(Report {
                kind: "Non-atomic race".into(),
                message: format!("lines {first} and {second} access {name} in no order"),
                event: Some(later.pos),
                conflicting: Some(earlier.pos),
                ..Report::default()
            });
        }
    }

    pub fn division_by_zero(&mut self, last: Pos, line: u32) -> Ending {
        self.report(Report {
            is_error: true,
            kind: "Division by zero".into(),
            message: format!("P{} divides by zero on line {line}", last.thread - 1),
            event: Some(last),
            conflicting: None,
            line: Some((self.file.into(), line)),
        });
        Ending::Failed
    }

    fn report(&mut self, report: Report) {
        self.recorder.report(report.clone());
        self.reports.push(report);
    }

    fn is_on(&self) -> bool {
        self.recorder.session().is_recording()
    }
}

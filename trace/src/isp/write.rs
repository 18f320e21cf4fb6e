//! Writes interleavings as ISP's log.

use super::line::{BARRIER_HEADING, MISMATCH_HEADING};
use super::words::{ASSERTION, IRRELEVANT_BARRIER, LEAKS, MISMATCH};
use crate::{End, Event, Graph, Operation, OperationRole, Pos, Report, Run, TieKind, printable};
use rustc_hash::FxHashMap;
use std::io::{self, Write};

pub struct LogWriter<W> {
    out: W,
    /// The run was made with `-f`, which lists the edges across ranks.
    lists_edges_across: bool,
    interleavings: u64,
    issued: u64,
    /// The log repeats all mismatches so far after each interleaving.
    mismatches: String,
}

impl<W: Write> LogWriter<W> {
    /// `threads` stands in for the number of ranks if the run's arguments lack it.
    pub fn new(mut out: W, run: &Run, threads: u32) -> io::Result<Self> {
        let arguments = &run.header.arguments;
        let stated = arguments.iter().skip_while(|flag| *flag != "-n").nth(1);
        let ranks = stated.and_then(|ranks| ranks.parse().ok());
        writeln!(out, "{}", ranks.unwrap_or(threads))?;
        Ok(Self {
            out,
            lists_edges_across: arguments.iter().any(|flag| flag == "-f"),
            interleavings: 0,
            issued: 0,
            mismatches: String::new(),
        })
    }

    /// Takes the leaves in order. Each report comes with the function that it arose in, if known.
    pub fn leaf(
        &mut self,
        graph: Graph,
        end: Option<End>,
        reports: &[(&Report, &str)],
    ) -> io::Result<()> {
        self.interleavings += 1;
        let number = self.interleavings;
        self.calls(graph, reports)?;
        let of_kind = |kind| {
            reports
                .iter()
                .filter(move |(report, _)| report.kind == kind)
        };
        for (report, _) in of_kind(MISMATCH) {
            self.mismatches += &listed(graph, report, report.conflicting);
        }
        if let Some((report, function)) = of_kind(ASSERTION).next() {
            let rank = report.event.map_or(0, |pos| pos.thread);
            let (message, function) = (sized(&report.message), sized(function));
            return writeln!(
                self.out,
                "{number} {rank} ASSERT Message: {message} Function: {function} {}",
                file_of(report)
            );
        }
        if !self.mismatches.is_empty() {
            write!(self.out, "{MISMATCH_HEADING}\n{}", self.mismatches)?;
        }
        if end == Some(End::Blocked) {
            writeln!(self.out, "{number} DEADLOCK")?;
        }
        let mut barriers = of_kind(IRRELEVANT_BARRIER).peekable();
        if barriers.peek().is_some() {
            writeln!(self.out, "{BARRIER_HEADING}")?;
            let groups = groups_by_first(graph);
            for (report, _) in barriers {
                let members = report.event.and_then(|first| groups.get(&first));
                let others = members.into_iter().flatten().skip(1).copied();
                write!(self.out, "{}", listed(graph, report, others))?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn calls(&mut self, graph: Graph, reports: &[(&Report, &str)]) -> io::Result<()> {
        let (number, tables) = (self.interleavings, graph.tables());
        let (successors, groups) = (successors(graph), groups_by_first(graph));
        let later = |pos| successors.get(&pos).into_iter().flatten();
        let mut issued = 0;
        for (event, operation) in graph.operations() {
            let Pos { thread, index } = event.pos;
            write!(self.out, "{number} {thread} {index} {} ", operation.seen)?;
            match operation.issued {
                Some(place) => write!(self.out, "{} ", self.issued + u64::from(place))?,
                None => write!(self.out, "-1 ")?,
            }
            issued += u64::from(operation.issued.is_some());
            for text in [event.spelling, operation.arguments].map(|name| tables.name(name)) {
                if !text.is_empty() {
                    write!(self.out, "{} ", printable(text))?;
                }
            }
            write!(self.out, "{{ ")?;
            later(event.pos).try_for_each(|index| write!(self.out, "{index} "))?;
            write!(self.out, "}} {{ ")?;
            let partner = partner(event, operation);
            if self.lists_edges_across && operation.issued.is_some() {
                let members = operation.group().and_then(|first| groups.get(&first));
                let others = members.into_iter().flatten().copied().chain(partner);
                let is_probe = operation.role == OperationRole::Probe;
                for other in others.filter(|other| other.thread != thread && !is_probe) {
                    let rank = other.thread;
                    later(other).try_for_each(|index| write!(self.out, "[ {rank} {index} ] "))?;
                }
            }
            match partner {
                Some(other) => write!(self.out, "}} Match: {} {}", other.thread, other.index)?,
                None => write!(self.out, "}} Match: -1 -1")?,
            }
            let path = sized(tables.name(event.source.file));
            writeln!(self.out, " File: {path} {}", event.source.line)?;
            if graph.get(Pos::new(thread, index + 1)).is_none() {
                self.leaks(thread, reports)?;
            }
        }
        self.issued += issued;
        Ok(())
    }

    fn leaks(&mut self, rank: u32, reports: &[(&Report, &str)]) -> io::Result<()> {
        for (report, _) in reports {
            if let Some(object) = report.leaked_object()
                && report.event.is_some_and(|pos| pos.thread == rank)
            {
                let known = LEAKS.iter().find(|(_, kind)| *kind == report.kind);
                writeln!(
                    self.out,
                    "{} {rank} Leak {} {{ }} {{ }} Match: -1 -1 {}",
                    self.interleavings,
                    printable(known.map_or(object, |(name, _)| name)),
                    file_of(report)
                )?;
            }
        }
        Ok(())
    }
}

fn partner(event: &Event, operation: &Operation) -> Option<Pos> {
    event.link.pos().or(operation.tied(TieKind::Match).next())
}

/// For each call, the indices of the calls of its rank that ISP orders directly after it.
fn successors(graph: Graph) -> FxHashMap<Pos, Vec<u32>> {
    let mut successors = FxHashMap::<Pos, Vec<u32>>::default();
    for (event, operation) in graph.operations() {
        for before in (operation.tied(TieKind::After)).chain(operation.tied(TieKind::Overtakes)) {
            successors.entry(before).or_default().push(event.pos.index);
        }
    }
    successors
}

fn groups_by_first(graph: Graph) -> FxHashMap<Pos, Vec<Pos>> {
    let groups = graph.groups().into_iter();
    groups.map(|members| (members[0], members)).collect()
}

/// A text after its length.
fn sized(text: &str) -> String {
    let text = printable(text);
    format!("{} {text}", text.len())
}

fn file_of(report: &Report) -> String {
    let (path, line) = report.line.clone().unwrap_or_default();
    format!("File: {} {line}", sized(&path))
}

/// The lines below a heading for a report: its own place, and then those of the other calls.
fn listed(graph: Graph, report: &Report, others: impl IntoIterator<Item = Pos>) -> String {
    let own = report
        .line
        .iter()
        .map(|(path, line)| (path.as_str(), *line));
    let others = others.into_iter().filter_map(|pos| graph.get(pos));
    let others = others.map(|call| (graph.tables().name(call.source.file), call.source.line));
    let line = |(path, line)| format!("{} {line}\n", printable(path));
    own.chain(others).map(line).collect()
}

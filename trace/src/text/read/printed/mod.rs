//! Reads what an unpatched GenMC prints. docs/unpatched-genmc.md describes it.
//!
//! Graphs go to standard error, and reports and totals to standard output, which is buffered. So
//! the order of the two says little, and they are matched up only at the end.

mod assemble;
mod graph;
mod locations;
mod remarks;
mod report;
mod samples;

use super::parse;
use crate::file::Counts;
use crate::{End, Error, EventId, Kind, Leaf, Tables, Trace, Warning};
use graph::GraphReader;
use remarks::Remarks;
use report::PrintedReport;

/// A graph that was printed at the end of its execution.
struct Execution {
    events: Vec<EventId>,
    leaf: Leaf,
    /// It meets an optional block, so GenMC may take it off the blocked total.
    has_optional: bool,
    /// A thread blocks right after one.
    skips_optional: bool,
}

/// Takes GenMC's output line by line, from either stream or both.
#[derive(Default)]
pub struct PrintedReader {
    /// Also holds the events of graphs that turn out to be samples.
    tables: Tables,
    graph: GraphReader,
    executions: Vec<Execution>,
    counts: Counts,
    reports: Vec<PrintedReport>,
    remarks: Remarks,
    /// Whether the open graph is that of the last report.
    in_report: bool,
    has_graphs: bool,
    last_graph_line: u64,
    last_other_line: u64,
    /// A blank line followed the latest line of the open graph.
    is_terminated: bool,
    /// A bad line, which is only a cut if nothing follows it.
    fault: Option<Error>,
    program: Option<String>,
    max_executions: Option<u64>,
}

impl PrintedReader {
    /// For the output on a known program, which GenMC's source lines do not name.
    pub fn for_program(path: &str) -> Self {
        Self {
            program: Some(path.into()),
            ..Self::default()
        }
    }

    /// Executions past this number are counted, but not kept.
    pub fn keeping_at_most(mut self, executions: u64) -> Self {
        self.max_executions = Some(executions);
        self
    }

    pub fn has_graphs(&self) -> bool {
        self.has_graphs
    }

    pub fn is_genmc_output(&self) -> bool {
        self.has_graphs || self.remarks.has_standard_output
    }

    /// The executions so far, estimation's samples included.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Takes the line with this number; blank ones may be skipped. Returns `None` for a line of a
    /// graph, and otherwise the line less any beginning of a graph.
    pub fn line<'a>(&mut self, number: u64, line: &'a str) -> Result<Option<&'a str>, Error> {
        let text = line.trim();
        if text.is_empty() {
            let ends_graph = self.graph.is_open() && number == self.last_graph_line + 1;
            return Ok((!ends_graph).then_some(line));
        }
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        self.skip_to(number);
        if let Some((printed_by_program, function)) = graph::main_header(text) {
            self.close_graph(false)?;
            self.in_report = self.reports.last().is_some_and(PrintedReport::awaits_graph);
            self.graph.open(&mut self.tables, number, function);
            self.has_graphs = true;
            self.mark_graph_line(number);
            return Ok(Some(printed_by_program).filter(|text| !text.is_empty()));
        }
        if self.graph.claims(text) {
            let added = self.graph.add_line(&mut self.tables, text, self.in_report);
            self.fault = added.err().map(|reason| garbled(number, &reason));
            self.mark_graph_line(number);
            return Ok(None);
        }
        let in_mid_graph = self.graph.is_open() && !self.is_terminated && !self.in_report;
        if parse::labelled(text).is_some() || in_mid_graph && graph::holds_event(text) {
            return Err(garbled(
                number,
                "the event on this line belongs to no graph",
            ));
        }
        self.other_line(number, text)?;
        Ok(Some(line))
    }

    /// `lines` is the number of line breaks in the text.
    pub fn finish(mut self, lines: u64) -> Result<Trace, Error> {
        self.skip_to(lines + 1);
        let cut = self.close_graph(true)?;
        assemble::trace(self, cut)
    }

    /// Moves on to the line with this number, past any blank ones.
    fn skip_to(&mut self, number: u64) {
        if self.last_other_line < self.last_graph_line {
            self.is_terminated = number > self.last_graph_line + 1;
        }
    }

    fn mark_graph_line(&mut self, number: u64) {
        self.last_graph_line = number;
        if let Some(report) = self.reports.last_mut().filter(|_| self.in_report) {
            // What came in mid-graph was the rest of a label.
            report.report.message.clear();
        }
    }

    fn other_line(&mut self, number: u64, text: &str) -> Result<(), Error> {
        self.last_other_line = number;
        // Newer releases end a message without a line break.
        let heading = report::heading(text);
        let stage = remarks::stage(text);
        let own_words = heading.as_ref().map(|(at, _)| *at).or(stage);
        if let Some(report) = self.reports.last_mut() {
            report.add_line(&text[..own_words.unwrap_or(text.len())]);
        }
        if own_words.is_some() {
            if self.in_report || stage.is_some() && self.is_terminated {
                self.close_graph(false)?;
            }
            if let Some(report) = self.reports.last_mut() {
                report.is_over = true;
            }
            self.reports.extend(heading.map(|(_, report)| report));
        }
        let graphs = self.executions.len() + usize::from(self.graph.is_open() && !self.in_report);
        self.remarks
            .add_line(text, graphs)
            .map_err(|reason| Error::Line {
                line: number,
                reason,
            })
    }

    /// A broken graph is a cut if it is the last, and an error otherwise.
    fn close_graph(&mut self, is_last: bool) -> Result<Option<Warning>, Error> {
        let in_report = std::mem::take(&mut self.in_report);
        let report = self.reports.last_mut().filter(|_| in_report);
        let named = report.as_ref().map(|report| &report.report);
        let Some(graph) = self.graph.close(&mut self.tables, named) else {
            return Ok(None);
        };
        let is_followed = self.is_terminated
            || (!is_last || in_report) && self.last_other_line > self.last_graph_line;
        let is_whole = self.fault.take().is_none()
            && graph.is_closed
            && (is_followed || (in_report || !graph.leaf.halted) && graph.has_all_coherence);
        if !is_whole && is_last {
            return Ok(Some(Warning::CutBlock { line: graph.line }));
        } else if !is_whole {
            return Err(garbled(graph.line, "a part of this graph is missing"));
        }
        self.remarks.has_unnamed_locations |= graph.has_unnamed_locations;
        if let Some(report) = report {
            report.events = Some(graph.events);
            return Ok(None);
        }
        self.counts.steps += 1;
        match graph.leaf.end {
            End::Blocked => self.counts.blocked += 1,
            _ => self.counts.complete += 1,
        }
        if self
            .max_executions
            .is_some_and(|max| self.counts.steps > max)
        {
            return Ok(None);
        }
        let events = graph.events.iter();
        self.executions.push(Execution {
            events: events
                .map(|&event| self.tables.intern_event(event))
                .collect(),
            leaf: graph.leaf,
            has_optional: graph.events.iter().any(|at| at.kind == Kind::Optional),
            skips_optional: (graph.events.windows(2))
                .any(|pair| pair[0].kind == Kind::Optional && pair[1].kind.is_block()),
        });
        Ok(None)
    }
}

fn garbled(line: u64, reason: &str) -> Error {
    Error::Line {
        line,
        reason: format!(
            "{reason}. If GenMC ran with -nthreads, its workers have printed their graphs into \
             each other; run it without that flag"
        ),
    }
}

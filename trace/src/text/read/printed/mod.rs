//! Reads what an unpatched GenMC prints. docs/unpatched-genmc.md describes it.
//!
//! Graphs go to standard error, and reports and totals to standard output, which is buffered. So
//! the order of the two says little, and they are matched up only at the end.

mod assemble;
mod attach;
mod errors;
mod graph;
mod label;
mod locations;
mod remarks;
mod report;
mod samples;
mod threads;

use super::parse;
use crate::file::Counts;
use crate::text::BLOCK_START;
use crate::{End, Error, EventId, Kind, Leaf, Report, Tables, Trace, Warning};
use graph::GraphReader;
use remarks::Remarks;
use report::PrintedReport;

/// A graph that was printed at the end of its execution.
struct Execution {
    events: Vec<EventId>,
    leaf: Leaf,
    /// It has an `OPTIONAL` event. If it is blocked, GenMC may leave it out of the blocked total.
    has_optional: bool,
    /// A thread blocks right after such an event.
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
    /// A bad line of an execution. If it turns out to be the last line, the text was cut there.
    fault: Option<Error>,
    /// The first event that came before any graph had begun.
    stray_event_line: Option<u64>,
    /// What had to be left out so far.
    warnings: Vec<Warning>,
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

    /// For a caller that knows from GenMC's status that it found an error. With `-v0` it prints none.
    pub fn expect_error(&mut self) {
        self.remarks.verdict = Some(remarks::Verdict::Failed);
    }

    pub fn has_graphs(&self) -> bool {
        self.has_graphs
    }

    pub fn is_genmc_output(&self) -> bool {
        let has_reports = self.reports.iter().any(PrintedReport::is_genmcs);
        self.has_graphs || has_reports || self.remarks.is_from_genmc()
    }

    pub(super) fn has_executions(&self) -> bool {
        self.counts.steps > 0 || self.graph.is_open() && !self.in_report
    }

    /// For a text that holds nothing better than the end of a graph.
    pub(super) fn refuse_stray_events(&self) -> Result<(), Error> {
        let Some(line) = self.stray_event_line else {
            return Ok(());
        };
        let reason = format!(
            "the text begins in the middle of a graph: expected `{BLOCK_START}` or \
             `<-1, 0> main:` before this line"
        );
        Err(Error::Line { line, reason })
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
        self.skip_to(number);
        let is_adjacent = number == self.last_graph_line + 1;
        let (header, is_claimed) = (
            parse::main_header(text),
            self.graph.claims(text, is_adjacent),
        );
        if header.is_none() && !is_claimed && (parse::is_fence(text) || is_prompt(text)) {
            self.close_graph(true)?;
            self.end_report();
            return Ok(Some(line));
        }
        if let Some(fault) = self.fault.take() {
            return Err(fault);
        }
        if let Some((printed_by_program, function)) = header {
            self.close_graph(false)?;
            self.in_report = self.reports.last().is_some_and(PrintedReport::awaits_graph);
            self.graph.open(&mut self.tables, number, function);
            self.has_graphs = true;
            self.mark_graph_line(number);
            return Ok(Some(printed_by_program).filter(|text| !text.is_empty()));
        }
        if is_claimed {
            self.graph_line(number, text);
            return Ok(None);
        }
        let in_mid_graph = self.graph.is_open() && !self.is_terminated && !self.in_report;
        if in_mid_graph && parse::first_event(text).is_some() {
            return Err(bad_line(number, "an event begins in mid-line", true));
        } else if parse::labelled(text).is_some() {
            self.stray_event_line.get_or_insert(number);
        } else {
            self.other_line(number, text)?;
        }
        Ok(Some(line))
    }

    /// `lines` is the number of line breaks in the text.
    pub fn finish(mut self, lines: u64) -> Result<Trace, Error> {
        self.end_text(lines)?;
        assemble::trace(self)
    }

    /// The error alone, for what GenMC printed around a text log.
    pub(super) fn into_error(mut self, lines: u64) -> Result<Option<Report>, Error> {
        self.end_text(lines)?;
        let mut reports = self.reports.into_iter().map(|printed| printed.report);
        Ok(reports.find(|report| report.is_error))
    }

    fn end_text(&mut self, lines: u64) -> Result<(), Error> {
        self.skip_to(lines + 1);
        // A message follows a blank line, so an unfinished line that does not was the graph's.
        let last = self.last_other_line;
        if self.in_report && last > lines && last == self.last_graph_line + 1 {
            self.graph.skip_line();
            self.mark_graph_line(last);
        }
        self.close_graph(true)?;
        errors::settle(&mut self.reports, &self.remarks);
        Ok(())
    }

    /// Moves on to the line with this number, past any blank ones.
    fn skip_to(&mut self, number: u64) {
        if self.last_other_line < self.last_graph_line {
            self.is_terminated = number > self.last_graph_line + 1;
        }
    }

    fn graph_line(&mut self, number: u64, text: &str) {
        if let Err(reason) = self.graph.add_line(&mut self.tables, text, self.in_report) {
            if self.in_report {
                // The rest of a report is worth more than a refusal.
                if !self.graph.has_gap() {
                    let note = format!("line {number} is left out: {reason}");
                    self.warnings.push(Warning::Note(note));
                }
                self.graph.skip_line();
            } else {
                let is_fused = parse::first_event(&text[text.ceil_char_boundary(1)..]).is_some();
                let is_interleaved = reason.starts_with(graph::OUT_OF_ORDER)
                    || is_fused && parse::labelled(text).is_some();
                self.fault = Some(bad_line(number, &reason, is_interleaved));
            }
        }
        self.mark_graph_line(number);
    }

    fn mark_graph_line(&mut self, number: u64) {
        self.last_graph_line = number;
        if let Some(report) = self.reports.last_mut().filter(|_| self.in_report) {
            // The graph goes on, so what seemed to be the message was a label with a line break.
            report.report.message.clear();
        }
    }

    fn end_report(&mut self) {
        if let Some(report) = self.reports.last_mut() {
            report.is_over = true;
        }
    }

    fn other_line(&mut self, number: u64, text: &str) -> Result<(), Error> {
        self.last_other_line = number;
        let heading = report::heading(text);
        let closing = remarks::closing_words(text);
        let announces = report::announces_graph(text);
        // Newer releases end a message without a line break, so GenMC's next words may follow it.
        let next_words = (heading.as_ref().map(|(at, _)| *at))
            .or(closing)
            .or(announces.then_some(0));
        if let Some(report) = self.reports.last_mut() {
            report.add_line(&text[..next_words.unwrap_or(text.len())]);
        }
        if next_words.is_some() {
            if self.in_report || closing.is_some() && self.is_terminated {
                self.close_graph(false)?;
            }
            self.end_report();
            self.reports.extend(heading.map(|(_, report)| report));
        }
        if announces {
            let headed = self.reports.pop_if(|report| !report.is_announced);
            let mut report = headed.unwrap_or_default();
            report.announce(text);
            self.reports.push(report);
        }
        let graphs = self.executions.len() + usize::from(self.graph.is_open() && !self.in_report);
        (self.remarks.add_line(text, graphs)).map_err(|reason| bad_line(number, &reason, false))
    }

    /// An execution that lacks a part is left out if it is the last or was abridged on purpose, and
    /// is an error otherwise. A report keeps what there is of its graph.
    fn close_graph(&mut self, is_last: bool) -> Result<(), Error> {
        let in_report = std::mem::take(&mut self.in_report);
        let is_followed = self.is_terminated
            || (!is_last || in_report) && self.last_other_line > self.last_graph_line;
        let report = self.reports.last_mut().filter(|_| in_report);
        let named = report.as_ref().map(|report| &report.report);
        let Some(mut graph) = self.graph.close(&mut self.tables, named, is_followed) else {
            return Ok(());
        };
        let is_whole = self.fault.take().is_none()
            && graph.is_closed
            && (is_followed || (in_report || !graph.leaf.halted) && !graph.may_lack_coherence);
        let line = graph.line;
        if !is_whole && in_report {
            graph.mark_incomplete(&mut self.tables);
            self.warnings.push(Warning::Note(format!(
                "line {line}: this report's graph is cut short or abridged; `...` stands for what \
                 it lacks"
            )));
        } else if graph.is_abridged {
            let note = format!("line {line}: this graph is abridged with `...`, and is left out");
            self.warnings.push(Warning::Note(note));
            return Ok(());
        } else if !is_whole && is_last {
            self.warnings.push(Warning::CutBlock { line });
            return Ok(());
        } else if !is_whole {
            return Err(bad_line(
                line,
                "a part of this graph is missing",
                !is_followed,
            ));
        }
        self.remarks.has_unnamed_locations |= graph.has_unnamed_locations;
        if let Some(report) = report {
            report.events = Some(graph.events);
            return Ok(());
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
            return Ok(());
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
        Ok(())
    }
}

/// Whether the line begins like a shell's prompt: `$`, `user@host:~$` and so on.
fn is_prompt(line: &str) -> bool {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    first_word.contains('@') || first_word.ends_with(['$', '❯', '➜'])
}

fn bad_line(line: u64, reason: &str, is_interleaved: bool) -> Error {
    let mut reason = reason.to_owned();
    if is_interleaved {
        reason += ". Two graphs seem to be printed into each other, as GenMC's workers do with \
                   -nthreads; run it without that flag";
    }
    Error::Line { line, reason }
}

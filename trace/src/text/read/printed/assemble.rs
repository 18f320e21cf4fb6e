//! Turns the executions and reports into a flat trace.

use super::graph::index_of;
use super::report::PrintedReport;
use super::{Execution, PrintedReader, samples};
use crate::{
    Change, Delta, Error, Event, EventId, Link, Name, Origin, Pos, Report, Run, RunEnd, StepId,
    StepKind, StopReason, Tables, Trace, TreeBuilder, Warning,
};
use rustc_hash::FxHashMap;
use std::path::Path;

/// What source lines call the checked program's file where nothing names it.
const UNNAMED_PROGRAM: &str = "program";

pub fn trace(reader: PrintedReader, cut: Option<Warning>) -> Result<Trace, Error> {
    let PrintedReader {
        mut tables,
        mut executions,
        mut reports,
        remarks,
        program,
        has_graphs,
        ..
    } = reader;
    if !has_graphs && (remarks.complete, remarks.blocked) != (Some(0), 0) {
        return Err(Error::Content(
            "this output of GenMC has no graph; if its run went well, repeat it with \
             -print-exec-graphs and -print-blocked-execs, and keep standard error too (2>&1)"
                .into(),
        ));
    }
    let mut notes =
        vec!["GenMC's printed output is a flat list of executions, with no tree".into()];
    match samples::leave_out(&mut executions, &remarks) {
        Some(note) => notes.push(note),
        None => samples::mark_superseded(&mut executions, &remarks),
    }
    notes.extend(samples::disagreements(&executions, &remarks));
    reports.retain(|report| report.events.is_some());
    let lacks_reports = !remarks.has_standard_output && reports.is_empty();
    let has_error = reports.iter().any(|at| at.report.is_error);
    let conditional_notes = [
        (
            !has_error && executions.iter().any(|at| at.leaf.halted),
            "an execution stops midway, as after an error, but the text has no error report",
        ),
        (
            lacks_reports,
            "GenMC's standard output is not in the text, so its errors, warnings and totals are \
             unknown",
        ),
        (
            remarks.has_unnamed_locations,
            "locations that GenMC's names do not tell apart are named after their first access, \
             as in `unnamed@1:2`",
        ),
        (
            remarks.is_random,
            "these are random executions, not all of them",
        ),
    ];
    let holding = conditional_notes.into_iter().filter(|(holds, _)| *holds);
    notes.extend(holding.map(|(_, note)| note.into()));

    let program = program.or_else(|| traced_program(&tables, &reports));
    let (mut attached, mut apart) = (Vec::new(), Vec::new());
    for PrintedReport { report, events, .. } in reports {
        let mut events = events.unwrap_or_default();
        name_program(&mut tables, &mut events, program.as_deref());
        match attach(&mut tables, &mut executions, &report, &events) {
            Some(index) => attached.push((StepId(index as u32 + 1), report)),
            None => apart.push((events, report)),
        }
    }
    let mut list = List::default();
    for execution in executions {
        let step = list.push(&tables, &execution.events)?;
        // Only an error explains a graph that stops midway, and without its report no end is known.
        if has_error || !execution.leaf.halted {
            list.builder.set_leaf(step, execution.leaf);
        }
    }
    for (events, report) in apart {
        let events: Vec<_> = events.iter().map(|&at| tables.intern_event(at)).collect();
        attached.push((list.push(&tables, &events)?, report));
    }
    for (step, report) in attached {
        list.builder.report(step, report);
    }

    let mut run = Run::from_origin(Origin::Printed);
    run.header.tool = "GenMC".into();
    run.header.program = program.unwrap_or_default();
    (run.header.version, run.header.model) = (remarks.version, remarks.model);
    run.sample = remarks.estimation_failed;
    if remarks.has_standard_output && !remarks.is_finished {
        run.end = Some(RunEnd {
            reason: StopReason::Unknown.into(),
            code: 0,
        });
    }
    let mut trace = Trace::new(list.builder.finish()?, run);
    trace.warnings = notes.into_iter().map(Warning::Note).chain(cut).collect();
    Ok(trace)
}

#[derive(Default)]
struct List {
    builder: TreeBuilder,
    imported: FxHashMap<EventId, EventId>,
}

impl List {
    fn push(&mut self, tables: &Tables, events: &[EventId]) -> Result<StepId, Error> {
        let own = &mut self.builder.tables;
        let import = |&id| {
            let imported = self.imported.entry(id);
            Change::Put(*imported.or_insert_with(|| own.import_event(tables, id)))
        };
        let delta = Delta {
            changes: events.iter().map(import).collect(),
            ..Delta::new(StepKind::Whole, Pos::new(0, 0))
        };
        let delta = self.builder.tables.intern_delta(&delta);
        self.builder.push(StepId::ROOT, delta)
    }
}

/// The file that an error trace gives for a line that a graph prints as `L.12`.
fn traced_program(tables: &Tables, reports: &[PrintedReport]) -> Option<String> {
    reports.iter().find_map(|report| {
        let sources = report.events.iter().flatten().map(|event| event.source);
        let (own, others): (Vec<_>, Vec<_>) = sources.partition(|at| at.file == Name::EMPTY);
        let is_program = |(file, line): &&(String, u32)| {
            own.iter().any(|source| source.line == *line)
                && others.iter().all(|source| tables.name(source.file) != file)
        };
        Some(report.traced.iter().find(is_program)?.0.clone())
    })
}

fn name_program(tables: &mut Tables, events: &mut [Event], program: Option<&str>) {
    let program = program.unwrap_or(UNNAMED_PROGRAM);
    let printed = Path::new(program).file_name().unwrap_or_default();
    for source in events.iter_mut().map(|event| &mut event.source) {
        if source.is_known() && (source.file == Name::EMPTY || printed == tables.name(source.file))
        {
            source.file = tables.intern_name(program);
        }
    }
}

/// Finds the execution that a report's graph is a part of, and gives it the report's source lines.
fn attach(
    tables: &mut Tables,
    executions: &mut [Execution],
    report: &Report,
    events: &[Event],
) -> Option<usize> {
    let extends = |execution: &Execution| extends(tables, execution, events);
    // A warning is given the first time that it applies; an error ends the run.
    let index = match report.is_error {
        true => executions.iter().rposition(extends),
        false => executions.iter().position(extends),
    }?;
    let is_same_graph = report.is_error && executions[index].events.len() == events.len();
    for id in &mut executions[index].events {
        let mut event = *tables.event(*id);
        let Some(reported) = index_of(events, event.pos).map(|at| events[at]) else {
            continue;
        };
        // Other executions have no lines, and one with a mere warning must compare with them.
        let is_named = [report.event, report.conflicting].contains(&Some(event.pos));
        if is_same_graph {
            event = reported;
        } else if reported.kind == event.kind && (report.is_error || is_named) {
            event.source = reported.source;
        }
        *id = tables.intern_event(event);
    }
    Some(index)
}

fn extends(tables: &Tables, execution: &Execution, events: &[Event]) -> bool {
    let mut own = execution.events.iter().map(|&id| tables.event(id));
    let mut accesses = events.iter().filter(|event| !event.kind.is_bookkeeping());
    accesses.all(|reported| {
        let is_unread = reported.kind.is_read() && reported.link == Link::None;
        own.find(|event| event.pos >= reported.pos)
            .is_some_and(|event| {
                (event.pos, event.kind) == (reported.pos, reported.kind)
                    && (is_unread || (event.value, event.rf()) == (reported.value, reported.rf()))
            })
    })
}

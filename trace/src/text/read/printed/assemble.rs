//! Turns the executions and reports into a flat trace.

use super::attach::attach;
use super::graph::{gap, index_of};
use super::remarks::Remarks;
use super::report::PrintedReport;
use super::{PrintedReader, samples};
use crate::{
    Change, Delta, End, Error, Event, EventId, Name, Origin, Pos, Report, Run, RunEnd, StepId,
    StepKind, StopReason, Tables, Trace, TreeBuilder, Warning,
};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A total in the text makes at most this many steps.
const MAX_UNPRINTED: u64 = 1 << 20;
/// What source lines call the checked program's file where nothing names it.
const UNNAMED_PROGRAM: &str = "program";

pub fn trace(reader: PrintedReader) -> Result<Trace, Error> {
    let has_error = reader.reports.iter().any(|at| at.report.is_error);
    if !reader.has_graphs && !has_error && reader.remarks.complete != Some(0) {
        reader.refuse_stray_events()?;
        return Err(Error::Content(why_no_graph(&reader.remarks)));
    }
    let PrintedReader {
        mut tables,
        mut executions,
        reports,
        remarks,
        program,
        stray_event_line,
        mut warnings,
        ..
    } = reader;
    if remarks.is_finished && !has_error {
        // No error stopped these, so a thread waits; older releases print no label for that.
        let waiting = executions.iter_mut().filter(|at| at.leaf.halted);
        waiting.for_each(|execution| execution.leaf = End::Blocked.into());
    }
    let mut notes =
        vec!["GenMC's printed output is a flat list of executions, with no tree".into()];
    match samples::leave_out(&mut executions, &remarks) {
        Some(note) => notes.push(note),
        None => samples::mark_superseded(&mut executions, &remarks),
    }
    notes.extend(samples::disagreements(&executions, &remarks));
    let stray = |line| format!("line {line}: events that belong to no graph are left out");
    notes.extend(stray_event_line.map(stray));
    let last_words = remarks.last_words.as_ref().filter(|_| !remarks.is_finished);
    notes
        .extend(last_words.map(|words| format!("the run seems to have stopped at `{words:.300}`")));
    let lacks_reports = !remarks.has_standard_output && reports.is_empty();
    let stops_midway = !has_error && executions.iter().any(|at| at.leaf.halted);
    let printed_complete = samples::count(&executions, End::Complete);
    let stop_reason = if has_error {
        StopReason::Finished
    } else if remarks.complete.is_some_and(|all| printed_complete < all) {
        StopReason::Salvaged
    } else if stops_midway || remarks.is_from_genmc() && !remarks.is_finished {
        StopReason::Unknown
    } else {
        StopReason::Finished
    };
    // That every execution blocks is an answer even without their graphs.
    let unprinted = match (has_error, remarks.complete, executions.len()) {
        (false, Some(0), 0) => remarks.blocked.min(MAX_UNPRINTED),
        _ => 0,
    };
    let conditional_notes = [
        (
            stops_midway,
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
    ];
    let holding = conditional_notes.into_iter().filter(|(holds, _)| *holds);
    notes.extend(holding.map(|(_, note)| note.into()));

    let sampling = samples::sampling(&tables, &executions, &reports, &remarks);
    let program = program.or_else(|| traced_program(&tables, &reports));
    let unknown_graph = gap(&mut tables, Pos::new(0, 1));
    let (mut attached, mut apart) = (Vec::new(), Vec::new());
    for PrintedReport {
        mut report, events, ..
    } in reports
    {
        let has_graph = events.is_some();
        let mut events = events.unwrap_or_else(|| vec![unknown_graph]);
        name_program(&mut tables, &mut events, program.as_deref());
        report.line = line_of_assertion(&tables, &report, &events);
        let execution = match has_graph {
            true => attach(&mut tables, &mut executions, &report, &events),
            false => executions.iter().rposition(|at| at.leaf.halted),
        };
        match execution {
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
    let unknown_graph = [tables.intern_event(unknown_graph)];
    for _ in 0..unprinted {
        let step = list.push(&tables, &unknown_graph)?;
        list.builder.set_leaf(step, End::Blocked);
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
    run.sample = sampling.is_some();
    // The text shows that GenMC had these flags, and they tell the kinds of sample apart.
    let flags = sampling.iter().flat_map(|sampling| sampling.flags());
    run.header.arguments = flags.map(|&flag| flag.into()).collect();
    let is_cut =
        stop_reason == StopReason::Finished && !has_error && warnings.iter().any(Warning::is_loss);
    run.end = (!is_cut).then_some(RunEnd {
        reason: stop_reason.into(),
        code: 0,
    });
    let mut trace = Trace::new(list.builder.finish()?, run);
    warnings.splice(..0, notes.into_iter().map(Warning::Note));
    trace.warnings = warnings;
    Ok(trace)
}

fn why_no_graph(remarks: &Remarks) -> String {
    match &remarks.last_words {
        Some(words) if !remarks.is_finished => {
            format!("GenMC stopped before it printed a graph, at `{words:.300}`")
        }
        _ if !remarks.is_finished => {
            "this output of GenMC ends before its verdict, and has no graph".into()
        }
        _ if remarks.only_estimates => {
            "GenMC only estimated the size of this run (-mode=estimate): it verified nothing, and \
             printed no graph"
                .into()
        }
        _ if remarks.is_random => {
            "GenMC only sampled random executions (-mode=random), found no error in them and \
             printed none; to see them, add -print-exec-graphs and -print-blocked-execs"
                .into()
        }
        _ => "this output of GenMC has no error and no graph; to see its executions, repeat the \
              run with -print-exec-graphs and -print-blocked-execs, and keep standard error too \
              (2>&1)"
            .into(),
    }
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

/// Newer releases give a failed assertion an event of its own.
fn line_of_assertion(tables: &Tables, report: &Report, events: &[Event]) -> Option<(String, u32)> {
    let Event {
        spelling, source, ..
    } = events[index_of(events, report.event?)?];
    let is_known = tables.name(spelling) == "ERROR" && source.is_known();
    is_known.then(|| (tables.name(source.file).into(), source.line))
}

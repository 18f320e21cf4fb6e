//! Restates the explorer's errors, leaks and warnings.

use super::phrases::threads;
use crate::Line;
use crate::findings::{Explanation, FindingKind, MarkRole, SourceMarker, words};
use trace::{Graph, Report, StepId, Topic, Trace, printable};

/// `reports` are of one kind and about the same lines, and there is at least one.
pub fn finding(trace: &Trace, graph: Graph, step: StepId, reports: &[&Report]) -> Explanation {
    let report = reports[0];
    let mut finding = match report.leaked_object() {
        Some(object) => leak(trace, graph, step, reports, &printable(object)),
        None => restate(trace, graph, step, report),
    };
    let advice = trace.run.vocabulary().advice(Topic::Report(&report.kind));
    finding.help.extend(advice.map(String::from));
    finding
}

fn leak(trace: &Trace, graph: Graph, step: StepId, reports: &[&Report], what: &str) -> Explanation {
    let mut finding = Explanation::new(FindingKind::Leak, trace.tree.number(step), String::new());
    let thread = |report: &Report| report.event.map_or(0, |pos| pos.thread);
    let (mut reports, mut owners) = (reports.to_vec(), Vec::new());
    reports.sort_by_key(|report| thread(report));
    for own in reports.chunk_by(|a, b| thread(a) == thread(b)) {
        let owner = thread(own[0]);
        let (who, objects) = (
            graph.thread_title(owner),
            words::count(own.len() as u64, what),
        );
        let label = format!("{who} leaks {objects} from here");
        (finding.marks).push(marker(
            trace,
            graph,
            step,
            own[0],
            MarkRole::Allocation,
            label,
        ));
        owners.push(owner);
    }
    finding.message = format!("a {what} is never released by {}", threads(graph, &owners));
    finding
}

fn restate(trace: &Trace, graph: Graph, step: StepId, report: &Report) -> Explanation {
    let mut finding = Explanation::of_report(trace.tree.number(step), report);
    let message = printable(&report.message).into_owned();
    let event = report.event.and_then(|pos| graph.get(pos));
    let Some(event) = event.filter(|_| !has_own_place(trace, graph, step, report)) else {
        let label = match report.event {
            Some(pos) => format!("in {}: {message}", graph.thread_title(pos.thread)),
            None => message,
        };
        (finding.marks).push(marker(
            trace,
            graph,
            step,
            report,
            MarkRole::Reported,
            label,
        ));
        return finding;
    };
    finding.mention(graph, event, MarkRole::Reported);
    let is_collective = graph.operation(event.pos).and_then(|own| own.group());
    let members = is_collective.map_or(Vec::new(), |_| graph.partners(event.pos));
    for other in (report.conflicting.into_iter().chain(members)).filter_map(|pos| graph.get(pos)) {
        let label = words::clause(graph, other);
        finding.mark(graph, other, MarkRole::Conflicting, label);
    }
    finding
        .notes
        .extend((!message.is_empty()).then_some(message));
    finding
}

/// Whether the report is about a place that is no event's. Its event then only names the thread.
fn has_own_place(trace: &Trace, graph: Graph, step: StepId, report: &Report) -> bool {
    let event = report.event.and_then(|pos| graph.get(pos));
    let of_event = event.and_then(|event| Line::of(graph, event));
    let is_elsewhere = |own| of_event.is_none_or(|Line { file, line }| (file, line) != own);
    report.line.clone().is_some_and(is_elsewhere)
        || report.is_error && trace.tree.report_stack(step, report) != Default::default()
}

fn marker(
    trace: &Trace,
    graph: Graph,
    step: StepId,
    report: &Report,
    role: MarkRole,
    label: String,
) -> SourceMarker {
    let event = report.event.and_then(|pos| graph.get(pos));
    if let Some(event) = event.filter(|_| !has_own_place(trace, graph, step, report)) {
        return SourceMarker::new(graph, event, role, label);
    }
    SourceMarker::of_report(&trace.tree, step, report, role, label)
}

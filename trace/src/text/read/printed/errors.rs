//! Makes sure that an error in the text is reported, however little of its report is left.

use super::graph::index_of;
use super::remarks::{Remarks, Verdict};
use super::report::{PrintedReport, add_to_message};
use crate::Report;

/// How some messages begin, and the kind of error that each belongs to.
const MESSAGES: [(&str, &str); 2] = [
    ("Assertion violation: ", "Safety violation"),
    ("Non-terminating spinloop", "Liveness violation"),
];

/// The part of a line that is the message of an error.
pub fn error_message(line: &str) -> Option<&str> {
    (MESSAGES.iter()).find_map(|(words, _)| Some(&line[line.find(words)?..]))
}

/// Keeps the reports that have a graph. If no error is among them, but the text shows that
/// there was one, adds an error without a graph.
pub fn settle(reports: &mut Vec<PrintedReport>, remarks: &Remarks) {
    reports.retain(PrintedReport::is_genmcs);
    let may_have_failed = remarks.verdict != Some(Verdict::Passed);
    // Only the last report of a run can be its error.
    if let Some(last) = reports.last_mut().filter(|at| at.report.kind.is_empty()) {
        last.report.is_error = may_have_failed;
    }
    let is_error = |printed: &PrintedReport| printed.report.is_error;
    let without_graph: Vec<_> = reports.extract_if(.., |at| at.events.is_none()).collect();
    if may_have_failed && !reports.iter().any(is_error) {
        let has_failed = remarks.verdict.is_some() || remarks.error_message.is_some();
        let error = without_graph.into_iter().find(is_error);
        reports.extend(
            error
                .or(has_failed.then(PrintedReport::default))
                .map(|mut error| {
                    error.report.is_error = true;
                    error.report.message = remarks.error_message.clone().unwrap_or_default();
                    error
                }),
        );
    }
    for PrintedReport { report, events, .. } in reports {
        if report.kind.is_empty() {
            report.kind = kind_without_heading(report).into();
        }
        let Some(events) = events else {
            (report.event, report.conflicting) = (None, None);
            add_to_message(report, "the text lacks the graph of this error");
            continue;
        };
        let lacking = [&mut report.event, &mut report.conflicting]
            .map(|named| named.take_if(|pos| pos.index > 0 && index_of(events, *pos).is_none()));
        for pos in lacking.into_iter().flatten() {
            let words = format!("GenMC names event {pos}, which the text lacks");
            add_to_message(report, &words);
        }
    }
}

fn kind_without_heading(report: &Report) -> &'static str {
    let known = (MESSAGES.iter()).find(|(words, _)| report.message.starts_with(words));
    known.map_or("A report whose heading is not in the text", |(_, kind)| {
        kind
    })
}

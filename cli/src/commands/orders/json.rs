//! The JSON of `fix` and `relax`.

use analysis::findings::OrderChange;
use orders::{Evidence, Frame, Problem, Reason, Report, SiteReport};
use serde_json::{Value, json};

pub fn report(report: &Report) -> Value {
    let clients = report.clients.iter().map(|client| client.to_string_lossy());
    json!({
        "verified": report.verified,
        "finished": report.finished,
        "runs": report.runs,
        "model": Some(&report.model).filter(|model| !model.is_empty()),
        "clients": clients.collect::<Value>(),
        "changes": report.changes().map(site).collect::<Value>(),
        "sites": report.sites.iter().map(site).collect::<Value>(),
        "diff": report.diff,
        "written": report.written,
        "problem": report.problem.as_ref().map(problem),
        "notes": report.notes,
    })
}

fn site(row: &SiteReport) -> Value {
    json!({
        "file": row.site.file,
        "line": row.site.line,
        "column": row.site.column,
        "function": row.site.function,
        "stack": row.stack.iter().map(frame).collect::<Value>(),
        "operation": row.operation.name(),
        "kind": row.kind,
        "from": row.from.map(OrderChange::order_name),
        "to": row.to.map(OrderChange::order_name),
        "advice": row.advice,
        "in_diff": row.is_in_diff,
        "reasons": row.reasons.iter().map(reason).collect::<Value>(),
    })
}

fn frame(frame: &Frame) -> Value {
    json!({ "file": frame.file, "line": frame.line, "column": frame.column, "function": frame.function })
}

fn reason(reason: &Reason) -> Value {
    let (trace, step) = evidence(&reason.evidence);
    let weaker = reason.weaker.map(OrderChange::order_name);
    json!({ "weaker": weaker, "fails": reason.fails, "message": reason.message, "trace": trace, "step": step })
}

fn problem(problem: &Problem) -> Value {
    let (trace, step) = evidence(&problem.evidence);
    json!({ "message": problem.message, "notes": problem.notes, "trace": trace, "step": step })
}

fn evidence(evidence: &Option<Evidence>) -> (Option<String>, Option<u64>) {
    let parts = |evidence: &Evidence| (evidence.trace.to_string_lossy().into(), evidence.step);
    evidence.as_ref().map(parts).unzip()
}

//! Findings as JSON. docs/explain.md lists the keys.

use analysis::findings::{BarrierRound, Choice, Finding, FindingKind, Mark};
use serde_json::{Value, json};
use trace::relations::Edge;
use trace::{Pos, Tables};

/// Causes of blocking are no faults, so they have a list of their own.
pub fn findings(found: &[Finding]) -> Value {
    let list = |is_blocked: bool| {
        let wanted = |finding: &&Finding| (finding.kind == FindingKind::Blocked) == is_blocked;
        found.iter().filter(wanted).map(finding).collect::<Value>()
    };
    json!({ "findings": list(false), "blocked": list(true) })
}

pub fn choices(tables: &Tables, choices: &[Choice]) -> Value {
    let choice = |choice: &Choice| {
        json!({
            "write": choice.write.pos().map(position),
            "value": tables.value_text(choice.value),
            "step": choice.step.0,
        })
    };
    choices.iter().map(choice).collect()
}

pub fn barrier_round(round: &BarrierRound) -> Value {
    let arrivals: Value = round.arrivals.iter().copied().map(position).collect();
    json!({ "arrivals": arrivals, "size": round.size })
}

fn position(pos: Pos) -> Value {
    json!([pos.thread, pos.index])
}

fn finding(finding: &Finding) -> Value {
    json!({
        "kind": finding.kind.name(),
        "step": finding.step.0,
        "message": finding.message,
        "lines": finding.lines(),
        "marks": finding.marks.iter().map(mark).collect::<Value>(),
        "chain": finding.chain.iter().map(edge).collect::<Value>(),
        "notes": finding.notes,
        "help": finding.help,
        "executions": finding.executions,
    })
}

fn mark(mark: &Mark) -> Value {
    json!({
        "role": mark.role,
        "event": mark.event.map(position),
        "file": mark.line.as_ref().map(|line| &line.file),
        "line": mark.line.as_ref().map(|line| line.line),
        "label": mark.label,
    })
}

fn edge(edge: &Edge) -> Value {
    json!({
        "kind": edge.kind.name(),
        "from": position(edge.from),
        "to": position(edge.to),
        "lacks_release": edge.lacks_release,
        "lacks_acquire": edge.lacks_acquire,
    })
}

//! Findings as JSON. docs/explain.md lists the keys.

use analysis::findings::{
    BarrierRound, Choice, CycleEdge, Explanation, FindingKind, Fix, OrderChange, SourceMarker,
};
use serde_json::{Value, json};
use trace::relations::Edge;
use trace::{Pos, Tree};

/// Causes of blocking are no faults, so they have a list of their own.
pub fn findings(found: &[Explanation]) -> Value {
    let list = |is_blocked: bool| {
        let wanted = |finding: &&Explanation| (finding.kind == FindingKind::Blocked) == is_blocked;
        found.iter().filter(wanted).map(finding).collect::<Value>()
    };
    json!({ "findings": list(false), "blocked": list(true) })
}

pub fn choices(tree: &Tree, choices: &[Choice]) -> Value {
    let choice = |choice: &Choice| {
        json!({
            "write": choice.write.pos().map(position),
            "value": tree.tables().value_text(choice.value),
            "step": tree.number(choice.step),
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

fn finding(finding: &Explanation) -> Value {
    json!({
        "kind": finding.kind.name(),
        "step": finding.step,
        "message": finding.message,
        "lines": finding.lines(),
        "marks": finding.marks.iter().map(mark).collect::<Value>(),
        "chain": finding.chain.iter().map(edge).collect::<Value>(),
        "cycle": finding.cycle.iter().map(cycle_edge).collect::<Value>(),
        "fixes": finding.fixes.iter().map(fix).collect::<Value>(),
        "interleaving": finding.interleaving.iter().map(mark).collect::<Value>(),
        "notes": finding.notes,
        "help": finding.help,
        "executions": finding.executions,
    })
}

fn mark(mark: &SourceMarker) -> Value {
    json!({
        "role": mark.role,
        "event": mark.event.map(position),
        "file": mark.line.as_ref().map(|line| &line.file),
        "line": mark.line.as_ref().map(|line| line.line),
        "stack": mark.stack.frames,
        "label": mark.label,
    })
}

fn fix(fix: &Fix) -> Value {
    json!({
        "changes": fix.changes.iter().map(change).collect::<Value>(),
        "chain": fix.chain.iter().map(edge).collect::<Value>(),
        "cycle": fix.cycle.iter().map(cycle_edge).collect::<Value>(),
    })
}

fn change(change: &OrderChange) -> Value {
    json!({
        "file": change.line.as_ref().map(|line| &line.file),
        "line": change.line.as_ref().map(|line| line.line),
        "column": change.stack.site_frame().map(|site| site.column),
        "stack": change.stack.frames,
        "kind": change.kind,
        "from": change.from.map(OrderChange::order_name),
        "to": OrderChange::order_name(change.to),
        "events": change.events.iter().copied().map(position).collect::<Value>(),
        "advice": change.advice,
    })
}

fn cycle_edge(edge: &CycleEdge) -> Value {
    json!({
        "kind": edge.relation.name(),
        "from": position(edge.from),
        "to": position(edge.to),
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

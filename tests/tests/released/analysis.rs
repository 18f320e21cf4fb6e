//! What release 0.1.0 of `analysis` offers.

use analysis::findings::{
    BarrierRound, Choice, Finding, FindingKind, Mark, MarkRole, addition_order, at_step,
    barrier_round, choices, event_sentence, sentence,
};
use analysis::questions::{
    Column, Cost, Counts, Diff, LineCost, Loop, MAX_NESTING, MAX_QUERY_BYTES, Matches, Observe,
    Outcome, OutcomeTable, Outcomes, Profile, Query, QueryError, Side, UnknownVariable,
    VariableCost, diff, ending, outcomes, profile,
};
use analysis::{findings::Line as FindingLine, questions::Line as QuestionLine};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;

structs! {
    Finding {
        kind: FindingKind, step: trace::StepId, message: String, marks: Vec<Mark>,
        chain: Vec<trace::relations::Edge>, notes: Vec<String>, help: Vec<String>,
        executions: Option<u64>,
    }
    FindingLine { file: String, line: u32 }
    Mark {
        role: MarkRole, event: Option<trace::Pos>, line: Option<FindingLine>, label: String,
    }
    BarrierRound { arrivals: Vec<trace::Pos>, size: u64 }
    Choice { write: trace::Link, value: trace::Value, step: trace::StepId }
    Diff { common: u64, a: Side, b: Side }
    Side { executions: u64, only: Vec<trace::StepId>, notes: Vec<String> }
    Matches { steps: Vec<trace::StepId>, executions: u64, notes: Vec<String> }
    QueryError { message: String, span: Range<usize> }
    QuestionLine { file: String, line: u32 }
    Column {
        name: String, thread: Option<u32>, reader: String, line: Option<QuestionLine>,
        variable: String,
    }
    Observe { variables: Vec<String>, ignore_reads: bool, ignore_final_values: bool }
    Outcome { executions: u64, step: trace::StepId }
    OutcomeTable { columns: Vec<Column>, rows: Vec<(Outcome, Vec<String>)>, shared: Vec<(Column, String)> }
    Cost { all: Counts, rf: Counts, co: Counts, last: Counts, choices: u64, step: trace::StepId }
    Counts { executions: u64, complete: u64, blocked: u64, moot: u64, inconsistent: u64 }
    LineCost { line: QuestionLine, variables: Vec<String>, cost: Cost }
    Loop {
        thread: u32, function: Option<String>, lines: Vec<QuestionLine>, rounds: u64,
        step: trace::StepId,
    }
    Profile {
        total: Counts, lines: Vec<LineCost>, variables: Vec<VariableCost>, endless_loop: Option<Loop>,
        stopped_at: Option<(trace::StepId, Option<QuestionLine>)>, notes: Vec<String>,
    }
    VariableCost { variable: String, cost: Cost }
}

some_fields! {
    Outcomes { outcomes: Vec<Outcome>, executions: u64, notes: Vec<String> }
    UnknownVariable { name: String }
}

enums! {
    FindingKind { Error, Deadlock, Vacuous, Leak, Warning, Blocked }
    MarkRole {
        Reported, Conflicting, NeedsRelease, NeedsAcquire, Link, StaleRead, NewerWrite, LastRead,
        SeenWrite, Waits, Holds, Assumption, Allocation, CutOff,
    }
}

methods! {
    Finding { lines(&Finding) -> Vec<&FindingLine> }
    FindingKind { name(FindingKind) -> &'static str }
    FindingLine { of(trace::Graph, &trace::Event) -> Option<FindingLine> }
    BarrierRound { is_full(&BarrierRound) -> bool }
    Diff { is_empty(&Diff) -> bool }
    QuestionLine {
        of(&trace::Tables, trace::Source) -> Option<QuestionLine>,
        text(&QuestionLine, &trace::Trace) -> Option<String>,
    }
    Outcomes {
        table(&Outcomes, &trace::Tree, usize) -> OutcomeTable, columns(&Outcomes) -> &[Column],
        values(&Outcomes, trace::Graph) -> Vec<(usize, trace::Value)>,
    }
    Counts { wasted(Counts) -> u64 }
}

functions! {
    event_sentence(trace::Graph, &trace::Event) -> String,
    sentence(&trace::Tree, &mut trace::Cursor, trace::StepId) -> String,
    addition_order(&trace::Tree, trace::StepId) -> Vec<trace::Pos>,
    barrier_round(trace::Graph, trace::Pos) -> Option<BarrierRound>,
    choices(&trace::Tree, trace::StepId) -> std::collections::BTreeMap<trace::Pos, Vec<Choice>>,
    at_step(&trace::Trace, trace::StepId) -> Vec<Finding>,
    analysis::findings::find(&trace::Trace) -> Vec<Finding>,
    diff(&trace::Trace, &trace::Trace, &[String]) -> Result<Diff, UnknownVariable>,
    ending(&trace::Trace, trace::StepId) -> Option<&'static str>,
    analysis::questions::find(&trace::Trace, &Query) -> Result<Matches, QueryError>,
    outcomes(&trace::Trace, &Observe) -> Result<Outcomes, UnknownVariable>,
    profile(&trace::Trace) -> Profile,
}

constants! {
    MAX_NESTING: usize,
    MAX_QUERY_BYTES: usize,
}

traits! {
    Finding: Send, Sync, Debug, Clone, PartialEq, Eq;
    FindingKind: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash;
    FindingLine: Send, Sync, Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, Display;
    Mark: Send, Sync, Debug, Clone, PartialEq, Eq;
    MarkRole: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, serde::Serialize;
    BarrierRound: Send, Sync, Debug, Clone, PartialEq, Eq;
    Choice: Send, Sync, Debug, Clone, PartialEq, Eq;
    Diff: Send, Sync, Debug, Clone, PartialEq, Eq;
    Side: Send, Sync, Debug, Clone, PartialEq, Eq;
    Matches: Send, Sync, Debug, Clone, Default, PartialEq, Eq;
    Query: Send, Sync, std::str::FromStr, Debug, Clone, PartialEq;
    QueryError: Send, Sync, Debug, Clone, PartialEq, Eq, std::error::Error, Display;
    QuestionLine: Send, Sync, Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord,
        serde::Serialize, Display;
    Column: Send, Sync, Debug, Clone, PartialEq, Eq;
    Observe: Send, Sync, Debug, Clone, Default, PartialEq, Eq;
    Outcome: Send, Sync, Debug, Clone, Copy, PartialEq, Eq;
    OutcomeTable: Send, Sync, Debug, Clone, Default, PartialEq, Eq;
    Outcomes: Send, Sync, Debug, Clone;
    Cost: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq;
    Counts: Send, Sync, Debug, Clone, Copy, Default, PartialEq, Eq, std::ops::AddAssign, std::ops::Sub;
    LineCost: Send, Sync, Debug, Clone, PartialEq, Eq;
    Loop: Send, Sync, Debug, Clone, PartialEq, Eq, Display;
    Profile: Send, Sync, Debug, Clone, Default, PartialEq, Eq;
    VariableCost: Send, Sync, Debug, Clone, PartialEq, Eq;
    UnknownVariable: Send, Sync, Debug, Clone, PartialEq, Eq, std::error::Error, Display;
}

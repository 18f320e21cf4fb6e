//! Why a run is as big as it is.
//!
//! A revisit is a choice, and belongs to the event that it revisits. An execution is charged, once,
//! to each line, variable and call with a choice on the way to it. So a line's charge is what the
//! run would lose if that line's events kept their first rf and their first place in co, and does
//! not depend on whether the line comes early or late in an execution.

mod calls;
mod cost;
mod loops;

pub use calls::{CallKind, CallNode, CallTree};
pub use cost::{Cost, Counts};
pub use loops::Loop;

use super::Line;
use super::executions::{caveats, is_cut_short, is_execution};
use super::variables::without_allocation;
use calls::CallAccounts;
use cost::{Accounts, Choice};
use std::collections::BTreeSet;
use trace::{Cursor, EventId, Name, StepId, StepKind, Trace, Tree};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Profile {
    pub total: Counts,
    /// The costliest first.
    pub lines: Vec<LineCost>,
    /// The costliest first.
    pub variables: Vec<VariableCost>,
    /// The loop that kept a run from ending, as far as its trace can show.
    pub endless_loop: Option<Loop>,
    /// In a run cut short, the last step of an unfinished execution, and that step's line.
    pub stopped_at: Option<(StepId, Option<Line>)>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineCost {
    pub line: Line,
    /// Those that the line's choices were about.
    pub variables: Vec<String>,
    pub cost: Cost,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VariableCost {
    /// A field of all the allocations of one type is one variable.
    pub variable: String,
    pub cost: Cost,
}

pub fn profile(trace: &Trace) -> Profile {
    profile_with_calls(trace).0
}

/// The same choices, charged to lines and variables and to the calls that they were made in.
pub fn profile_with_calls(trace: &Trace) -> (Profile, CallTree) {
    let (mut profile, calls) = charge(&trace.tree);
    profile.notes = caveats(trace);
    if !trace.run.has_tree() {
        profile.notes.push(
            "a flat list of printed executions has no tree, so it does not say which choices led \
             to them; record the run with a patched GenMC"
                .into(),
        );
    } else if !trace.run.has_ends() {
        profile.notes.push(
            "a text log has neither source lines nor ends, so its leaves are charged to variables \
             alone, and waste is not known"
                .into(),
        );
    } else if is_cut_short(trace) {
        let tree = &trace.tree;
        let is_open = |&step: &StepId| is_execution(tree, step) && tree.leaf(step).is_none();
        profile.stopped_at = tree.steps().rfind(is_open).map(|step| {
            let (tables, event) = (tree.tables(), event_of(tree, step, &mut Cursor::default()));
            (
                step,
                event.and_then(|id| Line::of(tables, tables.event(id).source)),
            )
        });
        profile.endless_loop = loops::endless(tree);
    }
    (profile, calls)
}

/// The accounts that a revisit is charged to.
#[derive(Clone, Copy)]
struct ChargedAccounts {
    choice: Choice,
    line: Option<usize>,
    variable: Option<usize>,
    site: Option<usize>,
}

/// A revisit whose subtree is being counted.
struct OpenRevisit {
    step: StepId,
    charged: ChargedAccounts,
    before: Counts,
    weight_before: f64,
}

/// The accounts of all lines, variables and calls, while the tree is scanned.
#[derive(Default)]
struct Ledger {
    lines: Accounts<Line>,
    variables: Accounts<String>,
    /// Pairs of a line's account and a variable's.
    line_variables: BTreeSet<(usize, usize)>,
    calls: CallAccounts,
    total: Counts,
    /// The sum of 1/k over the executions so far, where k is the number of choices on the way to each.
    /// It grows across a subtree by the weight of the choice at its root.
    weight: f64,
}

fn charge(tree: &Tree) -> (Profile, CallTree) {
    let (mut ledger, mut cursor) = (Ledger::default(), Cursor::default());
    let mut charged_by_delta = vec![None; tree.tables().deltas().len()];
    let mut path: Vec<OpenRevisit> = Vec::new();
    for step in tree.steps() {
        let delta = tree.delta(step);
        if delta.kind.is_revisit() {
            let known = &mut charged_by_delta[tree.delta_id(step).index()];
            let charged = known.unwrap_or_else(|| ledger.accounts_of(tree, step, &mut cursor));
            // Remember them only if the delta itself holds the event. Otherwise the same delta
            // may revisit a different event at another step.
            if known.is_none() && event_in_delta(tree, step).is_some() {
                *known = Some(charged);
            }
            ledger.lines.open(charged.line, charged.choice);
            ledger.variables.open(charged.variable, charged.choice);
            ledger.calls.open(charged.site, charged.choice);
            path.push(OpenRevisit {
                step,
                charged,
                before: ledger.total,
                weight_before: ledger.weight,
            });
        }
        if is_execution(tree, step) {
            let counts = Counts::of(tree, step);
            ledger.total += counts;
            if let Some(OpenRevisit { charged, .. }) = path.last() {
                ledger.lines.charge_last(charged.line, counts);
                ledger.variables.charge_last(charged.variable, counts);
                ledger.calls.charge_last(charged.site, counts);
                ledger.weight += 1.0 / path.len() as f64;
            }
            while let Some(open) = path.pop_if(|open| tree.subtree(open.step).end == step.0 + 1) {
                let (charged, below) = (open.charged, ledger.total - open.before);
                (ledger.lines).close(charged.line, charged.choice, open.step, below);
                (ledger.variables).close(charged.variable, charged.choice, open.step, below);
                let weight = ledger.weight - open.weight_before;
                (ledger.calls).close(charged.site, charged.choice, open.step, below, weight);
            }
        }
    }
    let calls = std::mem::take(&mut ledger.calls).into_tree(tree.tables(), ledger.total.executions);
    (ledger.into_profile(), calls)
}

fn event_in_delta(tree: &Tree, step: StepId) -> Option<EventId> {
    let delta = tree.delta(step);
    delta
        .puts()
        .find(|&id| tree.tables().event(id).pos == delta.event)
}

/// The event that a step added or revisited. An optional revisit removes its own.
fn event_of(tree: &Tree, step: StepId, cursor: &mut Cursor) -> Option<EventId> {
    event_in_delta(tree, step).or_else(|| {
        let pos = tree.delta(step).event;
        let kept = cursor.seek(tree, step).id_at(pos);
        let in_sibling = || event_in_delta(tree, tree.children(tree.parent(step)?).next()?);
        kept.or_else(in_sibling)
            .filter(|&id| tree.tables().event(id).pos == pos)
    })
}

impl Ledger {
    fn accounts_of(&mut self, tree: &Tree, step: StepId, cursor: &mut Cursor) -> ChargedAccounts {
        let (tables, id) = (tree.tables(), event_of(tree, step, cursor));
        let event = id.map(|id| tables.event(id));
        let line = event.and_then(|event| Line::of(tables, event.source));
        let location = event.map(|e| e.location).filter(|&l| l != Name::EMPTY);
        let variable = location.map(|name| without_allocation(tables.name(name)).into_owned());
        let charged = ChargedAccounts {
            choice: match tree.delta(step).kind {
                StepKind::ForwardRead | StepKind::Backward => Choice::Rf,
                StepKind::ForwardWrite => Choice::Co,
                _ => Choice::Other,
            },
            site: id.and_then(|id| {
                self.calls
                    .site(tables, tables.site(id), variable.as_deref())
            }),
            line: line.map(|line| self.lines.number(line)),
            variable: variable.map(|variable| self.variables.number(variable)),
        };
        self.line_variables
            .extend(charged.line.zip(charged.variable));
        charged
    }

    fn into_profile(self) -> Profile {
        let lines = self.lines.ranked().map(|(number, line, cost)| {
            let pairs = self.line_variables.range((number, 0)..(number + 1, 0));
            let variables = pairs.map(|&(_, variable)| self.variables.key(variable));
            let mut variables: Vec<_> = variables.collect();
            variables.sort();
            LineCost {
                line,
                variables,
                cost,
            }
        });
        let variables = self.variables.ranked();
        let variables = variables.map(|(_, variable, cost)| VariableCost { variable, cost });
        Profile {
            total: self.total,
            lines: lines.collect(),
            variables: variables.collect(),
            ..Profile::default()
        }
    }
}

//! The behaviours that only one of two runs has.
//!
//! A behaviour is an execution's reads and writes with their values, rf and co. An access is known
//! as "thread 1's second read of x", which no fence, memory order, line or other access can shift.

use super::executions::{caveats_on_complete, counts_as_complete, is_cut_short};
use super::sum::{
    GraphSum, Groups, LinkEnds, PositionNumbers, RankWeights, Term, Weight, ZERO, random_weight,
};
use super::variables::{Selection, UnknownVariable, accessed};
use super::walk::{Observer, Series, walk};
use trace::{EventId, Link, StepId, Trace};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diff {
    /// The behaviours that both runs have.
    pub common: u64,
    pub a: Side,
    pub b: Side,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Side {
    /// The complete executions, of which several may behave alike.
    pub executions: u64,
    /// The first execution of each behaviour that the other run lacks, in order.
    pub only: Vec<StepId>,
    pub notes: Vec<String>,
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.a.only.is_empty() && self.b.only.is_empty()
    }
}

/// Compares the complete executions on these variables, or on all if none is named.
pub fn diff(a: &Trace, b: &Trace, variables: &[String]) -> Result<Diff, UnknownVariable> {
    let [in_a, in_b] = Selection::in_each([a.tree.tables(), b.tree.tables()], variables)?;
    let (of_a, of_b) = (behaviours(a, &in_a), behaviours(b, &in_b));
    let side = |trace, own: &Groups, other_trace, other: &Groups| {
        let only = own.0.iter().filter(|(key, _)| !other.0.contains_key(*key));
        let only: Vec<_> = only.map(|(_, group)| group.step).collect();
        let mut notes = caveats_on_complete(trace, own.executions());
        if !only.is_empty() {
            notes.extend(comparison_caveats(trace, other_trace, variables.is_empty()));
        }
        Side {
            executions: own.executions(),
            only,
            notes,
        }
    };
    let (a, b) = (side(a, &of_a, b, &of_b), side(b, &of_b, a, &of_a));
    Ok(Diff {
        common: (of_a.0.len() - a.only.len()) as u64,
        a,
        b,
    })
}

/// Warnings that a difference may come from how the runs were made, not from the program.
fn comparison_caveats(trace: &Trace, other: &Trace, compares_all: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if other.run.sample {
        notes.push("the other run only sampled, and may have missed what it lacks".into());
    } else if is_cut_short(other) || !other.tree.failing_steps().is_empty() {
        notes.push("the other run stopped early, and may not have reached what it lacks".into());
    } else if compares_all {
        let (own, others) = (accessed(trace.tree.tables()), accessed(other.tree.tables()));
        let mut extra = own.difference(&others);
        if let Some(first) = extra.next() {
            let more = match extra.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            notes.push(format!(
                "only this run accesses `{first}`{more}; name the variables to compare"
            ));
        }
    }
    if trace.run.has_tree() != other.run.has_tree() {
        notes.push(
            "GenMC's printed graphs name heap locations and pointers otherwise than a trace does"
                .into(),
        );
    }
    notes
}

struct Access {
    series: Series,
    ends: LinkEnds,
    is_write: bool,
    /// The random weight of its value and of whether its link is to INIT, which has no event.
    content: Weight,
}

#[derive(Default)]
struct Behaviours {
    accesses: Vec<Option<Access>>,
    ranks: RankWeights,
    sum: GraphSum,
    groups: Groups,
}

fn behaviours(trace: &Trace, selection: &Selection) -> Groups {
    let tables = trace.tree.tables();
    let (mut found, mut positions) = (Behaviours::default(), PositionNumbers::default());
    for (_, event) in tables.events() {
        let is_write = event.kind.is_write();
        let is_compared = (is_write || event.kind.is_read()) && selection.contains(event.location);
        found.accesses.push(is_compared.then(|| {
            let (thread, location) = (event.pos.thread, tables.name(event.location));
            let (value, is_initial) = (tables.value_text(event.value), event.link == Link::Init);
            Access {
                series: (found.ranks).series(format!("{thread} {is_write} {location}")),
                ends: positions.ends(event),
                is_write,
                content: random_weight(&format!("{is_initial} {value}"), 0),
            }
        }));
    }
    let is_complete = |step| counts_as_complete(trace, step);
    walk(&trace.tree, is_complete, &mut found);
    found.groups
}

impl Observer for Behaviours {
    fn series(&self, event: EventId) -> Option<Series> {
        Some(self.accesses[event.index()].as_ref()?.series)
    }

    fn count(&mut self, event: EventId, rank: u32, sign: Weight) {
        if let Some(access) = &self.accesses[event.index()] {
            let [as_source, as_target] = self.ranks.weights(access.series, rank);
            let term = Term {
                alone: as_source * access.content,
                as_source,
                as_target: if access.is_write { as_target } else { ZERO },
            };
            self.sum.add(access.ends, term, sign);
        }
    }

    fn reach(&mut self, step: StepId) {
        self.groups.add(self.sum.total(), step);
    }
}

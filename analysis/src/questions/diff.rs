//! The behaviours that only one of two runs has.
//!
//! A behaviour is an execution's reads and writes with their values, rf and co. An access is known
//! as "thread 1's second read of x", which no fence, memory order, line or other access can shift.
//! Among operations, a send stands for a write and a receive for a read.

use super::executions::{caveats_on_complete, counts_as_complete};
use super::groups::{Group, Groups, Shortlist, SliceGroups};
use super::sum::{
    GraphSum, LinkEnds, PositionNumbers, RankWeights, SeriesNames, Term, Weight, ZERO,
    random_weight,
};
use super::variables::{Selection, accessed};
use super::{Listing, QuestionError};

use crate::walk::{Observer, Series, WalkPlan};
use std::cmp::Ordering;
use std::num::Wrapping;
use trace::{
    EventId, Exploration, Link, OperationRole, Progress, Slice, StepId, Summary, Tables, Tree,
};

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The behaviours that both runs have.
    pub common: u64,
    pub a: ComparedRun,
    pub b: ComparedRun,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComparedRun {
    /// The complete executions, of which several may behave alike.
    pub executions: u64,
    /// How many behaviours the other run lacks.
    pub only: u64,
    /// The first execution of each of those, in order, as far as they are listed.
    pub listed: Vec<u64>,
    pub notes: Vec<String>,
}

impl Comparison {
    pub fn is_empty(&self) -> bool {
        self.a.only == 0 && self.b.only == 0
    }
}

/// Compares the complete executions on these variables, or on all if none is named.
pub fn compare(
    a: &impl Exploration,
    b: &impl Exploration,
    variables: &[String],
    listing: Listing,
    progress: &Progress,
) -> Result<Comparison, QuestionError> {
    let events_a = a.events(progress)?;
    let events_b = b.events(progress).map_err(QuestionError::ReadOther)?;
    let [in_a, in_b] = Selection::in_each([&events_a, &events_b], variables)?;
    let of_a = behaviours(a, &events_a, &in_a, listing, progress)?;
    // The two are read side by side, so one of them is enough to show the progress.
    let (executions_a, mut of_a) = (of_a.executions, of_a.into_sorted(&Progress::default())?);
    let of_b = behaviours(b, &events_b, &in_b, listing, progress).map_err(|error| match error {
        QuestionError::Read(error) => QuestionError::ReadOther(error),
        error => error,
    })?;
    let (executions_b, mut of_b) = (of_b.executions, of_b.into_sorted(progress)?);

    let [mut only_a, mut only_b] = [(); 2].map(|()| Shortlist::new(listing.limit));
    let (mut next_a, mut next_b, mut common) = (of_a.next_group()?, of_b.next_group()?, 0);
    // The end of a run's groups comes after any fingerprint.
    let place = |next: Option<Group>| (next.is_none(), next.map(|group| group.fingerprint));
    loop {
        let order = place(next_a).cmp(&place(next_b));
        match (order, next_a, next_b) {
            (Ordering::Less, Some(group), _) => only_a.add(group.step),
            (Ordering::Greater, _, Some(group)) => only_b.add(group.step),
            (_, Some(_), Some(_)) => common += 1,
            _ => break,
        }
        if order.is_le() {
            next_a = of_a.next_group()?;
        }
        if order.is_ge() {
            next_b = of_b.next_group()?;
        }
    }
    let (run_a, run_b) = ((&a.summary(), &*events_a), (&b.summary(), &*events_b));
    let side = |own: Facts, other: Facts, executions, only: Shortlist<u64>| {
        let mut notes = caveats_on_complete(own.0, executions);
        if only.count > 0 {
            notes.extend(comparison_caveats(own, other, variables.is_empty()));
        }
        ComparedRun {
            executions,
            only: only.count,
            listed: only.into_sorted(),
            notes,
        }
    };
    Ok(Comparison {
        common,
        a: side(run_a, run_b, executions_a, only_a),
        b: side(run_b, run_a, executions_b, only_b),
    })
}

/// A run's summary and its events.
type Facts<'a> = (&'a Summary, &'a Tables);

/// Warnings that a difference may come from how the runs were made, not from the program.
fn comparison_caveats(
    (own, own_events): Facts,
    (other, other_events): Facts,
    compares_all: bool,
) -> Vec<String> {
    let mut notes = Vec::new();
    if other.run.sample {
        notes.push("the other run only sampled, and may have missed what it lacks".into());
    } else if !other.is_finished() || other.tally.failing > 0 {
        notes.push("the other run stopped early, and may not have reached what it lacks".into());
    } else if compares_all {
        let (own, others) = (accessed(own_events), accessed(other_events));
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
    if own.run.has_tree() != other.run.has_tree() {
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

struct Behaviours<'a> {
    accesses: &'a [Option<Access>],
    ranks: RankWeights<'a>,
    sum: GraphSum<Weight>,
    groups: SliceGroups,
    tree: &'a Tree,
}

fn behaviours(
    run: &impl Exploration,
    events: &Tables,
    selection: &Selection,
    listing: Listing,
    progress: &Progress,
) -> Result<Groups, QuestionError> {
    let (mut names, mut positions) = (SeriesNames::default(), PositionNumbers::default());
    let mut accesses = Vec::new();
    for (id, event) in events.events() {
        let role = events.operation(id).map(|operation| operation.role);
        let is_write = event.kind.is_write() || role == Some(OperationRole::Send);
        let is_read = event.kind.is_read() || role == Some(OperationRole::Receive);
        let is_compared = (is_write || is_read) && selection.contains(event.location);
        accesses.push(is_compared.then(|| {
            let (thread, location) = (event.pos.thread, events.name(event.location));
            let (value, is_initial) = (events.value_text(event.value), event.link == Link::Init);
            Access {
                series: names.series(format!("{thread} {is_write} {location}")),
                ends: positions.ends(event),
                is_write,
                content: random_weight(&format!("{is_initial} {value}"), 0),
            }
        }));
    }
    let plan = WalkPlan::new(events, |id| Some(accesses[id.index()].as_ref()?.series));
    let examine = |Slice { trace, .. }: Slice| {
        let mut found = Behaviours {
            accesses: &accesses,
            ranks: RankWeights::new(&names),
            sum: GraphSum::new(ZERO, &positions),
            groups: SliceGroups::default(),
            tree: &trace.tree,
        };
        let is_complete = |step| counts_as_complete(trace, step);
        plan.walk(&trace.tree, is_complete, &mut found);
        found.groups
    };
    Groups::of_run(run, events, listing, progress, examine)
}

impl Observer for Behaviours<'_> {
    const NEEDS_RANKS: bool = true;

    fn count(&mut self, event: EventId, rank: u32, sign: i32) {
        if let Some(access) = &self.accesses[event.index()] {
            let [as_source, as_target] = self.ranks.weights(access.series, rank);
            let term = Term {
                alone: as_source * access.content,
                as_source,
                as_target: if access.is_write { as_target } else { ZERO },
            };
            self.sum.add(access.ends, term, Wrapping(sign as u128));
        }
    }

    fn reach(&mut self, step: StepId) {
        self.groups.add(self.sum.total(), self.tree.number(step));
    }
}

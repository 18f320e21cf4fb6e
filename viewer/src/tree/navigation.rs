//! Where a key moves the selection.

use trace::{End, Error, Leaf, StepId, Tally};

use super::loading::Errand;
use super::{Direction, Document, Move, Sought, TreeMessage};
use crate::Notice;
use crate::open::reading::Reading;

pub enum Target {
    Step(StepId),
    Number(u64),
    /// Not known until more is loaded.
    Unknown(Errand),
}

/// `None` at the edge of the tree; an error if the trace has nothing of what is sought.
pub fn target(document: &Document, to: Move) -> Result<Option<Target>, String> {
    let (tree, folding) = (&document.trace.tree, &document.folding);
    // A selected step that was folded away counts as the box that hides it.
    let current = document
        .selected
        .and_then(|step| document.layout.node_of(step))
        .map(|node| node.span);
    let enter = |first: StepId| {
        let again = TreeMessage::Move(to).into();
        match tree.unloaded(first) {
            None => Target::Step(folding.span(tree, first).main_step(tree)),
            // The path to its last step leads through its last sibling.
            Some(part) if to == Move::Sibling(Direction::Previous) => {
                Target::Unknown(Errand::Path(part.numbers.end - 1, again))
            }
            Some(part) => Target::Unknown(Errand::Placeholder(part.numbers.start, again)),
        }
    };
    Ok(match (to, current) {
        (Move::Execution(sought, direction), _) => Some(execution(document, sought, direction)?),
        (Move::Root, _) | (_, None) => Some(enter(folding.root())),
        (Move::Parent, Some(span)) => tree.parent(span.first).map(|parent| {
            let node = document.layout.box_of(parent);
            Target::Step(node.map_or(parent, |node| node.span.main_step(tree)))
        }),
        (Move::Child, Some(span)) => tree.children(span.last).next().map(enter),
        (Move::Sibling(direction), Some(span)) => {
            sibling(document, span.first, direction).map(enter)
        }
    })
}

/// The neighbour of `step`, or if it has none on that side, of its nearest ancestor that has.
fn sibling(document: &Document, mut step: StepId, direction: Direction) -> Option<StepId> {
    let tree = &document.trace.tree;
    while step != document.folding.root() {
        let parent = tree.parent(step)?;
        let mut siblings = tree.children(parent);
        let neighbour = match direction {
            Direction::Previous => siblings.take_while(|&sibling| sibling < step).last(),
            Direction::Next => siblings.find(|&sibling| sibling > step),
        };
        if neighbour.is_some() {
            return neighbour;
        }
        step = parent;
    }
    None
}

/// The nearest that is sought. Wraps around at the ends of the trace.
fn execution(document: &Document, sought: Sought, direction: Direction) -> Result<Target, String> {
    let (tree, run) = (&document.trace.tree, &document.trace.run);
    // A search forwards starts here, and one backwards just before.
    let past = u32::from(direction == Direction::Next);
    let split = document.selected.map_or(0, |step| step.0 + past);
    let number = (document.selected).map_or(0, |step| tree.number(step) + u64::from(past));
    let found = match sought {
        Sought::Complete | Sought::Blocked if !run.has_ends() => {
            return Err("a text log does not say how executions ended".into());
        }
        Sought::Witness if run.header.condition.is_empty() => {
            return Err("only a litmus test has a condition".into());
        }
        Sought::Failing | Sought::Warned => {
            let reports = document.reading.summary.reports.iter();
            let reports = reports.filter(|(_, it)| it.is_error == (sought == Sought::Failing));
            let (before, after): (Vec<_>, _) = reports.map(|it| it.0).partition(|&at| at < number);
            nearest(after.into_iter().chain(before), direction).map(Target::Number)
        }
        _ => {
            let steps = (split..tree.step_count() as u32)
                .chain(0..split)
                .map(StepId);
            let steps = steps.filter(|&step| match (tree.unloaded(step), tree.leaf(step)) {
                (Some(part), _) => sought.may_be_in(part.tally),
                (None, leaf) => leaf.is_some_and(|leaf| sought.is(leaf, tree.is_failing(step))),
            });
            nearest(steps, direction).map(|step| match tree.unloaded(step) {
                None => Target::Step(step),
                Some(part) => Target::Unknown(Errand::Leaf(LeafSearch {
                    sought,
                    direction,
                    split: number,
                    likely_in: part.numbers.start,
                })),
            })
        }
    };
    found.ok_or_else(|| sought.absence().into())
}

fn nearest<T>(mut all: impl DoubleEndedIterator<Item = T>, direction: Direction) -> Option<T> {
    match direction {
        Direction::Next => all.next(),
        Direction::Previous => all.next_back(),
    }
}

/// Looks among the steps that are not loaded too.
#[derive(Clone, Copy, Debug)]
pub struct LeafSearch {
    sought: Sought,
    direction: Direction,
    split: u64,
    /// A number of the nearest placeholder whose tally has such a leaf.
    pub likely_in: u64,
}

impl LeafSearch {
    pub fn run(self, Reading { store, summary, .. }: &Reading) -> Result<Option<u64>, Error> {
        let backwards = self.direction == Direction::Previous;
        let mut ranges = [self.split..summary.steps, 0..self.split];
        ranges.rotate_left(backwards.into());
        let may_be = |leaf| self.sought.is(leaf, false);
        for mut range in ranges {
            while let Some(found) = store.next_leaf(range.clone(), backwards, may_be)? {
                let mut reports = summary.reports.iter();
                let fails = reports.any(|(number, report)| *number == found && report.is_error);
                if !(fails && self.sought == Sought::Complete) {
                    return Ok(Some(found));
                }
                range = match backwards {
                    true => range.start..found,
                    false => found + 1..range.end,
                };
            }
        }
        Ok(None)
    }

    pub fn failure(self) -> Notice {
        Notice::hint(self.sought.absence())
    }
}

impl Sought {
    fn is(self, leaf: Leaf, is_failing: bool) -> bool {
        match self {
            // GenMC may count an execution that an error cut short as complete.
            Sought::Complete => leaf.end == End::Complete && !leaf.halted && !is_failing,
            Sought::Blocked => leaf.end == End::Blocked,
            Sought::Witness => leaf.witness,
            Sought::Failing | Sought::Warned => false,
        }
    }

    fn may_be_in(self, tally: Tally) -> bool {
        match self {
            Sought::Complete => tally.complete > 0,
            Sought::Blocked => tally.blocked > 0,
            Sought::Witness => tally.witnesses > 0,
            Sought::Failing | Sought::Warned => false,
        }
    }

    fn absence(self) -> &'static str {
        match self {
            Sought::Complete => "no execution is complete",
            Sought::Blocked => "no execution is blocked",
            Sought::Witness => "no execution satisfies the condition",
            Sought::Failing => "no execution fails",
            Sought::Warned => "no step has a warning",
        }
    }
}

//! Where a key moves the selection.

use trace::{End, StepId, Trace, Tree};

use super::{Direction, Document, Move, Sought};

/// `None` at the edge of the tree; an error if the trace has nothing of what is sought.
pub fn target(document: &Document, to: Move) -> Result<Option<StepId>, String> {
    let (tree, folding) = (&document.trace.tree, &document.folding);
    // A selected step that was folded away counts as the box that hides it.
    let current = document
        .selected
        .and_then(|step| document.layout.node_of(step))
        .map(|node| node.span);
    let enter = |first: StepId| folding.span(tree, first).main_step(tree);
    Ok(match (to, current) {
        (Move::Execution(sought, direction), _) => Some(execution(
            &document.trace,
            document.selected,
            sought,
            direction,
        )?),
        (Move::Root, _) | (_, None) => Some(enter(folding.root())),
        (Move::Parent, Some(span)) => tree.parent(span.first).map(|parent| {
            document
                .layout
                .box_of(parent)
                .map_or(parent, |node| node.span.main_step(tree))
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

/// The nearest step in a direction that is `wanted`. Wraps around at the ends of the trace.
fn search(
    tree: &Tree,
    from: Option<StepId>,
    direction: Direction,
    wanted: impl Fn(StepId) -> bool,
) -> Option<StepId> {
    let (split, end) = (split(from, direction), tree.step_count() as u32);
    let mut steps = (split..end).chain(0..split).map(StepId);
    match direction {
        Direction::Next => steps.find(|&step| wanted(step)),
        Direction::Previous => steps.rfind(|&step| wanted(step)),
    }
}

/// A search forwards starts at this step, and one backwards just before it.
fn split(from: Option<StepId>, direction: Direction) -> u32 {
    from.map_or(0, |step| step.0 + u32::from(direction == Direction::Next))
}

/// Wraps around at the ends of the trace.
fn execution(
    trace: &Trace,
    from: Option<StepId>,
    sought: Sought,
    direction: Direction,
) -> Result<StepId, String> {
    let tree = &trace.tree;
    let reported = |is_error| {
        tree.reports()
            .iter()
            .filter(move |(_, report)| report.is_error == is_error)
            .map(|&(step, _)| step)
    };
    let split = split(from, direction);
    let search = |wanted: &dyn Fn(StepId) -> bool| search(tree, from, direction, wanted);
    let among = |mut steps: Vec<StepId>| {
        steps.sort_by_key(|step| step.0 < split);
        if direction == Direction::Next {
            steps.first().copied()
        } else {
            steps.last().copied()
        }
    };
    let (found, missing) = match sought {
        Sought::Complete | Sought::Blocked if !trace.run.has_ends() => {
            (None, "a text log does not say how executions ended")
        }
        Sought::Complete => (
            search(&|step| tree.ran_to_completion(step)),
            "no execution is complete",
        ),
        Sought::Blocked => (
            search(&|step| tree.end(step) == Some(End::Blocked)),
            "no execution is blocked",
        ),
        Sought::Witness if trace.run.header.condition.is_empty() => {
            (None, "only a litmus test has a condition")
        }
        Sought::Witness => (
            search(&|step| tree.leaf(step).is_some_and(|leaf| leaf.witness)),
            "no execution satisfies the condition",
        ),
        Sought::Failing => (among(reported(true).collect()), "no execution fails"),
        Sought::Warned => (among(reported(false).collect()), "no step has a warning"),
    };
    found.ok_or_else(|| missing.into())
}

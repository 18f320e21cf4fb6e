//! Relates two readings of a trace that is being written.

use figure::{Folding, Layout};
use trace::{StepId, Trace, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// Steps keep their numbers.
    Appended,
    /// Several workers have added steps between the old ones.
    Renumbered,
    /// Another run has overwritten the file.
    Replaced,
}

impl Growth {
    pub fn between(old: &Trace, new: &Trace) -> Growth {
        let (before, after) = (&old.tree, &new.tree);
        // Events are interned in the order of the file, so a longer reading only adds to them.
        let mut events = after.tables().events();
        let mut old_events = before.tables().events();
        if old.run.header != new.run.header || !old_events.all(|old| Some(old) == events.next()) {
            return Growth::Replaced;
        }
        let is_kept = |step| {
            before.parent(step) == after.parent(step) && before.delta(step) == after.delta(step)
        };
        if before.step_count() <= after.step_count() && before.steps().all(is_kept) {
            Growth::Appended
        } else if new.run.header.workers > 1 {
            Growth::Renumbered
        } else {
            Growth::Replaced
        }
    }
}

/// The step of `new` that is reached from the root by the same deltas as `step` is in `old`.
/// `None` if another worker had not yet written the ancestors of `step`.
pub fn same_step(old: &Tree, new: &Tree, step: StepId) -> Option<StepId> {
    let path: Vec<_> = std::iter::successors(Some(step), |&step| old.parent(step)).collect();
    path.windows(2).rev().try_fold(StepId::ROOT, |at, pair| {
        let (child, delta) = (pair[0], old.delta(pair[0]));
        // GenMC sometimes visits a graph twice.
        let earlier = old.children(pair[1]).take_while(|&other| other != child);
        let twins = earlier.filter(|&other| old.delta(other) == delta).count();
        let mut alike = new.children(at).filter(|&other| new.delta(other) == delta);
        alike.nth(twins)
    })
}

/// Folds `new` so that it shows the boxes that `layout` shows of `old`.
pub fn refold(old: &Tree, new: &Tree, folding: &Folding, layout: &Layout) -> Folding {
    let mut refolded = Folding::readable(new);
    (refolded.compact, refolded.bookkeeping) = (folding.compact, folding.bookkeeping);
    let boxes: Vec<_> = (layout.nodes.iter().filter(|node| !node.is_stub))
        .filter_map(|node| {
            let [first, last] = [node.span.first, node.span.last].map(|s| same_step(old, new, s));
            Some((node, first?, last?))
        })
        .collect();
    for &(_, _, last) in &boxes {
        refolded.reveal(new, last);
    }
    for &(node, first, _) in &boxes {
        let span = refolded.span(new, first);
        if node.is_collapsed() && !new.is_leaf(span.last) && !refolded.is_collapsed(new, span) {
            refolded.toggle_children(new, span);
        }
        if node.is_hidden {
            refolded.toggle_hidden(span.range());
        }
        if node.parent.is_none() && first != StepId::ROOT {
            refolded.toggle_focus(span);
        }
    }
    refolded
}

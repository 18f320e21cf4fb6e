//! Finds what is on show of one reading of a trace in a later one.

use figure::{Folding, Layout};
use runner::Stop;
use rustc_hash::FxHashMap;
use trace::{Error, StepId, Store, Tree};

use crate::open::reading::Loaded;

#[derive(Debug)]
pub struct Growth {
    pub loaded: Loaded,
    /// Several workers have added steps between the old ones, whose numbers have changed.
    pub is_renumbered: bool,
    /// From the old tree to the new, for the steps that were to be kept and their ancestors.
    moves: FxHashMap<StepId, StepId>,
}

impl Growth {
    /// Loads the steps of `file` that are `kept` of `before`.
    pub fn new(
        before: &Loaded,
        kept: &[StepId],
        file: &Store,
        stop: &Stop,
    ) -> Result<Growth, Error> {
        let (old, reading) = (&before.trace.tree, &before.reading);
        let (mut steps, mut numbers, mut is_renumbered) = (Vec::new(), Vec::new(), false);
        for &step in kept.iter().take_while(|_| !stop.is_requested()) {
            // A step is lost if another worker had not yet written its ancestors.
            let number = file.same_step(&reading.file, old.number(step))?;
            is_renumbered |= number != Some(old.number(step));
            steps.extend(number.map(|_| step));
            numbers.extend(number);
        }
        let file = file.with_wrappers(old.tables().wrappers());
        let loaded = if reading.is_large() && reading.summary.run.header.workers <= 1 {
            // One worker only adds steps at the end, so those on show need not be read again.
            let trace = file.keep_only(&before.trace, kept)?;
            Loaded::new(file, trace, reading.limits.clone()).with_first_error()?
        } else {
            Loaded::paths(&file, &numbers, &reading.limits)?
        };
        let new = &loaded.trace.tree;
        let mut moves = FxHashMap::from_iter([(StepId::ROOT, StepId::ROOT)]);
        for (step, number) in steps.into_iter().zip(numbers) {
            let path = std::iter::successors(Some(step), |&step| old.parent(step));
            let moved = std::iter::successors(new.step(number), |&step| new.parent(step));
            for (from, to) in path.zip(moved) {
                if moves.contains_key(&from) {
                    break;
                }
                moves.insert(from, to);
            }
        }
        Ok(Growth {
            loaded,
            is_renumbered,
            moves,
        })
    }

    pub fn moved(&self, step: StepId) -> Option<StepId> {
        self.moves.get(&step).copied()
    }

    /// Folds the new tree so that it shows the boxes that `layout` shows of `old`.
    pub fn refold(&self, old: &Tree, folding: &Folding, layout: &Layout) -> Folding {
        let new = &self.loaded.trace.tree;
        if !self.is_renumbered {
            return folding.carried_over(old, new);
        }
        let mut refolded = Folding::readable(new);
        (refolded.compact, refolded.bookkeeping) = (folding.compact, folding.bookkeeping);
        let boxes: Vec<_> = (layout.nodes.iter().filter(|node| !node.is_stub))
            .filter_map(|node| {
                let [first, last] = [node.span.first, node.span.last].map(|step| self.moved(step));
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
}

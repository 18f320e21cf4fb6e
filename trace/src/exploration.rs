//! What an analysis needs of a whole run, be that in memory or in a file of any size.

use crate::{Cursor, Error, Progress, StepId, Summary, Tables, Trace, Visit};
use std::borrow::Cow;
use std::ops::ControlFlow;

/// Consecutive steps that end in a leaf, with the ancestors of the first.
///
/// Its tree has no placeholders, and each of its leaves is a leaf of the run that no other slice
/// has. An inner step may have further children in other slices.
#[derive(Debug, Clone, Copy)]
pub struct Slice<'a> {
    pub trace: &'a Trace,
    /// The steps before this one are only here as its ancestors, and belong to earlier slices.
    pub first: StepId,
}

impl Slice<'_> {
    pub fn own_steps(self) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        (self.first.0..self.trace.tree.step_count() as u32).map(StepId)
    }
}

impl<'a> From<&'a Trace> for Slice<'a> {
    fn from(trace: &'a Trace) -> Self {
        Self {
            trace,
            first: StepId::ROOT,
        }
    }
}

pub trait Exploration: Sync {
    fn summary(&self) -> Summary;

    /// A tree with at least the steps of these numbers, and placeholders for what it lacks.
    fn paths_to(&self, numbers: &[u64]) -> Result<Cow<'_, Trace>, Error>;

    /// Every event of the run. For a file that takes a quick pass, whose result is remembered.
    fn events(&self, progress: &Progress) -> Result<Cow<'_, Tables>, Error>;

    /// Examines the slices on all cores, and merges the results in the order of the steps.
    ///
    /// If given its [`events`](Self::events), the tables of each slice include those. The ids of
    /// events, names and stacks then mean the same in all slices; those of deltas do not.
    fn scan<T: Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> T + Sync,
        merge: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error>;

    /// Like [`scan`](Self::scan), for results that add up in any grouping: `join` adds to the result of
    /// some consecutive slices that of the ones that follow. This lets the slices be read in the order
    /// of the file, which is quicker for a run of several workers.
    fn sum<T: Default + Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> Result<T, Error> + Sync,
        join: impl FnMut(&mut T, T),
    ) -> Result<T, Error>;

    /// Visits the slices in order, on this thread. The inner error is the visitor's.
    fn for_each_slice<E>(
        &self,
        progress: &Progress,
        visit: impl FnMut(Slice) -> Result<(), E>,
    ) -> Result<Result<(), E>, Error>;

    /// Visits the steps below the root in order.
    fn visit_steps(
        &self,
        progress: &Progress,
        mut visit: impl FnMut(Visit) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.for_each_slice(progress, |slice| {
            let (tree, mut cursor) = (&slice.trace.tree, Cursor::default());
            (slice.own_steps().filter(|&step| step != StepId::ROOT)).try_for_each(|step| {
                cursor.seek(tree, step);
                visit(Visit {
                    depth: cursor.depth(),
                    delta: tree.delta(step),
                    graph: cursor.graph(tree),
                })
            })
        })?
    }
}

/// The tree must be whole. It is its own only slice.
impl Exploration for Trace {
    fn summary(&self) -> Summary {
        Trace::summary(self)
    }

    fn paths_to(&self, _: &[u64]) -> Result<Cow<'_, Trace>, Error> {
        Ok(Cow::Borrowed(self))
    }

    fn events(&self, _: &Progress) -> Result<Cow<'_, Tables>, Error> {
        Ok(Cow::Borrowed(self.tree.tables()))
    }

    fn scan<T: Send>(
        &self,
        _: Option<&Tables>,
        _: &Progress,
        examine: impl Fn(Slice) -> T + Sync,
        mut merge: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let _no_slice_follows = merge(examine(self.into()));
        Ok(())
    }

    fn sum<T: Default + Send>(
        &self,
        _: Option<&Tables>,
        _: &Progress,
        examine: impl Fn(Slice) -> Result<T, Error> + Sync,
        _: impl FnMut(&mut T, T),
    ) -> Result<T, Error> {
        examine(self.into())
    }

    fn for_each_slice<E>(
        &self,
        _: &Progress,
        mut visit: impl FnMut(Slice) -> Result<(), E>,
    ) -> Result<Result<(), E>, Error> {
        Ok(visit(self.into()))
    }
}

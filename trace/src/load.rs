//! Reads an input of any supported format, whole or as a stream.

use crate::{
    Delta, Error, Exploration, Graph, Input, Progress, Report, Run, StepId, Store, StoreOptions,
    Tally, Tree, Warning,
};
use std::path::Path;
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Trace {
    pub tree: Tree,
    pub run: Run,
    pub warnings: Vec<Warning>,
}

impl Trace {
    pub fn new(tree: Tree, run: Run) -> Self {
        Self {
            tree,
            run,
            warnings: Vec::new(),
        }
    }

    /// Loads all of an input. A [`Store`] loads only what is asked for.
    pub fn read(input: Input) -> Result<Self, Error> {
        let progress = input.progress();
        // The store is gone before the trace is unwrapped, so nothing is copied.
        let whole =
            Store::open(input, &StoreOptions::for_reading_all())?.load_all_with(&progress)?;
        Ok(Arc::unwrap_or_clone(whole))
    }

    /// Visits the steps below the root in order.
    pub fn stream(self, visit: impl FnMut(Visit) -> Result<(), Error>) -> Result<Summary, Error> {
        self.visit_steps(&Progress::default(), visit)?;
        Ok(self.summary())
    }

    pub fn summary(&self) -> Summary {
        let reports = self.tree.reports().iter();
        Summary {
            run: self.run.clone(),
            steps: self.tree.numbers(self.tree.subtree(StepId::ROOT)).end,
            tally: self.tree.total(),
            reports: reports
                .map(|(step, report)| (self.tree.number(*step), report.clone()))
                .collect(),
            warnings: self.warnings.clone(),
        }
    }
}

/// Reads a trace file or a text file; `-` is standard input.
pub fn load(path: &Path, progress: &Progress) -> Result<Trace, Error> {
    Trace::read(Input::open(path, progress)?)
}

/// One step of a stream. Its ids hold only until the next.
#[derive(Debug, Clone, Copy)]
pub struct Visit<'a> {
    /// 1 for a child of the root.
    pub depth: usize,
    pub delta: &'a Delta,
    pub graph: Graph<'a>,
}

#[derive(Debug, Clone, Default)]
pub struct Summary {
    pub run: Run,
    /// The root included.
    pub steps: u64,
    pub tally: Tally,
    /// With the numbers of their steps, in order.
    pub reports: Vec<(u64, Report)>,
    pub warnings: Vec<Warning>,
}

impl Summary {
    /// Whether the run came to its end, and none of its trace is lost.
    pub fn is_finished(&self) -> bool {
        self.run.is_finished() && !self.warnings.iter().any(Warning::is_loss)
    }
}

/// Visits the steps below the root in order. A trace file takes memory for a few slices only;
/// text is loaded first.
pub fn stream(
    input: Input,
    visit: impl FnMut(Visit) -> Result<(), Error>,
) -> Result<Summary, Error> {
    let progress = input.progress();
    let store = Store::open(input, &StoreOptions::for_reading_all())?;
    store.visit_steps(&progress, visit)?;
    Ok(store.summary())
}

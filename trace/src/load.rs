//! Reads an input of any supported format, whole or as a stream.

use crate::file::FileReader;
use crate::{
    Cursor, Delta, Error, Graph, Input, Progress, Report, Run, StepId, Tally, Tree, Warning,
    Wrappers, text,
};
use std::path::Path;

#[derive(Debug, Clone)]
pub struct Trace {
    pub tree: Tree,
    pub run: Run,
    pub warnings: Vec<Warning>,
    /// The hashes that the file states, for [`check`](crate::check).
    pub(crate) stated_hashes: Vec<(StepId, u64)>,
}

impl Trace {
    pub fn new(tree: Tree, run: Run) -> Self {
        Self {
            tree,
            run,
            warnings: Vec::new(),
            stated_hashes: Vec::new(),
        }
    }

    pub fn read(mut input: Input) -> Result<Self, Error> {
        if input.is_trace_file()? {
            FileReader::new(input)?.into_trace()
        } else {
            text::read(input)
        }
    }

    /// Visits the steps below the root in order.
    pub fn stream(
        self,
        mut visit: impl FnMut(Visit) -> Result<(), Error>,
    ) -> Result<Summary, Error> {
        let tree = &self.tree;
        let mut cursor = Cursor::default();
        for step in tree.steps().skip(1) {
            cursor.seek(tree, step);
            visit(Visit {
                depth: cursor.depth(),
                delta: tree.delta(step),
                graph: cursor.graph(tree),
            })?;
        }
        Ok(self.summary())
    }

    pub fn summary(&self) -> Summary {
        let reports = self.tree.reports().iter();
        Summary {
            run: self.run.clone(),
            steps: self.tree.step_count() as u64,
            tally: self.tree.total(),
            reports: reports
                .map(|(step, report)| (step.0.into(), report.clone()))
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

/// Visits the steps below the root in order. A one-worker trace takes memory for one path only;
/// other inputs are loaded first.
pub fn stream(
    input: Input,
    visit: impl FnMut(Visit) -> Result<(), Error>,
) -> Result<Summary, Error> {
    stream_with_wrappers(input, &Wrappers::default(), visit)
}

/// Like [`stream`], with the user's rules for choosing sites.
pub fn stream_with_wrappers(
    mut input: Input,
    wrappers: &Wrappers,
    visit: impl FnMut(Visit) -> Result<(), Error>,
) -> Result<Summary, Error> {
    let mut trace = if input.is_trace_file()? {
        let reader = FileReader::new(input)?;
        if reader.is_in_preorder() {
            return reader.stream(wrappers, visit);
        }
        reader.into_trace()?
    } else {
        text::read(input)?
    };
    trace.tree.set_wrappers(wrappers);
    trace.stream(visit)
}

//! The execution that Diff draws. Its step is loaded from whichever run has it.

use std::sync::Arc;

use trace::{StepId, Trace};

use super::{QuestionInput, StepOf};
use crate::job::{Job, Waker};
use crate::open::reading::unreadable;

#[derive(Debug)]
pub struct Example {
    pub target: StepOf,
    loading: Option<Job<Arc<Trace>>>,
    loaded: Option<Result<Arc<Trace>, String>>,
}

impl Example {
    pub(super) fn start(target: StepOf, input: &QuestionInput, waker: &Waker) -> Example {
        let reading = match (target, &input.other) {
            (StepOf::OtherRun(_), Some(other)) => other.clone(),
            _ => input.reading.clone(),
        };
        let load = move |_: &_| (reading.store.load_paths(&[target.number()])).map_err(unreadable);
        Example {
            target,
            loading: Some(Job::start(waker, load)),
            loaded: None,
        }
    }

    pub(super) fn poll(&mut self) {
        if let Some(result) = self.loading.as_ref().and_then(|job| job.poll().1) {
            (self.loading, self.loaded) = (None, Some(result));
        }
    }

    pub(super) fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    /// The error is what to say in place of the graph.
    pub fn step(&self) -> Result<(&Arc<Trace>, StepId), &str> {
        let trace = self.loaded.as_ref().ok_or("Loading…")?;
        let trace = trace.as_ref().map_err(String::as_str)?;
        let step = trace.tree.step(self.target.number());
        Ok((trace, step.ok_or("There is no such step.")?))
    }
}

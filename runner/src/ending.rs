//! How a run ended, whichever explorer made it.

use crate::{Outcome, Verdict};
use std::path::Path;

/// An [`Outcome`] with its meaning, since each explorer has exit statuses of its own.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ending {
    /// The explorer's exit status, or 128 plus the signal that ended it.
    pub status: i32,
    /// False if the run failed before it began to explore; an older output is then untouched.
    pub wrote_trace: bool,
    pub verdict: Verdict,
    /// Why the exploration did not come to its end, as a clause.
    pub mishap: Option<String>,
}

impl Ending {
    /// What to tell the user if `output` is not the whole of this run.
    pub fn remark(&self, output: &Path) -> Option<String> {
        let (mishap, name) = (self.mishap.as_ref()?, output.display());
        Some(if self.wrote_trace {
            format!("{mishap}, so {name} is partial: it holds what was explored until then")
        } else if output.is_file() {
            format!("{mishap}, so nothing was recorded; {name} is an older trace")
        } else {
            format!("{mishap}, so nothing was recorded")
        })
    }
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        Self {
            status: outcome.status,
            wrote_trace: outcome.wrote_trace,
            verdict: outcome.verdict(),
            mishap: outcome.verdict().mishap(),
        }
    }
}

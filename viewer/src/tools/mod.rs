//! The tools around the tree: they make traces, follow them, question them and export them.

pub(crate) mod panel;

use crate::{State, export, follow, litmus, questions, run};

/// A tab of the panel below the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Tool {
    Litmus,
    Run,
    Profile,
    Outcomes,
    Find,
    Diff,
}

#[derive(Debug, Default)]
pub struct Tools {
    /// The tab that is on show, or was when the panel was closed.
    pub tool: Option<Tool>,
    pub litmus: litmus::Editor,
    pub run: run::Runs,
    pub follow: Option<follow::Follow>,
    pub questions: questions::Questions,
    pub export: export::Exports,
}

impl Tools {
    /// Whether work is pending that will end by itself. Following another's run may never end.
    pub fn is_busy(&self) -> bool {
        self.litmus.is_exploring()
            || self.run.is_running()
            || self.follow.as_ref().is_some_and(follow::Follow::is_ending)
            || self.questions.is_busy()
            || self.export.writing().is_some()
    }

    /// Makes way for another trace: nothing that is under way will replace it.
    pub(crate) fn abandon_sources(&mut self) {
        self.litmus.abandon();
        self.run.abandon();
        self.follow = None;
    }
}

/// Takes in what the workers have done.
pub(crate) fn poll(state: &mut State) {
    litmus::poll(state);
    run::poll(state);
    follow::poll(state);
    questions::poll(state);
    export::poll(state);
}

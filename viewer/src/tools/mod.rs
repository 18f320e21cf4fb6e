//! The tools around the tree: they make traces and question them.

pub(crate) mod panel;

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

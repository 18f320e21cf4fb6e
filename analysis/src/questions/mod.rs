//! Questions about the whole run: [`profile_run`], [`count_outcomes`], [`search`] and [`compare`].
//!
//! Each goes through the run slice by slice, in time that is in proportion to its deltas and not to
//! the sizes of its graphs. Steps are given by their numbers. An answer's `notes` are sentences on
//! what the trace could not tell. Names are as the program has them; pass them, and the notes,
//! through [`trace::printable`] to show them. docs/questions.md has the rules.

mod compat;
mod diff;
mod error;
mod executions;
mod find;
mod groups;
mod outcomes;
mod profile;
mod sum;
mod summary;
mod table;
mod variables;

pub use crate::ShortLine as Line;
pub use compat::*;
pub use diff::{ComparedRun, Comparison, compare};
pub use error::QuestionError;
pub use executions::ending;
pub use find::{
    MAX_NESTING, MAX_QUERY_BYTES, Match, Query, QueryError, SearchResult, search, search_each,
};
pub use groups::Listing;
pub use outcomes::{
    Column, Observe, OutcomeCount, OutcomeCounts, OutcomeRows, SideBySide, count_outcomes,
};
pub use profile::{
    CallKind, CallNode, CallTree, Charge, Counts, EndlessLoop, LineCharge, RunProfile,
    VariableCharge, profile_run,
};
pub use summary::summary_rows;
pub use table::{NumberFormat, Row, Table, counted};
pub use variables::{UnknownVariable, check_variable, locations_named};

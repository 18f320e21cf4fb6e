//! Questions about the whole run: [`profile`], [`outcomes`], [`find`] and [`diff`].
//!
//! Each takes time in proportion to the trace's deltas, not to the sizes of its graphs. An answer's
//! `notes` are sentences on what the trace could not tell. Names are as the program has them; pass
//! them, and the notes, through [`trace::printable`] to show them. docs/questions.md has the rules.

mod diff;
mod executions;
mod find;
mod outcomes;
mod profile;
mod sum;
mod summary;
mod table;
mod variables;
mod walk;

pub use crate::ShortLine as Line;
pub use diff::{Diff, Side, diff};
pub use executions::ending;
pub use find::{MAX_NESTING, MAX_QUERY_BYTES, Matches, Query, QueryError, find};
pub use outcomes::{Column, Observe, Outcome, OutcomeTable, Outcomes, outcomes};
pub use profile::{
    CallKind, CallNode, CallTree, Cost, Counts, LineCost, Loop, Profile, VariableCost, profile,
    profile_with_calls,
};
pub use summary::summary_rows;
pub use table::{NumberFormat, Row, Table, counted};
pub use variables::{UnknownVariable, check_variable, locations_named};

//! What went wrong, and why. docs/explain.md describes the findings for users.
//!
//! [`find`] surveys a whole trace and [`at_step`] one step. [`sentence`], [`addition_order`],
//! [`barrier_round`] and [`choices`] serve stepping through an execution; the order that agrees
//! with po and rf is [`Relations::causal_order`](trace::relations::Relations::causal_order).
//! All text that they return is safe to print, but for the file in a [`Line`].

mod blocked;
mod census;
mod deadlock;
mod finding;
mod ordering;
mod reports;
mod sentence;
mod stale;
mod stepping;
mod survey;
mod words;

pub use crate::Line;
pub use finding::{Finding, FindingKind, Mark, MarkRole};
pub use sentence::{event_sentence, sentence};
pub use stepping::{BarrierRound, Choice, addition_order, barrier_round, choices};
pub use survey::{at_step, find};

//! What went wrong, and why. docs/explain.md describes the findings for users.
//!
//! [`explain_run`] surveys a whole run and [`explain_step`] one step. [`sentence`],
//! [`addition_order`], [`barrier_round`] and [`choices`] serve stepping through an execution; the
//! order that agrees with po and rf is
//! [`Relations::causal_order`](trace::relations::Relations::causal_order).
//! All text that they return is safe to print, but for the names in a [`Line`] or a [`StackFrame`].

mod blocked;
mod call_stack;
mod cause;
mod census;
mod compat;
mod deadlock;
mod explanation;
mod failed_cas;
mod fix;
mod hang;
mod hidden_races;
mod leak;
mod leaves;
mod operations;
mod reports;
mod sentence;
mod spin_round;
mod stepping;
mod survey;
mod vacuous;
mod words;

pub use crate::Line;
pub use call_stack::{CallStack, StackFrame};
pub use cause::{EventOrders, KnownFailure};
pub use compat::{Finding, Mark, at_step, find};
pub use explanation::{Explanation, FindingKind, MarkRole, SourceMarker};
pub use failed_cas::ignores_failure_orders;
pub use fix::{ChangeKind, CycleEdge, CycleRelation, Fix, OrderChange};
pub use sentence::{event_sentence, sentence};
pub use stepping::{BarrierRound, Choice, addition_order, barrier_round, choices, load_choices};
pub use survey::{
    explain, explain_errors, explain_number, explain_outcome, explain_paths, explain_rest,
    explain_run, explain_step,
};

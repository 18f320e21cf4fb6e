//! A small TruSt for litmus tests in herd's C format.
//!
//! [`parse`] reads a test, and [`record`] explores it into a trace. The algorithm is in `trust.rs`,
//! and `model.rs` connects it to the memory models.

mod compat;
mod condition;
mod edit;
mod examples;
mod graph;
pub mod limits;
mod model;
mod parse;
mod program;
mod recording;
mod run;
mod set;
mod thread;
mod trust;
mod verdict;

pub use compat::Model;
pub use edit::{AtomicCall, NoRoomForFence};
pub use examples::{EXAMPLES, Example};
pub use parse::{SyntaxError, parse, read};
pub use program::Test;
pub use run::{Ending, Explored, Settings, record, record_into};

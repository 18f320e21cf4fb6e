//! Findings and answers about a recorded exploration.

pub mod findings;
pub mod questions;

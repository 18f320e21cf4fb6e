//! Findings and answers about a recorded exploration.

//! The exploration tree: which steps get a box, and where the boxes go.

pub mod edges;
pub mod folding;
pub mod layout;
pub mod layouter;
mod step_set;
mod summary;
pub mod tidy;

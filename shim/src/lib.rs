//! The recorder that GenMC links.
//!
//! A host opens one [`Session`], and gives each of its workers a [`Recorder`]. It tells the
//! recorder where steps begin and how its graph changes; the recorder works out the tree.

#[cfg(feature = "bridge")]
mod bridge;
mod interner;
mod output;
pub mod process;
mod recorder;
mod session;

pub use recorder::Recorder;
pub use session::{Options, Session};

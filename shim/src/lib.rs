//! The recorder that GenMC links.
//!
//! A host opens one [`Session`], and gives each of its workers a [`Recorder`]. It tells the
//! recorder where steps begin and how its graph changes; the recorder works out the tree.
//! A C++ host does so through `include/genmc_trace_recorder.hpp` and the `bridge` feature.

#[cfg(feature = "bridge")]
mod bridge;
mod compat;
mod interner;
mod mirror;
mod output;
mod packed_event;
mod recorder;
mod session;
mod vocabulary;

pub use compat::Cell;
pub use packed_event::PackedEvent;
pub use recorder::Recorder;
pub use session::{Options, Session};
pub use vocabulary::FrameRecord;

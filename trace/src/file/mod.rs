//! The `.gtrace` format. proto/trace.proto specifies its records.

pub(crate) mod block;
#[cfg(feature = "readers")]
pub(crate) mod bytes;
pub(crate) mod chunk;
mod claim;
pub(crate) mod decode;
#[cfg(feature = "readers")]
pub(crate) mod definitions;
mod encode;
mod follow;
pub(crate) mod index;
mod interleave;
mod opening;
#[cfg(feature = "readers")]
mod save;
pub mod wire;
mod writer;

pub use claim::{claim, claim_empty};
pub use encode::{Base, ChunkSink, Encoder, MAX_RESTART_DEPTH, RESTART_STEPS};
pub use follow::{Counts, Follower};
#[cfg(feature = "readers")]
pub use index::kept_index_path;
pub use opening::write_opening;
#[cfg(feature = "readers")]
pub use save::{save, save_as, save_restarting_every};
pub use writer::FileWriter;

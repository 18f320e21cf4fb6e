//! The `.gtrace` format. proto/trace.proto specifies its records.

mod claim;
#[cfg(feature = "readers")]
mod decode;
#[cfg(feature = "readers")]
mod definitions;
mod encode;
mod follow;
mod opening;
#[cfg(feature = "readers")]
mod read;
#[cfg(feature = "readers")]
mod save;
pub mod wire;

pub use claim::{claim, claim_empty};
pub use encode::{Base, ChunkSink, Encoder, MAX_RESTART_DEPTH, RESTART_STEPS};
pub use follow::{Counts, Follower};
pub use opening::write_opening;
#[cfg(feature = "readers")]
pub(crate) use read::FileReader;
#[cfg(feature = "readers")]
pub use save::{save, save_restarting_every};

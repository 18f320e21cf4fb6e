//! The `.gtrace` format. proto/trace.proto specifies its records.

mod claim;
mod decode;
mod definitions;
mod encode;
mod follow;
mod read;
mod save;
pub mod wire;

pub use claim::{claim, claim_empty};
pub use encode::{Base, ChunkSink, Encoder, MAX_RESTART_DEPTH, RESTART_STEPS};
pub use follow::{Counts, Follower};
pub(crate) use read::FileReader;
pub use save::{save, save_restarting_every, write_opening};

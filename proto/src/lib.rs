//! The messages of a trace file (`trace.proto`), and the checksummed zstd frames that hold them.

mod frame;
mod read;
mod write;

pub use frame::{FORMAT_VERSION, MAX_FRAME_BYTES, starts_like_trace};
pub use messages::*;
pub use read::{FrameError, FrameReader, Piece};
pub use write::{Compressor, chunk_prefix, preamble, write_uncompressed};

mod messages {
    include!(concat!(env!("OUT_DIR"), "/genmc_trace.rs"));
}

/// The messages that have gained fields since release 0.1, with those fields.
/// They will gain more, so build them with `..Default::default()`.
pub mod latest {
    include!(concat!(env!("OUT_DIR"), "/latest/genmc_trace.rs"));
}

//! Input past these is refused. docs/format.md lists them for users.

pub use proto::MAX_FRAME_BYTES;

pub const MAX_THREADS: u32 = 1 << 12;
/// Positions in one graph, holes included.
pub const MAX_EVENTS: u32 = 1 << 20;
pub const MAX_WORKERS: u32 = 1 << 10;
/// Steps on the path from the root to a leaf.
pub const MAX_DEPTH: usize = 1 << 24;
/// Steps in a tree that is held in memory. Streaming has no such limit.
pub const MAX_STEPS: usize = 2_000_000_000;
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// A larger source file is named in a trace, but not embedded.
pub const MAX_SOURCE_BYTES: u64 = 4 << 20;

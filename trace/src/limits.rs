//! Input past these is refused. docs/format.md lists them for users.

pub use proto::MAX_FRAME_BYTES;

pub const MAX_THREADS: u32 = 1 << 12;
/// Limits the sum, over all threads, of the most events that a thread has in any step. That sum
/// bounds the memory of a graph.
pub const MAX_EVENTS: u32 = 1 << 20;
pub const MAX_WORKERS: u32 = 1 << 10;
/// Nothing enforces this, as a reader holds no graph for each worker. Callers of release 0.1 may name it.
pub const MAX_EVENTS_OF_ALL_WORKERS: usize = 1 << 24;
/// Steps on the path from the root to a leaf.
pub const MAX_DEPTH: usize = 1 << 24;
/// Steps in a tree that is held in memory. A [`Store`](crate::Store) has no such limit.
pub const MAX_STEPS: usize = 2_000_000_000;
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// A larger source file is named in a trace, but not embedded.
pub const MAX_SOURCE_BYTES: u64 = 4 << 20;

pub fn past_the_limit(pos: crate::Pos) -> String {
    format!("event {pos} is past the limit of {MAX_THREADS} threads and {MAX_EVENTS} events")
}

pub(crate) fn too_many_steps() -> crate::Error {
    crate::Error::Content(format!("the tree is past the limit of {MAX_STEPS} steps"))
}

pub(crate) fn too_deep() -> crate::Error {
    crate::Error::Content(format!("the tree is past the limit of depth {MAX_DEPTH}"))
}

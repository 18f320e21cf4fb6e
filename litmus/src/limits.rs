//! A test past these is refused. docs/litmus.md lists them for users.

pub const MAX_BYTES: usize = 64 << 10;
pub const MAX_THREADS: usize = 64;
/// Accesses and fences in the text, over all threads and branches. An RMW is two.
pub const MAX_EVENTS: usize = u128::BITS as usize;
/// Blocks, parentheses and prefix operators inside each other.
pub const MAX_NESTING: usize = 32;

//! Released names that have better ones now.

/// The former name of [`Checkpoint`](crate::Checkpoint).
pub type Mark = crate::Checkpoint;

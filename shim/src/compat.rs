//! Names that release 0.1 had.

/// The earlier name of [`PackedEvent`](crate::PackedEvent).
pub type Cell = crate::PackedEvent;

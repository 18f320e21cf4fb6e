//! All that knows MPI: reads the log of ISP into the general model, and writes it back.
//! docs/mpi.md describes the log and what becomes of it.
//!
//! `detect.rs` finds a log, `line.rs` parses a line, and `read.rs` gathers lines into an
//! `Interleaving`. From that, `calls.rs` makes operations, `reports.rs` reports, and `tree.rs` steps.

#[cfg(feature = "readers")]
mod calls;
#[cfg(feature = "readers")]
mod detect;
#[cfg(feature = "readers")]
mod interleaving;
#[cfg(feature = "readers")]
mod line;
#[cfg(feature = "readers")]
mod read;
#[cfg(feature = "readers")]
mod reports;
#[cfg(feature = "readers")]
mod tree;
mod words;
#[cfg(feature = "readers")]
mod write;

pub(crate) use words::VOCABULARY;
#[cfg(feature = "readers")]
pub(crate) use {detect::Detector, write::LogWriter};

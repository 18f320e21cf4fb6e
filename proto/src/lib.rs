//! The messages and frames of a trace file.

//! Writes figures and JSON Lines.

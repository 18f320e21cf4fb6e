//! Questions about the whole run.

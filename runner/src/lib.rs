//! Starts, watches and stops a recording.

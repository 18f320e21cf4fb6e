//! A window on a recorded exploration.
fn main() {}

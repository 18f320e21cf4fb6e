//! Record, convert and question GenMC explorations.
fn main() {}

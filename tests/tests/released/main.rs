//! Programs written against release 0.1.0 of the library crates must keep compiling and working.
//!
//! Each module uses all that one crate offered then. If one stops compiling, a change has broken
//! a caller: mend the crate, and leave these files as they are.

// An import that nothing uses still shows that its name exists.
#![allow(
    unused_imports,
    deprecated,
    clippy::type_complexity,
    clippy::let_unit_value
)]

#[macro_use]
mod uses;

mod analysis;
mod export;
mod figure;
mod genmc_patch;
mod litmus;
mod program;
mod proto;
mod runner;
mod shim;
mod trace;

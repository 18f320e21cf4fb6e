//! The viewer, tested through its messages, through its widgets, and as a program.

mod controls;
mod files;
mod findings;
mod generated;
mod inspector;
mod large;
mod messages;
mod mpi;
mod navigation;
mod overlays;
mod panes;
mod picture;
mod program;
mod session;
mod snapshots;
mod source;
mod stack;
mod stepping;
mod support;
mod tools;
mod witnesses;

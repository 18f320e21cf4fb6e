//! The viewer, tested through its messages, through its widgets, and as a program.

mod controls;
mod files;
mod generated;
mod inspector;
mod messages;
mod navigation;
mod program;
mod session;
mod workbench;

//! One module for each command.

pub mod check;
pub mod convert;
pub mod info;
pub mod manual;
pub mod patch;
pub mod run;
pub mod view;

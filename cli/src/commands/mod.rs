//! One module for each command.

mod answer;
pub mod check;
pub mod convert;
pub mod diff;
pub mod doctor;
pub mod explain;
pub mod export;
pub mod find;
pub mod index;
pub mod info;
pub mod manual;
pub mod orders;
pub mod outcomes;
pub mod patch;
pub mod profile;
pub mod run;
pub mod view;

//! Installs the recording hooks into a GenMC source tree.
//!
//! The patch adds one folder, and inserts marked lines into GenMC's files. It changes no line.

mod hooks;
mod insert;
mod plan;

pub use plan::Plan;

use std::path::PathBuf;

pub const SUPPORTED_RELEASES: [&str; 2] = ["0.12.0", "0.13.0"];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(
        "{} is not a GenMC source tree that this release can patch. Missing:\n  {}\n\
         The supported releases are v{}. Nothing was changed.",
        root.display(), missing.join("\n  "), SUPPORTED_RELEASES.join(" and v")
    )]
    UnknownTree { root: PathBuf, missing: Vec<String> },
    #[error("{} is in the way, and genmc-trace did not put it there. Nothing was changed.", .0.display())]
    InTheWay(PathBuf),
}

//! Installs the recording hooks into a GenMC source tree.
//!
//! The patch adds one folder, and inserts marked lines into GenMC's files. It changes no line.

mod hooks;
mod insert;
mod plan;
mod releases;

pub use plan::Plan;

use std::path::PathBuf;

/// The versions that release 0.1 could patch. [`supported_releases`] lists all.
pub const SUPPORTED_RELEASES: [&str; 2] = ["0.12.0", "0.13.0"];

/// The versions of GenMC that can be patched, oldest first.
pub fn supported_releases() -> Vec<&'static str> {
    releases::RELEASES.map(|release| release.versions).concat()
}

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
        root.display(), missing.join("\n  "), supported_releases().join(", v")
    )]
    UnknownTree { root: PathBuf, missing: Vec<String> },
    #[error("{} is in the way, and genmc-trace did not put it there. Nothing was changed.", .0.display())]
    InTheWay(PathBuf),
}

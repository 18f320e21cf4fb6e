//! The releases of GenMC that can be patched, and where each takes our lines.

mod v0_13;
mod v0_20;

use crate::hooks::Hook;

pub struct Release {
    pub versions: &'static [&'static str],
    /// Where our own files go.
    pub folder: &'static str,
    pub hooks: &'static [(&'static str, &'static [Hook])],
}

/// Oldest first.
pub const RELEASES: [Release; 2] = [
    Release {
        versions: &["0.12.0", "0.13.0"],
        folder: "src/genmc-trace",
        hooks: v0_13::HOOKS,
    },
    Release {
        versions: &["0.20.0"],
        folder: "genmc/genmc-trace",
        hooks: v0_20::HOOKS,
    },
];

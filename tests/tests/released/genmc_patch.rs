//! What release 0.1.0 of `genmc_patch` offers.

use genmc_patch::{Error, Plan, SUPPORTED_RELEASES};
use std::fmt::{Debug, Display};
use std::path::{Path, PathBuf};

enums! {
    Error {
        Io { path: PathBuf, cause: std::io::Error }, UnknownTree { root: PathBuf, missing: Vec<String> },
        InTheWay(PathBuf),
    }
}

methods! {
    Plan {
        install(&Path) -> Result<Plan, Error>, revert(&Path) -> Result<Plan, Error>,
        was_patched(&Plan) -> bool, is_empty(&Plan) -> bool, diff(&Plan) -> String,
        apply(&Plan) -> Result<(), Error>,
    }
}

constants! {
    SUPPORTED_RELEASES: [&str; 2],
}

traits! {
    Plan: Send, Sync, Debug;
    Error: Send, Sync, Debug, std::error::Error, Display;
}

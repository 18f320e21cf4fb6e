//! Writes files so that a failure destroys nothing. Errors do not name the file; callers do.

mod replace;

pub use replace::{Output, write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Whether both paths lead to one existing file. Opens neither, as that would wait on a named pipe.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| identity(b) == Some(a))
}

//! Keeps two runs from recording into one file.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// Opens or creates a file for writing, and refuses every other claim on it until it is closed.
/// The file's content stays as it is.
pub fn claim(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    let file = options
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    // Devices are for sharing. A file system that has no locks is no reason to refuse a run.
    if file.metadata()?.is_file() && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(io::Error::new(
            io::ErrorKind::ResourceBusy,
            "another run is recording into it",
        ));
    }
    Ok(file)
}

/// As [`claim`], and then empties the file.
pub fn claim_empty(path: &Path) -> io::Result<File> {
    let file = claim(path)?;
    if file.metadata()?.is_file() {
        file.set_len(0)?;
    }
    Ok(file)
}

//! Names files, and writes them so that a failure destroys nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use trace::printable;

/// The file's name without its folders, fit to be shown.
pub fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    printable(&name.to_string_lossy()).into()
}

/// A path as it is typed into a field, where no shell expands `~`.
pub fn typed(text: &str) -> PathBuf {
    let text = text.trim();
    match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

/// A list of paths as it is typed into a field.
pub fn listed(paths: &[PathBuf]) -> String {
    let quoted = paths.iter().map(|path| {
        let path = path.to_string_lossy();
        shlex::try_quote(&path).map_or_else(|_| path.to_string(), Into::into)
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// A failure leaves an older file as it was.
pub fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    safe_file::write(path, |out| content(out))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

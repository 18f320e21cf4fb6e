//! Names files, and writes them so that a failure destroys nothing.

use std::fs::Permissions;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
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

pub fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Writes beside `path` and renames. A link keeps pointing to its file.
pub fn write(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), String> {
    let replace = || {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let permissions = match target.metadata() {
            Ok(existing) if existing.is_file() => existing.permissions(),
            Ok(_) => return Err(io::Error::other("it is not a regular file")),
            Err(_) => Permissions::from_mode(0o666),
        };
        let mut staged = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(target.parent().unwrap_or(&target))
            // The temporary name would only confuse.
            .map_err(|error| error.kind())?;
        let mut out = BufWriter::new(&mut staged);
        content(&mut out)?;
        out.flush()?;
        drop(out);
        Ok(staged.persist(&target).map(drop)?)
    };
    replace().map_err(|error| format!("cannot write {}: {error}", path.display()))
}

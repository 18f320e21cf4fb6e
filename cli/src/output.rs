//! Writes a command's results and remarks.

use anyhow::{Context, Result, bail};
use std::fmt::Display;
use std::fs::{File, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Prints to standard error. Messages quote users' files, so control characters are escaped.
pub fn remark(label: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(trace::printable).collect();
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n"));
}

pub fn warn(message: impl Display) {
    remark("warning", message);
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    Ok(writeln!(
        io::stdout(),
        "{}",
        serde_json::to_string_pretty(value)?
    )?)
}

/// Whether the reader of our output has gone, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let wrapped = match cause.downcast_ref() {
            Some(trace::Error::Io(error)) => Some(error),
            _ => None,
        };
        wrapped
            .or(cause.downcast_ref())
            .is_some_and(|error: &io::Error| error.kind() == ErrorKind::BrokenPipe)
    })
}

/// Writes to `path`, or to standard output for `None` and `-`.
/// A file is replaced only once `write` has succeeded, and never if it is the command's `input`.
pub fn write_to(
    path: Option<&Path>,
    input: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(64 << 10, out);
        write(&mut out)?;
        Ok(out.flush()?)
    };
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        return buffered(&mut io::stdout().lock());
    };
    let cannot_write = || format!("cannot write {}", path.display());
    if same_file::is_same_file(path, input).unwrap_or(false) {
        bail!("{} is the input; name another output", path.display());
    }
    let existing = path.metadata().ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        return buffered(&mut File::create(path).with_context(cannot_write)?);
    }
    // A link keeps pointing to its file.
    let target = path
        .canonicalize()
        .or_else(|_| std::path::absolute(path))
        .with_context(cannot_write)?;
    let permissions = existing.map_or(Permissions::from_mode(0o666), |existing| {
        existing.permissions()
    });
    let staged = tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(target.parent().unwrap_or(&target));
    let mut staged = staged
        .map_err(|error| io::Error::from(error.kind()))
        .with_context(cannot_write)?;
    buffered(&mut staged)?;
    staged.persist(target).map(drop).with_context(cannot_write)
}

//! Writes a command's results and remarks.

use anyhow::{Context, Result, bail};
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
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
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        write(&mut out)?;
        return Ok(out.flush()?);
    };
    if safe_file::is_same(path, input) {
        bail!("{} is the input; name another output", path.display());
    }
    let output = safe_file::Output::create(path);
    output
        .with_context(|| format!("cannot write {}", path.display()))?
        .commit(write)
}

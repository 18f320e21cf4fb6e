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

/// For a command whose exit status is an answer, which stands even if nobody read the output.
pub fn ignore_closed_pipe(printed: Result<()>) -> Result<()> {
    printed.or_else(|error| {
        if is_closed_pipe(&error) {
            Ok(())
        } else {
            Err(error)
        }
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
    let cannot_write = || format!("cannot write {}", path.display());
    let output = safe_file::Output::create(path).with_context(cannot_write)?;
    // An error of `write` may be about the input, and then must not carry the output's name.
    let mut is_other_failure = false;
    let result = output.commit(|out| {
        let mut watched = FailureWatch { out, failure: None };
        let written = write(&mut watched);
        is_other_failure = written.is_err() && watched.failure.is_none();
        watched
            .failure
            .map_or(written, |failure| Err(failure.into()))
    });
    match is_other_failure {
        true => result,
        false => result.with_context(cannot_write),
    }
}

/// Passes writes on, and keeps the first failure.
struct FailureWatch<'a> {
    out: &'a mut dyn Write,
    failure: Option<io::Error>,
}

impl FailureWatch<'_> {
    fn keep(&mut self, failure: io::Error) -> io::Error {
        let kind = failure.kind();
        if kind != ErrorKind::Interrupted {
            self.failure.get_or_insert(failure);
        }
        kind.into()
    }
}

impl Write for FailureWatch<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).map_err(|failure| self.keep(failure))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush().map_err(|failure| self.keep(failure))
    }
}

//! Replaces a file in one step, once its new content is whole.

use atomic_write_file::AtomicWriteFile;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// New content for a path. An older file stays as it is until [`commit`](Self::commit), and keeps its
/// permissions after. On Linux the content has no name until then, so even a kill leaves nothing.
#[derive(Debug)]
pub struct Output(Destination);

#[derive(Debug)]
enum Destination {
    Staged(AtomicWriteFile),
    /// A device or a pipe, which can only be written directly.
    Stream(File),
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.exists() && !path.is_file() {
            return Ok(Self(Destination::Stream(File::create(path)?)));
        }
        // A link keeps pointing to its file.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(Self(Destination::Staged(AtomicWriteFile::open(target)?)))
    }

    /// Runs `content` on a buffered writer, and puts the result in place if it succeeds.
    pub fn commit<E: From<io::Error>>(
        mut self,
        content: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        let file = match &mut self.0 {
            Destination::Staged(staged) => staged.as_file_mut(),
            Destination::Stream(file) => file,
        };
        let mut out = BufWriter::with_capacity(64 << 10, file);
        content(&mut out)?;
        out.flush()?;
        drop(out);
        match self.0 {
            Destination::Staged(staged) => Ok(staged.commit()?),
            Destination::Stream(_) => Ok(()),
        }
    }
}

/// Creates an [`Output`] and commits it.
pub fn write<E: From<io::Error>>(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), E> {
    Output::create(path)?.commit(content)
}

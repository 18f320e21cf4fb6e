//! Names source files as a code host does: relative to the root of the repository.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::path::{Path, PathBuf};
use trace::Run;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub struct Repository<'a> {
    run: &'a Run,
    root: PathBuf,
}

/// A URI reference.
pub enum FileUri {
    InRepository(String),
    Absolute(String),
}

impl<'a> Repository<'a> {
    /// The Git repository around the working directory, or else around the program. If there is
    /// neither, the working directory stands in.
    pub fn of(run: &'a Run) -> Self {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let program = resolve(run, &run.header.program).unwrap_or_default();
        let mut folders = here.ancestors().chain(program.ancestors());
        let root = folders.find(|folder| folder.join(".git").exists());
        let root = root.unwrap_or(&here).into();
        Self { run, root }
    }

    /// `file` is named as the trace names it.
    pub fn uri(&self, file: &str) -> FileUri {
        let encoded =
            |path: &Path| utf8_percent_encode(&path.to_string_lossy(), ESCAPED).to_string();
        let recorded = resolve(self.run, file);
        // A trace from another checkout has other folders, but the same relative paths.
        let in_this_checkout = Path::new(file).canonicalize().ok();
        let mut candidates = recorded.iter().chain(&in_this_checkout);
        if let Some(inside) = candidates.find_map(|path| path.strip_prefix(&self.root).ok()) {
            return FileUri::InRepository(encoded(inside));
        }
        match recorded.as_deref().unwrap_or(Path::new(file)) {
            path if path.is_absolute() => FileUri::Absolute(format!("file://{}", encoded(path))),
            path => FileUri::InRepository(encoded(path.strip_prefix(".").unwrap_or(path))),
        }
    }
}

/// Where the file was when it was compiled, if it is still there.
fn resolve(run: &Run, file: &str) -> Option<PathBuf> {
    let source = run.files.iter().find(|source| source.path == file);
    let directory = source.map_or("", |source| &source.directory);
    Path::new(directory).join(file).canonicalize().ok()
}

//! Finds the source files that a log names and does not hold.

use crate::Trace;
use crate::limits::MAX_SOURCE_BYTES;
use std::path::Path;

/// A log may come from anyone, and what is found goes into traces and reports that are passed on.
/// So only what looks like a source file is read.
const EXTENSIONS: [&str; 12] = [
    "c", "h", "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "cu", "inc", "inl",
];

impl Trace {
    /// Embeds each file that the run names and lacks, if it is at its path as seen from `folder`,
    /// or else in `folder` itself, as when a log and its program were copied together.
    pub fn find_sources(&mut self, folder: &Path) {
        let missing = self.run.files.iter_mut();
        for file in missing.filter(|file| file.content.is_none()) {
            let path = Path::new(&file.path);
            let places = [Some(path), path.file_name().map(Path::new)];
            file.content =
                (places.iter().flatten()).find_map(|place| read_source(&folder.join(place)));
            if file.content.is_some() {
                let directory = std::path::absolute(folder).unwrap_or_default();
                file.directory = directory.to_string_lossy().into();
            }
        }
    }
}

fn read_source(path: &Path) -> Option<Vec<u8>> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    let metadata = path.metadata().ok()?;
    let is_source = EXTENSIONS.contains(&extension.as_str()) && metadata.is_file();
    (is_source && metadata.len() <= MAX_SOURCE_BYTES).then(|| std::fs::read(path).ok())?
}

//! A file or pipe to read, whose progress another thread can watch.

use crate::{Error, text};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Clones share their state.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    read: AtomicU64,
    size: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The share of the input that has been read; `None` for a pipe.
    pub fn fraction(&self) -> Option<f32> {
        let size = self.0.size.load(Relaxed);
        (size > 0).then(|| (self.0.read.load(Relaxed) as f32 / size as f32).min(1.0))
    }

    /// Makes the reading fail soon.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }
}

pub struct Input<'a> {
    reader: Box<dyn Read + 'a>,
    progress: Progress,
    folder: Option<PathBuf>,
}

impl<'a> Input<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self, Error> {
        let reader: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            progress.0.size.store(file.metadata()?.len(), Relaxed);
            Box::new(BufReader::new(file))
        };
        Ok(Self {
            reader,
            progress: progress.clone(),
            folder: path.parent().map(|folder| Path::new(".").join(folder)),
        })
    }

    pub fn from_reader(reader: impl Read + 'a) -> Self {
        Self {
            reader: Box::new(reader),
            progress: Progress::default(),
            folder: None,
        }
    }

    /// Where the file is, and so where the sources that it names may be.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Tells a trace from text. From here on, an input that gzip or zstd has packed is unpacked.
    pub(crate) fn is_trace_file(&mut self) -> Result<bool, Error> {
        if self.starts_like_trace()? {
            return Ok(true);
        }
        // Progress goes on counting the packed bytes.
        let folder = self.folder.take();
        let packed = std::mem::replace(self, Self::from_reader(io::empty()));
        *self = Self::from_reader(text::decompressed(packed)?);
        self.folder = folder;
        self.starts_like_trace()
    }

    /// Looks at the first bytes without using them up.
    fn starts_like_trace(&mut self) -> Result<bool, Error> {
        let mut start = Vec::new();
        (&mut self.reader).take(12).read_to_end(&mut start)?;
        if start.is_empty() {
            return Err(Error::Content("it is empty".into()));
        }
        let is_trace_file = proto::starts_like_trace(&start);
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(io::Cursor::new(start).chain(rest));
        Ok(is_trace_file)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.progress.0.cancelled.load(Relaxed) {
            return Err(io::Error::other("reading was cancelled"));
        }
        let count = self.reader.read(buffer)?;
        self.progress.0.read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

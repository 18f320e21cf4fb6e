//! A file or pipe to read, whose progress another thread can watch.

use crate::file::bytes::FileBytes;
use crate::{Error, Progress, text};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

/// A trace from a pipe is held in memory up to this size, and otherwise in a temporary file.
const PIPED_BYTES_IN_MEMORY: usize = 32 << 20;

pub struct Input<'a> {
    reader: Box<dyn Read + 'a>,
    progress: Progress,
    /// Set if this is a plain file, which can be opened again and read at any offset.
    file_path: Option<PathBuf>,
    folder: Option<PathBuf>,
}

impl<'a> Input<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path, progress: &Progress) -> Result<Self, Error> {
        let mut file_path = None;
        let reader: Box<dyn Read> = if path == Path::new("-") {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            let metadata = file.metadata()?;
            progress.begin(metadata.len());
            file_path = metadata.is_file().then(|| path.into());
            Box::new(BufReader::new(file))
        };
        Ok(Self {
            reader,
            progress: progress.clone(),
            file_path,
            folder: path.parent().map(|folder| Path::new(".").join(folder)),
        })
    }

    pub fn from_reader(reader: impl Read + 'a) -> Self {
        Self {
            reader: Box::new(reader),
            progress: Progress::default(),
            file_path: None,
            folder: None,
        }
    }

    /// Where the file is, and so where the sources that it names may be.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub(crate) fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// All of a trace file, and its path if it can be opened again.
    pub(crate) fn into_bytes(mut self) -> io::Result<(FileBytes, Option<PathBuf>)> {
        if let Some(path) = self.file_path {
            return Ok((FileBytes::new(File::open(&path)?)?, Some(path)));
        }
        let mut copy = tempfile::spooled_tempfile(PIPED_BYTES_IN_MEMORY);
        io::copy(&mut self, &mut copy)?;
        Ok((FileBytes::new(copy)?, None))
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
        self.progress.advance(0)?;
        let count = self.reader.read(buffer)?;
        self.progress.advance(count as u64)?;
        Ok(count)
    }
}

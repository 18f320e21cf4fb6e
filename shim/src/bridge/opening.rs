//! Opens the trace's file, and starts the recorder's process.

use super::channel::Channel;
use super::ffi::{ProgramFile, RunInfo};
use super::host::{Host, Link};
use super::process::Process;
use super::service::{Job, serve};
use super::signals::{self, HeldBack};
use cxx::CxxString;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use trace::limits::MAX_SOURCE_BYTES;
use trace::{Header, SourceFile};

/// The reader of a named pipe may have been started together with the host.
const WAIT_FOR_READER: Duration = Duration::from_secs(3);

pub fn open_session(path: &CxxString, run: &RunInfo) -> io::Result<Box<Host>> {
    let path = Path::new(OsStr::from_bytes(path.as_bytes()));
    refuse_bad_path(path, run)?;
    let header = header(run);
    crate::session::check_workers(&header)?;
    let channel = Channel::new(run.workers)?;
    let sources = run.files.iter();
    let sources = sources.map(|file| source_file(file, run.embed_sources));
    let sources = sources.collect();
    let is_pipe = path.metadata().is_ok_and(|file| file.file_type().is_fifo());
    let pipe = is_pipe.then(|| open_pipe(path)).transpose()?;

    // A signal waits until there is a trace to end. In the recorder's process it waits for ever.
    let _held_back = HeldBack::new();
    let job = Job {
        file: pipe.map_or_else(|| trace::file::claim_empty(path), Ok)?,
        header,
        sources,
        max_steps: (run.max_steps > 0).then_some(run.max_steps),
        host_id: std::process::id(),
    };
    let process = Process::start(|socket| serve(job, channel, socket)).map_err(|error| {
        io::Error::other(format!("the recorder's process did not start: {error}"))
    })?;
    // A signal handler or another thread may use it until the very end.
    let link = Box::leak(Box::new(Link { channel, process }));
    signals::guard(link);
    Ok(Box::new(Host::new(link)))
}

fn refuse_bad_path(path: &Path, run: &RunInfo) -> io::Result<()> {
    if path == Path::new("-") {
        return Err(io::Error::other("GenMC prints there; name a file"));
    }
    // Opening a named pipe to compare it would wait for a writer.
    let is_output = |input: PathBuf| {
        path.is_file() && input.is_file() && same_file::is_same_file(input, path).unwrap_or(false)
    };
    let locations = run.files.iter().map(location);
    if locations.chain([run.program.clone().into()]).any(is_output) {
        return Err(io::Error::other("it is a file of the checked program"));
    }
    Ok(())
}

/// The usual way to open a named pipe would wait for a reader without end.
fn open_pipe(path: &Path) -> io::Result<File> {
    let (mut options, started) = (File::options(), Instant::now());
    options.write(true).custom_flags(libc::O_NONBLOCK);
    while started.elapsed() < WAIT_FOR_READER {
        match options.open(path) {
            Ok(pipe) => {
                // SAFETY: the file is open. Without its flags, a write waits for room.
                unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, 0) };
                return Ok(pipe);
            }
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) => {}
            Err(error) => return Err(error),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Err(io::Error::other("it is a named pipe that nothing reads"))
}

fn header(run: &RunInfo) -> Header {
    Header {
        tool: run.tool.clone(),
        version: run.version.clone(),
        arguments: run.arguments.clone(),
        model: run.model.clone(),
        program: run.program.clone(),
        workers: run.workers,
        unroll: run.unroll.try_into().ok(),
        ..Header::default()
    }
}

fn location(file: &ProgramFile) -> PathBuf {
    Path::new(&file.directory).join(&file.path)
}

/// A file that is gone, as it may be for LLVM IR, or too large is named but not embedded.
fn source_file(file: &ProgramFile, embed: bool) -> SourceFile {
    let read = || {
        let mut content = Vec::new();
        let mut opened = File::open(location(file)).ok()?.take(MAX_SOURCE_BYTES + 1);
        let size = opened.read_to_end(&mut content).ok()?;
        (size as u64 <= MAX_SOURCE_BYTES).then_some(content)
    };
    SourceFile {
        path: file.path.clone(),
        directory: file.directory.clone(),
        content: embed.then(read).flatten(),
    }
}

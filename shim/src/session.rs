//! What the workers of one run share: the file, the names, and tasks in transit.

use crate::output::{Output, Sink, lock};
use crate::recorder::{Recorder, Tasks};
use crate::vocabulary::{FrameRecord, Vocabulary};

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use trace::file::FileWriter;
use trace::limits::MAX_WORKERS;
use trace::{EventRecord, Header, RunEnd, SourceFile, StopReason};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Recording stops at this many steps, the root included.
    pub max_steps: Option<u64>,
    /// How many steps a worker lets pass between restart chunks.
    pub restart_steps: u64,
    /// Called once, if recording fails.
    pub warn: fn(&str),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_steps: None,
            restart_steps: trace::file::RESTART_STEPS,
            warn: |_| {},
        }
    }
}

/// One trace being written. Clones share it. Once it is open nothing fails loudly:
/// recording stops, and [`finish`](Self::finish) says why.
#[derive(Clone)]
pub struct Session(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub output: Output,
    pub options: Options,
    vocabulary: Mutex<Vocabulary>,
    tasks: Mutex<Tasks>,
    steps: AtomicU64,
    stopped: AtomicBool,
    failure: OnceLock<String>,
}

pub(crate) fn check_workers(header: &Header) -> io::Result<()> {
    if !(1..=MAX_WORKERS).contains(&header.workers) {
        return Err(io::Error::other(format!(
            "a trace has between 1 and {MAX_WORKERS} workers"
        )));
    }
    Ok(())
}

impl Session {
    /// Fails if the file cannot be created, or another run is recording into it.
    pub fn create(
        path: &Path,
        header: &Header,
        files: &[SourceFile],
        options: Options,
    ) -> io::Result<Self> {
        Self::start(|| trace::file::claim_empty(path), header, files, options)
    }

    /// Records into any sink, which is dropped when the recording ends. It is given whole frames,
    /// and flushed after each.
    pub fn new(
        sink: impl Write + Send + 'static,
        header: &Header,
        files: &[SourceFile],
        options: Options,
    ) -> io::Result<Self> {
        Self::start(|| Ok(sink), header, files, options)
    }

    /// Opens the sink last, so that a refusal leaves an older file alone.
    fn start<W: Write + Send + 'static>(
        open: impl FnOnce() -> io::Result<W>,
        header: &Header,
        files: &[SourceFile],
        options: Options,
    ) -> io::Result<Self> {
        check_workers(header)?;
        let mut writer = FileWriter::new(Box::new(open()?) as Sink, options.restart_steps)?;
        let mut opening = writer.open(header, files);
        if header.workers > 1 {
            opening = opening.and_then(|()| writer.pause([]));
        }
        let session = Self(Arc::new(Shared {
            output: Output::new(opening.is_ok().then_some(writer), header.workers as usize),
            options,
            vocabulary: Mutex::default(),
            tasks: Mutex::default(),
            steps: AtomicU64::new(1),
            stopped: AtomicBool::new(false),
            failure: OnceLock::new(),
        }));
        opening.unwrap_or_else(|error| session.fail(error));
        Ok(session)
    }

    /// The id by which any worker's records may refer to this text. Takes a lock: keep the result.
    pub fn name(&self, text: &str) -> u32 {
        self.vocabulary().name(text)
    }

    /// The id by which any worker's records may refer to this line. Takes a lock: keep the result.
    pub fn source(&self, file: &str, line: u32, function: &str) -> u32 {
        self.frame(0, FrameRecord::new(file, line, 0, function))
    }

    /// Like [`source`](Self::source), for the call stack that has `frame` inside the frames of the
    /// source `caller`, which is 0 in a thread's own function.
    pub fn frame(&self, caller: u32, frame: FrameRecord) -> u32 {
        let source = self.vocabulary().frame(caller, frame);
        source.map_err(|error| self.fail(error)).unwrap_or(0)
    }

    /// The id of an event apart from its rf or co, for a [`PackedEvent`](crate::PackedEvent). An access's record links to
    /// INIT, and a read's has the initial value. Takes a lock: keep the result.
    pub fn shape(&self, record: &EventRecord) -> u32 {
        let shape = self.vocabulary().shape(record);
        shape.map_err(|error| self.fail(error)).unwrap_or(0)
    }

    /// The recorder of one of the header's workers, which count from 0. Make one for each.
    pub fn recorder(&self, worker: u32) -> Recorder {
        Recorder::new(self.clone(), worker, false)
    }

    /// A recorder for one random execution, before the exploration. What it records is dropped with
    /// it, unless it reports an error or the run ends first.
    pub fn sample_recorder(&self) -> Recorder {
        Recorder::new(self.clone(), 0, true)
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        !self.0.stopped.load(Relaxed)
    }

    /// Writes the end record, unless recording has stopped already. Drop the recorders first.
    pub fn finish(&self, reason: StopReason, code: i32) -> Result<(), String> {
        self.stop(reason, code);
        self.0.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn stop(&self, reason: StopReason, code: i32) {
        let reason = reason.into();
        self.close(Some(RunEnd { reason, code }));
    }

    /// With no end, the trace reads as cut short.
    pub(crate) fn close(&self, end: Option<RunEnd>) {
        self.0.stopped.store(true, Relaxed);
        if let Err(error) = self.0.output.close(end) {
            self.fail(error);
        }
    }

    #[cold]
    pub(crate) fn fail(&self, cause: impl Display) {
        let cause = cause.to_string();
        if self.0.failure.set(cause.clone()).is_ok() {
            (self.0.options.warn)(&cause);
            self.stop(StopReason::RecorderFailed, 0);
        }
    }

    /// Stops the recording if one more step would pass the limit.
    #[inline]
    pub(crate) fn admits_step(&self) -> bool {
        if self
            .0
            .options
            .max_steps
            .is_some_and(|limit| self.0.steps.fetch_add(1, Relaxed) >= limit)
        {
            self.stop(StopReason::StepLimit, 0);
            return false;
        }
        true
    }

    pub(crate) fn vocabulary(&self) -> MutexGuard<'_, Vocabulary> {
        lock(&self.0.vocabulary)
    }

    pub(crate) fn tasks(&self) -> MutexGuard<'_, Tasks> {
        lock(&self.0.tasks)
    }
}

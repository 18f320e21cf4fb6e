//! The file, and each worker's records on their way there.
//!
//! Whichever thread ends the recording saves the records of all workers.

use proto::RunEnd;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use trace::file::FileWriter;

pub type Sink = Box<dyn Write + Send>;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One worker's unwritten `Chunk` fields.
pub struct Outbox {
    pub fields: Vec<u8>,
    /// Set when a chunk is written, since each should state one hash.
    pub wants_hash: bool,
    /// The records are a random execution from estimation, which is saved only if the run ends there.
    pub is_tentative: bool,
    chunks: u64,
    written_at: Instant,
}

/// An outbox is locked before the writer, and never after it.
pub struct Output {
    outboxes: Box<[Mutex<Outbox>]>,
    /// `None` after the end record or a failed write.
    writer: Mutex<Option<FileWriter<Sink>>>,
    wants_pause: AtomicBool,
}

impl Output {
    pub fn new(writer: Option<FileWriter<Sink>>, workers: usize) -> Self {
        let outbox = || {
            Mutex::new(Outbox {
                fields: Vec::new(),
                wants_hash: true,
                is_tentative: false,
                chunks: 0,
                written_at: Instant::now(),
            })
        };
        Self {
            outboxes: std::iter::repeat_with(outbox).take(workers).collect(),
            writer: Mutex::new(writer),
            wants_pause: AtomicBool::new(false),
        }
    }

    pub fn outbox(&self, worker: u32) -> MutexGuard<'_, Outbox> {
        lock(&self.outboxes[worker as usize])
    }

    /// Writes a worker's outbox as a chunk, and empties it.
    pub fn flush(&self, worker: u32, outbox: &mut Outbox) -> io::Result<()> {
        if outbox.fields.is_empty() {
            return Ok(());
        }
        let result = self.write(|writer| writer.chunk(worker, outbox.chunks, &outbox.fields));
        outbox.fields.clear();
        outbox.chunks += 1;
        (outbox.wants_hash, outbox.written_at) = (true, Instant::now());
        result
    }

    /// Flushes a worker that has written nothing for `patience`.
    pub fn flush_if_older(&self, worker: u32, patience: Duration) -> io::Result<()> {
        let mut outbox = self.outbox(worker);
        if outbox.is_tentative || outbox.written_at.elapsed() < patience {
            return Ok(());
        }
        self.flush(worker, &mut outbox)
    }

    /// Ends the index's block if it is full, at a moment when all workers' records agree. The caller
    /// must hold no outbox. `bases` gives those of the tasks that are waiting or running.
    pub fn pause_if_due(&self, bases: impl FnOnce() -> Vec<(u32, u64)>) -> io::Result<()> {
        if !self.wants_pause.load(Relaxed) || !self.wants_pause.swap(false, Relaxed) {
            return Ok(());
        }
        let _all_wait = self.flush_all(|outbox| !outbox.is_tentative)?;
        let bases = bases();
        self.write(|writer| writer.pause(bases))
    }

    /// Writes every outbox and the end record, if any. Nothing is written after that.
    pub fn close(&self, end: Option<RunEnd>) -> io::Result<()> {
        let _all_wait = self.flush_all(|_| true)?;
        let writer = lock(&self.writer).take();
        writer
            .zip(end)
            .map_or(Ok(()), |(writer, end)| writer.finish(end))
    }

    fn flush_all(&self, wanted: fn(&Outbox) -> bool) -> io::Result<Vec<MutexGuard<'_, Outbox>>> {
        // Lock them all first. Otherwise a worker could go on, and hand over a step that its saved
        // records lack to a worker that is saved later.
        let mut outboxes: Vec<_> = self.outboxes.iter().map(lock).collect();
        for (worker, outbox) in (0..)
            .zip(&mut outboxes)
            .filter(|(_, outbox)| wanted(outbox))
        {
            self.flush(worker, outbox)?;
        }
        Ok(outboxes)
    }

    fn write(
        &self,
        action: impl FnOnce(&mut FileWriter<Sink>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut slot = lock(&self.writer);
        // After a failed write the file ends in half a frame, and reads as cut short.
        let Some(mut writer) = slot.take() else {
            return Ok(());
        };
        action(&mut writer)?;
        self.wants_pause.store(writer.wants_pause(), Relaxed);
        *slot = Some(writer);
        Ok(())
    }
}

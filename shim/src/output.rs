//! The file, and each worker's records on their way there.
//!
//! Whichever thread ends the recording saves the records of all workers.

use prost::Message;
use proto::{Compressor, RunEnd};
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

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

struct Writer {
    /// `None` after the end record or a failed write.
    sink: Option<Sink>,
    compressor: Compressor,
}

/// An outbox is locked before the writer, and never after it.
pub struct Output {
    outboxes: Box<[Mutex<Outbox>]>,
    writer: Mutex<Writer>,
}

impl Output {
    pub fn new(sink: Option<Sink>, compressor: Compressor, workers: usize) -> Self {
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
            writer: Mutex::new(Writer { sink, compressor }),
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
        let mut prefix = [0; 32];
        let prefix = proto::chunk_prefix(&mut prefix, worker, outbox.chunks, outbox.fields.len());
        let result = lock(&self.writer).write_frame(&[prefix, &outbox.fields]);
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

    /// Writes every outbox and the end record, if any. Nothing is written after that.
    pub fn close(&self, end: Option<RunEnd>) -> io::Result<()> {
        // Lock them all first. Otherwise a worker could go on, and hand over a step that its saved
        // records lack to a worker that is saved later.
        let mut outboxes: Vec<_> = self.outboxes.iter().map(lock).collect();
        for (worker, outbox) in (0..).zip(&mut outboxes) {
            self.flush(worker, outbox)?;
        }
        let message = proto::Trace {
            end,
            ..Default::default()
        };
        let mut writer = lock(&self.writer);
        let result = end.map_or(Ok(()), |_| writer.write_frame(&[&message.encode_to_vec()]));
        writer.sink = None;
        result
    }
}

impl Writer {
    fn write_frame(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        // After a failed write the file ends in half a frame, and reads as cut short.
        let Some(mut sink) = self.sink.take() else {
            return Ok(());
        };
        self.compressor.write(&mut sink, parts)?;
        sink.flush()?;
        self.sink = Some(sink);
        Ok(())
    }
}

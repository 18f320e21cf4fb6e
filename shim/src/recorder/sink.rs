//! Decides when a worker's records become a chunk.

use crate::Session;
use crate::output::{OUTBOX_BYTES, Outbox};
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use trace::file::ChunkSink;

/// A run that is killed loses what came after its last chunk.
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

pub struct WorkerSink {
    session: Session,
    worker: u32,
    outbox: Arc<Outbox>,
    is_sample: bool,
    flushed_at: Instant,
}

impl WorkerSink {
    pub fn new(session: Session, worker: u32, is_sample: bool) -> Self {
        let sink = Self {
            outbox: session.0.output.outbox(worker).clone(),
            session,
            worker,
            is_sample,
            flushed_at: Instant::now(),
        };
        sink.outbox.is_tentative.store(is_sample, Relaxed);
        sink.outbox.wants_hash.store(true, Relaxed);
        sink
    }

    #[inline]
    pub fn is_sample(&self) -> bool {
        self.is_sample
    }

    /// Makes a sample's records final.
    pub fn keep(&mut self) {
        self.outbox.is_tentative.store(false, Relaxed);
    }

    /// Whether the next step is the first of a chunk.
    #[inline]
    pub fn wants_hash(&self) -> bool {
        self.outbox.wants_hash.load(Relaxed)
    }

    #[inline]
    pub fn take_hash_request(&mut self) -> bool {
        self.wants_hash() && self.outbox.wants_hash.swap(false, Relaxed)
    }

    pub fn flush_if_stale(&mut self) -> io::Result<()> {
        if self.is_sample || self.flushed_at.elapsed() < FLUSH_INTERVAL {
            Ok(())
        } else {
            self.end_chunk()
        }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if self.outbox.is_tentative.load(Relaxed) {
            self.session.0.output.discard(self.worker);
            return Ok(());
        }
        self.end_chunk()
    }

    #[cold]
    fn overflow(&mut self, fields: &[u8]) -> io::Result<()> {
        if self.outbox.is_tentative.load(Relaxed) {
            return Err(io::Error::other(format!(
                "a sample is past the limit of {OUTBOX_BYTES} bytes; turn estimation off"
            )));
        }
        self.end_chunk()?;
        if self.outbox.append(fields) {
            Ok(())
        } else {
            self.session.0.output.flush(self.worker, fields)
        }
    }
}

impl ChunkSink for WorkerSink {
    #[inline(always)]
    fn append(&mut self, fields: &[u8]) -> io::Result<()> {
        if self.outbox.append(fields) {
            Ok(())
        } else {
            self.overflow(fields)
        }
    }

    fn end_chunk(&mut self) -> io::Result<()> {
        self.flushed_at = Instant::now();
        self.session.0.output.flush(self.worker, &[])
    }
}

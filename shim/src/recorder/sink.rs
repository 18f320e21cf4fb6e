//! Decides when a worker's records become a chunk.

use crate::Session;
use crate::output::Outbox;
use std::io;
use std::sync::MutexGuard;
use std::time::Duration;
use trace::file::ChunkSink;

/// A run that is killed loses what came after its last chunk.
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);
const CHUNK_BYTES: usize = 1 << 20;

pub struct WorkerSink {
    session: Session,
    worker: u32,
    pub is_sample: bool,
}

impl WorkerSink {
    pub fn new(session: Session, worker: u32, is_sample: bool) -> Self {
        let mut outbox = session.0.output.outbox(worker);
        (outbox.is_tentative, outbox.wants_hash) = (is_sample, true);
        drop(outbox);
        Self {
            session,
            worker,
            is_sample,
        }
    }

    fn outbox(&self) -> MutexGuard<'_, Outbox> {
        self.session.0.output.outbox(self.worker)
    }

    /// Has the records saved even if they are a sample, which is otherwise dropped.
    pub fn keep(&mut self) {
        self.outbox().is_tentative = false;
    }

    /// Whether the chunk has stated no hash yet.
    pub fn take_hash_request(&mut self) -> bool {
        std::mem::take(&mut self.outbox().wants_hash)
    }

    pub fn flush_if_stale(&mut self) -> io::Result<()> {
        let output = &self.session.0.output;
        output.flush_if_older(self.worker, FLUSH_INTERVAL)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        let mut outbox = self.outbox();
        if outbox.is_tentative {
            outbox.fields.clear();
        }
        self.session.0.output.flush(self.worker, &mut outbox)
    }
}

impl ChunkSink for WorkerSink {
    fn append(&mut self, fields: &[u8]) -> io::Result<()> {
        let mut outbox = self.outbox();
        if outbox.fields.len() + fields.len() > CHUNK_BYTES {
            if outbox.is_tentative {
                return Err(io::Error::other(format!(
                    "a sample is past the limit of {CHUNK_BYTES} bytes; turn estimation off"
                )));
            }
            self.session.0.output.flush(self.worker, &mut outbox)?;
        }
        outbox.fields.extend_from_slice(fields);
        Ok(())
    }

    fn end_chunk(&mut self) -> io::Result<()> {
        self.session.0.output.flush(self.worker, &mut self.outbox())
    }
}

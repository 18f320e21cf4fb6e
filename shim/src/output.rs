//! The file, and each worker's records on their way there.
//!
//! There is no writer thread: a second thread would turn on the locking in the host's allocator.
//! Instead a worker publishes its records without a lock, and a signal handler can save them.

use crate::signals;
use prost::Message;
use proto::{Compressor, RunEnd};
use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

pub const OUTBOX_BYTES: usize = 1 << 20;

/// One worker's unwritten `Chunk` fields. Only that worker appends.
pub struct Outbox {
    bytes: Box<[AtomicU8]>,
    published: AtomicUsize,
    /// Set when a chunk is written, since each should state one hash.
    pub wants_hash: AtomicBool,
    /// The records are a sample, which is kept only if the run ends in it.
    pub is_tentative: AtomicBool,
}

impl Outbox {
    fn new() -> Self {
        Self {
            bytes: std::iter::repeat_with(AtomicU8::default)
                .take(OUTBOX_BYTES)
                .collect(),
            published: AtomicUsize::new(0),
            wants_hash: AtomicBool::new(true),
            is_tentative: AtomicBool::new(false),
        }
    }

    /// Returns false, and appends nothing, if the fields do not fit.
    #[inline(always)]
    pub fn append(&self, fields: &[u8]) -> bool {
        let start = self.published.load(Relaxed);
        let Some(room) = self.bytes.get(start..start + fields.len()) else {
            return false;
        };
        room.iter()
            .zip(fields)
            .for_each(|(cell, &byte)| cell.store(byte, Relaxed));
        self.published.store(start + fields.len(), Release);
        true
    }
}

#[derive(Clone, Copy)]
struct Written {
    bytes: usize,
    chunks: u64,
    at: Instant,
}

struct Writer {
    /// `None` after the end record or a failed write.
    file: Option<File>,
    compressor: Compressor,
    /// Has the capacity of an outbox, so it never allocates.
    copy: Vec<u8>,
    written: Vec<Written>,
    /// A failure in a signal handler waits here until it can be reported.
    unreported: Option<io::Error>,
}

pub struct Output {
    outboxes: Box<[OnceLock<Arc<Outbox>>]>,
    writer: Mutex<Writer>,
}

impl Output {
    pub fn new(file: Option<File>, compressor: Compressor, workers: usize) -> Self {
        let written = vec![
            Written {
                bytes: 0,
                chunks: 0,
                at: Instant::now()
            };
            workers
        ];
        let copy = Vec::with_capacity(OUTBOX_BYTES);
        Self {
            outboxes: std::iter::repeat_with(OnceLock::new)
                .take(workers)
                .collect(),
            writer: Mutex::new(Writer {
                file,
                compressor,
                copy,
                written,
                unreported: None,
            }),
        }
    }

    pub fn outbox(&self, worker: u32) -> &Arc<Outbox> {
        self.outboxes[worker as usize].get_or_init(|| Arc::new(Outbox::new()))
    }

    /// Writes and empties a worker's outbox, then writes `oversize` as a chunk of its own.
    /// For that worker alone to call.
    pub fn flush(&self, worker: u32, oversize: &[u8]) -> io::Result<()> {
        let outbox = self.outbox(worker);
        self.with_writer(|writer| {
            let result = writer.drain(worker, outbox);
            outbox.published.store(0, Relaxed);
            writer.written[worker as usize].bytes = 0;
            result?;
            writer.write_chunk(worker, oversize)?;
            writer.unreported.take().map_or(Ok(()), Err)
        })
    }

    /// Forgets a worker's tentative records. For that worker alone to call.
    pub fn discard(&self, worker: u32) {
        let outbox = self.outbox(worker);
        self.with_writer(|writer| {
            outbox.published.store(0, Relaxed);
            writer.written[worker as usize].bytes = 0;
        });
    }

    /// Saves the records of the workers that have written nothing for `patience`.
    #[cfg(feature = "bridge")]
    pub fn rescue(&self, patience: std::time::Duration) {
        self.with_writer(|writer| {
            for (worker, outbox) in self.open_outboxes() {
                let waited = writer.written[worker as usize].at.elapsed();
                let is_due = waited > patience && !outbox.is_tentative.load(Relaxed);
                if is_due && let Err(error) = writer.drain(worker, outbox) {
                    writer.unreported = Some(error);
                }
            }
        });
    }

    /// Writes all that was published and the end record. Nothing is written after that.
    pub fn close(&self, end: RunEnd) -> io::Result<()> {
        self.with_writer(|writer| {
            self.open_outboxes()
                .try_for_each(|(worker, outbox)| writer.drain(worker, outbox))?;
            let mut buffer = [0; 32];
            let message = proto::Trace {
                end: Some(end),
                ..Default::default()
            };
            message.encode(&mut &mut buffer[..])?;
            writer.write_frame(&[&buffer[..message.encoded_len()]])?;
            writer.file = None;
            writer.unreported.take().map_or(Ok(()), Err)
        })
    }

    fn open_outboxes(&self) -> impl Iterator<Item = (u32, &Outbox)> {
        (0..)
            .zip(&self.outboxes)
            .filter_map(|(worker, outbox)| Some((worker, &**outbox.get()?)))
    }

    fn with_writer<T>(&self, action: impl FnOnce(&mut Writer) -> T) -> T {
        let _held_back = signals::HeldBack::new();
        action(&mut self.writer.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Writer {
    fn drain(&mut self, worker: u32, outbox: &Outbox) -> io::Result<()> {
        let published = outbox.published.load(Acquire);
        let start = std::mem::replace(&mut self.written[worker as usize].bytes, published);
        let mut copy = std::mem::take(&mut self.copy);
        copy.clear();
        copy.extend(
            outbox.bytes[start..published]
                .iter()
                .map(|cell| cell.load(Relaxed)),
        );
        outbox.wants_hash.store(true, Relaxed);
        let result = self.write_chunk(worker, &copy);
        self.copy = copy;
        result
    }

    fn write_chunk(&mut self, worker: u32, fields: &[u8]) -> io::Result<()> {
        if fields.is_empty() {
            return Ok(());
        }
        let written = &mut self.written[worker as usize];
        let mut prefix = [0; 32];
        let prefix = proto::chunk_prefix(&mut prefix, worker, written.chunks, fields.len());
        written.chunks += 1;
        written.at = Instant::now();
        self.write_frame(&[prefix, fields])
    }

    fn write_frame(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        // After a failed write the file ends in half a frame, and reads as cut short.
        let Some(mut file) = self.file.take() else {
            return Ok(());
        };
        if signals::is_in_handler() {
            proto::write_uncompressed(&mut file, parts)?;
        } else {
            self.compressor.write(&mut file, parts)?;
        }
        self.file = Some(file);
        Ok(())
    }
}

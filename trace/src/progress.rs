//! How far some long work has come, for another thread to watch and to cancel.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Clones share their state.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    done: AtomicU64,
    size: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The share of the current pass that is done; `None` while a pipe is read.
    pub fn fraction(&self) -> Option<f32> {
        let size = self.0.size.load(Relaxed);
        (size > 0).then(|| (self.0.done.load(Relaxed) as f32 / size as f32).min(1.0))
    }

    /// Makes the work fail soon.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// Starts a pass over this many bytes, steps or the like.
    pub fn begin(&self, size: u64) {
        self.0.done.store(0, Relaxed);
        self.0.size.store(size, Relaxed);
    }

    /// Fails if the work was cancelled.
    pub fn advance(&self, amount: u64) -> io::Result<()> {
        self.0.done.fetch_add(amount, Relaxed);
        match self.is_cancelled() {
            true => Err(io::Error::other("reading was cancelled")),
            false => Ok(()),
        }
    }
}

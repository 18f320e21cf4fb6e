//! The words that a C++ worker writes at every step, and that the recorder reads in batches.
//!
//! Between two steps the host's own work pushes the recorder's code and tables out of the
//! processor's caches. A batch fetches them once.

use super::entries::Reader;
use super::shielded;
use crate::output::lock;
use crate::{Recorder, Session};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::{Arc, Mutex};
use trace::Report;

/// Far more than the longest entry, which has a word for each thread.
const WORDS: usize = 1 << 16;

/// The part of the buffer that the host may write to. It moves `next` on when an entry is whole.
#[repr(C)]
pub struct Window {
    next: AtomicPtr<u64>,
    /// The end of the free space. Moving it to the buffer's start makes the journal seem full, so
    /// that the host has it read at its next entry.
    limit: AtomicPtr<u64>,
}

impl Window {
    fn open(&self, buffer: *mut u64) {
        self.next.store(buffer, Relaxed);
        self.limit.store(buffer.wrapping_add(WORDS), Relaxed);
    }
}

struct Shared {
    window: &'static Window,
    /// The start of `WORDS` words.
    buffer: AtomicPtr<u64>,
    session: Session,
    /// Other threads take it only in a signal handler or at an exit.
    reading: Mutex<Reading>,
}

struct Reading {
    reader: Reader,
    words_read: usize,
}

pub struct Journal(Arc<Shared>);

static OPEN: Mutex<Vec<Arc<Shared>>> = Mutex::new(Vec::new());

impl Journal {
    pub fn new(recorder: Recorder, window: &'static Window) -> Self {
        let buffer: *mut u64 = Box::into_raw(Box::<[u64]>::new_uninit_slice(WORDS)).cast();
        window.open(buffer);
        let shared = Arc::new(Shared {
            window,
            buffer: buffer.into(),
            session: recorder.session().clone(),
            reading: Mutex::new(Reading {
                reader: Reader::new(recorder),
                words_read: 0,
            }),
        });
        lock(&OPEN).push(shared.clone());
        Self(shared)
    }

    pub fn session(&self) -> &Session {
        &self.0.session
    }

    pub fn prepare(&self, report: Report, source: u32) {
        let reports = &mut lock(&self.0.reading).reader.reports;
        reports.push_back((report, source));
    }

    /// Reads and empties the journal, and then acts. For the thread that writes it to call.
    pub fn read_then<T>(&self, action: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
        shielded(self.session(), || {
            let (shared, buffer) = (&self.0, self.0.buffer.load(Relaxed));
            let mut reading = lock(&shared.reading);
            shared.read(&mut reading);
            reading.words_read = 0;
            shared.window.open(buffer);
            action(&mut reading.reader.recorder)
        })
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        lock(&OPEN).retain(|shared| !Arc::ptr_eq(shared, &self.0));
    }
}

impl Shared {
    fn read(&self, reading: &mut Reading) {
        let (buffer, next) = (self.buffer.load(Relaxed), self.window.next.load(Acquire));
        // SAFETY: the host has written the words before `next`, and leaves them alone until `next`
        // goes back, which takes the lock that `reading` is behind.
        let words =
            unsafe { std::slice::from_raw_parts(buffer, next.offset_from_unsigned(buffer)) };
        let unread = &words[std::mem::replace(&mut reading.words_read, words.len())..];
        if self.session.is_recording() {
            shielded(&self.session, || reading.reader.read(unread));
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let words = self
            .buffer
            .load(Relaxed)
            .cast::<std::mem::MaybeUninit<u64>>();
        // SAFETY: this is the box that `new` gave up, and the host is done with it.
        drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(words, WORDS)) });
    }
}

/// Asks every worker to have its journal read, and reads those of the ones that have made no step
/// since they were last asked.
pub fn hurry_all() {
    for shared in lock(&OPEN).iter() {
        let buffer = shared.buffer.load(Relaxed);
        if shared.window.limit.swap(buffer, Relaxed) == buffer {
            shared.read(&mut lock(&shared.reading));
        }
    }
}

/// Records all that the workers have written. They then wait until `stop` has ended the recording.
pub fn read_all_for_the_last_time(stop: impl FnOnce()) {
    let open = lock(&OPEN);
    let mut held = Vec::new();
    for shared in open.iter() {
        let mut reading = lock(&shared.reading);
        shared.read(&mut reading);
        shielded(&shared.session, || reading.reader.finish());
        held.push(reading);
    }
    stop();
}

//! All that the host tells the recorder's process: a journal for each worker, one queue of
//! messages for what is rarer, and how the run ended.

use super::ffi::{FrameInfo, Layout, ReportInfo};
use super::ring::Ring;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use trace::{EventRecord, RunEnd, StopReason};

pub type JournalRing = Ring<u64, { Layout::JournalWords.repr as usize }>;
pub type MessageRing = Ring<Message, 2048>;

/// A piece of text is no larger than the other messages.
pub const TEXT_PIECE_BYTES: usize = 40;

/// Both processes run the same program, so they agree on this type's layout.
#[derive(Clone, Copy)]
pub enum Message {
    /// A piece of a text that the next other message takes, and its length. The first piece that
    /// is not full ends the text.
    Text([u8; TEXT_PIECE_BYTES], u8),
    /// Takes the name.
    Name,
    /// Takes the file and the function.
    Frame {
        caller: u32,
        info: FrameInfo,
    },
    Shape(EventRecord),
    /// To be done when the journal's first `after_words` words have been read.
    Request {
        journal: usize,
        after_words: u64,
        request: Request,
    },
}

/// The bridge's functions of like names say what these mean.
#[derive(Clone, Copy)]
pub enum Request {
    Open {
        worker: i32,
    },
    Close,
    /// Takes the kind, the message and, if it has a line, the file.
    PrepareReport {
        info: ReportInfo,
        source: u32,
    },
    StartSample,
    CloseStep,
    HandOver(u64),
    TakeOver(u64),
    Hash,
    ParentHash,
}

#[derive(Clone, Copy)]
pub struct Channel {
    pub messages: &'static MessageRing,
    /// One for each worker, and a last one for samples.
    pub journals: &'static [JournalRing],
    /// The hash that was last asked for.
    pub answer: &'static AtomicU64,
    /// 0 while the run goes on.
    ending: &'static AtomicU64,
}

impl Channel {
    pub fn new(workers: u32) -> io::Result<Self> {
        // SAFETY: all zeroes is an empty ring, and a number.
        unsafe {
            let numbers = shared_zeroes(2)?;
            Ok(Self {
                messages: &shared_zeroes(1)?[0],
                journals: shared_zeroes(workers as usize + 1)?,
                answer: &numbers[0],
                ending: &numbers[1],
            })
        }
    }

    /// Only the first call counts. A signal handler may make it.
    pub fn end(&self, reason: StopReason, code: i32) {
        let word = (reason as u64 + 1) << 32 | u64::from(code as u32);
        let _ = self.ending.compare_exchange(0, word, SeqCst, SeqCst);
    }

    pub fn ending(&self) -> Option<RunEnd> {
        let word = self.ending.load(SeqCst);
        Some(RunEnd {
            reason: (word >> 32).checked_sub(1)? as i32,
            code: word as i32,
        })
    }
}

/// Memory that a fork shares instead of copying. It is never given back.
///
/// # Safety
/// All zeroes is a valid `T`.
unsafe fn shared_zeroes<T>(count: usize) -> io::Result<&'static [T]> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let (bytes, flags) = (count * size_of::<T>(), libc::MAP_SHARED | libc::MAP_ANON);
    // SAFETY: an anonymous mapping touches no other memory, is zeroed, and starts at a page.
    unsafe {
        match libc::mmap(std::ptr::null_mut(), bytes, access, flags, -1, 0) {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(std::slice::from_raw_parts(start.cast(), count)),
        }
    }
}

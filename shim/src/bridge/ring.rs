//! A queue from the host to the recorder's process, in memory that both map.
//!
//! An item is sent once it is counted as written, so a host that dies has nothing to flush.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Has one writer and one reader. Item `n` lies in slot `n % SLOTS`. All zeroes is an empty ring.
#[repr(C, align(64))]
pub struct Ring<T, const SLOTS: usize> {
    slots: UnsafeCell<[MaybeUninit<T>; SLOTS]>,
    written: AtomicU64,
    read: AtomicU64,
}

// SAFETY: the two counts give each slot to either the writer or the reader.
unsafe impl<T: Send, const SLOTS: usize> Sync for Ring<T, SLOTS> {}

impl<T: Copy, const SLOTS: usize> Ring<T, SLOTS> {
    /// The writer fills one half while the other is read, and so seldom waits.
    pub const HALF: u64 = SLOTS as u64 / 2;

    pub fn written(&self) -> u64 {
        self.written.load(Acquire)
    }

    pub fn unread(&self) -> u64 {
        self.written().saturating_sub(self.read.load(Acquire))
    }

    /// The first slot and the count of written items, for a writer in C++.
    pub fn addresses(&self) -> (*mut T, *mut u64) {
        (self.slots.get().cast(), self.written.as_ptr())
    }

    /// # Safety
    /// No other thread writes, and the ring is not full unless its reader is gone.
    pub unsafe fn push(&self, item: T) {
        let (slots, count) = (self.addresses().0, self.written.load(Relaxed));
        // SAFETY: the slot is in bounds, and free by the caller's word.
        unsafe { slots.add(count as usize % SLOTS).write(item) };
        self.written.store(count + 1, Release);
    }

    /// Passes on the unread items among the first `count`, if any, and then frees their slots.
    pub fn read_up_to(&self, count: u64, take: impl FnOnce(&[T])) {
        let first = self.read.load(Relaxed);
        if count <= first {
            return;
        }
        assert!(count <= self.written() && count - first <= SLOTS as u64);
        let (start, length) = (first as usize % SLOTS, (count - first) as usize);
        let before_wrap = length.min(SLOTS - start);
        // SAFETY: these slots have been written, and the writer leaves them alone until `read` moves.
        let part = |start, length| unsafe {
            std::slice::from_raw_parts(self.addresses().0.add(start), length)
        };
        match length - before_wrap {
            0 => take(part(start, length)),
            rest => take(&[part(start, before_wrap), part(0, rest)].concat()),
        }
        self.read.store(count, Release);
    }
}

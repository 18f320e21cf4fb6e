//! The recorder's own heap.
//!
//! A signal that interrupts the host's allocator cannot have left this one in mid-change, and the
//! host's blocks lie where they would without recording.

use crate::output::lock;
use dlmalloc::Dlmalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};

const HUGE_PAGE: usize = 2 << 20;

/// Memory that is never given back. Huge pages spare the recorder page faults, and leave more of
/// the processor's address cache (TLB) to the host.
struct HugePages;

// SAFETY: each region is freshly mapped, so zeroed, and has the size that is returned.
unsafe impl dlmalloc::Allocator for HugePages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let size = size.next_multiple_of(HUGE_PAGE);
        let (access, flags) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANON,
        );
        // SAFETY: an anonymous mapping touches no other memory, and the advice is for a part of it.
        unsafe {
            let mapped = libc::mmap(null_mut(), size + HUGE_PAGE, access, flags, -1, 0);
            if mapped == libc::MAP_FAILED {
                return (null_mut(), 0, 0);
            }
            let start = mapped.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
            #[cfg(target_os = "linux")]
            libc::madvise(start, size, libc::MADV_HUGEPAGE);
            (start.cast(), size, 0)
        }
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        false
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        HUGE_PAGE
    }
}

struct Heap(Mutex<Dlmalloc<HugePages>>);

#[global_allocator]
static HEAP: Heap = Heap(Mutex::new(Dlmalloc::new_with_allocator(HugePages)));

thread_local! {
    static IS_IN_USE: AtomicBool = const { AtomicBool::new(false) };
}

/// Whether a signal has interrupted this thread's use of the heap. Our own code holds signals back,
/// but the host's destructors of Rust values do not.
pub fn was_interrupted() -> bool {
    IS_IN_USE.with(|flag| flag.load(Relaxed))
}

impl Heap {
    fn with<T>(&self, action: impl FnOnce(&mut Dlmalloc<HugePages>) -> T) -> T {
        IS_IN_USE.with(|flag| {
            flag.store(true, Relaxed);
            compiler_fence(SeqCst);
            let result = action(&mut lock(&self.0));
            compiler_fence(SeqCst);
            flag.store(false, Relaxed);
            result
        })
    }
}

// SAFETY: dlmalloc's functions have the contracts of these.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.with(|heap| unsafe { heap.malloc(layout.size(), layout.align()) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        self.with(|heap| unsafe { heap.free(block, layout.size(), layout.align()) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        self.with(|heap| unsafe { heap.realloc(block, layout.size(), layout.align(), size) })
    }
}

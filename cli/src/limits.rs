//! Makes running out of memory or of room for a file an error like any other, with status 2.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, except that it ends the program where Rust would abort it.
struct ExitWhenFull;

#[global_allocator]
static ALLOCATOR: ExitWhenFull = ExitWhenFull;

// SAFETY: each method passes its arguments and its result on unchanged, and none unwinds.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn or_exit(memory: *mut u8) -> *mut u8 {
    const MESSAGE: &str = "error: out of memory\n";
    if memory.is_null() {
        // SAFETY: the pointer and the length are those of a constant. Unlike Rust's own ways to
        // print and to exit, these calls neither allocate nor lock.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(2);
        }
    }
    memory
}

/// Past `ulimit -f`, a write then fails as it does on a full disk. Ignoring the signal would do as
/// much, but programs that we start would inherit that.
pub fn survive_file_size_limit() {
    // Without the handler, the limit only ends the program less politely.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
}

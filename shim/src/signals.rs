//! What lets a signal handler use the recorder.
//!
//! A thread holds signals back while it has one of the recorder's locks, so a handler never waits
//! for its own thread.

thread_local! {
    static IS_IN_HANDLER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// There, zstd must not run, as it uses the host's allocator.
pub fn is_in_handler() -> bool {
    IS_IN_HANDLER.get()
}

#[cfg(feature = "bridge")]
pub fn as_handler(action: impl FnOnce()) {
    IS_IN_HANDLER.set(true);
    action();
    IS_IN_HANDLER.set(false);
}

pub struct HeldBack(libc::sigset_t);

impl HeldBack {
    pub fn new() -> Self {
        // SAFETY: all zeroes is a valid sigset_t, and the pointers are to live locals.
        unsafe {
            let (mut all, mut before) = std::mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
            Self(before)
        }
    }
}

impl Drop for HeldBack {
    fn drop(&mut self) {
        // SAFETY: the set is the one that pthread_sigmask filled in.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}

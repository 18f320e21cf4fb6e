//! A thread holds signals back while it runs the recorder's code. So a handler may run that code
//! too: it never meets its own thread's locks, or work that it has half done.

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

//! The recorder's process, as the host sees it.
//!
//! A socket joins the two. A byte on it wakes the recorder, and its closing tells either that the
//! other is gone. Once the process has started, nothing here locks or allocates, so a signal
//! handler may call it.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// How long the recorder may take to finish once the host is dying. It needs milliseconds, unless
/// it writes to a pipe that nobody empties.
pub const PATIENCE: Duration = Duration::from_secs(10);

pub const WARNING: &str = "warning: recording has stopped, and verification goes on: ";

pub struct Process {
    id: libc::pid_t,
    socket: UnixStream,
    has_ended: AtomicBool,
}

impl Process {
    /// Forks. The copy runs `serve` with its end of the socket, and nothing else of the host's.
    pub fn start(serve: impl FnOnce(UnixStream)) -> io::Result<Self> {
        let (socket, other_end) = UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        // SAFETY: the copy uses only its own values, and malloc, which the C library keeps usable.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(socket);
                let served = catch_unwind(AssertUnwindSafe(|| serve(other_end)));
                // SAFETY: unlike exit, this leaves the host's destructors and buffers alone.
                unsafe { libc::_exit(served.is_err().into()) }
            }
            id => Ok(Self {
                id,
                socket,
                has_ended: AtomicBool::new(false),
            }),
        }
    }

    /// As far as [`ends_within`](Self::ends_within) has seen.
    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Relaxed)
    }

    /// If this fails, the process is gone or has bytes waiting already.
    pub fn wake(&self) {
        let (socket, byte) = (self.socket.as_raw_fd(), [0u8]);
        // SAFETY: the byte is live.
        unsafe { libc::send(socket, byte.as_ptr().cast(), 1, libc::MSG_NOSIGNAL) };
    }

    pub fn ends_within(&self, time: Duration) -> bool {
        let mut closing = libc::pollfd {
            fd: self.socket.as_raw_fd(),
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: `closing` is live.
        let mut has_closed = || unsafe { libc::poll(&mut closing, 1, time.as_millis() as _) } > 0;
        if !self.has_ended() && has_closed() && self.reap() != 0 {
            for text in [WARNING, "the recorder's process has died\n"] {
                // SAFETY: the text is live.
                unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
            }
        }
        self.has_ended()
    }

    /// For a process that has not ended.
    pub fn kill(&self) {
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(self.id, libc::SIGKILL) };
        self.reap();
    }

    /// Waits for the process. One thread gets its status, and any other 0.
    fn reap(&self) -> libc::c_int {
        let mut status = 0;
        // SAFETY: `status` is live.
        while unsafe { libc::waitpid(self.id, &mut status, 0) } < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        self.has_ended.store(true, Relaxed);
        status
    }
}

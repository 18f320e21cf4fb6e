//! Has a host that exits midway, crashes or is interrupted say so, and wait until the trace is whole.
//!
//! The handlers store a number and make system calls. They never lock, allocate or encode, so it
//! does not matter what any thread was doing.

use super::host::Link;
use super::process::PATIENCE;
use libc::c_int;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use trace::StopReason;

const FATAL_SIGNALS: [c_int; 11] = [
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGHUP,
    libc::SIGILL,
    libc::SIGINT,
    libc::SIGPIPE,
    libc::SIGQUIT,
    libc::SIGSEGV,
    libc::SIGTERM,
    libc::SIGXCPU,
];

/// Mostly for the registers that the kernel saves there.
const HANDLER_STACK_BYTES: usize = 128 << 10;

static LINK: OnceLock<&Link> = OnceLock::new();
static FATAL_SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Holds back all of this thread's signals for as long as it lives.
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
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, null_mut()) };
    }
}

/// Handles the signals that the process leaves at their default. Only the first call counts.
pub fn guard(link: &'static Link) {
    if LINK.set(link).is_ok() {
        guard_against_stack_overflow();
        FATAL_SIGNALS.into_iter().for_each(handle_if_default);
        register_exit_handler();
    }
}

/// For each worker's thread, as it starts.
pub fn guard_worker() {
    guard_against_stack_overflow();
    // `exit` calls the latest handler first. Ours waits while other threads run on, so it must come
    // before the destructors of the statics that the host has made since the session opened.
    register_exit_handler();
}

/// Gives this thread a second stack, if it has none, as a handler cannot run on one that is full.
fn guard_against_stack_overflow() {
    // SAFETY: all zeroes is a valid stack_t, and the new stack is never freed.
    unsafe {
        let mut stack: libc::stack_t = std::mem::zeroed();
        libc::sigaltstack(null(), &mut stack);
        if stack.ss_flags & libc::SS_DISABLE != 0 {
            let memory = Box::<[u8]>::new_uninit_slice(HANDLER_STACK_BYTES);
            stack.ss_sp = Box::into_raw(memory).cast();
            (stack.ss_size, stack.ss_flags) = (HANDLER_STACK_BYTES, 0);
            libc::sigaltstack(&stack, null_mut());
        }
    }
}

fn handle_if_default(signal: c_int) {
    // SAFETY: all zeroes is a valid sigaction, and the pointers are to a live local or null.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, null(), &mut action);
        if action.sa_sigaction == libc::SIG_DFL {
            action.sa_sigaction = on_fatal_signal as extern "C" fn(c_int) as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigfillset(&mut action.sa_mask);
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

extern "C" fn on_fatal_signal(signal: c_int) {
    // Several threads can get fatal signals at once. The process dies of the first.
    let earlier = FATAL_SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst);
    let signal = earlier.err().unwrap_or(signal);
    if let Some(Link { channel, process }) = LINK.get() {
        channel.end(StopReason::Signal, signal);
        process.wake();
        if !process.ends_within(PATIENCE) {
            process.kill();
        }
    }
    // SAFETY: these calls are safe in a signal handler, and the pointers are to a live local or null.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        let mut only = std::mem::zeroed();
        libc::sigemptyset(&mut only);
        libc::sigaddset(&mut only, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, null_mut());
    }
}

extern "C" fn on_host_exit(status: c_int, _: usize) {
    if let Some(link) = LINK.get() {
        link.finish(StopReason::Exit, status);
    }
    // Without recording, the signal that another thread is handling would have ended this one.
    while FATAL_SIGNAL.load(SeqCst) != 0 {
        std::thread::sleep(PATIENCE);
    }
}

#[cfg(target_env = "gnu")]
fn register_exit_handler() {
    unsafe extern "C" {
        safe fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
    }
    on_exit(on_host_exit, 0);
}

/// Only glibc tells a handler the status; -1 stands for an unknown one.
#[cfg(not(target_env = "gnu"))]
fn register_exit_handler() {
    extern "C" fn handler() {
        on_host_exit(-1, 0);
    }
    // SAFETY: the handler is a plain function that lives as long as the process.
    unsafe { libc::atexit(handler) };
}

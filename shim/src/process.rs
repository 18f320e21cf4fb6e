//! Saves the trace when the host process exits midway, crashes, is interrupted or hangs.

use crate::Session;
use crate::output::Context;
use libc::c_int;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::Duration;
use trace::{RunEnd, StopReason};

/// Raised by the code that is running, so the host's graph is not in mid-change on that thread.
const FAULTS: [c_int; 5] = [
    libc::SIGABRT,
    libc::SIGBUS,
    libc::SIGFPE,
    libc::SIGILL,
    libc::SIGSEGV,
];
const INTERRUPTIONS: [c_int; 6] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGPIPE,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGXCPU,
];

const TICK_MICROSECONDS: libc::suseconds_t = 100_000;
/// Longer than a worker that makes steps waits between its own chunks.
const PATIENCE: Duration = Duration::from_millis(700);

static SESSION: OnceLock<Session> = OnceLock::new();
static CLOSE_OPEN_STEP: OnceLock<extern "C" fn()> = OnceLock::new();
static FATAL_SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Registers what the host does, on the thread that exits or faults, to finish its open step.
/// It is not part of the bridge, as cxx passes no function pointers in this direction.
#[unsafe(no_mangle)]
extern "C" fn genmc_trace_before_dying(close_open_step: extern "C" fn()) {
    CLOSE_OPEN_STEP.get_or_init(|| close_open_step);
}

/// Must come before the file is first written: a file size limit is then an error, not a signal.
pub fn survive_full_file() {
    extern "C" fn ignore(_: c_int) {}
    handle_if_default(libc::SIGXFSZ, ignore);
}

/// Handles the signals that the process leaves at their default. Only the first call counts.
pub fn guard(session: &Session) {
    if SESSION.set(session.clone()).is_err() {
        return;
    }
    for signal in FAULTS.into_iter().chain(INTERRUPTIONS) {
        handle_if_default(signal, on_fatal_signal);
    }
    register_exit_handler();
    // This timer counts CPU time in user mode, so it wakes no system call of the checked program.
    if handle_if_default(libc::SIGVTALRM, on_tick) {
        let tick = libc::timeval {
            tv_sec: 0,
            tv_usec: TICK_MICROSECONDS,
        };
        let timer = libc::itimerval {
            it_interval: tick,
            it_value: tick,
        };
        // SAFETY: `timer` is live, and the old value may be null.
        unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &timer, std::ptr::null_mut()) };
    }
}

/// A signal that the host ignores or handles is left alone.
fn handle_if_default(signal: c_int, handler: extern "C" fn(c_int)) -> bool {
    // SAFETY: all zeroes is a valid sigaction, and the pointers are to a live local or null.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        if action.sa_sigaction != libc::SIG_DFL {
            return false;
        }
        action.sa_sigaction = handler as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART | libc::SA_NODEFER;
        libc::sigaction(signal, &action, std::ptr::null_mut()) == 0
    }
}

extern "C" fn on_tick(_: c_int) {
    let errno = errno::errno();
    if let Some(session) = SESSION.get() {
        session.0.output.rescue(Some(PATIENCE));
    }
    errno::set_errno(errno);
}

extern "C" fn on_fatal_signal(signal: c_int) {
    let is_first = FATAL_SIGNAL
        .compare_exchange(0, signal, SeqCst, SeqCst)
        .is_ok();
    let first_signal = FATAL_SIGNAL.load(SeqCst);
    if let Some(session) = SESSION.get() {
        if is_first && FAULTS.contains(&signal) {
            // Closing the open step allocates, which after a fault may hang or fault again. So the
            // finished steps go first, and either mishap leads back here to end as was due.
            session.0.output.rescue(None);
            if handle_if_default(libc::SIGALRM, on_fatal_signal) {
                // SAFETY: alarm has no preconditions.
                unsafe { libc::alarm(2) };
            }
            close_open_step();
        }
        let end = RunEnd {
            reason: StopReason::Signal.into(),
            code: first_signal,
        };
        // The process is dying, and a file without its end record reads as cut short.
        let _ = session.0.output.close(end, Context::SignalHandler);
    }
    // SAFETY: both calls are safe in a signal handler.
    unsafe {
        libc::signal(first_signal, libc::SIG_DFL);
        libc::raise(first_signal);
    }
}

fn close_open_step() {
    if let Some(close) = CLOSE_OPEN_STEP.get() {
        close();
    }
}

fn exit_with(status: c_int) {
    if let Some(session) = SESSION.get().filter(|session| session.is_recording()) {
        close_open_step();
        session.stop(StopReason::Exit, status);
    }
}

#[cfg(target_env = "gnu")]
fn register_exit_handler() {
    unsafe extern "C" {
        safe fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
    }
    extern "C" fn handler(status: c_int, _: usize) {
        exit_with(status);
    }
    on_exit(handler, 0);
}

/// Only glibc tells a handler the status; -1 stands for an unknown one.
#[cfg(not(target_env = "gnu"))]
fn register_exit_handler() {
    extern "C" fn handler() {
        exit_with(-1);
    }
    // SAFETY: the handler is a plain function that lives as long as the process.
    unsafe { libc::atexit(handler) };
}

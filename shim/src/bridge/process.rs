//! Saves the trace when the host process exits midway, crashes, is interrupted or hangs.

use super::signals::HeldBack;
use super::{heap, journal};
use crate::Session;
use crate::output::WRITES_UNCOMPRESSED;
use libc::c_int;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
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

const TICK_MICROSECONDS: libc::suseconds_t = 100_000;
/// The timer adds up the CPU time of all threads, so it ticks faster with many. A tick that comes
/// sooner than this after the last is ignored.
const LEAST_TICK: Duration = Duration::from_millis(90);
/// A worker that has written nothing for this long is stuck, as a busy one writes sooner by itself.
const PATIENCE: Duration = Duration::from_millis(700);

static SESSION: OnceLock<Session> = OnceLock::new();
static LATEST_TICK: Mutex<Option<Instant>> = Mutex::new(None);
static FATAL_SIGNAL: AtomicI32 = AtomicI32::new(0);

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
    for signal in FATAL_SIGNALS {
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
        action.sa_flags = libc::SA_RESTART;
        libc::sigfillset(&mut action.sa_mask);
        libc::sigaction(signal, &action, std::ptr::null_mut()) == 0
    }
}

extern "C" fn on_tick(_: c_int) {
    let errno = errno::errno();
    if let (Some(session), Ok(mut latest)) = (SESSION.get(), LATEST_TICK.try_lock())
        && !heap::was_interrupted()
        && latest.is_none_or(|latest| latest.elapsed() >= LEAST_TICK)
    {
        *latest = Some(Instant::now());
        WRITES_UNCOMPRESSED.set(true);
        journal::hurry_all();
        let output = &session.0.output;
        let rescued = output
            .workers()
            .try_for_each(|worker| output.flush_if_older(worker, PATIENCE));
        rescued.unwrap_or_else(|error| session.fail(error));
        WRITES_UNCOMPRESSED.set(false);
    }
    errno::set_errno(errno);
}

extern "C" fn on_fatal_signal(signal: c_int) {
    // Several threads can get fatal signals at once. The process dies of the first.
    let earlier = FATAL_SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst);
    let signal = earlier.err().unwrap_or(signal);
    WRITES_UNCOMPRESSED.set(true);
    end_with(StopReason::Signal, signal);
    // SAFETY: these calls are safe in a signal handler, and the pointers are to a live local or null.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        let mut only = std::mem::zeroed();
        libc::sigemptyset(&mut only);
        libc::sigaddset(&mut only, signal);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &only, std::ptr::null_mut());
    }
}

fn end_with(reason: StopReason, code: c_int) {
    if let Some(session) = SESSION.get().filter(|_| !heap::was_interrupted()) {
        let _held_back = HeldBack::new();
        journal::read_all_for_the_last_time(|| session.stop(reason, code));
    }
}

#[cfg(target_env = "gnu")]
fn register_exit_handler() {
    unsafe extern "C" {
        safe fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
    }
    extern "C" fn handler(status: c_int, _: usize) {
        end_with(StopReason::Exit, status);
    }
    on_exit(handler, 0);
}

/// Only glibc tells a handler the status; -1 stands for an unknown one.
#[cfg(not(target_env = "gnu"))]
fn register_exit_handler() {
    extern "C" fn handler() {
        end_with(StopReason::Exit, -1);
    }
    // SAFETY: the handler is a plain function that lives as long as the process.
    unsafe { libc::atexit(handler) };
}

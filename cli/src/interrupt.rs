//! Lets Ctrl-C end a run, while this program stays to clean up and to say what was kept.

use runner::Stop;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Until this is dropped, a signal to end only requests `stop`.
pub struct Interrupts {
    pub stop: Stop,
    is_over: Arc<AtomicBool>,
}

impl Interrupts {
    pub fn catch() -> std::io::Result<Self> {
        let (stop, is_over) = (Stop::default(), Arc::new(AtomicBool::new(false)));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, is_over.clone())?;
            signal_hook::flag::register(signal, stop.0.clone())?;
        }
        Ok(Self { stop, is_over })
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}

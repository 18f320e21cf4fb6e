//! Follows what ISP prints, since its log is buffered and does not say how the run ended.

use crate::{Counts, Stop, Update};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// For how many polls the ranks may be gone before ISP is taken to wait for them in vain.
const PATIENCE: u32 = 40;

#[derive(Debug, Clone, Default)]
pub struct Heard {
    deadlocks: u64,
    /// The `mpiexec` whose ranks have yet to report to ISP.
    awaited: Option<libc::pid_t>,
    /// The ranks ended before they had all reported.
    pub is_deserted: bool,
    pub stopped_at_deadlock: bool,
}

#[derive(Default)]
pub struct Console(Mutex<Heard>);

impl Console {
    pub fn heard(&self) -> MutexGuard<'_, Heard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn pass_on(&self, printed: Update, update: &mut dyn FnMut(Update)) {
        let progress = match &printed {
            Update::Stdout(line) => self.heard().take(&String::from_utf8_lossy(line)),
            _ => None,
        };
        update(printed);
        progress.map(Update::Progress).into_iter().for_each(update);
    }

    /// Calls `run` with a [`Stop`] that follows `stop`, and that is also requested when the ranks
    /// end before `MPI_Init`. ISP would wait for them for ever.
    pub fn watch<T>(&self, stop: &Stop, run: impl FnOnce(&Stop) -> T) -> T {
        let own = &Stop::default();
        std::thread::scope(|scope| {
            let (_running, is_over) = mpsc::channel::<()>();
            scope.spawn(move || {
                let mut polls_without_ranks = 0;
                while is_over.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let mut heard = self.heard();
                    polls_without_ranks = match heard.awaited.is_some_and(is_gone) {
                        true => polls_without_ranks + 1,
                        false => 0,
                    };
                    heard.is_deserted |= polls_without_ranks > PATIENCE;
                    if heard.is_deserted || stop.is_requested() {
                        return own.request();
                    }
                }
            });
            run(own)
        })
    }
}

impl Heard {
    /// Returns the counts if an interleaving has ended. The ranks print to the same pipe, so a
    /// line of ISP's may follow an unfinished one of theirs.
    fn take(&mut self, line: &str) -> Option<Counts> {
        let number_after = |words| line.rsplit_once(words)?.1.trim().parse::<u64>().ok();
        if let Some(id) = number_after("Started Process: ") {
            self.awaited = id.try_into().ok();
        } else if let Some(number) = number_after("INTERLEAVING :") {
            self.awaited = None;
            return (number > 1).then(|| Counts {
                steps: 0,
                complete: (number - 1).saturating_sub(self.deadlocks),
                blocked: self.deadlocks,
            });
        }
        self.deadlocks += u64::from(line.starts_with("Detected a DEADLOCK"));
        self.stopped_at_deadlock |= line.starts_with("Verification stopped.");
        None
    }
}

fn is_gone(process: libc::pid_t) -> bool {
    // SAFETY: signal 0 is not delivered; it only asks whether the process exists.
    unsafe { libc::kill(process, 0) != 0 }
}

//! What GenMC's exit status means. The litmus explorer ends with the same statuses.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The exploration finished without an error.
    Verified,
    /// The program has an error, at which the exploration ended.
    FoundError,
    DidNotCompile,
    /// GenMC refused its arguments, or something that the program does.
    Unsupported,
    /// GenMC crashed, was killed or was stopped.
    Signal(i32),
    /// Any other status.
    Exited(i32),
}

impl Verdict {
    /// From a status as a shell gives it: 128 plus the signal, for a process that one ended.
    pub fn from_status(status: i32) -> Self {
        let named = [
            Self::Verified,
            Self::FoundError,
            Self::DidNotCompile,
            Self::Unsupported,
        ];
        match named.into_iter().find(|named| named.status() == status) {
            Some(verdict) => verdict,
            // No signal has a number above 64.
            None if (129..=192).contains(&status) => Self::Signal(status - 128),
            None => Self::Exited(status),
        }
    }

    pub fn status(self) -> i32 {
        match self {
            Self::Verified => 0,
            Self::DidNotCompile => 5,
            Self::Unsupported => 17,
            Self::FoundError => 42,
            Self::Signal(signal) => 128 + signal,
            Self::Exited(status) => status,
        }
    }

    /// Whether the exploration came to its end, so that the verdict is about the program.
    pub fn is_conclusive(self) -> bool {
        matches!(self, Self::Verified | Self::FoundError)
    }

    /// Why the exploration did not come to its end, as a clause.
    pub fn mishap(self) -> Option<String> {
        self.mishap_of("GenMC")
    }

    pub(crate) fn mishap_of(self, explorer: &str) -> Option<String> {
        Some(match self {
            Self::Verified | Self::FoundError => return None,
            Self::DidNotCompile => "the program did not compile".into(),
            Self::Unsupported | Self::Exited(_) => {
                format!("{explorer} gave up with status {}", self.status())
            }
            Self::Signal(libc::SIGINT | libc::SIGTERM) => "the run was stopped".into(),
            Self::Signal(libc::SIGKILL) => {
                format!("{explorer} was killed by SIGKILL, as happens when memory runs out")
            }
            Self::Signal(signal) => {
                let crashes = [
                    libc::SIGABRT,
                    libc::SIGBUS,
                    libc::SIGFPE,
                    libc::SIGILL,
                    libc::SIGSEGV,
                ];
                let how = if crashes.contains(&signal) {
                    "crashed with"
                } else {
                    "was killed by"
                };
                match signal_hook::low_level::signal_name(signal) {
                    Some(name) => format!("{explorer} {how} {name}"),
                    None => format!("{explorer} {how} signal {signal}"),
                }
            }
        })
    }
}

//! What ISP's exit status means.

use super::console::Heard;
use crate::{Ending, Verdict};

/// For a program that ISP never got to explore. ISP has 5, GenMC's status for this, for an invalid
/// rank, and uses 2 only for its help.
const NOT_EXPLORED: i32 = 2;
const DEADLOCK: i32 = 1;

pub fn after_build(verdict: Verdict) -> Ending {
    let status = match verdict {
        Verdict::Signal(_) => verdict.status(),
        _ => NOT_EXPLORED,
    };
    new(status, verdict, verdict.mishap())
}

pub fn ending(status: i32, heard: &Heard, has_log: bool, is_stopped: bool) -> Ending {
    let gave_up = |status, why: &str| new(status, Verdict::Exited(status), Some(why.into()));
    match status {
        _ if heard.is_deserted => gave_up(
            NOT_EXPLORED,
            "the ranks ended before they reached ISP's MPI_Init",
        ),
        0 => new(status, Verdict::Verified, None),
        DEADLOCK if heard.stopped_at_deadlock => new(
            status,
            Verdict::FoundError,
            Some("ISP stopped at the first deadlock".into()),
        ),
        // ISP has the same status for a flag that it does not know.
        DEADLOCK if !has_log => gave_up(NOT_EXPLORED, "ISP refused its arguments"),
        // A failed assertion, MPI_Abort and an invalid rank end the exploration as an error does.
        DEADLOCK | 3..=5 => new(status, Verdict::FoundError, None),
        11..=17 => gave_up(status, "ISP could not start the ranks or reach them"),
        21 => gave_up(
            status,
            "the program made other calls when ISP ran it again with the same matches",
        ),
        22 => gave_up(status, "a rank crashed or left without MPI_Finalize"),
        _ => match Verdict::from_status(status) {
            verdict @ Verdict::Signal(_) if is_stopped => {
                new(status, verdict, Some("the run was stopped".into()))
            }
            verdict @ Verdict::Signal(_) => new(status, verdict, verdict.mishap_of("ISP")),
            _ => gave_up(status, &format!("ISP gave up with status {status}")),
        },
    }
}

fn new(status: i32, verdict: Verdict, mishap: Option<String>) -> Ending {
    Ending {
        status,
        wrote_trace: false,
        verdict,
        mishap,
    }
}

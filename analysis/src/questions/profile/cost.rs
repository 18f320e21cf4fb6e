//! Counts of executions, and those that a line, a variable or a call is charged with.

use std::ops::{AddAssign, Sub};
use trace::End;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Leaves, however they ended.
    pub executions: u64,
    /// As GenMC counts them.
    pub complete: u64,
    pub blocked: u64,
    pub moot: u64,
    pub inconsistent: u64,
}

impl Counts {
    pub fn wasted(self) -> u64 {
        self.blocked + self.moot + self.inconsistent
    }

    /// Adds one execution.
    #[inline]
    pub(super) fn count(&mut self, end: Option<End>) {
        self.executions += 1;
        match end {
            Some(End::Complete) => self.complete += 1,
            Some(End::Blocked) => self.blocked += 1,
            Some(End::Moot) => self.moot += 1,
            Some(End::Inconsistent) => self.inconsistent += 1,
            Some(End::Superseded) | None => {}
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.executions += other.executions;
        self.complete += other.complete;
        self.blocked += other.blocked;
        self.moot += other.moot;
        self.inconsistent += other.inconsistent;
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            executions: self.executions - other.executions,
            complete: self.complete - other.complete,
            blocked: self.blocked - other.blocked,
            moot: self.moot - other.moot,
            inconsistent: self.inconsistent - other.inconsistent,
        }
    }
}

/// What the choices of one line, variable or call led to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charge {
    /// The executions below any of its choices.
    pub all: Counts,
    /// Those below a choice of the write that a read reads from.
    pub rf: Counts,
    /// Those below a choice of a write's place in coherence. One execution may be below both kinds.
    pub co: Counts,
    /// Those whose last choice was one of its own. No execution is in two lines' `last`.
    pub last: Counts,
    pub choices: u64,
    /// The number of the choice with the most executions below it.
    pub step: u64,
}

impl Charge {
    /// How many times larger its choices make a run of `total` executions.
    pub fn factor(&self, total: u64) -> f64 {
        total as f64 / total.saturating_sub(self.all.executions).max(1) as f64
    }
}

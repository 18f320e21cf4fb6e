//! Counts of executions, and the accounts that they are charged to.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::{AddAssign, Sub};
use trace::{End, StepId, Tree};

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

    pub(super) fn of(tree: &Tree, leaf: StepId) -> Self {
        let end = tree.end(leaf);
        Self {
            executions: 1,
            complete: (end == Some(End::Complete)).into(),
            blocked: (end == Some(End::Blocked)).into(),
            moot: (end == Some(End::Moot)).into(),
            inconsistent: (end == Some(End::Inconsistent)).into(),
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
pub struct Cost {
    /// The executions below any of its choices.
    pub all: Counts,
    /// Those below a choice of the write that a read reads from.
    pub rf: Counts,
    /// Those below a choice of a write's place in coherence. One execution may be below both kinds.
    pub co: Counts,
    /// Those whose last choice was one of its own. No execution is in two lines' `last`.
    pub last: Counts,
    pub choices: u64,
    /// The choice with the most executions below it.
    pub step: StepId,
}

impl Cost {
    /// How many times larger its choices make a run of `total` executions.
    pub fn factor(&self, total: u64) -> f64 {
        total as f64 / total.saturating_sub(self.all.executions).max(1) as f64
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Choice {
    Rf,
    Co,
    Other,
}

#[derive(Default)]
struct Account {
    cost: Cost,
    /// How many of its choices lie on the current path, by kind. Only the outermost is charged, so
    /// that an execution below several counts once.
    open: [u32; 3],
    executions_below_step: u64,
}

/// A choice with no known line or variable has `None` for the number of its account.
pub struct Accounts<K>(IndexMap<K, Account, FxBuildHasher>);

impl<K> Default for Accounts<K> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<K: Hash + Ord + Clone> Accounts<K> {
    pub fn number(&mut self, key: K) -> usize {
        let entry = self.0.entry(key);
        let number = entry.index();
        entry.or_default();
        number
    }

    pub fn key(&self, number: usize) -> K {
        self.0.keys()[number].clone()
    }

    pub fn open(&mut self, number: Option<usize>, choice: Choice) {
        if let Some(number) = number {
            self.0[number].open[choice as usize] += 1;
        }
    }

    pub fn charge_last(&mut self, number: Option<usize>, counts: Counts) {
        if let Some(number) = number {
            self.0[number].cost.last += counts;
        }
    }

    pub fn close(&mut self, number: Option<usize>, choice: Choice, step: StepId, below: Counts) {
        let Some(account) = number.map(|number| &mut self.0[number]) else {
            return;
        };
        account.cost.choices += 1;
        account.open[choice as usize] -= 1;
        match (choice, account.open[choice as usize]) {
            (Choice::Rf, 0) => account.cost.rf += below,
            (Choice::Co, 0) => account.cost.co += below,
            _ => {}
        }
        if account.open == [0; 3] {
            account.cost.all += below;
            if below.executions > account.executions_below_step {
                (account.cost.step, account.executions_below_step) = (step, below.executions);
            }
        }
    }

    /// Each account's number, key and cost, the costliest first.
    pub fn ranked(&self) -> impl Iterator<Item = (usize, K, Cost)> + '_ {
        let mut accounts: Vec<_> = self.0.iter().enumerate().collect();
        accounts.sort_by_key(|&(_, (key, Account { cost, .. }))| {
            (Reverse((cost.all.executions, cost.last.executions)), key)
        });
        (accounts.into_iter()).map(|(number, (key, account))| (number, key.clone(), account.cost))
    }
}

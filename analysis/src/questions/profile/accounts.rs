//! The accounts of lines, variables and calls. Those of consecutive slices add up.

use super::place::{Call, Place};
use super::{Charge, Counts};
use crate::questions::Line;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The weight of one execution. Weights are whole numbers, so that their sums do not depend on
/// where the slices end.
pub const UNIT_WEIGHT: u64 = 1 << 63;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Choice {
    Rf,
    Co,
    Other,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subject {
    Line(Line),
    Variable(String),
    /// With the number of its parent's account, which comes before its own.
    Call(Call, Option<usize>),
}

/// The subtree of a choice that is below no other of its account.
#[derive(Clone, Copy, Default)]
struct Subtree {
    step: u64,
    executions: u64,
}

#[derive(Default)]
pub struct Account {
    charge: Charge,
    pub weight: u128,
    /// What the choices of a line or a site were about.
    pub variables: BTreeSet<String>,
    /// How many of its places have a choice on the current path, by kind. Only the outermost is
    /// charged, so that an execution below several counts once.
    open: [u32; 3],
    /// The first and the last may go on in other slices.
    first: Subtree,
    last: Subtree,
    largest: Subtree,
}

impl Account {
    pub fn charge(&self) -> Charge {
        Charge {
            step: self.largest.step,
            ..self.charge
        }
    }

    #[inline]
    pub fn open(&mut self, choice: Choice) {
        self.open[choice as usize] += 1;
    }

    #[inline]
    pub fn close(&mut self, choice: Choice, step: u64, below: Counts) {
        self.open[choice as usize] -= 1;
        match (choice, self.open[choice as usize]) {
            (Choice::Rf, 0) => self.charge.rf += below,
            (Choice::Co, 0) => self.charge.co += below,
            _ => {}
        }
        if self.open.iter().all(|&places| places == 0) {
            self.charge.all += below;
            let executions = below.executions;
            self.add_subtree(Subtree { step, executions });
        }
    }

    /// For the sums that count every choice, nested or not.
    pub fn add_sums(&mut self, choices: u64, last: Counts, weight: u128) {
        self.charge.choices += choices;
        self.charge.last += last;
        self.weight += weight;
    }

    /// Subtrees come in order, and one that spans slices comes in parts.
    #[inline]
    fn add_subtree(&mut self, mut subtree: Subtree) {
        if subtree.step == self.last.step {
            subtree.executions += self.last.executions;
        }
        if self.first.executions == 0 || self.first.step == subtree.step {
            self.first = subtree;
        }
        if subtree.executions > self.largest.executions {
            self.largest = subtree;
        }
        self.last = subtree;
    }

    fn merge(&mut self, later: Self) {
        self.charge.all += later.charge.all;
        self.charge.rf += later.charge.rf;
        self.charge.co += later.charge.co;
        self.add_sums(later.charge.choices, later.charge.last, later.weight);
        self.variables.extend(later.variables);
        let mut subtrees = vec![later.first, later.largest, later.last];
        subtrees.dedup_by_key(|subtree| subtree.step);
        subtrees.into_iter().for_each(|at| self.add_subtree(at));
    }
}

#[derive(Default)]
pub struct Accounts {
    pub by_subject: IndexMap<Subject, Account, FxBuildHasher>,
    pub total: Counts,
}

impl Accounts {
    /// The numbers of the accounts that a choice at this place is charged to.
    pub fn of_place(&mut self, place: &Place) -> Vec<usize> {
        let mut numbers = Vec::new();
        for call in &place.calls {
            numbers.push(self.number(Subject::Call(call.clone(), numbers.last().copied())));
        }
        let site = numbers.last().copied();
        let line = (place.line.clone()).map(|line| self.number(Subject::Line(line)));
        for number in site.into_iter().chain(line) {
            (self.by_subject[number].variables).extend(place.variable.clone());
        }
        numbers.extend(line);
        numbers.extend((place.variable.clone()).map(|name| self.number(Subject::Variable(name))));
        numbers
    }

    fn number(&mut self, subject: Subject) -> usize {
        let entry = self.by_subject.entry(subject);
        let number = entry.index();
        entry.or_default();
        number
    }

    /// Adds those of the slices that follow.
    pub fn merge(&mut self, later: Self) {
        self.total += later.total;
        let mut numbers = Vec::new();
        for (mut subject, account) in later.by_subject {
            if let Subject::Call(_, Some(parent)) = &mut subject {
                *parent = numbers[*parent];
            }
            let number = self.number(subject);
            self.by_subject[number].merge(account);
            numbers.push(number);
        }
    }

    /// Each account with its number and subject, the costliest first.
    pub fn ranked(&self) -> Vec<(usize, &Subject, &Account)> {
        let numbered = self.by_subject.iter().enumerate();
        let mut accounts: Vec<_> = numbered.map(|(number, at)| (number, at.0, at.1)).collect();
        accounts.sort_by_key(|&(_, subject, Account { charge, .. })| {
            let cost = (charge.all.executions, charge.last.executions);
            (Reverse(cost), subject)
        });
        accounts
    }
}

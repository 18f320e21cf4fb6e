//! Charges the executions of one slice to the choices on the way to them.

use super::Counts;
use super::accounts::{Accounts, Choice, UNIT_WEIGHT};
use super::place::{EventFinder, Found, Place, event_in_delta};
use crate::questions::executions::is_execution;
use rustc_hash::FxHashMap;
use std::num::Wrapping;
use trace::{Cursor, Error, Exploration, Name, Slice, StackId, StepId, StepKind, Tree};

/// The choices of one kind at one place. Those below another of the same entry only add to its
/// sums, and touch no account.
struct Entry {
    choice: Choice,
    accounts: Vec<usize>,
    /// How many lie on the current path; the outermost of them, and the total when that began.
    open: u32,
    outermost: StepId,
    total_before: Counts,
    choices: u64,
    last: Counts,
    weight: Wrapping<u128>,
}

/// What is known of the steps that have one delta.
#[derive(Clone, Copy)]
enum Known {
    Nothing,
    NoChoice,
    Entry(u32),
}

#[derive(Default)]
struct Ledger {
    accounts: Accounts,
    entries: Vec<Entry>,
    /// The index of an entry, by the site and the location of an event of the slice.
    by_event: FxHashMap<(StackId, Name, Choice), u32>,
    by_place: FxHashMap<(Place, Choice), u32>,
    /// The sum of 1/k over the executions so far, where k is the number of choices on the way to each.
    /// It grows across a subtree by the weight of the choice at its root.
    weight: Wrapping<u128>,
}

/// The choices among the slice's ancestors are charged with the executions that it has.
pub fn charge(slice: &Slice, finder: &EventFinder<impl Exploration>) -> Result<Accounts, Error> {
    let (tree, mut ledger, mut cursor) = (&slice.trace.tree, Ledger::default(), Cursor::default());
    let mut known_deltas = vec![Known::Nothing; tree.tables().deltas().len()];
    // For each choice on the path, the end of its subtree and its entry.
    let mut path: Vec<(u32, u32)> = Vec::new();
    // The weight of an execution by its number of choices, since dividing takes long.
    let mut weights = vec![0];
    for step in tree.steps() {
        let known = &mut known_deltas[tree.delta_id(step).index()];
        let entry = match *known {
            Known::NoChoice => None,
            Known::Entry(entry) => Some(entry),
            Known::Nothing if !tree.delta(step).kind.is_revisit() => {
                *known = Known::NoChoice;
                None
            }
            Known::Nothing => {
                let entry = ledger.entry(tree, step, finder.event_of(tree, step, &mut cursor)?);
                // Remember it only if the delta itself holds the event. Otherwise the same
                // delta may revisit a different event at another step.
                *known = event_in_delta(tree, step).map_or(Known::Nothing, |_| Known::Entry(entry));
                Some(entry)
            }
        };
        if let Some(entry) = entry {
            ledger.open(entry, step, step >= slice.first);
            path.push((tree.subtree(step).end, entry));
            if path.len() == weights.len() {
                weights.push(UNIT_WEIGHT / path.len() as u64);
            }
        }
        if is_execution(tree, step) {
            let end = tree.end(step);
            ledger.accounts.total.count(end);
            if let Some(&(_, entry)) = path.last() {
                ledger.entries[entry as usize].last.count(end);
                ledger.weight += u128::from(weights[path.len()]);
            }
            while let Some((_, entry)) = path.pop_if(|(end, _)| *end == step.0 + 1) {
                ledger.close(tree, entry);
            }
        }
    }
    for entry in &ledger.entries {
        for &number in &entry.accounts {
            let account = &mut ledger.accounts.by_subject[number];
            account.add_sums(entry.choices, entry.last, entry.weight.0);
        }
    }
    Ok(ledger.accounts)
}

impl Ledger {
    fn entry(&mut self, tree: &Tree, step: StepId, event: Found) -> u32 {
        let choice = match tree.delta(step).kind {
            StepKind::ForwardRead | StepKind::Backward => Choice::Rf,
            StepKind::ForwardWrite => Choice::Co,
            _ => Choice::Other,
        };
        let (tables, id) = match event {
            Found::InTree(id) => (tree.tables(), id),
            Found::Elsewhere(place) => return self.entry_at(place, choice),
        };
        let key = (tables.site(id), tables.event(id).location, choice);
        self.by_event.get(&key).copied().unwrap_or_else(|| {
            let entry = self.entry_at(Place::of(tables, id), choice);
            self.by_event.insert(key, entry);
            entry
        })
    }

    fn entry_at(&mut self, place: Place, choice: Choice) -> u32 {
        let entry = self.by_place.entry((place, choice));
        *entry.or_insert_with_key(|(place, _)| {
            self.entries.push(Entry {
                choice,
                accounts: self.accounts.of_place(place),
                open: 0,
                outermost: StepId::ROOT,
                total_before: Counts::default(),
                choices: 0,
                last: Counts::default(),
                weight: Wrapping(0),
            });
            self.entries.len() as u32 - 1
        })
    }

    /// A choice that is not the slice's own was counted in an earlier one.
    #[inline]
    fn open(&mut self, entry: u32, step: StepId, is_own: bool) {
        let entry = &mut self.entries[entry as usize];
        entry.choices += u64::from(is_own);
        entry.weight -= self.weight;
        entry.open += 1;
        if entry.open == 1 {
            (entry.outermost, entry.total_before) = (step, self.accounts.total);
            for &number in &entry.accounts {
                self.accounts.by_subject[number].open(entry.choice);
            }
        }
    }

    #[inline]
    fn close(&mut self, tree: &Tree, entry: u32) {
        let entry = &mut self.entries[entry as usize];
        entry.weight += self.weight;
        entry.open -= 1;
        if entry.open == 0 {
            let below = self.accounts.total - entry.total_before;
            let step = tree.number(entry.outermost);
            for &number in &entry.accounts {
                self.accounts.by_subject[number].close(entry.choice, step, below);
            }
        }
    }
}

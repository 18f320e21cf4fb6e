//! Adds up the results of slices that come in any order.

use std::collections::BTreeMap;
use std::ops::Range;

/// Results are joined as soon as their steps meet, so there is one for each gap and no more.
#[derive(Default)]
pub struct PartialSums<T> {
    /// By the first step of each, with the end of its steps.
    parts: BTreeMap<u64, (u64, T)>,
}

impl<T: Default> PartialSums<T> {
    pub fn add(&mut self, numbers: Range<u64>, mut result: T, mut join: impl FnMut(&mut T, T)) {
        let mut end = numbers.end;
        if let Some((later_end, later)) = self.parts.remove(&end) {
            join(&mut result, later);
            end = later_end;
        }
        match self.parts.range_mut(..numbers.start).next_back() {
            Some((_, (earlier_end, earlier))) if *earlier_end == numbers.start => {
                join(earlier, result);
                *earlier_end = end;
            }
            _ => drop(self.parts.insert(numbers.start, (end, result))),
        }
    }

    /// No gap may be left.
    pub fn total(mut self) -> T {
        let only = self.parts.pop_first();
        only.map_or_else(T::default, |(_, (_, total))| total)
    }
}

//! A set of steps, kept as ranges, so that a whole subtree costs as little as one step.

use std::collections::BTreeMap;
use std::ops::Range;

/// The start and end of each range. Ranges neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepSet(BTreeMap<u32, u32>);

impl StepSet {
    /// The first step from `step` on that is not in the set.
    pub fn first_missing(&self, step: u32) -> u32 {
        self.0
            .range(..=step)
            .next_back()
            .map_or(step, |(_, &end)| end.max(step))
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }

    pub fn covers(&self, steps: Range<u32>) -> bool {
        self.first_missing(steps.start) >= steps.end
    }

    pub fn set(&mut self, steps: Range<u32>, member: bool) {
        if steps.is_empty() {
            return;
        }
        let mut whole = steps.clone();
        while let Some((&start, &end)) = self.0.range(..=steps.end).next_back()
            && end >= steps.start
        {
            self.0.remove(&start);
            whole = whole.start.min(start)..whole.end.max(end);
        }
        let kept = if member {
            [whole, 0..0]
        } else {
            [whole.start..steps.start, steps.end..whole.end]
        };
        self.0.extend(
            kept.into_iter()
                .filter(|range| !range.is_empty())
                .map(|range| (range.start, range.end)),
        );
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn agrees_with_a_list_of_flags(edits in prop::collection::vec((0..30_u32, 0..10_u32, any::<bool>()), 0..30)) {
            let (mut set, mut flags) = (StepSet::default(), [false; 41]);
            for (start, length, member) in edits {
                set.set(start..start + length, member);
                flags[start as usize..(start + length) as usize].fill(member);
            }
            for step in 0..40 {
                prop_assert_eq!(Some(set.first_missing(step)), (step..41).find(|&at| !flags[at as usize]));
            }
        }
    }
}

//! Looks for the interleaving that gives an execution with the fewest switches between threads.

use super::{Execution, Relations};
use crate::Pos;
use std::cmp::Reverse;
use std::ops::Range;

/// Bounds events × threads² × the number of schedules that are followed at once.
const MAX_WORK: usize = 20_000_000;
const MAX_SCHEDULES: usize = 256;

/// The beginning of an interleaving.
#[derive(Clone)]
struct Schedule {
    /// For each thread, its first event that has not run.
    next: Vec<usize>,
    events_run: usize,
    /// An index into the list of turns.
    last_turn: Option<usize>,
}

/// The events that a thread runs in one go, and the turn before.
type Turn = (Range<usize>, Option<usize>);

impl Relations {
    /// All events in the order of an interleaving, if one gives this execution. It ends in `last`
    /// if nothing depends on that event.
    ///
    /// It never pays to stop a thread that could go on, so the search is breadth first over whole
    /// turns. It finds the fewest switches unless it has to drop the schedules that lag behind.
    pub fn interleaving(&self, last: Option<Pos>) -> Option<Vec<Pos>> {
        self.is_interleaving().then(|| {
            let last = last.and_then(|pos| self.index(pos));
            let order = (self.fewest_turns(last).or_else(|| self.fewest_turns(None)))
                .unwrap_or_else(|| self.order().events.clone());
            order.into_iter().map(|at| self.pos(at)).collect()
        })
    }

    fn fewest_turns(&self, last: Option<usize>) -> Option<Vec<usize>> {
        let count = self.events.len();
        let starts: Vec<_> = self
            .events()
            .filter(|&at| self.previous(at).is_none())
            .collect();
        let width = (MAX_WORK / (count * starts.len().pow(2)).max(1)).min(MAX_SCHEDULES);
        let thread_of = |at: usize| starts.partition_point(|&start| start <= at) - 1;
        let can_run = |schedule: &Schedule, at: usize| {
            // The halves of a read-modify-write run together, so its read waits for both.
            let write = self
                .next(at)
                .filter(|&next| self.rmw_read(next) == Some(at));
            let overwritten = self.overwritten(write.unwrap_or(at));
            let mut earlier = overwritten.chain(self.sources[at]);
            earlier.all(|other| other == at || other < schedule.next[thread_of(other)])
                && (Some(at) != last || schedule.events_run + 1 == count)
        };
        let mut turns = Vec::<Turn>::new();
        let mut schedules = vec![Schedule {
            next: starts.clone(),
            events_run: 0,
            last_turn: None,
        }];
        while schedules.first()?.events_run < count {
            let mut longer = Vec::new();
            for schedule in schedules.iter().take(width) {
                for (thread, &first) in schedule.next.iter().enumerate() {
                    let end = starts.get(thread + 1).copied().unwrap_or(count);
                    let mut new = schedule.clone();
                    while new.next[thread] < end && can_run(&new, new.next[thread]) {
                        new.next[thread] += 1;
                        new.events_run += 1;
                    }
                    if new.next[thread] > first {
                        longer.push((first..new.next[thread], new));
                    }
                }
            }
            longer.sort_by(|(_, a), (_, b)| {
                (Reverse(a.events_run), &a.next).cmp(&(Reverse(b.events_run), &b.next))
            });
            longer.dedup_by(|(_, a), (_, b)| a.next == b.next);
            let keep = |(events, mut schedule): (_, Schedule)| {
                turns.push((events, schedule.last_turn.replace(turns.len())));
                schedule
            };
            schedules = longer.into_iter().take(width).map(keep).collect();
        }
        let back = std::iter::successors(schedules[0].last_turn, |&turn| turns[turn].1);
        let mut order: Vec<_> = back.flat_map(|turn| turns[turn].0.clone().rev()).collect();
        order.reverse();
        Some(order)
    }
}

//! A graph's accesses, indexed by their location.

use super::{Execution, Relations};
use crate::Link;
use rustc_hash::FxHashMap;

#[derive(Debug, Clone)]
pub(super) struct Locations {
    /// For each location, the accesses of each thread that has any, in program order.
    accesses: Vec<Vec<Vec<usize>>>,
    /// For each access, an index into `accesses`.
    location_of: Vec<Option<usize>>,
    /// For each write, its predecessor in coherence and the reads of that.
    pub overwritten: Vec<Vec<usize>>,
    /// For each access with an edge, a number that rises along rf, co and fr.
    pub ranks: Vec<Option<u32>>,
}

impl Locations {
    /// The accesses to this event's location, thread by thread.
    pub fn threads_at(&self, event: usize) -> impl Iterator<Item = &[usize]> {
        let location = self.location_of[event].into_iter();
        location.flat_map(|location| self.accesses[location].iter().map(Vec::as_slice))
    }
}

impl Relations {
    pub(super) fn locations(&self) -> &Locations {
        self.locations.get_or_init(|| {
            let count = self.events.len();
            let mut locations = Locations {
                accesses: Vec::new(),
                location_of: vec![None; count],
                overwritten: vec![Vec::new(); count],
                ranks: self.ranks(),
            };
            let mut numbers = FxHashMap::default();
            for at in self.events().filter(|&at| self.kind(at).is_access()) {
                let number = *numbers.entry(self.events[at].location).or_insert_with(|| {
                    locations.accesses.push(Vec::new());
                    locations.accesses.len() - 1
                });
                locations.location_of[at] = Some(number);
                let threads = &mut locations.accesses[number];
                match threads.last_mut() {
                    Some(thread) if self.share_thread(thread[0], at) => thread.push(at),
                    _ => threads.push(vec![at]),
                }
                if let Some(write) = self.overwriters[at] {
                    locations.overwritten[write].push(at);
                }
            }
            locations
        })
    }

    /// Writes get the even numbers from 2, and the reads of a write the odd number after its own.
    fn ranks(&self) -> Vec<Option<u32>> {
        let mut ranks = vec![None; self.events.len()];
        let is_first = |&at: &usize| self.kind(at).is_write() && self.events[at].link == Link::Init;
        for first in self.events().filter(is_first) {
            let writes = std::iter::successors(Some(first), |&write| self.overwriters[write]);
            for (rank, write) in (1..).zip(writes) {
                ranks[write] = Some(2 * rank);
            }
        }
        for read in self.events().filter(|&at| self.kind(at).is_read()) {
            let written = match self.events[read].link {
                Link::Init => Some(0),
                _ => self.rf(read).and_then(|write| ranks[write]),
            };
            ranks[read] = written.map(|rank| rank + 1);
        }
        ranks
    }

    /// Divides one thread's events into those that happen before `event`, and the rest.
    pub(super) fn split_before<'a>(
        &self,
        thread: &'a [usize],
        event: usize,
    ) -> (&'a [usize], &'a [usize]) {
        thread.split_at(thread.partition_point(|&at| self.precedes(self.pos(at), event)))
    }
}

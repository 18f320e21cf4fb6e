//! Works on all cores, and takes the results in order.

use crate::Error;
use std::ops::ControlFlow;
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};

/// A thread takes the next item whenever it is free, and has a state of its own from one to the next.
/// The threads are at most two results each ahead, so memory does not grow if `take` is slow.
pub fn in_order<I: Sync, S: Default, T: Send>(
    threads: usize,
    items: &[I],
    work: impl Fn(&mut S, &I) -> Result<T, Error> + Sync,
    mut take: impl FnMut(&I, T) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let threads = threads.min(items.len());
    let mut take_all = |results: &mut dyn Iterator<Item = Result<T, Error>>| {
        for (item, result) in items.iter().zip(results) {
            if take(item, result?)?.is_break() {
                break;
            }
        }
        Ok(())
    };
    if threads <= 1 {
        let mut state = S::default();
        return take_all(&mut items.iter().map(|item| work(&mut state, item)));
    }
    // Each item's result has a channel of its own, and those are queued in the order of the items.
    let (queue, awaited) = sync_channel(2 * threads - 1);
    let unclaimed = Mutex::new((items.iter(), queue));
    let claim = || {
        let (items, queue) = &mut *unclaimed.lock().unwrap_or_else(PoisonError::into_inner);
        let (item, (sender, receiver)) = (items.next()?, sync_channel(1));
        queue.send(receiver).ok().map(|()| (item, sender))
    };
    let work_on = || {
        let mut state = S::default();
        while let Some((item, sender)) = claim() {
            let _may_be_unwanted = sender.send(work(&mut state, item));
        }
    };
    std::thread::scope(|scope| {
        let mut results = awaited.into_iter().map_while(|result| result.recv().ok());
        for _ in 0..threads {
            std::thread::Builder::new().spawn_scoped(scope, work_on)?;
        }
        take_all(&mut results)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    const ITEMS: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

    #[test]
    fn a_free_thread_goes_past_a_slow_item_and_the_order_holds() {
        let (meeting, mut taken) = (Barrier::new(2), Vec::new());
        let work = |(): &mut (), &item: &usize| {
            if item == 0 || item == 2 {
                meeting.wait();
            }
            Ok(item * 10)
        };
        in_order(2, &ITEMS, work, |&item, result| {
            taken.push((item, result));
            Ok(ControlFlow::Continue(()))
        })
        .unwrap();
        assert_eq!(taken, ITEMS.map(|item| (item, item * 10)));
    }

    #[test]
    fn stopping_leaves_the_later_items_alone() {
        let begun = AtomicUsize::new(0);
        let work = |(): &mut (), _: &usize| Ok(begun.fetch_add(1, Relaxed));
        in_order(2, &ITEMS, work, |_, _| Ok(ControlFlow::Break(()))).unwrap();
        assert!((1..=4).contains(&begun.into_inner()));
    }

    #[test]
    #[should_panic(expected = "a scoped thread panicked")]
    fn a_thread_that_panics_is_not_waited_for() {
        let work = |(): &mut (), &item: &usize| {
            assert_ne!(item, 1);
            Ok(())
        };
        let _ = in_order(2, &ITEMS, work, |_, ()| Ok(ControlFlow::Continue(())));
    }
}

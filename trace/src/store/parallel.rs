//! Works on all cores, and takes the results in order.

use crate::Error;
use std::ops::ControlFlow;
use std::sync::mpsc::sync_channel;

/// Each thread gets every so many-th item, and a state of its own from one to the next. It is at
/// most one result ahead, so memory does not grow if `take` is slow.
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
    let share = |first| {
        let (mut state, work) = (S::default(), &work);
        let items = items.iter().skip(first).step_by(threads.max(1));
        items.map(move |item| work(&mut state, item))
    };
    if threads <= 1 {
        return take_all(&mut share(0));
    }
    std::thread::scope(|scope| {
        let start = |first| {
            let (results, receiver) = sync_channel(1);
            let work = move || share(first).all(|result| results.send(result).is_ok());
            std::thread::Builder::new()
                .spawn_scoped(scope, work)
                .map(|_| receiver)
        };
        let receivers: Vec<_> = (0..threads).map(start).collect::<Result<_, _>>()?;
        take_all(
            &mut receivers
                .iter()
                .cycle()
                .map_while(|receiver| receiver.recv().ok()),
        )
    })
}

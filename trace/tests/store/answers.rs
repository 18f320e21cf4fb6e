//! Asks a store everything, and compares its answers with a whole tree.

use fastrand::Rng;
use genmc_trace_model::{
    Cursor, End, Exploration, Leaf, Progress, Report, Slice, StepId, Store, Tally, Tree, Wanted,
};
use std::ops::ControlFlow;

type Description = (u64, Option<u64>, u64, Option<Leaf>, Vec<Report>, bool);

pub fn describe(tree: &Tree, step: StepId) -> Description {
    (
        tree.number(step),
        tree.parent(step).map(|parent| tree.number(parent)),
        Cursor::default().seek(tree, step).hash(),
        tree.leaf(step),
        tree.reports_at(step).cloned().collect(),
        tree.is_leaf(step),
    )
}

pub fn describe_all(tree: &Tree) -> Vec<Description> {
    tree.steps().map(|step| describe(tree, step)).collect()
}

pub fn assert_same_answers(store: &Store, whole: &Tree, rng: &mut Rng) {
    let (summary, count) = (store.summary(), whole.step_count() as u64);
    let reports = whole
        .reports()
        .iter()
        .map(|(step, report)| (u64::from(step.0), report.clone()));
    assert_eq!(
        (summary.steps, summary.tally, summary.reports),
        (count, whole.total(), reports.collect())
    );
    assert_eq!(
        describe_all(&store.load_all().unwrap().tree),
        describe_all(whole)
    );
    for (numbers, tally) in store.coarse_tallies() {
        assert_eq!(tally, whole.tally(numbers.start as u32..numbers.end as u32));
    }
    assert_same_slices(store, whole, rng.bool());
    assert_same_when_browsing(store, whole, rng);

    let (from, to, backwards) = (rng.u64(..count), rng.u64(..count + 2), rng.bool());
    let wanted = [
        |leaf: Leaf| leaf.witness,
        |leaf: Leaf| leaf.end == End::Superseded,
        |leaf: Leaf| leaf.halted,
    ][rng.usize(..3)];
    let mut fitting = (from..to.min(count))
        .filter(|&number| whole.leaf(StepId(number as u32)).is_some_and(wanted));
    let expected = if backwards {
        fitting.next_back()
    } else {
        fitting.next()
    };
    assert_eq!(
        store.next_leaf(from..to, backwards, wanted).unwrap(),
        expected
    );

    let hash = describe(whole, StepId(from as u32)).2;
    let expected = whole.find_hash(hash).map(|step| step.0.into());
    assert_eq!(
        store.find_hash(hash, &Progress::default()).unwrap(),
        expected
    );
}

fn assert_same_slices(store: &Store, whole: &Tree, shares_events: bool) {
    let progress = Progress::default();
    let events = shares_events.then(|| store.events(&progress).unwrap());
    let examine = |slice: Slice| {
        let tree = &slice.trace.tree;
        if let Some(events) = &events {
            assert!(tree.tables().events().eq(events.events()));
        }
        assert!((0..slice.first.0).all(|step| !tree.is_leaf(StepId(step))));
        Vec::from_iter(slice.own_steps().map(|step| describe(tree, step)))
    };
    let mut steps = Vec::new();
    let merge = |more| {
        steps.extend(more);
        ControlFlow::Continue(())
    };
    store
        .scan(events.as_deref(), &progress, examine, merge)
        .unwrap();
    assert_eq!(steps, describe_all(whole));
    let join = |earlier: &mut Vec<_>, later| earlier.extend(later);
    let joined = store.sum(
        events.as_deref(),
        &progress,
        |slice| Ok(examine(slice)),
        join,
    );
    assert_eq!(joined.unwrap(), steps);
}

fn assert_same_when_browsing(store: &Store, whole: &Tree, rng: &mut Rng) {
    let count = whole.step_count() as u64;
    let mut partial = store.load_paths(&[]).unwrap();
    for _ in 0..6 {
        let mut wanted = Wanted::default();
        wanted.paths = (0..rng.u32(..3)).map(|_| rng.u64(..count)).collect();
        let placeholders = partial.tree.unloaded_parts().iter().filter(|_| rng.bool());
        wanted.open = placeholders.map(|part| part.numbers.start).collect();
        wanted.whole_up_to = rng.u64(..10);
        let more = store.load_more(&partial, &wanted).unwrap();
        let (old, tree) = (&partial.tree, &more.tree);
        assert!(
            wanted
                .paths
                .iter()
                .chain(&wanted.open)
                .all(|&number| tree.step(number).is_some())
        );
        for step in old.steps().filter(|&step| old.unloaded(step).is_none()) {
            assert_eq!(
                tree.delta_id(tree.step(old.number(step)).unwrap()),
                old.delta_id(step)
            );
        }
        assert_is_part_of(tree, whole);
        partial = more;
    }
}

fn assert_is_part_of(tree: &Tree, whole: &Tree) {
    let mut next_number = 0;
    for step in tree.steps() {
        let (numbers, twin) = (
            tree.numbers(step.0..step.0 + 1),
            StepId(tree.number(step) as u32),
        );
        assert_eq!(
            std::mem::replace(&mut next_number, numbers.end),
            numbers.start
        );
        assert_eq!(tree.step_or_placeholder(numbers.end - 1), Some(step));
        let below = tree.numbers(tree.subtree(step));
        let tally: Tally = whole.tally(below.start as u32..below.end as u32);
        assert_eq!(tree.tally(tree.subtree(step)), tally);
        if tree.unloaded(step).is_none() {
            assert_eq!(describe(tree, step), describe(whole, twin));
            assert_eq!(below.end, whole.subtree(twin).end.into());
        } else {
            let parent = whole.parent(twin).unwrap();
            assert_eq!(tree.parent(step), tree.step(parent.0.into()));
            assert!(
                whole
                    .children(parent)
                    .any(|child| u64::from(whole.subtree(child).end) == numbers.end)
            );
            assert_eq!(tree.step(numbers.start), None);
        }
    }
    assert_eq!(
        (next_number, tree.step_or_placeholder(next_number)),
        (whole.step_count() as u64, None)
    );
}

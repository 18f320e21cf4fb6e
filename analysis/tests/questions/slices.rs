//! Every analysis gives a store, at any sizes, the answers that it gives the whole trace.

use crate::{in_repository, load, random};
use genmc_trace_analysis::findings::{choices, explain_number, explain_run, load_choices};
use genmc_trace_analysis::questions::{
    Listing, Observe, QuestionError, compare, count_outcomes, profile_run, search,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use trace::file::save_restarting_every;
use trace::{
    End, Error, Exploration, Input, Progress, Slice, Store, StoreOptions, Summary, Tables, Trace,
};

/// Larger files take too long in slices of a few steps.
const MAX_FILE_BYTES: u64 = 12_000;

const QUERIES: [&str; 4] = [
    "complete or unfinished",
    "warning or error or inconsistent",
    "thread 2 from thread 1 and not final > 1",
    "blocked or read = 0 from init",
];

/// How a trace is written and read.
#[derive(Debug, Clone)]
struct Storage {
    stretch_steps: u64,
    options: StoreOptions,
    /// The share of the file that is kept.
    kept: Option<f64>,
    limit: usize,
    steps: [Index; 3],
    joins_from_the_end: bool,
}

prop_compose! {
    fn storage()(
        stretch_steps in select(&[1, 2, 3, 7, 50, 1 << 20][..]),
        slice_steps in select(&[1, 2, 5, 30, 400][..]),
        block_steps in select(&[1, 4, 100][..]),
        cache_bytes in select(&[0, 1 << 12, 1 << 24][..]),
        threads in 1..4usize,
        use_index in any::<bool>(),
        kept in proptest::option::weighted(0.3, 0.5..1.0),
        limit in select(&[0, 3, 40][..]),
        steps in any::<[Index; 3]>(),
        joins_from_the_end in any::<bool>(),
    ) -> Storage {
        let mut options = StoreOptions::default();
        (options.slice_steps, options.block_steps) = (slice_steps, block_steps);
        (options.cache_bytes, options.threads, options.use_index) = (cache_bytes, threads, use_index);
        Storage { stretch_steps, options, kept, limit, steps, joins_from_the_end }
    }
}

fn recorded() -> Vec<PathBuf> {
    let fixtures = ["causes", "findings", "format-1", "questions", "stacks"];
    let folders = fixtures.map(|name| format!("tests/fixtures/{name}"));
    let folders = (folders.iter().map(String::as_str)).chain(["examples/traces"]);
    let entries = folders.flat_map(|folder| in_repository(folder).read_dir().unwrap());
    let paths = BTreeSet::from_iter(entries.map(|entry| entry.unwrap().path()));
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|it| it == "gtrace")
            && path.metadata().unwrap().len() <= MAX_FILE_BYTES
    };
    paths.into_iter().filter(is_wanted).collect()
}

fn saved(trace: &Trace, storage: &Storage) -> Vec<u8> {
    let mut bytes = Vec::new();
    save_restarting_every(storage.stretch_steps, trace, &mut bytes).unwrap();
    bytes
}

/// As text, so that a failure shows which answer differs.
fn answers(run: &impl Exploration, other: &Trace, storage: &Storage) -> Vec<String> {
    let (progress, listing) = (&Progress::default(), Listing::first(storage.limit));
    let outcomes = count_outcomes(run, &Observe::default(), listing, progress).unwrap();
    let rows = outcomes.rows(run, progress).unwrap();
    let mut answers = vec![
        format!("{:?}", explain_run(run, progress).unwrap()),
        format!("{:?}", profile_run(run, progress).unwrap()),
        format!(
            "{:?}",
            (outcomes.count, outcomes.executions, outcomes.notes, rows)
        ),
        format!("{:?}", compare(run, other, &[], listing, progress).unwrap()),
    ];
    for query in QUERIES {
        let found = search(run, &query.parse().unwrap(), storage.limit, progress);
        answers.push(format!("{:?}", found.unwrap()));
    }
    let summary = run.summary();
    let reported = summary.reports.iter().map(|&(number, _)| number).take(1);
    let chosen = (storage.steps.iter()).map(|step| step.index(summary.steps as usize) as u64);
    for number in reported.chain(chosen) {
        answers.push(format!("{:?}", explain_number(run, number).unwrap()));
    }
    answers
}

/// Those of the step's own event, each as its step's number and its write.
fn own_choices(trace: &Trace, number: u64) -> Vec<(u64, trace::Link)> {
    let (tree, step) = (&trace.tree, trace.tree.step(number).unwrap());
    let own = choices(tree, step).remove(&tree.delta(step).event);
    let numbered = (own.iter().flatten()).map(|choice| (tree.number(choice.step), choice.write));
    numbered.collect()
}

/// A store joins the results of one worker's slices from the start. Several workers' may be joined
/// in any grouping, and this is the farthest from that.
struct JoinedFromTheEnd<'a>(&'a Store);

impl Exploration for JoinedFromTheEnd<'_> {
    fn sum<T: Default + Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> Result<T, Error> + Sync,
        mut join: impl FnMut(&mut T, T),
    ) -> Result<T, Error> {
        let listed = |slice: Slice| Ok(vec![examine(slice)?]);
        let results = self.0.sum(events, progress, listed, Vec::extend)?;
        let total = results.into_iter().rev().reduce(|later, mut earlier| {
            join(&mut earlier, later);
            earlier
        });
        Ok(total.unwrap_or_default())
    }

    fn summary(&self) -> Summary {
        self.0.summary()
    }

    fn paths_to(&self, numbers: &[u64]) -> Result<Cow<'_, Trace>, Error> {
        self.0.paths_to(numbers)
    }

    fn events(&self, progress: &Progress) -> Result<Cow<'_, Tables>, Error> {
        self.0.events(progress)
    }

    fn scan<T: Send>(
        &self,
        events: Option<&Tables>,
        progress: &Progress,
        examine: impl Fn(Slice) -> T + Sync,
        merge: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.0.scan(events, progress, examine, merge)
    }

    fn for_each_slice<E>(
        &self,
        progress: &Progress,
        visit: impl FnMut(Slice) -> Result<(), E>,
    ) -> Result<Result<(), E>, Error> {
        self.0.for_each_slice(progress, visit)
    }
}

/// Returns the whole trace and its store, unless the cut has left nothing to read.
fn check(mut bytes: Vec<u8>, other: &Trace, storage: &Storage) -> Option<(Trace, Store)> {
    bytes.truncate((bytes.len() as f64 * storage.kept.unwrap_or(1.0)) as usize);
    let whole = Trace::read(Input::from_reader(&bytes[..])).ok()?;
    let store = Store::open(Input::from_reader(&bytes[..]), &storage.options).unwrap();
    let expected = answers(&whole, other, storage);
    let actual = match storage.joins_from_the_end {
        true => answers(&JoinedFromTheEnd(&store), other, storage),
        false => answers(&store, other, storage),
    };
    for (actual, expected) in actual.iter().zip(&expected) {
        assert_eq!(actual, expected);
    }
    Some((whole, store))
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_recorded_run_has_the_same_answers_in_slices(path in select(recorded()), storage in storage()) {
        let trace = load(&path);
        if let Some((whole, store)) = check(saved(&trace, &storage), &trace, &storage) {
            for step in storage.steps {
                let number = step.index(whole.tree.step_count()) as u64;
                let partial = load_choices(&store, number).unwrap();
                prop_assert_eq!(own_choices(&partial, number), own_choices(&whole, number));
            }
        }
    }

    #[test]
    fn a_tree_of_any_shape_has_the_same_answers_in_slices(steps in random::steps(), storage in storage()) {
        let ends = [End::Complete, End::Blocked, End::Complete, End::Inconsistent, End::Moot];
        let trace = random::trace_of(&steps, |tree, leaf| tree.set_leaf(leaf, ends[leaf.index() % 5]));
        check(saved(&trace, &storage), &trace, &storage);
    }
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_run_of_several_workers_has_the_same_answers_in_slices(storage in storage()) {
        let path = in_repository("tests/fixtures/format-1/stack-parallel.gtrace");
        check(std::fs::read(&path).unwrap(), &load(&path), &storage);
    }
}

#[test]
fn a_cancelled_scan_fails() {
    let path = in_repository("examples/traces/deadlock.gtrace");
    let progress = Progress::default();
    let input = Input::open(&path, &progress).unwrap();
    let store = Store::open(input, &StoreOptions::default()).unwrap();
    // The pass over the events is remembered, so it is the scans themselves that must stop.
    store.events(&progress).unwrap();
    progress.cancel();
    let (listing, query) = (Listing::first(1), "complete".parse().unwrap());
    let errors = [
        explain_run(&store, &progress)
            .map(drop)
            .map_err(QuestionError::from),
        profile_run(&store, &progress)
            .map(drop)
            .map_err(QuestionError::from),
        search(&store, &query, 1, &progress).map(drop),
        count_outcomes(&store, &Observe::default(), listing, &progress).map(drop),
        compare(&store, &store, &[], listing, &progress).map(drop),
    ];
    for error in errors {
        assert!(error.unwrap_err().to_string().contains("cancelled"));
    }
}

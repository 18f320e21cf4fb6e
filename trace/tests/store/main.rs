//! A store gives the answers of a whole tree: with an index and without, at tiny sizes, for one
//! worker and several, and for files that are cut, damaged or growing.

mod answers;
mod large;
mod runs;

use answers::{assert_same_answers, describe, describe_all};
use fastrand::Rng;
use genmc_trace_model::{Exploration, Growth, Input, Progress, Store, StoreOptions, Warning};
use prost::Message;
use proto::{FrameReader, Piece, latest};
use std::path::Path;

/// `STORE_CASES=1000` makes a longer test. The last seeds found faults: a slice that follows a
/// failed one, a report in a piece that a wrong index lacks, and a superseded leaf whose end was lost.
fn seeds() -> impl Iterator<Item = u64> {
    let count = std::env::var("STORE_CASES").map_or(30, |count| count.parse().unwrap());
    (0..count).chain([66, 114, 542])
}

/// One worker, several as the recorder writes them, and several as release 0.1 did.
fn run_of(seed: u64) -> runs::Recorded {
    println!("seed {seed}");
    let workers = if seed.is_multiple_of(3) {
        1
    } else {
        2 + (seed % 4) as u32
    };
    runs::record(seed, workers, seed % 3 == 1)
}

fn tiny_options(rng: &mut Rng, use_index: bool) -> StoreOptions {
    let mut options = StoreOptions::default();
    options.use_index = use_index;
    options.cache_bytes = [0, 3000, 1 << 20][rng.usize(..3)];
    (options.slice_steps, options.block_steps) = (rng.u64(1..40), rng.u64(1..40));
    options.threads = rng.usize(1..4);
    options
}

fn open(bytes: &[u8], options: &StoreOptions) -> Store {
    Store::open(Input::from_reader(bytes), options).unwrap()
}

fn open_file(path: &Path, options: &StoreOptions) -> Store {
    Store::open(Input::open(path, &Progress::default()).unwrap(), options).unwrap()
}

#[test]
fn the_answers_are_the_same_with_an_index_and_without() {
    for seed in seeds() {
        let (run, rng) = (run_of(seed), &mut Rng::with_seed(seed));
        for use_index in [true, false] {
            let store = open(&run.bytes, &tiny_options(rng, use_index));
            // A writer that makes no pauses may have to give its index up.
            assert!(store.was_scanned() != use_index || seed % 3 == 2);
            assert_eq!(store.summary().warnings, []);
            assert_same_answers(&store, &run.tree(usize::MAX), rng);
            assert!(
                store
                    .agrees_with_stored_index(&Progress::default())
                    .unwrap()
            );
        }
    }
}

#[test]
fn a_cut_file_gives_what_it_holds_and_can_keep_its_index() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cut.gtrace");
    for seed in seeds() {
        let (run, rng) = (run_of(seed), &mut Rng::with_seed(seed));
        let length = rng.usize(1..run.bytes.len());
        std::fs::write(&path, &run.bytes[..length]).unwrap();
        // The index that the last round kept is another trace's.
        let store = open_file(&path, &tiny_options(rng, true));
        assert!(matches!(
            store.summary().warnings[..],
            [Warning::Cut { .. }]
        ));
        assert_same_answers(&store, &run.tree(length), rng);

        let kept = std::fs::File::create(genmc_trace_model::file::kept_index_path(&path)).unwrap();
        store.write_index(kept).unwrap();
        let again = open_file(&path, &tiny_options(rng, true));
        assert!(!again.was_scanned());
        assert_eq!(again.summary().warnings, store.summary().warnings);
        assert_same_answers(&again, &run.tree(length), rng);
    }
}

#[test]
fn a_growing_file_keeps_its_steps() {
    let (file, progress) = (tempfile::NamedTempFile::new().unwrap(), Progress::default());
    for seed in seeds() {
        let (run, rng) = (run_of(seed), &mut Rng::with_seed(seed));
        let mut length = 30;
        std::fs::write(&file, &run.bytes[..length]).unwrap();
        let mut store = open_file(file.path(), &tiny_options(rng, true));
        while length < run.bytes.len() {
            let before = run.tree(length);
            length = (length + rng.usize(1..run.bytes.len() / 2)).min(run.bytes.len());
            std::fs::write(&file, &run.bytes[..length]).unwrap();
            let Growth::Grown(grown) = store.catch_up(&progress).unwrap() else {
                panic!("the file has grown");
            };
            let after = run.tree(length);
            assert_eq!(
                describe_all(&grown.load_all().unwrap().tree),
                describe_all(&after)
            );
            for step in before.steps() {
                match grown.same_step(&store, step.0.into()).unwrap() {
                    Some(number) => assert_eq!(
                        describe(&after, after.step(number).unwrap()).2,
                        describe(&before, step).2
                    ),
                    None => assert_eq!(before.delta(step).kind, genmc_trace_model::StepKind::Whole),
                }
            }
            store = grown;
        }
        assert_same_answers(&store, &run.tree(length), rng);
        assert!(matches!(
            store.catch_up(&progress).unwrap(),
            Growth::Unchanged
        ));
        std::fs::write(&file, run_of(seed + 1).bytes).unwrap();
        assert!(matches!(
            store.catch_up(&progress).unwrap(),
            Growth::Replaced
        ));
    }
}

#[test]
fn a_damaged_file_gives_the_same_at_any_size_of_block() {
    for seed in seeds() {
        let (mut bytes, rng) = (run_of(seed).bytes, &mut Rng::with_seed(seed));
        let at = rng.usize(..bytes.len());
        bytes[at] ^= 4;
        let in_one_block = open(&bytes, &StoreOptions::default()).load_all().unwrap();
        let store = open(&bytes, &tiny_options(rng, true));
        assert!(store.was_scanned());
        assert_eq!(store.summary().warnings.len(), 1);
        assert_same_answers(&store, &in_one_block.tree, rng);
    }
}

/// The same file with another index, whose checksums are sound.
fn with_index_changed(bytes: &[u8], change: impl FnOnce(&mut latest::Index)) -> Vec<u8> {
    let (mut frames, mut messages) = (FrameReader::new(bytes).unwrap(), Vec::new());
    while let Piece::Frame { content, .. } = frames.next_piece_as::<latest::Trace>().unwrap() {
        messages.push(*content);
    }
    let [.., part, end] = &mut messages[..] else {
        panic!("a trace ends with its index and its end record");
    };
    let mut index = latest::Index::decode(&part.index[0][..]).unwrap();
    change(&mut index);
    part.index = vec![index.encode_to_vec()];
    let mut changed = bytes[..end.index_offset as usize].to_vec();
    for message in [part, end] {
        proto::write_uncompressed(&mut changed, &[&message.encode_to_vec()]).unwrap();
    }
    changed
}

#[test]
fn a_wrong_index_is_noticed() {
    let mut noticed_late = 0;
    for seed in seeds().filter(|seed| seed % 3 != 2) {
        let (run, rng) = (run_of(seed), &mut Rng::with_seed(seed));
        let bytes = with_index_changed(&run.bytes, |index| {
            let at = rng.usize(..index.pieces.len());
            let piece = &mut index.pieces[at];
            let fields = [
                &mut piece.block,
                &mut piece.position,
                &mut piece.steps,
                &mut piece.first_depth,
                &mut piece.least_depth,
                &mut piece.blocked,
                &mut piece.stand_in,
            ];
            *rng.choice(fields).unwrap() ^= [1, 2, 1 << 31][rng.usize(..3)];
        });
        let (store, whole) = (open(&bytes, &tiny_options(rng, true)), run.tree(usize::MAX));
        if store.was_scanned() {
            assert_same_answers(&store, &whole, rng);
        } else {
            let _must_not_panic = store.load_paths(&[rng.u64(..whole.step_count() as u64)]);
            let scanned = store.for_each_slice(&Progress::default(), |_| Ok::<_, ()>(()));
            assert!(scanned.is_err() && store.has_stale_index());
            noticed_late += 1;
        }
        let scanned = open(&bytes, &StoreOptions::for_reading_all());
        assert!(
            !scanned
                .agrees_with_stored_index(&Progress::default())
                .unwrap()
        );
    }
    assert!(noticed_late > 0);
}

#[test]
fn a_cancelled_scan_fails() {
    let (store, progress) = (
        open(&run_of(3).bytes, &StoreOptions::default()),
        Progress::default(),
    );
    progress.cancel();
    let error = store.find_hash(0, &progress).unwrap_err();
    assert!(error.to_string().contains("cancelled"), "{error}");
}

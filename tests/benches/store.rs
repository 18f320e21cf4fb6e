//! How fast a store opens, jumps and scans. docs/internals/store.md has the figures.
//!
//! `cargo bench -p genmc-trace-tests --bench store -- FILE.gtrace…`

use proto::{FrameReader, Piece, latest};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;
use trace::{Error, Exploration, Input, Progress, Store, StoreOptions};

const JUMPS: usize = 20;

fn main() -> Result<(), Error> {
    for file in std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with("--"))
    {
        println!("{file}");
        measure(Path::new(&file))?;
    }
    Ok(())
}

fn measure(path: &Path) -> Result<(), Error> {
    let progress = Progress::default();
    let open = |options| Store::open(Input::open(path, &progress)?, &options);
    let (store, opening) = timed(|| open(StoreOptions::default()))?;
    let (steps, bytes) = (store.step_count(), path.metadata()?.len());
    let index = index_bytes(path)?;
    println!(
        "  {steps} steps in {bytes} bytes, {index} ({:.2}%) for the index",
        100.0 * index as f64 / bytes as f64
    );
    println!("  open                {:7.1} ms", 1e3 * opening);

    // Each jump starts with an empty cache, and with nothing of the tree loaded.
    let mut rng = fastrand::Rng::with_seed(1);
    let jump = |_| {
        let (store, step) = (open(StoreOptions::default())?, rng.u64(..steps));
        Ok(1e3 * timed(|| store.load_paths(&[step]))?.1)
    };
    let mut jumps: Vec<_> = (0..JUMPS).map(jump).collect::<Result<_, Error>>()?;
    jumps.sort_by(f64::total_cmp);
    println!(
        "  path to a step      {:7.1} ms, at worst {:.1}",
        jumps[JUMPS / 2],
        jumps[JUMPS - 1]
    );

    let rate = |seconds: f64| steps as f64 / seconds / 1e6;
    let (_, seconds) =
        timed(|| store.scan(None, &progress, |_| (), |()| ControlFlow::Continue(())))?;
    println!(
        "  load every slice    {:7.1} million steps a second",
        rate(seconds)
    );
    let (_, seconds) = timed(|| store.events(&progress))?;
    println!(
        "  list every event    {:7.1} million steps a second",
        rate(seconds)
    );
    let (_, seconds) = timed(|| open(StoreOptions::for_reading_all()))?;
    println!(
        "  make the index anew {:7.1} million steps a second",
        rate(seconds)
    );
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<(T, f64), Error> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// Those of the index's frames, and of the pauses that it needs.
fn index_bytes(path: &Path) -> Result<u64, Error> {
    let (mut frames, mut bytes) = (FrameReader::new(std::fs::File::open(path)?)?, 0);
    while let Piece::Frame { offset, content } = frames.next_piece_as::<latest::Trace>()? {
        if !content.index.is_empty() || content.pause.is_some() {
            bytes += frames.offset() - offset;
        }
    }
    Ok(bytes)
}

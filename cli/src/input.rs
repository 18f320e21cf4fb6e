//! Reads a command's input, with progress on a terminal and warnings after it.

use crate::output::{remark, warn};
use crate::wrappers;
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use trace::{Exploration, Input, Progress, Run, Store, StoreOptions, Warning};

/// A scan for want of an index takes a second or two for so many steps, which is worth a word.
const SLOW_SCAN_STEPS: u64 = 100_000_000;

/// Only a pass over all steps shows that a glob matches nothing, so larger runs are spared it.
const MAX_STEPS_TO_TRY_GLOBS: u64 = 20_000_000;

/// Opens a trace or text file of any size for `work`, and prints its warnings.
///
/// If the file turns out not to be what its index says, `work` is done again on what survives.
pub fn with_store<T>(path: &Path, work: impl FnMut(&Store) -> Result<T>) -> Result<T> {
    with_store_and(path, warn_about, work)
}

/// Like [`with_store`], for a command that has said already how the run ended.
pub fn with_recorded_store<T>(path: &Path, work: impl FnMut(&Store) -> Result<T>) -> Result<T> {
    with_store_and(path, |_, _, _| {}, work)
}

fn with_store_and<T>(
    path: &Path,
    warn_about: fn(&Path, &Run, &[Warning]),
    mut work: impl FnMut(&Store) -> Result<T>,
) -> Result<T> {
    let mut options = StoreOptions::default();
    // A pipe cannot be read twice.
    options.use_index = path.is_file();
    loop {
        let store = open(path, &options)?;
        let summary = store.summary();
        warn_about(path, &summary.run, &summary.warnings);
        if options.use_index && store.was_scanned() && summary.steps >= SLOW_SCAN_STEPS {
            let name = name(path);
            remark(
                "note",
                format_args!(
                    "{name} has no sound index; `genmc-trace index` keeps one, so that it opens at once"
                ),
            );
        }
        let result = warn_of_idle_globs(path, &store).and_then(|()| work(&store));
        if result.is_ok() || !store.has_stale_index() || !std::mem::take(&mut options.use_index) {
            return result;
        }
    }
}

/// Prints nothing.
pub fn open(path: &Path, options: &StoreOptions) -> Result<Store> {
    let store = scanning(path, "reading", |progress| {
        Store::open(Input::open(path, progress)?, options)
    })?;
    Ok(store.with_wrappers(wrappers::rules()))
}

/// Runs a pass over the steps of `path`, with progress on a terminal, and names the file in any error.
pub fn scanning<T, E>(
    path: &Path,
    doing: &'static str,
    pass: impl FnOnce(&Progress) -> Result<T, E>,
) -> Result<T>
where
    Result<T, E>: Context<T, E>,
{
    let progress = Progress::default();
    with_progress(doing, || progress.fraction(), || pass(&progress)).with_context(|| name(path))
}

pub fn warn_of_idle_globs(path: &Path, store: &Store) -> Result<()> {
    let rules = wrappers::rules();
    if !rules.is_empty() && store.step_count() <= MAX_STEPS_TO_TRY_GLOBS {
        let events = scanning(path, "reading", |progress| store.events(progress))?;
        for glob in rules.unmatched(&events) {
            warn(format_args!(
                "{}: `{glob}` matches no file or function",
                name(path)
            ));
        }
    }
    Ok(())
}

/// Refuses a number that the user gave, if the run has no such step.
pub fn check_step(path: &Path, store: &Store, number: u64) -> Result<()> {
    let (name, last) = (name(path), store.step_count() - 1);
    ensure!(
        number <= last,
        "{name} has no step {number}; its steps are 0 to {last}"
    );
    Ok(())
}

/// Runs `work`. If that takes a while, a terminal shows the share that is done, or a spinner.
pub fn with_progress<T>(
    doing: &'static str,
    fraction: impl Fn() -> Option<f32> + Sync,
    work: impl FnOnce() -> T,
) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_is_working, done) = channel::<()>();
        let fraction = &fraction;
        scope.spawn(move || {
            let mut bar = None;
            while done.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                let share = fraction()
                    .map(|share| format!(" {:.0}%", 100.0 * share))
                    .unwrap_or_default();
                bar.get_or_insert_with(status_line)
                    .set_message(format!("{doing}{share}"));
            }
        });
        work()
    })
}

/// One line on a terminal's standard error, which goes when it is dropped.
pub fn status_line() -> ProgressBar {
    let bar = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    bar.with_style(ProgressStyle::default_spinner())
}

pub fn warn_about(path: &Path, run: &Run, warnings: &[Warning]) {
    let name = name(path);
    warnings
        .iter()
        .for_each(|warning| warn(format_args!("{name}: {warning}")));
    if let Some(reason) = run.why_unfinished() {
        warn(format_args!(
            "{name}: {reason}, so it holds only a part of the exploration"
        ));
    }
}

/// For commands whose answer depends on how leaves ended.
pub fn warn_if_no_ends(path: &Path, run: &Run) {
    if !run.has_ends() {
        warn(format_args!(
            "{}: a text log does not say how its leaves ended",
            name(path)
        ));
    }
}

pub fn name(path: &Path) -> String {
    if path == Path::new("-") {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

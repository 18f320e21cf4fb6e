//! Reads a command's input, with progress on a terminal and warnings after it.

use crate::output::warn;
use crate::wrappers;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use trace::{Input, Progress, Run, Trace, Warning};

/// Loads a whole trace or text file, and prints its warnings.
pub fn load(path: &Path) -> Result<Trace> {
    let trace = load_recorded(path)?;
    warn_about(path, &trace.run, &trace.warnings);
    Ok(trace)
}

/// Like [`load`], for a command that has said already how the run ended.
pub fn load_recorded(path: &Path) -> Result<Trace> {
    let mut trace = read_with(path, Trace::read)?;
    let rules = wrappers::rules();
    if !rules.is_empty() {
        trace.tree.set_wrappers(rules);
    }
    for glob in rules.unmatched(trace.tree.tables()) {
        let name = name(path);
        warn(format_args!("{name}: `{glob}` matches no file or function"));
    }
    Ok(trace)
}

/// Opens `path` for `read`, and names the file in any error.
pub fn read_with<T>(path: &Path, read: impl FnOnce(Input) -> Result<T, trace::Error>) -> Result<T> {
    let progress = Progress::default();
    let result = with_progress(
        "reading",
        || progress.fraction(),
        || read(Input::open(path, &progress)?),
    );
    result.with_context(|| name(path))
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

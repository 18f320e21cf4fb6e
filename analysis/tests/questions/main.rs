//! The questions work on deltas. These tests ask the same of whole graphs, and compare.

mod calls;
mod naive;
mod query;
mod random;
mod recorded;
mod slices;

use std::path::{Path, PathBuf};
use trace::{Progress, Trace};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn load(path: &Path) -> Trace {
    trace::load(path, &Progress::default()).unwrap()
}

fn example(name: &str) -> Trace {
    load(&in_repository(&format!("examples/traces/{name}.gtrace")))
}

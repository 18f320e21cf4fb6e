//! The HTML report and SARIF.

mod browser;
mod report;
mod sarif;

use genmc_trace_tests::repository;
use std::path::PathBuf;

/// Every recorded trace with findings of some kind, texts that have no sources, and ISP's logs.
fn inputs() -> Vec<PathBuf> {
    let folders = [
        "examples/traces",
        "tests/fixtures/findings",
        "tests/fixtures/stacks",
        "tests/fixtures/reading",
    ];
    let files = folders
        .into_iter()
        .flat_map(|folder| repository().join(folder).read_dir().unwrap());
    let paths = files.map(|file| file.unwrap().path());
    let logs = [
        "assertion",
        "barriers",
        "deadlock",
        "leak",
        "mismatch-reported",
    ];
    let logs = logs.map(|name| repository().join(format!("tests/fixtures/isp/{name}.log")));
    (paths.filter(|path| path.extension().is_some()).chain(logs)).collect()
}

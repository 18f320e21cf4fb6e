//! ISP's logs: reading and writing them, the model that they give, and the commands' answers.

mod expected;
mod findings;
mod model;
mod questions;
mod reading;

use genmc_trace_tests::{cli, repository};
use serde_json::Value;
use std::path::PathBuf;
use trace::{Error, Input, Trace};

const FOLDERS: [&str; 2] = ["tests/fixtures/isp", "tests/programs/mpi"];

fn all_logs() -> Vec<PathBuf> {
    let files = (FOLDERS.iter()).flat_map(|folder| repository().join(folder).read_dir().unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "log"));
    paths.sort();
    assert!(paths.len() >= 20);
    paths
}

fn log(name: &str) -> PathBuf {
    let mut logs = all_logs().into_iter();
    logs.find(|path| path.file_stem().unwrap() == name).unwrap()
}

fn text(name: &str) -> String {
    std::fs::read_to_string(log(name)).unwrap()
}

fn read(text: impl AsRef<[u8]>) -> Result<Trace, Error> {
    Trace::read(Input::from_reader(text.as_ref()))
}

fn findings(name: &str) -> Vec<Value> {
    let answer = cli(&[&"explain", &"--json", &log(name)]).succeeded().json();
    answer["findings"].as_array().unwrap().clone()
}

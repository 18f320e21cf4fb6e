//! Call stacks, however GenMC runs the program.

#[path = "../stacks/checks.rs"]
mod checks;

use crate::genmc::{cache_flag, record};
use genmc_trace_tests::load;

fn check_all(flags: &str) {
    for (name, check) in checks::CHECKS {
        let program = format!("tests/programs/stacks/{name}.c");
        check(&load(&record(flags, "", program).0));
    }
}

pub fn with_the_inliner_and_the_cache() {
    check_all(cache_flag(true));
}

pub fn without_the_inliner() {
    check_all("-disable-function-inliner");
}

pub fn without_the_cache_or_in_place_revisits() {
    check_all(&format!("{} -disable-ipr", cache_flag(false)));
}

pub fn classes_are_wrappers_too() {
    let trace = load(&record("", "", "tests/programs/stacks/sites.cpp").0);
    checks::wrappers_are_skipped_and_algorithms_are_not(&trace);
}

pub fn with_several_workers() {
    check_all("-nthreads=4");
}

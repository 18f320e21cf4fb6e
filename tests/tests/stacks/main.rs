//! Call stacks and sites, in the traces of tests/fixtures/stacks/.

mod checks;

use genmc_trace_tests::{cli, load, repository};
use std::collections::BTreeSet;
use std::path::PathBuf;

fn fixture(name: &str) -> PathBuf {
    repository().join(format!("tests/fixtures/stacks/{name}.gtrace"))
}

#[test]
fn the_recordings_have_their_stacks_sites_and_names() {
    for (name, check) in checks::CHECKS {
        check(&load(&fixture(name)));
    }
}

#[test]
fn no_site_of_the_example_library_is_in_a_wrapper() {
    for name in ["ticket", "mcs", "stack-free", "queue", "transfer-order"] {
        let trace = load(&fixture(name));
        let tables = trace.tree.tables();
        let is_in_wrapper = |file| {
            let file = tables.name(file);
            file.ends_with("/atomics.h") || file.ends_with("/system.h")
        };
        let mut wrapped = 0;
        for (id, event) in tables.events() {
            assert!(!is_in_wrapper(event.source.file), "{}", tables.line(id));
            wrapped += usize::from(is_in_wrapper(tables.frame(tables.stack(id)).file));
        }
        assert!(wrapped > 0, "{name}");
    }
}

/// The lines that `explain` marks in the race of wrapper.c.
fn marked_lines(flags: &[&str]) -> BTreeSet<String> {
    let mut command = genmc_trace_tests::cli_command();
    command.args(["explain", "--json"]).arg(fixture("wrapper"));
    let json = genmc_trace_tests::run(command.args(flags)).json();
    let marks = json["findings"][0]["marks"].as_array().unwrap().iter();
    let place = |mark: &serde_json::Value| {
        let file = mark["file"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{file}:{}", mark["line"])
    };
    marks.map(place).collect()
}

#[test]
fn flags_overrule_the_choice_of_sites() {
    let automatic = marked_lines(&[]);
    assert!(automatic.contains("wrapper.c:7") && !automatic.contains("wrapper.c:5"));
    assert!(!automatic.contains("wrapper.h:4"));
    for glob in ["*.h", "store_*"] {
        assert!(marked_lines(&["--no-wrappers", glob]).contains("wrapper.h:4"));
    }
    let both = ["--no-wrappers", "*.h", "--wrappers", "store_rlx"];
    assert!(marked_lines(&both).contains("wrapper.c:7"));
}

#[test]
fn a_mistyped_glob_is_pointed_out() {
    let file = fixture("wrapper");
    cli(&[&"profile", &file, &"--wrappers", &"atomic.h"])
        .succeeded()
        .said("`atomic.h` matches no file or function");
    cli(&[&"info", &file, &"--wrappers", &"[a"])
        .exited(2)
        .said("`[a` is not a valid glob");
}

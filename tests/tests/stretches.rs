//! The commands read a trace in slices and parts, and within the memory and disk that they get.

use genmc_trace_tests::{Ran, cli, cli_command, load, repository, run};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use trace::file::save_restarting_every;
use trace::{Exploration, Input, Progress, Store, StoreOptions, Trace, TreeBuilder};

const FILE: &str = "run.gtrace";

/// A folder of its own, so that the file's name is the same in all that is printed.
fn saved(trace: &Trace, stretch_steps: u64) -> TempDir {
    let folder = TempDir::new().unwrap();
    let file = std::fs::File::create(folder.path().join(FILE)).unwrap();
    save_restarting_every(stretch_steps, trace, file).unwrap();
    folder
}

fn slices(folder: &TempDir) -> usize {
    let (progress, mut count) = (Progress::default(), 0);
    let input = Input::open(&folder.path().join(FILE), &progress).unwrap();
    let store = Store::open(input, &StoreOptions::default()).unwrap();
    let count_one = |()| {
        count += 1;
        ControlFlow::Continue(())
    };
    store.scan(None, &progress, |_| (), count_one).unwrap();
    count
}

fn assert_same_output(path: &str, other: &str) {
    let trace = load(&repository().join(path));
    let (whole, sliced) = (saved(&trace, u64::MAX), saved(&trace, 3));
    assert!(slices(&whole) == 1 && slices(&sliced) > 1, "{path}");
    let (tree, other) = (&trace.tree, repository().join(other));
    let revisit = (tree
        .steps()
        .rfind(|&step| tree.delta(step).kind.is_revisit()))
    .unwrap();
    let (last, fork) = (tree.step_count() - 1, tree.parent(revisit).unwrap());
    let commands = [
        "explain --blocked".into(),
        "explain --json".into(),
        "explain --sarif".into(),
        format!("explain --step {revisit}"),
        format!("explain --step {last} --json"),
        "convert --to jsonl".into(),
        "profile".into(),
        "profile --json".into(),
        "find not moot --limit 3".into(),
        "find not moot --json".into(),
        "outcomes".into(),
        "outcomes --json --spill-after 0".into(),
        "diff OTHER".into(),
        "diff OTHER --json --spill-after 0".into(),
        "export -o - --to html".into(),
        "export -o - --to svg".into(),
        format!("export -o - --to svg --sites --step {last}"),
        format!("export -o - --to dot --tree --step {fork}"),
        "export -o - --to svg --tree --compact --no-graphs --depth 2".to_string(),
    ];
    for words in commands {
        let [expected, actual] = [&whole, &sliced].map(|folder| {
            let word = |word| {
                if word == "OTHER" {
                    &other
                } else {
                    Path::new(word)
                }
            };
            let mut words: Vec<_> = words.split(' ').map(word).collect();
            words.insert(1, Path::new(FILE));
            run(cli_command().current_dir(folder).args(words))
        });
        assert!(
            expected.status < 2 && !expected.stdout.is_empty(),
            "{words}: {expected:?}"
        );
        assert_eq!(actual, expected, "{words}, on {path}");
    }
}

#[test]
fn tiny_stretches_change_nothing_for_an_error() {
    assert_same_output(
        "examples/traces/stack-bug.gtrace",
        "examples/traces/sb.gtrace",
    );
}

#[test]
fn tiny_stretches_change_nothing_for_a_deadlock() {
    assert_same_output(
        "examples/traces/deadlock.gtrace",
        "examples/traces/sb.gtrace",
    );
}

#[test]
fn tiny_stretches_change_nothing_for_optional_revisits() {
    assert_same_output(
        "examples/traces/optional.gtrace",
        "examples/traces/sb.gtrace",
    );
}

#[test]
fn tiny_stretches_change_nothing_for_a_weak_outcome() {
    assert_same_output("examples/traces/sb.gtrace", "examples/traces/sb-sc.gtrace");
}

#[test]
fn json_lines_are_those_of_the_whole_tree_even_for_a_lone_root() {
    let trace = load(&repository().join("examples/traces/stack-bug.gtrace"));
    let lone_root = Trace {
        tree: TreeBuilder::default().finish().unwrap(),
        ..trace.clone()
    };
    for trace in [trace, lone_root] {
        let mut expected = Vec::new();
        export::write_jsonl(&trace.tree, false, &mut expected).unwrap();
        let folder = saved(&trace, 3);
        let ran = cli(&[&"convert", &folder.path().join(FILE), &"--to", &"jsonl"]).succeeded();
        assert!(!expected.is_empty() && ran.stdout.as_bytes() == expected);
    }
}

/// A run with 2 to the power of `readers` outcomes.
fn readers(readers: u32, folder: &TempDir) -> PathBuf {
    let mut text = "C readers\n{ x = 0; }\n".to_string();
    text += "P0(atomic_int *x) { atomic_store_explicit(x, 1, memory_order_relaxed); }\n";
    for reader in 1..=readers {
        let read = "int r0 = atomic_load_explicit(x, memory_order_relaxed);";
        text += &format!("P{reader}(atomic_int *x) {{ {read} }}\n");
    }
    let [test, trace] = ["readers.litmus", FILE].map(|name| folder.path().join(name));
    std::fs::write(&test, text + "exists (x=2)\n").unwrap();
    cli(&[&"run", &test, &"-o", &trace]).succeeded();
    trace
}

/// Runs a command under a limit of the shell's.
fn limited(limit: &str, words: &[&str], trace: &Path) -> Ran {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"ulimit {limit} && exec "$@""#), "sh"]);
    run(shell
        .arg(cli_command().get_program())
        .args(words)
        .arg(trace))
}

#[test]
fn running_out_of_disk_is_an_error() {
    let folder = TempDir::new().unwrap();
    let trace = readers(10, &folder);
    let spilling = ["outcomes", "--spill-after", "0"];
    limited("-f 8", &spilling, &trace)
        .exited(2)
        .said("cannot keep a temporary file in");

    let mut diff = cli_command();
    diff.env("TMPDIR", folder.path().join("missing"))
        .arg("diff")
        .args([&trace, &trace]);
    let expected = run(&mut diff).succeeded().stdout;
    assert!(expected.contains("1024 common"));
    run(diff.args(&spilling[1..])).exited(2).said("missing");
    assert_eq!(
        run(diff.env("TMPDIR", folder.path())).succeeded().stdout,
        expected
    );
}

#[test]
fn running_out_of_memory_is_an_error() {
    let folder = TempDir::new().unwrap();
    let trace = readers(15, &folder);
    let mut failures = 0;
    for kilobytes in (3000..).step_by(2500) {
        let ran = limited(&format!("-d {kilobytes}"), &["outcomes"], &trace);
        if ran.status == 0 {
            assert!(ran.stdout.starts_with("32768 outcomes"));
            break;
        }
        failures += usize::from(ran.exited(2).stderr.contains("out of memory"));
    }
    assert!(failures > 0);
}

//! The two commands, as a user starts them.

use genmc_trace_tests::{Ran, cli, cli_command, load, repository, run};
use serde_json::json;
use std::fs;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// A folder with the examples `mp.litmus`, `sb.litmus` and `race.litmus`, and `tmp`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["mp.litmus", "sb.litmus", "race.litmus"] {
        fs::copy(
            repository().join("examples").join(name),
            folder.path().join(name),
        )
        .unwrap();
    }
    fs::create_dir(folder.path().join("tmp")).unwrap();
    folder
}

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = cli_command();
    command
        .current_dir(folder)
        .env("TMPDIR", folder.path().join("tmp"))
        .args(arguments.split(' '));
    command
}

fn ran(folder: &TempDir, arguments: &str) -> Ran {
    let ran = run(&mut command(folder, arguments));
    assert_eq!(folder.path().join("tmp").read_dir().unwrap().count(), 0);
    ran
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn fix_gives_changes_in_the_agreed_form_and_touches_no_file() {
    let folder = folder();
    let before = read(&folder, "sb.litmus");
    let result = ran(&folder, "fix sb.litmus --json").succeeded().json();
    assert_eq!(
        (&result["verified"], &result["runs"]),
        (&json!(true), &json!(2))
    );
    let keys = ["file", "line", "column", "kind", "from", "to", "stack"];
    assert_eq!(
        json!(keys.map(|key| &result["changes"][0][key])),
        json!(["sb.litmus", 9, 3, "fence_after", null, "seq_cst", [{ "file": "sb.litmus", "line": 9, "column": 3, "function": "P0" }]])
    );
    assert_eq!(
        (
            read(&folder, "sb.litmus"),
            folder.path().read_dir().unwrap().count()
        ),
        (before, 4)
    );
}

#[test]
fn write_keeps_a_files_line_ends_and_marks_and_the_result_needs_no_more() {
    let folder = folder();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (goal, name) in [("fix", "sb.litmus"), ("relax", "mp.litmus")] {
        fs::write(
            folder.path().join("saved.litmus"),
            saved(&read(&folder, name)),
        )
        .unwrap();
        for file in [name, "saved.litmus"] {
            let printed = ran(&folder, &format!("{goal} {file} --write"))
                .succeeded()
                .stdout;
            assert!(
                printed.contains("The diff is applied") && printed.contains("under RC11"),
                "{printed}"
            );
            assert_eq!(
                ran(&folder, &format!("{goal} {file} --json")).json()["changes"],
                json!([])
            );
        }
        assert_eq!(read(&folder, "saved.litmus"), saved(&read(&folder, name)));
    }
}

#[test]
fn patch_applies_the_printed_diff() {
    let folder = folder();
    fs::copy(
        folder.path().join("sb.litmus"),
        folder.path().join("my sb.litmus"),
    )
    .unwrap();
    let printed = run(command(&folder, "fix").arg("my sb.litmus"))
        .succeeded()
        .stdout;
    fs::write(folder.path().join("printed"), printed).unwrap();
    run(Command::new("patch")
        .current_dir(&folder)
        .args(["-p1", "--batch", "-i", "printed"]))
    .succeeded();
    ran(&folder, "fix sb.litmus --write").succeeded();
    assert_eq!(read(&folder, "my sb.litmus"), read(&folder, "sb.litmus"));
}

#[test]
fn a_race_is_a_failure() {
    let folder = folder();
    let refusal = ran(&folder, "relax race.litmus --json").exited(1).json();
    assert_eq!(refusal["verified"], false);
    assert!(
        refusal["problem"]["message"]
            .as_str()
            .unwrap()
            .contains("Non-atomic race")
    );
    ran(&folder, "fix race.litmus --write").succeeded();
    assert!(!ran(&folder, "run race.litmus").stdout.contains("Undef"));
}

#[test]
fn relax_keeps_a_failing_trace_for_each_order_that_stays() {
    let folder = folder();
    let result = ran(&folder, "relax mp.litmus --json -o why")
        .succeeded()
        .json();
    let sites = result["sites"].as_array().unwrap();
    let orders: Vec<_> = sites.iter().map(|site| &site["to"]).collect();
    assert_eq!(orders, ["relaxed", "release", "acquire", "relaxed"]);
    for site in &sites[1..3] {
        let reason = &site["reasons"][0];
        let path = folder.path().join(reason["trace"].as_str().unwrap());
        cli(&[&"check", &path]).succeeded();
        let tree = load(&path).tree;
        assert!(
            tree.leaf(tree.step(reason["step"].as_u64().unwrap()).unwrap())
                .unwrap()
                .witness
        );
    }
}

#[test]
fn only_limits_the_sites_and_a_mistyped_glob_is_refused() {
    let folder = folder();
    let result = ran(&folder, "relax mp.litmus --json --only P1")
        .succeeded()
        .json();
    let changes = result["changes"].as_array().unwrap();
    assert_eq!(
        changes
            .iter()
            .map(|change| &change["line"])
            .collect::<Vec<_>>(),
        [15]
    );
    ran(&folder, "relax mp.litmus --only P7")
        .exited(2)
        .said("--only P7 matches no");
    assert!(
        ran(&folder, "fix sb.litmus --only P0")
            .exited(1)
            .stdout
            .contains("within --only")
    );
}

#[test]
fn every_client_must_pass() {
    let folder = folder();
    let printed = ran(&folder, "relax mp.litmus sb.litmus").exited(1).stdout;
    assert!(
        printed.contains("sb.litmus: an execution satisfies"),
        "{printed}"
    );
    let result = ran(&folder, "fix mp.litmus sb.litmus race.litmus --json -j 2")
        .succeeded()
        .json();
    assert_eq!(result["changes"].as_array().unwrap().len(), 4);
}

/// It would take years.
fn write_endless_test(folder: &TempDir) {
    let threads = (0..64).map(|n| format!("P{n}(atomic_int *x) {{ atomic_fetch_add(x, 1); }}\n"));
    let text = format!("C endless {{}}\n{}", threads.collect::<String>());
    fs::write(folder.path().join("endless.litmus"), text).unwrap();
}

#[test]
fn a_run_that_times_out_or_is_cut_proves_nothing() {
    let folder = folder();
    write_endless_test(&folder);
    for (arguments, words) in [
        (
            "relax endless.litmus --timeout 0.2",
            "timed out after 0.2 s",
        ),
        ("fix endless.litmus --timeout 0.2", "timed out after 0.2 s"),
        ("relax mp.litmus --max-steps 3", "step limit"),
    ] {
        let printed = ran(&folder, arguments).exited(1).stdout;
        assert!(
            printed.starts_with("Not verified after 1 run") && printed.contains(words),
            "{printed}"
        );
    }
}

#[test]
fn an_interrupt_gives_a_report_and_leaves_nothing() {
    let folder = folder();
    write_endless_test(&folder);
    let mut relax = command(&folder, "relax endless.litmus --json");
    let child = relax.stdout(Stdio::piped()).spawn().unwrap();
    let temporary = || {
        walkdir::WalkDir::new(folder.path().join("tmp"))
            .min_depth(1)
            .into_iter()
            .count()
    };
    for _ in (0..6000).take_while(|_| temporary() < 2) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    // SAFETY: the child has not been waited for, so the id is still its own.
    unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
    let result = Ran::from(child.wait_with_output().unwrap())
        .exited(1)
        .json();
    assert_eq!(
        (&result["verified"], &result["finished"]),
        (&json!(false), &json!(false))
    );
    assert_eq!(
        (temporary(), folder.path().read_dir().unwrap().count()),
        (0, 5)
    );
}

#[test]
fn bad_input_is_refused_by_name() {
    let folder = folder();
    fs::write(
        folder.path().join("bad.litmus"),
        "C bad\n{}\nP0() {\n  while (1) {}\n}\n",
    )
    .unwrap();
    fs::write(folder.path().join("a.c"), "").unwrap();
    for (arguments, words) in [
        ("fix absent.litmus", "absent.litmus: No such file"),
        ("fix bad.litmus", "bad.litmus:4:3"),
        ("fix mp.litmus a.c", "mp.litmus runs alone"),
        ("fix a.c --genmc absent", "cannot start GenMC"),
        (
            "relax a.c -- --mode random",
            "-mode=random GenMC only samples",
        ),
        ("relax mp.litmus --model imm", "not imm"),
        ("relax mp.litmus -o sb.litmus", "is no folder"),
        ("relax mp.litmus --timeout 0", "positive number"),
        ("relax mp.litmus --only [", "not a valid glob"),
    ] {
        ran(&folder, arguments).exited(2).said(words);
    }
}

//! `doctor`, on scripts that replay what GenMC printed and recorded for its programs.

use crate::{Folder, PATCHED, UNPATCHED};
use genmc_trace_tests::{Ran, repository, run};
use serde_json::json;

/// The script prints `$name.stdout` and `$name.stderr`, and records `$trace`. `tamper` may change
/// them first.
fn replaying(help: &str, release: &str, tamper: &str) -> Folder {
    let root = repository().display();
    let script = format!(
        r#"[ "$1" = --version ] && exec echo '  GenMC {release}.0 (commit #1234567)'
name=$(basename "$argument" .c); trace='{root}'/examples/traces/$name.gtrace
cp '{root}'/tests/fixtures/printed/{release}/"$name".* .
status=0; grep -q '^Error' "$name.stdout" && status=42
{tamper}
[ -z "$out" ] || cp "$trace" "$out"
cat "$name.stdout"; cat "$name.stderr" >&2; exit $status"#
    );
    Folder::with_genmc(help, &script)
}

fn doctor(folder: &Folder) -> Ran {
    run(&mut folder.cli("doctor"))
}

#[track_caller]
fn shows(ran: &Ran, words: &str) {
    assert!(ran.stdout.contains(words), "no {words:?} in {ran:?}");
}

#[test]
fn a_sound_genmc_passes_and_is_described() {
    for (help, release, patched, advice) in [
        (PATCHED, "v0.13", "yes\n", "agree with what it prints.\n"),
        ("-trace-out", "v0.13", "yes, by an older", "no call stacks"),
        (UNPATCHED, "v0.13", "no\n", "genmc-trace patch DIR"),
        (UNPATCHED, "v0.20", "no\n", "genmc-trace patch DIR"),
    ] {
        let folder = replaying(help, release, "");
        let ran = doctor(&folder).succeeded();
        shows(
            &ran,
            &format!("GenMC    {}\n", folder.path("genmc").display()),
        );
        shows(
            &ran,
            &format!("version  {}.0\npatched  {patched}", &release[1..]),
        );
        shows(&ran, advice);
        assert_eq!(ran.stdout.matches(" agrees in ").count(), 5);
        assert_eq!(ran.stderr, "");
        assert_eq!(folder.path("tmp").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn json_names_the_genmc_that_the_path_gives() {
    let folder = replaying(PATCHED, "v0.13", "");
    folder.write("decoy/genmc", "not executable");
    let path = format!("decoy:{}:/usr/bin:/bin", folder.0.path().display());
    let mut command = folder.cli("doctor --json");
    let mut checkup = run(command.env_remove("GENMC").env("PATH", path))
        .succeeded()
        .json();
    assert_eq!(
        checkup["programs"].take()[0],
        json!({ "name": "sb.c", "ok": true, "executions": 4 })
    );
    let expected = json!({
        "ok": true, "genmc": folder.path("genmc"), "version": "0.13.0", "patched": true,
        "current_patch": true, "programs": null, "problems": [],
    });
    assert_eq!(checkup, expected);
}

#[test]
fn each_way_of_disagreeing_fails_its_program_alone() {
    let cut = r#"head -c -30 "$trace" > cut; trace=cut"#;
    for (name, tamper, problem) in [
        (
            "sb",
            r"sed -i 's/(y, 0) \[INIT\]/(y, 7) [INIT]/' sb.stderr",
            "but GenMC printed Rrlx (y, 7)",
        ),
        (
            "sb",
            "sed -i 's/Wrlx (x/Wrlx (z/' sb.stderr",
            "printed Wrlx (z, 1)",
        ),
        (
            "sb",
            "sed -i 's/Wrlx (x, 1/Wrlx (x, one/' sb.stderr",
            "printed Wrlx (x, one)",
        ),
        (
            "sb",
            "sed -i 's/explored: 4/explored: 5/' sb.stdout",
            "GenMC counted 5",
        ),
        ("sb", ": > sb.stderr", "GenMC printed 0 graphs"),
        ("sb", "out=", "there is no trace"),
        ("sb", "trace=main.c", "cannot be read"),
        ("sb", cut, "cut short"),
        ("sb", "status=42", "the trace has none"),
        (
            "two-writers",
            "sed -i '/^y: /d' two-writers.stderr",
            "only the trace has the coherence",
        ),
        (
            "two-writers",
            "sed -i 's/Unordered/Odd/' two-writers.stdout",
            "reports are",
        ),
    ] {
        let tamper = format!("if [ \"$name\" = {name} ]; then {tamper}; fi");
        let folder = replaying(PATCHED, "v0.13", &tamper);
        let checkup = run(&mut folder.cli("doctor --json")).exited(1).json();
        let [said] = &checkup["problems"].as_array().unwrap()[..] else {
            panic!("{tamper}: {checkup}");
        };
        let said = said.as_str().unwrap();
        assert!(
            said.starts_with(name) && said.contains(problem),
            "{tamper}: {said}"
        );
        assert_eq!(checkup["ok"], false);
    }
}

#[test]
fn output_that_cannot_be_read_fails_an_unpatched_genmc() {
    let folder = replaying(UNPATCHED, "v0.13", "sed -i 's/Wrlx/Wodd/' \"$name.stderr\"");
    let ran = doctor(&folder).exited(1);
    shows(&ran, "FAILED  sb.c           cannot read GenMC's graphs");
    shows(&ran, "Do not rely");
}

#[test]
fn a_genmc_that_cannot_run_a_program_is_quoted() {
    for (help, script, cause) in [
        (
            PATCHED,
            "echo 'sh: clang: not found' >&2; exit 5",
            "did not compile. Its last lines:\n    sh: clang",
        ),
        (
            UNPATCHED,
            r"printf 'no\033[2J' >&2; exit 17",
            "status 17. Its last lines:\n    no\\u{1b}",
        ),
        (
            PATCHED,
            "ulimit -c 0; kill -SEGV $$",
            "crashed with SIGSEGV",
        ),
    ] {
        let ran = doctor(&Folder::with_genmc(help, script)).exited(1);
        shows(&ran, cause);
        shows(&ran, "version  unknown");
        assert_eq!(ran.stdout.matches("FAILED").count(), 1);
    }
}

#[test]
fn with_no_genmc_there_is_nothing_to_check() {
    let folder = Folder::new();
    let ran = run(&mut folder.cli("doctor --json")).exited(2);
    let checkup = ran.said("cannot start GenMC").json();
    assert_eq!(
        (&checkup["ok"], &checkup["genmc"]),
        (&json!(false), &json!(null))
    );
    folder.script("genmc", "echo 'libLLVM.so: cannot open' >&2; exit 127");
    doctor(&folder)
        .exited(2)
        .said("It said: libLLVM.so: cannot open");
}

#[test]
fn a_program_that_never_answers_is_given_up() {
    // It closes its output, so that only the process itself shows that it has not ended.
    let folder = Folder::new();
    folder.script("genmc", "exec sleep 600 >&- 2>&-");
    doctor(&folder)
        .exited(2)
        .said("it did not answer --help in 20 s");
}

#[test]
fn a_genmc_that_never_tells_its_version_is_checked_all_the_same() {
    let folder = replaying(PATCHED, "v0.13", "");
    let script = folder.read("genmc");
    let silent = script.replace("exec echo '  GenMC", "exec sleep 600 #");
    folder.write("genmc", &silent);
    shows(&doctor(&folder).succeeded(), "version  unknown");
}

//! What v0.20.0 prints for our programs. tests/fixtures/printed/record has the commands.

use crate::{counts, fixture, read, recorded, run_with, text, warns};
use genmc_trace_tests::{cli, info, load};
use serde_json::{Value, json};
use std::path::Path;
use trace::{Cursor, Omissions, Sampling, StepId, Trace};

fn printed(name: &str) -> String {
    text(&format!("v0.20/{name}"))
}

fn answer(command: &str, file: &Path) -> Value {
    cli(&[&command, &"--json", &file]).succeeded().json()
}

fn ask(command: &str, name: &str) -> Value {
    answer(command, &fixture(&format!("v0.20/{name}")))
}

fn first_finding(name: &str) -> Value {
    ask("explain", name)["findings"][0].take()
}

/// The number of the first line of one of the fixtures' programs that has these words.
fn line_of(program: &str, words: &str) -> usize {
    let source = std::fs::read_to_string(fixture("").with_file_name(program)).unwrap();
    source[..source.find(words).unwrap()].matches('\n').count() + 1
}

/// The two streams of one of doctor's programs.
fn example(name: &str) -> Trace {
    let stream = |ending| fixture(&format!("v0.20/{name}")).with_extension(ending);
    let [errors, output] =
        ["stderr", "stdout"].map(|at| std::fs::read_to_string(stream(at)).unwrap());
    read(&(errors + &output))
}

#[test]
fn each_kind_of_report_is_found_at_its_line() {
    for (name, kind, message, words) in [
        ("assertion", "error", "Safety violation", "assert(plain"),
        ("race", "error", "Non-atomic race (`plain`)", "plain = 2"),
        (
            "unordered",
            "warning",
            "Unordered writes (`flag`)",
            "(&flag, 2,",
        ),
        (
            "unallocated",
            "error",
            "Attempt to access non-allocated",
            "\t\t*cell = 1",
        ),
        (
            "freed",
            "error",
            "Attempt to access freed",
            "*cell = 1;\n#elif DOUBLE",
        ),
        (
            "uninitialised",
            "error",
            "Attempt to read from uninit",
            "plain = *cell",
        ),
        ("mixed_size", "error", "Mixed-size", "(&word.halves[0])"),
        ("spin", "error", "Liveness violation", "while (!"),
        (
            "final_write",
            "error",
            "Annotation error",
            "atomic_store(&flag, 2)",
        ),
    ] {
        let finding = first_finding(name);
        assert_eq!(finding["kind"], kind, "{name}");
        assert!(
            finding["message"].as_str().unwrap().starts_with(message),
            "{finding}"
        );
        let mut marks = finding["marks"].as_array().unwrap().iter();
        let line = line_of("errors.c", words);
        assert!(
            marks.any(|mark| mark["file"] == "errors.c" && mark["line"] == line),
            "{finding}"
        );
    }
}

/// GenMC gives these a line of its own headers, or none.
#[test]
fn errors_inside_library_calls_are_found() {
    for (name, message) in [
        ("double_free", "Double-free error"),
        ("methods-bug", "Linearizability error"),
        ("leak", "Unfreed memory"),
        ("unlock", "Invalid unlock()"),
        ("join", "Invalid join()"),
        ("huge_allocation", "Allocation error"),
        ("rwlock-bug", "Non-atomic race (`data`)"),
    ] {
        let finding = first_finding(name);
        assert!(
            finding["message"].as_str().unwrap().starts_with(message),
            "{finding}"
        );
    }
}

#[test]
fn every_text_is_sound_and_adds_up_to_genmcs_totals() {
    let folder = fixture("v0.20/race").with_file_name("");
    let files = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let texts = files.filter(|path| path.extension().is_some_and(|ending| ending == "txt"));
    let mut compared = 0;
    for path in texts.filter(|path| !path.ends_with("estimate-bare.txt")) {
        let text = std::fs::read_to_string(&path).unwrap();
        let trace = read(&text);
        let failing = usize::from(text.contains(" unsucces"));
        assert_eq!(trace.tree.failing_steps().len(), failing, "{path:?}");
        assert!(
            trace.run.is_finished() && !warns(&trace, "total of"),
            "{path:?}"
        );
        compared += 1;
    }
    assert!(compared > 20);
}

#[test]
fn executions_are_as_many_as_in_a_recording() {
    for name in ["sb", "two-writers", "deadlock", "stack"] {
        assert_eq!(counts(&example(name)), counts(&recorded(name)), "{name}");
    }
}

#[test]
fn a_spurious_failure_is_a_step_of_its_own() {
    for name in ["weak-cas", "weak-cas-leak"] {
        let Trace { tree, .. } = read(&printed(name));
        let [(step, _)] = tree.reports() else {
            panic!("{:?}", tree.reports());
        };
        let mut cursor = Cursor::default();
        let mut swaps = |step| {
            cursor
                .seek(&tree, step)
                .events()
                .any(|at| at.kind.is_rmw_write())
        };
        assert!(
            swaps(StepId(1)) && tree.ran_to_completion(StepId(1)) && !swaps(*step),
            "{name}"
        );
    }
}

#[test]
fn names_and_lines_survive_a_conversion() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("run.gtrace");
    for name in ["assertion", "unordered"] {
        let text = fixture(&format!("v0.20/{name}"));
        cli(&[&"convert", &text, &"-o", &saved]).succeeded();
        assert_eq!(
            answer("explain", &saved)["findings"][0],
            first_finding(name)
        );
    }
}

#[test]
fn a_race_gets_its_fix() {
    let changes = first_finding("race")["fixes"][0]["changes"].take();
    let orders: Vec<_> = changes
        .as_array()
        .unwrap()
        .iter()
        .map(|change| &change["to"])
        .collect();
    assert!(
        orders.len() == 2 && orders.contains(&&json!("release")),
        "{changes}"
    );
}

#[test]
fn a_programs_messages_are_no_reports() {
    let passing = read(&printed("output"));
    assert_eq!(
        (counts(&passing), passing.tree.reports()),
        ((2, 0, 0), &[][..])
    );
    let failing = read(&printed("output-bug"));
    let [(_, report)] = failing.tree.reports() else {
        panic!("{:?}", failing.tree.reports());
    };
    assert_eq!(report.message, "Assertion violation: seen");
    assert_eq!(
        report.line.as_ref().unwrap().1 as usize,
        line_of("output.c", "assert(seen")
    );
}

#[test]
fn made_up_names_make_no_outcomes() {
    assert_eq!(ask("outcomes", "same-value")["count"], 1);
    assert_eq!(ask("outcomes", "with-estimation")["count"], 4);
    cli(&[&"outcomes", &fixture("v0.20/same-value")]).said("without names");
    let orders = analysis::questions::outcomes(&example("two-writers"), &Default::default());
    assert_eq!(orders.unwrap().outcomes.len(), 3);
}

#[test]
fn each_kind_of_sample_is_called_what_it_is_for_good() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("run.gtrace");
    for (name, sampling, words) in [
        ("random", Sampling::Random, "(-mode=random)"),
        ("estimate", Sampling::Estimate, "(-mode=estimate)"),
        ("pruned", Sampling::Pruned, "-max-graph-size)"),
        ("pruned-bug", Sampling::Pruned, "-max-graph-size)"),
    ] {
        cli(&[
            &"convert",
            &fixture(&format!("v0.20/{name}")),
            &"-o",
            &saved,
        ])
        .succeeded();
        assert_eq!(load(&saved).run.sampling(), Some(sampling), "{name}");
        assert_eq!(info(&saved)["sample"], true);
        for command in ["explain", "info", "outcomes"] {
            let ran = cli(&[&command, &saved]).succeeded();
            let shown = ran.stdout + &ran.stderr;
            assert!(
                shown.contains(words) && !shown.contains("one random"),
                "{shown}"
            );
        }
    }
    assert_eq!(first_finding("random")["kind"], "vacuous");
    assert!(!read(&printed("with-estimation")).run.sample);
    cli(&[&"explain", &fixture("v0.20/estimate-bare")])
        .exited(2)
        .said("only estimated");
}

#[test]
fn a_random_run_that_was_stopped_is_a_sample_too() {
    let whole = printed("random");
    let stopped = read(&whole[..whole.find("*** Random").unwrap()]);
    assert_eq!(stopped.run.sampling(), Some(Sampling::Random));

    let folder = tempfile::tempdir().unwrap();
    let script = "cat v0.20/sb.stderr >&2; kill $$";
    run_with(folder.path(), script, &["--", "-mode=random"]).exited(143);
    let trace = load(&folder.path().join("out.gtrace"));
    assert_eq!(trace.run.sampling(), Some(Sampling::Random));
}

#[test]
fn a_pruned_graph_shows_what_it_lacks() {
    let trace = read(&printed("pruned"));
    assert_eq!(counts(&trace), (3, 0, 0));
    let mut cursor = Cursor::default();
    assert!(Omissions::of(&trace.run, cursor.seek(&trace.tree, StepId(1))).events);
    let finding = first_finding("pruned-bug");
    assert_eq!(
        (&finding["kind"], &finding["fixes"]),
        (&json!("error"), &json!([]))
    );
}

#[test]
fn a_pruned_write_is_not_taken_for_the_initial_value() {
    let finding = first_finding("pruned-bug").to_string();
    assert!(finding.contains("may come from the pruning"), "{finding}");
    assert!(
        finding.contains("last reads 21") && !finding.contains("initial value"),
        "{finding}"
    );
}

#[test]
fn run_keeps_an_error_that_genmc_was_too_quiet_to_print() {
    let folder = tempfile::tempdir().unwrap();
    run_with(
        folder.path(),
        "cat v0.20/stale-read.stderr >&2; exit 42",
        &[],
    )
    .exited(42);
    let found = answer("explain", &folder.path().join("out.gtrace"));
    assert_eq!(found["findings"][0]["kind"], "error");
}

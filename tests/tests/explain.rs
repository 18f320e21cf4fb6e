//! `genmc-trace explain`, as a user runs it.

use genmc_trace_tests::{cli, load, repository};
use serde_json::{Value, json};
use std::fs::File;
use trace::Trace;

fn example(name: &str) -> String {
    format!("examples/traces/{name}.gtrace")
}

fn first_finding(file: &str) -> Value {
    cli(&[&"explain", &"--json", &file]).succeeded().json()["findings"][0].take()
}

/// What `explain` prints for an example after `edit`.
fn explain_edited(name: &str, edit: impl FnOnce(&mut Trace)) -> String {
    let mut trace = load(&repository().join(example(name)));
    edit(&mut trace);
    let file = tempfile::NamedTempFile::new().unwrap();
    trace::file::save(&trace, File::create(file.path()).unwrap()).unwrap();
    cli(&[&"explain", &file.path()]).succeeded().stdout
}

fn edit_source(trace: &mut Trace, edit: impl Fn(String) -> String) {
    for content in trace
        .run
        .files
        .iter_mut()
        .filter_map(|file| file.content.as_mut())
    {
        *content = edit(String::from_utf8_lossy(content).into()).into();
    }
}

#[test]
fn the_manual_shows_what_is_printed() {
    let page = |name| std::fs::read_to_string(repository().join("docs").join(name)).unwrap();
    let manual = page("explain.md") + &page("walkthrough.md");
    let runs = manual.split("$ genmc-trace ").skip(1);
    let runs: Vec<_> = runs.map(|run| run.split_once('\n').unwrap()).collect();
    assert!(runs.len() >= 3);
    for (command, rest) in runs {
        let words: Vec<_> = command.split(' ').collect();
        let arguments: Vec<_> = words.iter().map(|word| word as _).collect();
        let shown = rest.split_once("```").unwrap().0;
        assert_eq!(cli(&arguments).succeeded().stdout, shown);
    }
}

#[test]
fn json_has_kinds_steps_and_lines() {
    let cases = [
        ("stack-bug", "error", "stack", 31),
        ("stale-read", "error", "stale-read", 11),
        ("deadlock", "deadlock", "deadlock", 19),
        ("leak", "leak", "leak", 13),
    ];
    for (name, kind, program, line) in cases {
        let finding = first_finding(&example(name));
        assert_eq!(finding["kind"], kind);
        assert!(finding["step"].as_u64() > Some(0) && finding["message"].is_string());
        let line = json!({ "file": format!("examples/{program}.c"), "line": line });
        assert!(finding["lines"].as_array().unwrap().contains(&line));
    }
    let vacuous = first_finding("tests/fixtures/findings/unroll.gtrace");
    assert_eq!(vacuous["kind"], "vacuous");
}

#[test]
fn blocked_executions_are_no_findings() {
    let file = "tests/fixtures/findings/forgotten-unlock-detached.gtrace";
    let answer = cli(&[&"explain", &"--json", &file]).succeeded().json();
    assert_eq!(answer["findings"], json!([]));
    assert_eq!(answer["blocked"][0]["executions"], 1);
    assert!(cli(&[&"explain", &file]).stdout.contains("No findings."));
}

#[test]
fn a_step_has_its_sentence_choices_and_findings() {
    let at = |name, step: &str| cli(&[&"explain", &example(name), &"--step", &step, &"--json"]);
    let read = at("lb", "9").succeeded().json();
    assert!(
        read["sentence"]
            .as_str()
            .unwrap()
            .starts_with("Thread 2 reads 1 from `x`")
    );
    assert_eq!(
        read["choices"],
        json!([{ "write": null, "value": "0", "step": 12 }])
    );
    assert_eq!(
        at("deadlock", "27").json()["findings"][0]["kind"],
        "deadlock"
    );
    at("lb", "19")
        .exited(2)
        .said("has no step 19; its steps are 0 to 18");
}

#[test]
fn a_text_log_has_sentences_but_no_ends() {
    let log = "tests/fixtures/lb.log";
    let all = cli(&[&"explain", &log])
        .succeeded()
        .said("does not say how its leaves ended");
    assert!(all.stdout.starts_with("vacuous") && all.stdout.contains("a text log holds no errors"));
    let step = cli(&[&"explain", &log, &"--step", &"5"]).succeeded();
    assert!(step.stdout.starts_with("Step 5: Forward revisit"));
}

#[test]
fn lines_are_named_where_they_cannot_be_quoted() {
    let without = explain_edited("stale-read", |trace| trace.run.files.clear());
    assert!(without.contains("note: examples/stale-read.c:11: (1, 2) thread 1 writes 1"));
    let short = explain_edited("stale-read", |trace| {
        edit_source(trace, |_| "\n".repeat(10))
    });
    assert!(short.contains("note: examples/stale-read.c:18"));
}

#[test]
fn source_text_stays_text() {
    let edited =
        |edit: fn(String) -> String| explain_edited("leak", |trace| edit_source(trace, edit));
    let windows = edited(|text| format!("\u{feff}{}", text.replace('\n', "  \r\n")));
    assert_eq!(windows, edited(|text| text));
    let escapes = edited(|text| text.replace("malloc", "\x1b[2J\u{9b}größe"));
    assert!(escapes.contains(r"\u{1b}[2J\u{9b}größe") && !escapes.contains('\x1b'));
}

#[test]
fn a_sample_or_a_cut_run_claims_no_pass() {
    let sample = explain_edited("mp", |trace| trace.run.sample = true);
    assert!(sample.starts_with("vacuous") && sample.contains("only sampled"));
    let cut = explain_edited("mp", |trace| trace.run.end = None);
    assert!(cut.starts_with("vacuous") && cut.contains("the trace breaks off"));
}

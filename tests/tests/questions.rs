//! `profile`, `outcomes`, `find` and `diff`, as users run them.

use genmc_trace_tests::{Ran, cli, cli_command, load, repository, run};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use trace::{Change, Delta, End, Event, Kind, Link, Origin, Pos, Run, StepId, StepKind};

/// A word such as `@sb` stands for that recorded trace.
fn ask(words: &[&str]) -> Ran {
    let argument = |word: &&str| word.strip_prefix('@').map_or(word.into(), recorded);
    run(cli_command().args(words.iter().map(argument)))
}

fn recorded(name: &str) -> PathBuf {
    let folders = ["examples/traces", "tests/fixtures/questions"];
    let paths = folders.map(|folder| repository().join(format!("{folder}/{name}.gtrace")));
    paths.into_iter().find(|path| path.exists()).expect(name)
}

fn answer(words: &[&str]) -> Value {
    ask(&[words, &["--json"]].concat()).succeeded().json()
}

fn each(list: &Value, key: &str) -> Value {
    let entries = list.as_array().unwrap().iter();
    entries.map(|entry| entry[key].clone()).collect()
}

/// The exit status, and the three counts.
fn compared(words: &[&str]) -> (i32, [u64; 3]) {
    let ran = ask(&[&["diff", "--json"], words].concat());
    let count = |key| ran.json()[key].as_u64().unwrap();
    (ran.status, ["common", "only_a", "only_b"].map(count))
}

#[track_caller]
fn assert_shows(ran: &Ran, words: &str) {
    assert!(ran.stdout.contains(words), "no {words:?} in {}", ran.stdout);
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn the_statistics_counter_comes_first() {
    let profile = answer(&["profile", "@statistics"]);
    assert_eq!(each(&profile["lines"], "line"), json!([10, 11, 17]));
    assert_eq!(profile["variables"][0]["variable"], "calls");
    let (load, store) = (&profile["lines"][0], &profile["lines"][1]);
    assert_eq!(load["rf"]["executions"], load["executions"]);
    assert_eq!(store["co"]["executions"], store["executions"]);
    assert_eq!(store["rf"]["executions"], 0);
    assert_eq!(profile["loop"], Value::Null);
    let ran = ask(&["profile", "@statistics"]).succeeded();
    assert_shows(&ran, "statistics.c:10  int seen = atomic_load_explicit");
}

#[test]
fn a_cheap_choice_is_not_blamed_for_coming_last() {
    let variables = &answer(&["profile", "@late-choice"])["variables"];
    assert_eq!(each(variables, "variable"), json!(["busy", "quiet"]));
    assert_eq!(each(variables, "executions"), json!([30 - 3, 30 - 10]));
    assert_eq!(each(variables, "factor"), json!([10.0, 3.0]));
}

#[test]
fn the_call_tree_is_exported_for_speedscope() {
    let file = ask(&["profile", "@late-choice", "--speedscope", "-"])
        .succeeded()
        .json();
    let (frames, profile) = (&file["shared"]["frames"], &file["profiles"][0]);
    let calls = &answer(&["profile", "@late-choice"])["calls"];
    assert_eq!(each(frames, "name"), each(calls, "name"));
    let (samples, weights) = (profile["samples"].as_array(), profile["weights"].as_array());
    let mut total = 0.0;
    for (sample, weight) in samples.unwrap().iter().zip(weights.unwrap()) {
        let node = |depth: usize| &calls[sample[depth].as_u64().unwrap() as usize];
        assert_eq!([&node(0)["kind"], &node(1)["kind"]], ["thread", "site"]);
        assert_eq!(
            (&node(1)["parent"], &node(1)["weight"]),
            (&sample[0], weight)
        );
        total += weight.as_f64().unwrap();
    }
    // Of the 30 executions, the first makes no choice.
    assert!((total - 29.0).abs() < 1e-6, "{total}");
    assert!((profile["endValue"].as_f64().unwrap() - total).abs() < 1e-6);
}

#[test]
fn waste_is_charged_too() {
    let profile = answer(&["profile", "@stack"]);
    for counts in [&profile["total"], &profile["variables"][0]] {
        let waste = ["wasted", "blocked", "inconsistent"].map(|key| counts[key].clone());
        assert_eq!(waste, [11, 6, 5]);
    }
}

#[test]
fn a_run_cut_short_has_a_profile_and_no_endless_loop() {
    let (trace, mut whole) = (load(&recorded("statistics")), Vec::new());
    trace::file::save_restarting_every(10_000, &trace, &mut whole).unwrap();
    let folder = TempDir::new().unwrap();
    let cut = folder.path().join("cut.gtrace");
    std::fs::write(&cut, &whole[..whole.len() * 3 / 4]).unwrap();
    for (file, first) in [(text(&cut), 10), ("@statistics-cut", 10), ("@bank-cut", 17)] {
        let ran = ask(&["profile", "--json", file]).succeeded();
        let profile = ran.said("warning").json();
        assert_eq!(profile["lines"][0]["line"], first, "{file}");
        assert_eq!(profile["loop"], Value::Null, "{file}");
    }
}

#[test]
fn the_loop_of_a_run_that_never_ends_is_named() {
    for (file, thread, lines) in [
        ("@endless", 0, json!([21])),
        ("@polling", 2, json!([16, 17])),
        ("@second-loop", 1, json!([12, 13])),
    ] {
        let found = &answer(&["profile", file])["loop"];
        assert_eq!(each(&found["lines"], "line"), lines, "{file}");
        assert_eq!(found["thread"], thread, "{file}");
    }
    let ran = ask(&["profile", "@endless"]);
    assert_shows(&ran, "The loop at mishap.c:21");
    assert_shows(&ran, "atomic_fetch_add(&x, 1);");
}

#[test]
fn store_buffering_has_four_outcomes_and_three_under_sc() {
    let weak = json!({ "T1 sb.c:10 y": [0], "T2 sb.c:17 x": [0], "final x": 1, "final y": 1 });
    for (file, count, is_weak) in [("@sb", 4, true), ("@sb-sc", 3, false)] {
        let outcomes = &answer(&["outcomes", file])["outcomes"];
        assert_eq!(each(outcomes, "executions"), json!(vec![1; count]));
        let example = outcomes
            .as_array()
            .unwrap()
            .iter()
            .find(|o| o["values"] == weak);
        assert_eq!(example.is_some(), is_weak);
        let matches = &answer(&["find", file, "read x = 0 and read y = 0"])["matches"];
        assert_eq!(
            *matches,
            Value::from_iter(example.map(|o| o["step"].clone()))
        );
    }
    assert_shows(&ask(&["outcomes", "@sb"]), "4 outcomes in 4 complete");
}

#[test]
fn outcomes_narrow_to_variables() {
    let outcomes = &answer(&["outcomes", "@sb", "--var", "x", "--reads"])["outcomes"];
    assert_eq!(each(outcomes, "executions"), json!([2, 2]));
    assert_eq!(outcomes[1]["values"], json!({ "T2 sb.c:17 x": [0] }));
    let totals = answer(&["outcomes", "@statistics", "--final", "--var=calls,started"]);
    assert_eq!(totals["count"], 5);
    assert_eq!(answer(&["outcomes", "@sb", "--limit=1"])["count"], 4);
    let ran = ask(&["outcomes", "@stack", "--var", "node.nxet"]);
    ran.exited(2).said("did you mean `node.next`?");
}

#[test]
fn failing_steps_are_no_outcomes_and_no_behaviours() {
    let failing = &answer(&["find", "@stack-bug", "error"])["matches"][0];
    let outcomes = answer(&["outcomes", "@stack-bug"]);
    assert_eq!(outcomes["executions"], 1);
    assert!(failing.is_u64() && outcomes["outcomes"][0]["step"] != *failing);
    assert_eq!(compared(&["@stack", "@stack-bug"]), (1, [1, 9, 0]));
    let ran = ask(&["diff", "@stack", "@stack-bug"]);
    ran.said("the other run stopped early");
}

#[test]
fn a_mistake_in_a_query_is_pointed_at() {
    let ran = ask(&["find", "@sb", "read\tx = 0 and raed y"]).exited(2);
    assert_eq!(ran.stdout, "");
    ran.said("| read x = 0 and raed y\n  |                     ^\n");
    let ran = ask(&["find", "@sb", "x \u{1b}[2J"]).exited(2);
    assert!(!ran.stderr.contains('\u{1b}'), "{ran:?}");
}

#[test]
fn diff_shows_the_graph_that_sc_forbids() {
    assert_eq!(compared(&["@sb", "@sb-sc"]), (1, [3, 1, 0]));
    assert_eq!(compared(&["@sb-sc", "@sb"]), (1, [3, 0, 1]));
    let ran = ask(&["diff", "@sb", "@sb-sc"]).exited(1);
    assert_shows(&ran, "(1, 2): Rrlx (y, 0) [INIT]  sb.c:10");
    assert_shows(&ran, "(2, 2): Rrlx (x, 0) [INIT]  sb.c:17");
}

#[test]
fn diff_sees_behaviour_alone() {
    assert_eq!(compared(&["@sb", "@sb-edited"]), (0, [4, 0, 0]));
    assert_eq!(compared(&["@sb-sc", "@sb-strong"]), (0, [3, 0, 0]));
    assert_eq!(compared(&["@sb", "@sb-two"]), (1, [0, 4, 4]));
    assert_eq!(compared(&["@sb", "@sb-log"]), (1, [0, 4, 4]));
    assert_eq!(compared(&["@sb", "@sb-log", "--var=x,y"]), (0, [4, 0, 0]));
    ask(&["diff", "@sb", "@sb-log"]).said("only this run accesses `entries`");
    ask(&["diff", "@sb", "no-such-file"]).exited(2);
}

#[test]
fn a_parallel_run_has_the_same_answers() {
    let [one, two] = ["@stack-3", "@stack-3-parallel"].map(|file| answer(&["outcomes", file]));
    let counts = |answer: &Value| each(&answer["outcomes"], "executions");
    assert_eq!(counts(&one), counts(&two));
    let common = one["executions"].as_u64().unwrap();
    let files = ["@stack-3", "@stack-3-parallel"];
    assert_eq!(compared(&files), (0, [common, 0, 0]));
}

#[test]
fn a_text_log_is_answered_with_a_warning() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("sb.log");
    cli(&[&"convert", &recorded("sb"), &"-o", &log]).succeeded();
    let warned = |words: &[&str]| {
        let ran = ask(&[words, &["--json"]].concat()).succeeded();
        ran.said("a text log").json()
    };
    let log = text(&log);
    assert_eq!(warned(&["outcomes", log])["count"], 4);
    assert_eq!(warned(&["find", log, "x from init"])["count"], 2);
    assert_eq!(warned(&["diff", log, "@sb-edited"])["common"], 4);
    let profile = warned(&["profile", log]);
    assert_eq!(profile["lines"], json!([]));
    assert_eq!(each(&profile["variables"], "executions"), json!([2, 2]));
    assert_eq!(profile["total"]["wasted"], Value::Null);
    ask(&["find", log, "line 10"]).said("no source lines");
}

/// Two executions that each write their number to `variable`, below the root.
fn save_two_writes(path: &Path, variable: &str, kind: StepKind, run: &Run) {
    let mut builder = trace::TreeBuilder::default();
    for number in 1..=2 {
        let (pos, name) = (Pos::new(1, 1), builder.tables.intern_name(variable));
        let write = builder.tables.intern_event(Event {
            location: name,
            value: trace::Value::number(number),
            link: Link::Init,
            source: trace::Source {
                file: name,
                line: 1,
                function: name,
            },
            ..Event::new(pos, Kind::Write)
        });
        let delta = builder.tables.intern_delta(&Delta {
            changes: vec![Change::Put(write)],
            ..Delta::new(kind, pos)
        });
        let step = builder.push(StepId::ROOT, delta).unwrap();
        builder.set_leaf(step, End::Complete);
    }
    let trace = trace::Trace::new(builder.finish().unwrap(), run.clone());
    trace::file::save(&trace, std::fs::File::create(path).unwrap()).unwrap();
}

#[test]
fn a_flat_list_and_a_sample_say_what_they_are() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.gtrace");
    let (mut run, file) = (Run::from_origin(Origin::Printed), text(&path));
    save_two_writes(&path, "x", StepKind::Whole, &run);
    let profile = ask(&["profile", "--json", file]).succeeded();
    assert_eq!(profile.said("has no tree").json()["lines"], json!([]));
    assert_eq!(answer(&["outcomes", file])["count"], 2);
    assert_eq!(
        answer(&["find", file, "final x = 2"])["matches"],
        json!([2])
    );
    assert_eq!(compared(&[file, file]), (0, [2, 0, 0]));
    run.sample = true;
    save_two_writes(&path, "x", StepKind::Whole, &run);
    ask(&["outcomes", file]).said("one random execution");
}

#[test]
fn names_stay_text() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("run.gtrace");
    let (name, file) = ("a\"<%\\\u{1b}[31m\nb", text(&path));
    let run = Run::from_origin(Origin::Recorded);
    save_two_writes(&path, name, StepKind::ForwardWrite, &run);
    for words in [
        &["profile", file][..],
        &["outcomes", file],
        &["diff", file, "@sb"],
        &["find", file, "unknown"],
        &["outcomes", file, "--var=unknown"],
    ] {
        let ran = ask(words);
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains(r#"a"<%\\u{1b}[31m\nb"#), "{shown}");
        assert!(!shown.contains('\u{1b}'), "{shown}");
    }
    let quoted = format!(
        "\"{}\" = 1",
        name.replace('\\', "\\\\").replace('"', "\\\"")
    );
    assert_eq!(answer(&["find", file, &quoted])["matches"], json!([1]));
    assert_eq!(answer(&["profile", file])["variables"][0]["variable"], name);
}

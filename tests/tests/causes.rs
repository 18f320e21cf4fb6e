//! `explain` on programs whose causes are known, and on which simpler rules go wrong.

use genmc_trace_tests::{cli, load, relay, repository};
use serde_json::{Value, json};
use std::path::Path;

fn answer(file: &Path) -> Value {
    cli(&[&"explain", &"--json", &file]).succeeded().json()
}

fn fixture(name: &str) -> std::path::PathBuf {
    let extension = if name.contains('.') { "" } else { ".gtrace" };
    repository().join(format!("tests/fixtures/{name}{extension}"))
}

fn findings(name: &str) -> Vec<Value> {
    answer(&fixture(name))["findings"]
        .as_array()
        .unwrap()
        .clone()
}

fn litmus_findings(name: &str) -> Value {
    let (folder, test) = (
        tempfile::tempdir().unwrap(),
        format!("tests/programs/causes/{name}.litmus"),
    );
    let trace = folder.path().join("test.gtrace");
    cli(&[&"run", &test, &"-o", &trace]);
    answer(&trace)["findings"].take()
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Each fix, such as `7 fence_after seq_cst`, with its changes in the order of their lines.
fn fixes(finding: &Value) -> Vec<String> {
    let change = |change: &Value| {
        format!("{} {} {}", change["line"], change["kind"], change["to"]).replace('"', "")
    };
    let fix = |fix: &Value| {
        let mut changes: Vec<_> = each(&fix["changes"]).collect();
        changes.sort_by_key(|change| change["line"].as_u64());
        Vec::from_iter(changes.into_iter().map(change)).join(", ")
    };
    each(&finding["fixes"]).map(fix).collect()
}

fn lines(finding: &Value, role: &str) -> Vec<u64> {
    let marks = each(&finding["marks"]).filter(|mark| mark["role"] == role);
    marks.map(|mark| mark["line"].as_u64().unwrap()).collect()
}

fn says(finding: &Value, words: &str) -> bool {
    let mut texts = each(&finding["notes"])
        .chain(each(&finding["help"]))
        .chain([&finding["message"]]);
    texts.any(|text| text.as_str().unwrap().contains(words))
}

fn kinds(findings: &[Value]) -> Vec<&str> {
    findings
        .iter()
        .map(|finding| finding["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn one_fence_cures_a_hazard_pointer() {
    let error = &findings("causes/hazard")[0];
    assert_eq!(
        fixes(error),
        ["7 fence_after seq_cst", "7 order seq_cst, 11 order seq_cst"]
    );
    let relations: Vec<_> = each(&error["cycle"]).map(|edge| &edge["kind"]).collect();
    assert_eq!(relations, ["fr", "po", "fr", "po"]);
    assert_eq!(error["fixes"][0]["changes"][0]["from"], Value::Null);
}

#[test]
fn a_change_is_at_the_site_and_has_its_stack() {
    let error = &findings("stacks/wrapper")[0];
    assert_eq!(fixes(error), ["7 order release"]);
    let change = &error["fixes"][0]["changes"][0];
    let frames: Vec<_> = each(&change["stack"])
        .map(|frame| &frame["function"])
        .collect();
    assert_eq!(frames, ["store_rlx", "prod"]);
    assert_eq!(
        (&change["column"], &change["from"]),
        (&json!(5), &json!("relaxed"))
    );
    assert!(change["file"].as_str().unwrap().ends_with("wrapper.c"));
    let mark = each(&error["marks"])
        .find(|mark| mark["role"] == "needs_release")
        .unwrap();
    assert_eq!(
        (&mark["line"], &mark["stack"]),
        (&change["line"], &change["stack"])
    );
    let text = cli(&[&"explain", &fixture("stacks/wrapper")]).stdout;
    assert!(text.contains("store_rlx <- prod at wrapper.c:7"), "{text}");
}

#[test]
fn the_planted_bug_of_a_library_is_the_first_fix() {
    let cases = [
        ("ticket-acquire", "word_await_rlx"),
        ("ticket-release", "word_write_rlx"),
        ("mcs-handover", "word_write_rlx(&behind"),
        ("mcs-link", "link_write_rlx(&ahead"),
        ("stack-publish", "link_cas_rlx(&stack->top, top, node)"),
        ("queue-fence", "word_write_rlx(&queue->tail"),
        ("queue-reuse", "word_write_rlx(&queue->head"),
    ];
    for (name, call) in cases {
        let name = format!("stacks/{name}");
        let (run, best) = (
            load(&fixture(&name)).run,
            findings(&name)[0]["fixes"][0]["changes"].take(),
        );
        let source = run.source_text(best[0]["file"].as_str().unwrap()).unwrap();
        let line = source
            .lines()
            .nth(best[0]["line"].as_u64().unwrap() as usize - 1)
            .unwrap();
        assert!(line.contains(call) && best[1].is_null(), "{name}: {best}");
    }
}

#[test]
fn petersons_entry_needs_seq_cst() {
    let fixes = fixes(&findings("causes/peterson")[0]);
    assert!(fixes.contains(&"21 order seq_cst, 22 order seq_cst, 23 order seq_cst".into()));
    assert!(
        fixes
            .iter()
            .all(|fix| !fix.contains("release") && !fix.contains("acquire"))
    );
}

#[test]
fn a_count_is_true_of_the_thread_that_it_names() {
    let file = fixture("causes/peterson-sc");
    let answer = answer(&file);
    let blocked: Vec<_> = each(&answer["blocked"])
        .map(|group| &group["message"])
        .collect();
    assert_eq!(
        blocked,
        [
            "thread 2 spins on `wants[0]` and `yields`, in 2 of 4 blocked executions",
            "thread 1 spins on `wants[1]` and `yields`, in 2 of 4 blocked executions"
        ]
    );
    let short = cli(&[&"explain", &file]).stdout;
    assert_eq!(short.matches("spins on").count(), 1, "{short}");
    assert_eq!(
        cli(&[&"explain", &file, &"--blocked"])
            .stdout
            .matches("blocked[step")
            .count(),
        2
    );
}

#[test]
fn the_model_decides_what_helps() {
    // GenMC explored the first under RA, but only because it had no seq_cst access yet.
    assert_eq!(
        load(&fixture("causes/store-buffering")).run.header.model,
        "RA"
    );
    for name in ["causes/store-buffering", "causes/store-buffering-tso"] {
        assert_eq!(fixes(&findings(name)[0])[0], "12 fence_after seq_cst");
    }
    let error = &findings("causes/store-buffering-ra")[0];
    assert!(fixes(error).is_empty() && says(error, "RA allows it whatever the orders"));
    assert!(!says(error, "logic"));
}

#[test]
fn a_hang_is_found_with_its_interleaving() {
    let found = findings("causes/hang");
    assert_eq!(kinds(&found), ["deadlock"]);
    assert!(
        says(&found[0], "thread 1 spins on `go` for ever")
            && says(&found[0], "the logic is at fault")
    );
    assert!(fixes(&found[0]).is_empty());
    let threads: Vec<_> = each(&found[0]["interleaving"])
        .map(|mark| &mark["event"][0])
        .collect();
    assert_eq!(threads, [1, 2, 2, 1, 1]);
}

#[test]
fn a_hang_names_every_read_of_its_loop() {
    let hang = &findings("causes/load-then-cas-stuck")[0];
    assert_eq!(
        (lines(hang, "last_read"), lines(hang, "waits")[0]),
        (vec![15], 16)
    );
    // One stale read in the round is enough to go on.
    let answer = answer(&fixture("causes/load-then-cas"));
    assert!(each(&answer["findings"]).all(|finding| finding["kind"] == "warning"));
    let blocked = &answer["blocked"][0];
    assert!(says(blocked, "read (1, 3) of `state` is stale"));
    assert!(says(
        blocked,
        "no other thread overwrites what thread 1's CAS (1, 5)"
    ));
    assert!(findings("causes/rwlock-cas-retry").is_empty());
}

#[test]
fn a_spurious_failure_is_no_hang() {
    assert!(findings("causes/weak-cas-loop").is_empty());
    for (name, words) in [
        ("-liveness", "the CAS (2, 3) failed spuriously"),
        (".txt", "may be a weak one that failed spuriously"),
    ] {
        let error = &findings(&format!("causes/weak-cas-loop{name}"))[0];
        assert!(says(error, words) && !says(error, "logic"), "{error}");
    }
    // Of its three blocked executions, two have a spurious failure.
    let hang = &findings("causes/weak-cas-loop-stuck")[0];
    assert!(says(hang, "for ever") && hang["executions"] == 1, "{hang}");
}

#[test]
fn leaving_an_inner_loop_is_no_hang() {
    assert!(findings("causes/nested-loops").is_empty());
    let hang = &findings("causes/nested-loops-stuck")[0];
    assert!(says(hang, "thread 2 spins on `lock` for ever"), "{hang}");
}

#[test]
fn a_pruned_execution_is_no_hang() {
    assert_eq!(kinds(&findings("causes/false-assume")), ["vacuous"]);
    let error = &findings("causes/false-assume-liveness")[0];
    assert!(says(error, "may come from pruning") && !says(error, "logic"));
    assert_eq!(lines(error, "assumption"), [19]);
}

#[test]
fn a_failed_cas_is_judged_by_its_order_for_failure() {
    let false_alarm = &findings("causes/failed-cas-correct")[0];
    assert!(says(false_alarm, "false alarm: GenMC v0.13.0") && fixes(false_alarm).is_empty());
    for (name, words) in [
        ("reported", "would only hide the bug"),
        ("hidden", "that GenMC misses"),
    ] {
        let found = findings(&format!("causes/failed-cas-{name}"));
        let race = found.iter().find(|finding| says(finding, words)).unwrap();
        assert_eq!(fixes(race), ["20 failure_order acquire"]);
    }
    assert_eq!(
        fixes(&litmus_findings("lazy-init-failed-cas")[0]),
        ["11 failure_order acquire"]
    );
}

#[test]
fn a_plain_flag_has_to_be_atomic() {
    let found = litmus_findings("plain-flag");
    let [data, flag] =
        ["(`x`)", "(`y`)"].map(|name| each(&found).find(|race| says(race, name)).unwrap());
    assert!(says(data, "litmus:6 has to be atomic") && says(data, "litmus:10 has to be atomic"));
    assert_eq!(data["help"].as_array().unwrap().len(), 2);
    assert!(says(flag, "make all its accesses atomic") && !says(flag, "no chain"));
    assert!(fixes(data).is_empty() && fixes(flag).is_empty());
}

#[test]
fn a_run_that_proves_little_says_why() {
    let cases = [
        ("aborted", "status 17"),
        ("crash", "SIGFPE"),
        ("all-blocked.txt", "no execution is complete"),
    ];
    for (name, words) in cases {
        let name = format!("causes/{name}");
        let found = findings(&name);
        assert!(
            kinds(&found) == ["vacuous"] && says(&found[0], words),
            "{found:?}"
        );
        assert!(
            !cli(&[&"explain", &fixture(&name)])
                .stdout
                .contains("No findings")
        );
    }
}

#[test]
fn a_text_without_names_gets_no_verdict() {
    let error = &findings("causes/early-publish.txt")[0];
    assert!(says(error, "the text does not show"));
    assert!(
        !says(error, "nothing has written") && !says(error, "logic") && fixes(error).is_empty()
    );
}

#[test]
fn a_graph_that_the_model_forbids_is_not_explained() {
    let mut trace = load(&fixture("causes/hazard"));
    let file = tempfile::NamedTempFile::new().unwrap();
    for (model, words) in [
        ("SC", "GenMC itself may be at fault"),
        ("LKMM", "is not known here"),
    ] {
        trace.run.header.model = model.into();
        trace::file::save(&trace, file.reopen().unwrap()).unwrap();
        let error = &answer(file.path())["findings"][0];
        assert!(says(error, words) && fixes(error).is_empty(), "{error}");
    }
}

#[test]
fn a_search_that_reaches_its_limit_says_so() {
    let has_hit_limit = |threads| {
        let error = analysis::findings::explain(&relay(400, threads, true, threads - 1)).remove(0);
        assert!(
            !error
                .notes
                .iter()
                .any(|note| note.contains("no memory ordering"))
        );
        error
            .notes
            .iter()
            .any(|note| note.contains("reached its limit"))
    };
    assert!(has_hit_limit(20));
}

#[test]
fn two_calls_on_one_line_are_underlined_apart() {
    let text = cli(&[&"explain", &fixture("stacks/stack-publish")]).stdout;
    let mut lines = text
        .lines()
        .skip_while(|line| !line.contains("link_read_rlx(&top->next)"));
    let (source, underline) = (lines.next().unwrap(), lines.next().unwrap());
    let span = underline.find('^').unwrap()..=underline.rfind('^').unwrap();
    assert_eq!(&source[span], "link_read_rlx(&top->next)");
}

#[test]
fn a_loop_that_has_just_seen_a_new_value_is_not_stuck() {
    let answer = answer(&fixture("causes/carried-value"));
    let spins = |list: &str| -> Vec<_> {
        each(&answer[list])
            .filter(|finding| says(finding, "spins on"))
            .collect()
    };
    let messages = |list| {
        Vec::from_iter(
            spins(list)
                .iter()
                .map(|finding| finding["message"].to_string()),
        )
        .concat()
    };
    // Each of the others is blocked after reading the latest value, in some execution.
    assert!(messages("blocked").contains("`counter`") && messages("blocked").contains("`flag`"));
    assert!(spins("findings").is_empty(), "{answer}");
}

#[test]
fn a_fence_stands_by_the_atomic_access_and_not_amid_racing_data() {
    let error = &findings("causes/seqlock")[0];
    assert_eq!(fixes(error), ["26 fence_before acquire"]);
    assert!(says(error, "C11 needs those to be atomic"));
}

#[test]
fn a_fence_goes_beside_a_racing_flag_if_nothing_else_helps() {
    let error = &findings("causes/plain-message")[0];
    assert_eq!(
        fixes(error),
        ["13 fence_before release, 19 fence_after acquire"]
    );
}

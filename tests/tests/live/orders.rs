//! `fix` and `relax` on C and C++, checked by GenMC on edited sources.

use crate::genmc::command;
use genmc_trace_tests::{Ran, cli_command, load, repository, run};
use regex::{Captures, Regex};
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

/// A copy of a folder of the repository, in which commands run.
struct Copy(TempDir);

impl Copy {
    fn of(folder: &str) -> Self {
        let copy = tempfile::tempdir().unwrap();
        for file in repository().join(folder).read_dir().unwrap().flatten() {
            fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
        }
        Self(copy)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn cli(&self, arguments: &str) -> Ran {
        run(cli_command()
            .current_dir(&self.0)
            .args(arguments.split_whitespace()))
    }

    #[track_caller]
    fn verified(&self, arguments: &str) -> Value {
        let ran = self.cli(&arguments.replacen(' ', " --json ", 1));
        assert_eq!(
            (ran.status, &ran.json()["verified"]),
            (0, &json!(true)),
            "{ran:?}"
        );
        ran.json()
    }

    /// By GenMC alone, which then finds hangs itself.
    fn passes(&self, program: &str, cflags: &str) -> bool {
        let flags = "-disable-estimation -disable-mm-detector -check-liveness";
        let ran = run(&mut command(
            "GENMC",
            None,
            flags,
            cflags,
            self.0.path().join(program),
        ));
        assert!([0, 42].contains(&ran.status), "{ran:?}");
        ran.status == 0
    }
}

/// Each change as its line and new order.
fn changes(result: &Value) -> Vec<String> {
    let changes = result["changes"].as_array().unwrap().iter();
    changes
        .map(|change| {
            format!(
                "{} {}",
                change["line"],
                change["to"].as_str().unwrap_or("none")
            )
        })
        .collect()
}

/// Wrappers that take their orders as arguments, so that the source can spell every order.
const WITH_ORDERS: &str = r#"#include "atomics.h"
#define DEFINE_WITH(name, type) \
static inline type name##_read_with(memory_order o, name##_t *a) { return name##_load(a, o); } \
static inline void name##_write_with(memory_order o, name##_t *a, type v) { name##_store(a, v, o); } \
static inline type name##_swap_with(memory_order o, name##_t *a, type v) { return atomic_exchange_explicit(&a->raw, v, o); } \
static inline bool name##_cas_with(memory_order o, memory_order f, name##_t *a, type e, type v) \
{ return atomic_compare_exchange_strong_explicit(&a->raw, &e, v, o, f); }
DEFINE_WITH(word, unsigned)
DEFINE_WITH(link, void *)
static inline unsigned word_increment_with(memory_order o, word_t *a) { return atomic_fetch_add_explicit(&a->raw, 1, o); }
static inline void word_await_with(memory_order o, word_t *a, unsigned v) { while (word_load(a, o) != v); }
static inline void *link_await_other_with(memory_order o, link_t *a, void *v) { void *s; while ((s = link_load(a, o)) == v); return s; }
"#;

/// The header with every operation seq_cst, and without the lines of its planted bugs.
fn all_seq_cst(header: &str) -> String {
    let replace = |pattern, text: &str, with: &dyn Fn(&Captures) -> String| {
        Regex::new(pattern)
            .unwrap()
            .replace_all(text, with)
            .into_owned()
    };
    let text = replace(
        r"(?s)#ifdef BUG_\w+\n[^#]*#else\n([^#]*)#endif\n",
        header,
        &|found| found[1].into(),
    );
    let text = replace(r"fence_(acq|rel)\(\)", &text, &|_| {
        "atomic_thread_fence(memory_order_seq_cst)".into()
    });
    let text = replace(
        r"\b((?:word|link)_[a-z_]+?)(?:_rlx|_acq|_rel)?\(",
        &text,
        &|found| {
            let orders = if found[1].ends_with("cas") { 2 } else { 1 };
            format!(
                "{}_with({}",
                &found[1],
                "memory_order_seq_cst, ".repeat(orders)
            )
        },
    );
    text.replace("\"atomics.h\"", "\"with_orders.h\"")
}

/// The text with each call in turn one step weaker.
fn weakenings(text: &str) -> Vec<String> {
    let call = Regex::new(r"(\w+)\(memory_order_(\w+)(, memory_order_\w+)?").unwrap();
    let mut all = Vec::new();
    for found in call.captures_iter(text) {
        let weaker: &[_] = match &found[2] {
            "seq_cst" if found[1].contains("read") || found[1].contains("await") => &["acquire"],
            "seq_cst" if found[1].contains("write") => &["release"],
            "seq_cst" => &["acq_rel"],
            "acq_rel" => &["acquire", "release"],
            "relaxed" => &[],
            _ => &["relaxed"],
        };
        for order in weaker {
            let failure = found.get(3).map_or("", |_| ", memory_order_relaxed");
            all.push(text.into());
            String::replace_range(
                all.last_mut().unwrap(),
                found.get(0).unwrap().range(),
                &format!("{}(memory_order_{order}{failure}", &found[1]),
            );
        }
    }
    all
}

pub fn relax_finds_minimal_orders_for_the_example_library() {
    for (header, client, cflags) in [
        ("ticket_lock.h", "ticket_client.c", "-DN=3"),
        ("mcs_lock.h", "mcs_client.c", "-DN=3"),
        ("stack.h", "stack_client.c", ""),
        ("queue.h", "queue_client.c", ""),
    ] {
        let copy = Copy::of("examples/sync");
        copy.write("with_orders.h", WITH_ORDERS);
        copy.write(header, &all_seq_cst(&copy.read(header)));
        let result = copy.verified(&format!("relax {client} {cflags} --write"));
        let (relaxed, changed) = (copy.read(header), result["changes"].as_array().unwrap());
        assert!(
            changed.iter().all(|change| change["in_diff"] == true),
            "{result:#}"
        );
        assert!(
            !relaxed.contains("seq_cst") && copy.passes(client, cflags),
            "{relaxed}"
        );
        let weakenings = weakenings(&relaxed);
        println!(
            "{header}: {} runs; each of {} weakenings must fail",
            result["runs"],
            weakenings.len()
        );
        assert!(weakenings.len() >= 2);
        for weaker in weakenings {
            copy.write(header, &weaker);
            assert!(!copy.passes(client, cflags), "this passes too:\n{weaker}");
        }
    }
}

pub fn fix_mends_three_bugs_at_once() {
    let copy = Copy::of("tests/programs/orders");
    let result = copy.verified("fix three-bugs.c --write");
    assert!(copy.passes("three-bugs.c", ""), "{result:#}");
    let copy = Copy::of("examples/sync");
    for (client, bugs) in [
        ("queue_client.c", "-DBUG_FENCE -DBUG_REUSE"),
        ("mcs_client.c", "-DBUG_HANDOVER -DBUG_LINK"),
    ] {
        assert!(!copy.passes(client, bugs));
        let result = copy.verified(&format!("fix {client} {bugs} --write"));
        assert!(
            result["written"] == true && copy.passes(client, bugs),
            "{result:#}"
        );
    }
    let logic = copy
        .cli("fix stack_client.c -DBUG_FREE --json")
        .exited(1)
        .json();
    assert!(
        logic["problem"]["message"]
            .as_str()
            .unwrap()
            .starts_with("no memory order")
    );
}

pub fn a_fence_can_go_beside_a_plain_access() {
    let copy = Copy::of("tests/programs/orders");
    let flags = "-- -disable-race-detection";
    let result = copy.verified(&format!("fix plain-flag.c --write {flags}"));
    let operations = [0, 1].map(|change| result["changes"][change]["operation"].as_str().unwrap());
    assert_eq!(operations, ["plain store", "plain load"]);
    copy.cli(&format!("run plain-flag.c {flags}")).succeeded();
}

pub fn fix_changes_one_call_of_a_wrapper() {
    for options in [
        "",
        "-DINLINED",
        "-DINDIRECT",
        "-- -disable-function-inliner",
    ] {
        let copy = Copy::of("tests/programs/orders");
        let result = copy.verified(&format!("fix wrapped.c {options}"));
        assert_eq!(
            (changes(&result), &result["runs"]),
            (vec!["27 release".into()], &json!(2))
        );
        let diff = result["diff"].as_str().unwrap();
        assert_eq!(
            diff.contains("+\tpublish(&ready, 1);"),
            !options.starts_with("-D"),
            "{diff}"
        );
    }
}

pub fn cpp_atomics_are_fixed_and_relaxed() {
    let copy = Copy::of("tests/programs/orders");
    let result = copy.verified("relax lock.cpp --write");
    let on_failure = if crate::genmc::is_v0_20() {
        "10 relaxed"
    } else {
        "10 acquire"
    };
    assert_eq!(changes(&result), ["10 acquire", on_failure, "14 release"]);
    let relaxed = copy.read("lock.cpp");
    copy.write(
        "lock.cpp",
        &relaxed
            .replace("order_acquire", "order_relaxed")
            .replace("order_release", "order_relaxed"),
    );
    copy.verified("fix lock.cpp --write");
    assert_eq!(copy.read("lock.cpp"), relaxed);
}

pub fn all_clients_of_a_library_must_pass() {
    let copy = Copy::of("examples/sync");
    copy.write(
        "idle.c",
        &copy.read("ticket_client.c").replace("count++;", ""),
    );
    assert_eq!(changes(&copy.verified("relax idle.c")).len(), 2);
    let both = copy.verified("relax idle.c ticket_client.c --jobs 2");
    assert_eq!(
        (changes(&both).len(), &both["clients"]),
        (0, &json!(["idle.c", "ticket_client.c"]))
    );
}

pub fn a_weakening_that_hangs_or_never_ends_is_no_pass() {
    let copy = Copy::of("tests/programs/orders");
    for (options, words, fails) in [
        ("-DSPINS", "for ever", true),
        ("--timeout 3 --jobs 2", "timed out", false),
    ] {
        let result = copy.verified(&format!("relax endless.c {options}"));
        assert_eq!(changes(&result), ["11 release", "19 acquire"]);
        let reason = &result["changes"][0]["reasons"][0];
        assert!(
            reason["message"].as_str().unwrap().contains(words) && reason["fails"] == fails,
            "{reason}"
        );
    }
}

pub fn a_fix_can_be_tried_alone() {
    let output = crate::genmc::scratch_file();
    let job = runner::Job {
        program: repository().join("tests/programs/orders/wrapped.c"),
        output: output.to_path_buf(),
        ..Default::default()
    };
    let (build, stop) = (runner::Build::default(), runner::Stop::default());
    assert_eq!(runner::run(&job, &stop, &mut drop).unwrap().status, 42);
    let trace = load(&output);
    let finding = &analysis::findings::explain(&trace)[0];
    for fix in 0..finding.fixes.len().max(1) {
        let outcome = orders::try_fix(&job, &build, &trace, finding, fix, &stop, &mut drop);
        assert_eq!(
            (outcome.unwrap().status, load(&output).tree.total().complete),
            (0, 2)
        );
    }
}

//! The reader of GenMC's output, on texts in the spelling of v0.20.0 and on broken ones.

use genmc_trace_model::{Cursor, End, Error, Input, StepId, Trace, check};

fn read(text: &str) -> Result<Trace, Error> {
    Trace::read(Input::from_reader(text.as_bytes()))
}

fn sound(text: &str) -> Trace {
    let trace = read(text).unwrap();
    assert_eq!(check(&trace, 5), []);
    trace
}

/// The step's labels, less those of thread starts.
fn labels(trace: &Trace, step: u32) -> Vec<String> {
    let (mut cursor, tables) = (Cursor::default(), trace.tree.tables());
    let ids = cursor.seek(&trace.tree, StepId(step)).ids();
    ids.filter(|&id| tables.event(id).pos.index > 0)
        .map(|id| tables.label(id).into())
        .collect()
}

fn warns(trace: &Trace, words: &str) -> bool {
    let mut warnings = trace.warnings.iter();
    warnings.any(|warning| warning.to_string().contains(words))
}

/// A graph of main alone.
fn graph(labels: &[&str]) -> String {
    let line = |(index, label)| format!("\t(0, {index}): {label}\n");
    let lines: String = (1..).zip(labels).map(line).collect();
    format!("<-1, 0> main:\n{lines}")
}

const BANNER: &str = "GenMC v0.20.0 (LLVM 20.1.2)\n";

#[test]
fn a_newer_release_fuses_messages_and_ends_an_error_as_moot() {
    let complete = graph(&["Wrlx (, 1)", "THREAD_END"]);
    let warned = graph(&["Wrlx (x, 1) my (own) file.c:4"]);
    let failing = graph(&[
        "Wrlx (x, 2) a.c:6",
        "OUTPUT: two\nlines a.c:7",
        "ERROR a.c:8",
    ]);
    let trace = sound(&format!(
        "{BANNER}{complete}\n\
         Warning: Unordered writes!\nEvent (0, 1) in graph:\n{warned}\nFaulty design.\
         Error: Safety violation!\nEvent (0, 3) in graph:\n{failing}\nAssertion violation: x\n\
         *** Verification unsuccesful.\nNumber of complete executions explored: 1\n"
    ));
    let reports = trace.tree.reports().iter();
    let reports: Vec<_> = reports.map(|(step, at)| (step.0, &*at.message)).collect();
    assert_eq!(
        reports,
        [(2, "Faulty design."), (3, "Assertion violation: x")]
    );
    assert_eq!(
        (trace.tree.total().complete, trace.tree.end(StepId(3))),
        (1, None)
    );
    assert_eq!(labels(&trace, 3), ["Wrlx (x, 2)", "OUTPUT: two", "ERROR"]);
    assert!(trace.tree.tables().find_name("my (own) file.c").is_some());
    assert!(trace.run.is_finished() && !warns(&trace, "total of"));
    assert_eq!(trace.run.header.version, "0.20.0");
}

#[test]
fn unknown_labels_are_kept() {
    let known = [
        "METHOD_END (\"pop\", 3)",
        "OUTPUT: at 12:30",
        "Fmb",
        "HP_PROTECT",
        "XRacq (x, 0) [INIT]",
        "BLOCK[Fai-zne]",
    ];
    let trace = sound(&graph(&known));
    assert_eq!(labels(&trace, 1), known);
    assert_eq!(trace.tree.end(StepId(1)), Some(End::Blocked));
}

#[test]
fn locations_without_names_or_with_one_name_stay_apart() {
    let accesses = graph(&[
        "Wna (, 1)",
        "Wna (, 2)",
        "Rna (???, 1) [(0, 1)]",
        "Wna (, 3)",
        "Wna (t, 4)",
        "Wna (t, 5)",
        "Rna (t, 5) [(0, 6)]",
        "URrlx (, 0) [INIT]",
        "UWrlx (, 1)",
        "Wrlx (, 2)",
        "THREAD_END",
    ]);
    let trace = sound(&format!(
        "{accesses}Coherence:\n\
         : [ (0, 2): Wna (H#(0, 8), 2) (0, 4): Wna (H#(0, 8), 3) ]\n\
         : [ (0, 9): UWrlx (G#(0, 4), 1) (0, 10): Wrlx (G#(0, 4), 2) ]\n\n"
    ));
    let expected = [
        "Wna (unnamed@0:1, 1)",
        "Wna (unnamed@0:2, 2)",
        "Rna (unnamed@0:1, 1) [(0, 1)]",
        "Wna (unnamed@0:2, 3)",
        "Wna (t, 4)",
        "Wna (t@0:6, 5)",
        "Rna (t@0:6, 5) [(0, 6)]",
        "URrlx (G#(0, 4), 0) [INIT]",
        "UWrlx (G#(0, 4), 1)",
        "Wrlx (G#(0, 4), 2)",
        "THREAD_END",
    ];
    assert_eq!(labels(&trace, 1), expected);
}

#[test]
fn the_two_sides_of_a_race_share_their_location() {
    let racy = graph(&["Wna (, 1) L.3", "Wna (, 2) L.4"]);
    let trace = sound(&format!(
        "Error: Non-atomic race!\nEvent (0, 2) conflicts with event (0, 1) in graph:\n{racy}"
    ));
    assert_eq!(
        labels(&trace, 1),
        ["Wna (unnamed@0:1, 1)", "Wna (unnamed@0:1, 2)"]
    );
}

#[test]
fn a_programs_own_error_line_is_no_report() {
    let complete = graph(&["THREAD_END"]);
    let trace = sound(&format!(
        "{BANNER}Error: out of cheese!\n{complete}\n{complete}\n"
    ));
    assert_eq!(
        (trace.tree.total().complete, trace.tree.reports().len()),
        (2, 0)
    );
    assert!(!trace.run.is_finished());
}

#[test]
fn totals_that_disagree_and_random_runs_are_pointed_out() {
    let trace = sound(&format!(
        "{}\n*** Random exploration complete.\n\
         Number of complete executions explored: 7\nNumber of blocked executions seen: 2\n",
        graph(&["THREAD_END"])
    ));
    assert!(warns(
        &trace,
        "complete executions is 7, but the text has 1"
    ));
    assert!(warns(&trace, "-print-blocked-execs") && trace.run.sample);
}

#[test]
fn bad_texts_are_refused_with_their_cause() {
    let complete = graph(&["THREAD_END"]);
    let dangling = graph(&["Rna (x, 1) [(1, 1)]", "THREAD_END"]);
    for (text, cause) in [
        (
            format!("{BANNER}{complete}\n{BANNER}"),
            "line 5: a second run",
        ),
        (
            format!("{BANNER}*** Verification complete.\n"),
            "-print-exec-graphs",
        ),
        (
            format!("{dangling}\n{complete}\n"),
            "line 1: a part of this graph",
        ),
        (
            graph(&["Wna (x)", "THREAD_END"]),
            "line 2: expected `(location, value)`",
        ),
        (graph(&["FREE(0, 1): FREE", "THREAD_END"]), "-nthreads"),
        (
            format!("{complete}<0, 2> f:\n{complete}"),
            "expected thread 1",
        ),
        (
            "<-1, 0> main:\n(0, 4000000000): FREE\nend\n".into(),
            "limit",
        ),
        (
            "****\nINTERNAL FAILURE: Internal check failed: x\n".into(),
            "stopped before it printed a graph, at `INTERNAL",
        ),
        ("hello\n".into(), "neither"),
    ] {
        let error = read(&text).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_read_has_its_writes_value_whichever_sign_was_printed() {
    let trace = sound(&graph(&[
        "Wsc (p, -8)",
        "Rsc (p, 0xfffffffffffffff8) [(0, 1)]",
        "THREAD_END",
    ]));
    assert_eq!(labels(&trace, 1)[1], "Rsc (p, -8) [(0, 1)]");
}

#[test]
fn a_warning_that_halts_the_run_is_an_error() {
    let halted = graph(&["Rrlx (x, 0) [BOTTOM]"]);
    let trace = sound(&format!(
        "{halted}\nWarning: Unordered writes!\nEvent (0, 1) in graph:\n{halted}\n\
         This warning is treated as an error due to symmetry reduction (SR).\n"
    ));
    assert_eq!(
        (trace.tree.step_count(), trace.tree.failing_steps()),
        (2, &[StepId(1)][..])
    );
}

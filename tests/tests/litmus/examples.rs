//! Tests whose answers are known.

use crate::{example, explore, verdict};
use genmc_trace_tests::{cli, edges, load, repository};
use runner::Model;
use trace::{Cursor, Pos};

/// Whether SC, TSO, RA and RC11 allow an execution that satisfies the proposition.
fn allowed(text: &str) -> [bool; 4] {
    Model::ALL.map(|model| explore(text, model).trace.tree.total().witnesses > 0)
}

#[test]
fn the_classic_tests_have_their_textbook_answers() {
    let answers = [
        ("MP", [false; 4]),
        ("SB", [false, true, true, true]),
        ("LB", [false; 4]),
        ("2+2W", [false, false, true, false]),
        ("IRIW", [false, false, true, true]),
        ("WRC", [false; 4]),
        ("CoRR", [false; 4]),
        ("Counter", [true; 4]),
        ("Race", [false, false, true, true]),
    ];
    assert_eq!(answers.len(), runner::EXAMPLES.len());
    for (name, expected) in answers {
        assert_eq!(allowed(example(name)), expected, "{name}");
    }
    let relaxed = example("MP").replace("_acquire", "_relaxed");
    assert_eq!(allowed(&relaxed), [false, false, true, true]);
    let sequential = example("IRIW").replace("_acquire", "_seq_cst");
    let sequential = sequential.replace("_release", "_seq_cst");
    assert_eq!(allowed(&sequential), [false, false, true, false]);
    let fenced = example("SB").replace(
        "int r0",
        "atomic_thread_fence(memory_order_seq_cst); int r0",
    );
    assert_eq!(allowed(&fenced), [false, false, true, false]);
}

#[test]
fn an_rmw_continues_a_release_sequence_and_a_store_does_not() {
    let with = |second: &str| {
        format!(
            "C rs {{}}
            P0(int *d, atomic_int *x) {{
              *d = 1; atomic_store_explicit(x, 1, memory_order_release);
              {second}_explicit(x, 2, memory_order_relaxed); }}
            P1(int *d, atomic_int *x) {{
              if (atomic_load_explicit(x, memory_order_acquire) == 2) r = *d; }}"
        )
    };
    let continued = explore(&with("atomic_exchange"), Model::Rc11);
    assert!(continued.verdict.unwrap().contains("\nOk\n"));
    assert_eq!(continued.notes, [""; 0]);
    let broken = explore(&with("atomic_store"), Model::Rc11);
    assert!(broken.verdict.unwrap().contains("\nUndef\n"));
    assert!(broken.notes[1].contains("line 4"), "{:?}", broken.notes);
}

#[test]
fn small_tests_give_the_reference_trees() {
    let folder = tempfile::tempdir().unwrap();
    let (trace, text) = (folder.path().join("a.gtrace"), folder.path().join("a.log"));
    for name in ["mp", "two-writers", "lb"] {
        cli(&[&"run", &format!("examples/{name}.litmus"), &"-o", &trace]).succeeded();
        cli(&[&"convert", &trace, &"-o", &text]).succeeded();
        let reference = load(&repository().join(format!("tests/fixtures/{name}.log")));
        assert_eq!(edges(&load(&text).tree), edges(&reference.tree), "{name}");
    }
}

#[test]
fn events_link_to_their_lines() {
    let trace = explore(example("MP"), Model::Tso).trace;
    assert_eq!(trace.run.header.model, "TSO");
    assert_eq!(trace.run.header.condition, r"exists (1:r0=1 /\ 1:r1=0)");
    let (mut cursor, last) = (Cursor::default(), trace.tree.steps().last().unwrap());
    let graph = cursor.seek(&trace.tree, last);
    assert_eq!(
        [1, 2].map(|n| graph.thread_name(n)),
        [Some("P0"), Some("P1")]
    );
    let line = |thread, index| {
        let source = graph.get(Pos::new(thread, index)).unwrap().source;
        let text = trace.run.source_text(graph.tables().name(source.file));
        let text = text.unwrap();
        text.lines()
            .nth(source.line as usize - 1)
            .unwrap()
            .to_owned()
    };
    assert!(line(2, 0).starts_with("P1("));
    assert!(line(1, 2).contains("atomic_store_explicit(y"));
    assert!(line(2, 2).contains("atomic_load_explicit(x"));
}

#[test]
fn a_race_is_reported_once_and_the_exploration_goes_on() {
    let run = explore(example("Race"), Model::Rc11);
    let [(_, report)] = run.trace.tree.reports() else {
        panic!("{:?}", run.trace.tree.reports());
    };
    assert_eq!(report.kind, "Non-atomic race");
    assert_eq!(report.event, Some(Pos::new(2, 2)));
    assert_eq!(report.conflicting, Some(Pos::new(1, 1)));
    assert_eq!(run.trace.tree.total().complete, 3);
    let verdict = run.verdict.unwrap();
    assert!(verdict.contains("\nUndef\nWitnesses\nPositive: 1 Negative: 2\nFlag *undef*\n"));
}

#[test]
fn each_quantifier_has_herds_verdict() {
    let (threads, _) = example("SB").split_once("exists").unwrap();
    let cases = [
        (
            "exists 0:r0=2",
            "Allowed",
            "No",
            "0 Negative: 4",
            "Never 0 4",
        ),
        (
            "~exists 0:r0=2",
            "Forbidden",
            "Ok",
            "4 Negative: 0",
            "Never 0 4",
        ),
        (
            "~exists 0:r0=1",
            "Forbidden",
            "No",
            "2 Negative: 2",
            "Sometimes 2 2",
        ),
        (
            "forall 0:r0=1",
            "Required",
            "No",
            "2 Negative: 2",
            "Sometimes 2 2",
        ),
        (
            "forall x=1",
            "Required",
            "Ok",
            "4 Negative: 0",
            "Always 4 0",
        ),
        ("", "Required", "Ok", "4 Negative: 0", "Always 4 0"),
    ];
    for (condition, claim, answer, witnesses, observation) in cases {
        let printed = verdict(&format!("{threads}{condition}"));
        assert!(
            printed.starts_with(&format!("Test SB {claim}\n")),
            "{printed}"
        );
        let middle = format!("\n{answer}\nWitnesses\nPositive: {witnesses}\n");
        assert!(printed.contains(&middle), "{printed}");
        assert!(
            printed.ends_with(&format!("SB {observation}\n")),
            "{printed}"
        );
    }
}

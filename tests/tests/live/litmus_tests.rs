//! The built-in explorer against GenMC, on the same programs.

#[allow(dead_code, reason = "the property test uses the rest")]
#[path = "../litmus/program.rs"]
mod program;

use crate::genmc::record;
use genmc_trace_tests::load;
use libtest_mimic::Trial;
use runner::{Model, Stop};
use std::path::Path;
use trace::{Link, Tree};

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 2] = [
        ("examples_have_genmcs_executions", examples),
        ("random_programs_have_genmcs_executions", random_programs),
    ];
    let trial = |(name, test)| crate::trial(&format!("litmus_tests::{name}"), test, &["GENMC"]);
    tests.map(trial).into()
}

/// Each complete execution's accesses and fences with their rf or co edges, but for those of `main`.
fn executions(tree: &Tree) -> Vec<Vec<(String, Link)>> {
    let mut all = Vec::new();
    tree.for_each_graph(
        |step| tree.ran_to_completion(step),
        |_, graph| {
            let events = graph.ids().zip(graph.events());
            let shown =
                events.filter(|(_, event)| event.pos.thread > 0 && !event.kind.is_bookkeeping());
            let edges = shown.map(|(id, event)| (graph.tables().line(id).into(), event.link));
            all.push(edges.collect());
        },
    );
    all.sort();
    all
}

fn assert_same_executions(litmus: &str, c: &Path) {
    for model in Model::ALL {
        // Symmetry reduction leaves executions out, and the detector may change the model.
        let flags = format!("-{model} -disable-sr -disable-mm-detector").to_lowercase();
        let (trace, ran) = record(&flags, "", c);
        ran.succeeded();
        let ours = runner::explore_litmus("a.litmus", litmus, model, &Stop::default(), &mut |_| {});
        let (ours, theirs) = (
            executions(&ours.unwrap().trace.tree),
            executions(&load(&trace).tree),
        );
        let counts = (ours.len(), theirs.len());
        assert!(
            ours == theirs,
            "{model}: {counts:?} executions of\n{litmus}"
        );
    }
}

fn examples() {
    for name in ["mp", "sb", "lb", "two-writers", "counter"] {
        let c = genmc_trace_tests::repository().join(format!("examples/{name}.c"));
        let litmus = std::fs::read_to_string(c.with_extension("litmus")).unwrap();
        assert_same_executions(&litmus, &c);
    }
}

fn random_programs() {
    let count = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    let c = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    for program in [
        program::sc_axiom_shapes().into(),
        program::sample(true, count),
    ]
    .concat()
    {
        std::fs::write(&c, program.c()).unwrap();
        assert_same_executions(&program.litmus(), c.path());
    }
}

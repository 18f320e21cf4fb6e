//! The built-in explorer against GenMC, on the same programs.

#[allow(dead_code, reason = "the property test uses the rest")]
#[path = "../litmus/program.rs"]
mod program;

use crate::genmc::{has_model, record};
use genmc_trace_tests::load;
use libtest_mimic::Trial;
use program::Program;
use runner::{Model, Stop};
use std::path::Path;
use std::sync::OnceLock;
use tempfile::TempPath;
use trace::{Link, Tree};

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 3] = [
        ("the_sc_axiom_is_genmcs_but_on_one_location", sc_axiom),
        ("examples_have_genmcs_executions", examples),
        ("random_programs_have_genmcs_executions", random_programs),
    ];
    let trial = |(name, test)| crate::trial(&format!("litmus_tests::{name}"), test, &["GENMC"]);
    tests.map(trial).into()
}

/// Accesses and fences with their rf or co edges, but for those of `main`.
type Execution = Vec<(String, Link)>;

fn executions(tree: &Tree) -> Vec<Execution> {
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

/// Ours, and GenMC's.
fn both(litmus: &str, c: &Path, model: Model) -> [Vec<Execution>; 2] {
    // Symmetry reduction leaves executions out, and the detector may change the model.
    let flags = format!("-{model} -disable-sr -disable-mm-detector").to_lowercase();
    let (trace, ran) = record(&flags, "", c);
    ran.succeeded();
    let ours = runner::explore_litmus("a.litmus", litmus, model, &Stop::default(), &mut |_| {});
    [ours.unwrap().trace, load(&trace)].map(|trace| executions(&trace.tree))
}

fn assert_same_executions(litmus: &str, c: &Path) {
    static MODELS: OnceLock<Vec<Model>> = OnceLock::new();
    let is_there = |model: &Model| has_model(&model.to_string());
    for &model in MODELS.get_or_init(|| Model::ALL.into_iter().filter(is_there).collect()) {
        let [ours, theirs] = both(litmus, c, model);
        let counts = (ours.len(), theirs.len());
        assert!(
            ours == theirs,
            "{model}: {counts:?} executions of\n{litmus}"
        );
    }
}

fn in_c(program: &Program) -> TempPath {
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, program.c()).unwrap();
    file.into_temp_path()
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
    for program in program::sample(true, count) {
        assert_same_executions(&program.litmus(), &in_c(&program));
    }
}

/// GenMC's psc has po; hb; po where RC11 asks that each po edge change location.
fn sc_axiom() {
    let [agreed @ .., on_one_location] = program::sc_axiom_shapes();
    for program in agreed {
        assert_same_executions(&program.litmus(), &in_c(&program));
    }
    let [ours, theirs] = both(
        &on_one_location.litmus(),
        &in_c(&on_one_location),
        Model::Rc11,
    );
    assert!(theirs.iter().all(|execution| ours.contains(execution)));
    assert_eq!((ours.len(), theirs.len()), (24, 22));
}

//! The explorer against brute force.

use crate::axioms::judge;
use crate::brute_force::{Execution, candidates, execution};
use crate::explore;
use crate::program::{Program, programs, sc_axiom_shapes, seeded};
use proptest::prelude::*;
use runner::Model;
use std::cell::RefCell;

/// Larger programs are drawn again.
const STATES: usize = 3000;

fn final_x(execution: &Execution) -> i64 {
    let writes = execution.iter();
    let writes = writes.filter(|event| event.kind.is_write() && event.location == Some(0));
    writes.max_by_key(|write| write.rank).map_or(0, |w| w.value)
}

/// Returns the number of executions under each model.
fn compare(program: &Program) -> Result<Vec<usize>, TestCaseError> {
    let Some(candidates) = candidates(program, STATES) else {
        return Err(TestCaseError::reject("too large"));
    };
    let (text, mut counts) = (program.litmus(), Vec::new());
    let judged: Vec<_> = candidates.iter().map(|(events, _)| judge(events)).collect();
    for (index, model) in Model::ALL.into_iter().enumerate() {
        let (mut expected, mut has_race) = (Vec::new(), false);
        for ((execution, register), answers) in candidates.iter().zip(&judged) {
            if let Some(is_racy) = answers[index] {
                has_race |= is_racy;
                expected.push((execution.clone(), *register == 0 && final_x(execution) == 1));
            }
        }
        let run = explore(&text, model);
        let (tree, mut found) = (&run.trace.tree, Vec::new());
        tree.for_each_graph(
            |step| tree.ran_to_completion(step),
            |step, graph| found.push((execution(graph), tree.leaf(step).unwrap().witness)),
        );
        found.sort();
        prop_assert_eq!(found.len(), expected.len(), "{} on {}", model, text);
        prop_assert!(found == expected, "{} on {}", model, text);
        prop_assert_eq!(run.verdict.unwrap().contains("Undef"), has_race, "{}", text);
        prop_assert_eq!(trace::check(&run.trace, 1), []);
        counts.push(found.len());
    }
    Ok(counts)
}

#[test]
fn each_part_of_the_sc_axiom_counts() {
    let forbidden = sc_axiom_shapes().map(|program| {
        let counts = compare(&program).unwrap();
        counts[2] - counts[3]
    });
    // RC11 forbids something that RA allows in the first three, and must not in the others.
    assert_eq!(
        forbidden.map(|count| count > 0),
        [true, true, true, false, false]
    );
}

#[test]
fn finds_each_consistent_execution_once() {
    let cases = std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap());
    // How many programs tell each model from the next in `Model::ALL`.
    let differences = RefCell::new([0; 3]);
    let result = seeded(cases).run(&programs(false), |program| {
        let counts = compare(&program)?;
        for (difference, pair) in differences.borrow_mut().iter_mut().zip(counts.windows(2)) {
            *difference += u32::from(pair[0] != pair[1]);
        }
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
    let differences = differences.into_inner();
    println!("programs that tell neighbouring models apart: {differences:?}");
    assert!(!differences.contains(&0), "the programs are too tame");
}

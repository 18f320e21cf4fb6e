//! Every recorded trace of the repository.

use crate::{example, in_repository, load, naive};
use genmc_trace_analysis::questions::{Observe, outcomes};
use std::collections::BTreeSet;
use trace::{Cursor, Link, Trace, Value};

/// Larger ones take the naive rules too long.
const MAX_STEPS: usize = 20_000;

fn recorded() -> Vec<Trace> {
    let folders = ["examples/traces", "tests/fixtures/questions"];
    let entries = folders.map(|folder| in_repository(folder).read_dir().unwrap());
    let paths = entries.into_iter().flatten().map(|e| e.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|e| e == "gtrace"));
    let mut traces: Vec<_> = BTreeSet::from_iter(paths).iter().map(|p| load(p)).collect();
    traces.retain(|trace| trace.tree.step_count() <= MAX_STEPS);
    assert!(traces.len() > 20);
    traces
}

#[test]
fn the_profile_follows_its_rule() {
    recorded().iter().for_each(naive::check_profile);
}

#[test]
fn outcomes_are_the_distinct_values() {
    for trace in recorded() {
        for (ignore_reads, ignore_final_values) in [(false, false), (true, false), (false, true)] {
            let observe = Observe {
                ignore_reads,
                ignore_final_values,
                ..Observe::default()
            };
            naive::check_outcomes(&trace, &observe);
        }
    }
}

#[test]
fn diff_compares_behaviours() {
    for pair in recorded().windows(2) {
        naive::check_diff(&pair[0], &pair[1]);
    }
}

#[test]
fn find_follows_rf() {
    for trace in recorded() {
        naive::check_rf_between_threads(&trace, 1, 2);
        naive::check_rf_between_threads(&trace, 2, 1);
    }
}

#[test]
fn a_final_value_is_the_last_in_coherence_or_else_the_initial_one() {
    for trace in recorded() {
        let tables = trace.tree.tables();
        let reads = tables.events().filter(|(_, event)| event.kind.is_read());
        let initial =
            reads.filter(|(_, read)| read.link == Link::Init && read.value != Value::None);
        let initial: BTreeSet<_> = initial.map(|(_, r)| (r.location, r.value)).collect();
        for &(location, start) in initial.iter().take(3) {
            for wanted in [0, 1] {
                let query = format!("final var {} = {wanted}", tables.name(location));
                naive::check_find(&trace, &query, |graph| {
                    let order = graph.coherence().into_iter().find(|(l, _)| *l == location);
                    let last = order.and_then(|(_, writes)| graph.get(*writes.last()?));
                    last.map_or(start, |write| write.value) == Value::number(wanted)
                });
            }
        }
    }
}

#[test]
fn an_outcome_lists_reads_by_thread_and_line_and_then_final_values() {
    let trace = example("mp");
    let found = outcomes(&trace, &Observe::default()).unwrap();
    let mut cursor = Cursor::default();
    let mut shown = found.outcomes.iter().map(|outcome| {
        let values = found.values(cursor.seek(&trace.tree, outcome.step));
        let text = |(column, value): (usize, _)| {
            let value = trace.tree.tables().value_text(value);
            format!("{}={value}", found.columns()[column].name)
        };
        values.into_iter().map(text).collect::<Vec<_>>().join("; ")
    });
    assert_eq!(found.outcomes.len(), 3);
    assert!(shown.any(|text| text == "T2 mp.c:16 y=0; T2 mp.c:17 x=1; final x=1; final y=1"));
}

//! Trees of arbitrary edits: holes, shifted events and dangling links, in every combination.

use crate::naive;
use genmc_trace_analysis::questions::{Observe, diff, find, outcomes, profile};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use trace::{
    Change, Delta, End, Event, Kind, Leaf, Link, Origin, Pos, Run, Source, StepId, StepKind, Trace,
    TreeBuilder, Value,
};

#[derive(Debug, Clone)]
pub enum Edit {
    Put(Event, &'static str),
    Other(Change),
}

/// How far up the path its parent is, its kind and its edits.
type Step = (usize, StepKind, Vec<Edit>);

fn pos() -> impl Strategy<Value = Pos> {
    (0..2u32, 0..3u32).prop_map(|(thread, index)| Pos::new(thread, index))
}

pub fn steps() -> impl Strategy<Value = Vec<Step>> {
    let link = prop_oneof![
        Just(Link::None),
        Just(Link::Init),
        pos().prop_map(Link::Event)
    ];
    let kind = select(&[Kind::Read, Kind::Write, Kind::Fence][..]);
    let put = (pos(), kind, link, 0..2i64, 0..3u32, select(&["x", "y"][..])).prop_map(
        |(pos, kind, link, value, line, location)| {
            let event = Event {
                link,
                value: Value::number(value),
                source: Source {
                    line,
                    ..Source::default()
                },
                ..Event::new(pos, kind)
            };
            Edit::Put(event, location)
        },
    );
    let removal = prop_oneof![pos().prop_map(Change::Remove), pos().prop_map(Change::Cut)];
    let edit = prop_oneof![4 => put, 1 => removal.prop_map(Edit::Other)];
    let kind = select(&[StepKind::Extension, StepKind::Backward, StepKind::Optional][..]);
    vec(
        (select(&[0, 0, 0, 1, 1, 3][..]), kind, vec(edit, 0..3)),
        0..60,
    )
}

pub fn trace_of(steps: &[Step], mark_leaf: impl Fn(&mut TreeBuilder, StepId)) -> Trace {
    let (mut builder, mut path) = (TreeBuilder::default(), vec![StepId::ROOT]);
    for (number, (up, kind, edits)) in steps.iter().enumerate() {
        let mut delta = Delta::new(*kind, Pos::new(0, 1));
        delta.changes.extend(edits.iter().map(|edit| match *edit {
            Edit::Other(change) => change,
            Edit::Put(event, name) => {
                let location = builder.tables.intern_name(name);
                Change::Put(builder.tables.intern_event(Event { location, ..event }))
            }
        }));
        path.truncate(path.len().saturating_sub(*up).max(1));
        let delta = builder.tables.intern_delta(&delta);
        let step = builder.push(path[path.len() - 1], delta).unwrap();
        path.push(step);
        if steps.get(number + 1).is_none_or(|(up, ..)| *up > 0) {
            mark_leaf(&mut builder, step);
        }
    }
    Trace::new(
        builder.finish().unwrap(),
        Run::from_origin(Origin::Recorded),
    )
}

fn complete(steps: &[Step]) -> Trace {
    trace_of(steps, |tree, leaf| tree.set_leaf(leaf, End::Complete))
}

proptest! {
    #[test]
    fn diff_agrees_with_whole_graphs(steps in steps(), dropped in 0..60usize) {
        let mut edited = steps.clone();
        if let Some((.., edits)) = edited.get_mut(dropped) {
            edits.clear();
        }
        naive::check_diff(&complete(&steps), &complete(&edited));
    }

    #[test]
    fn values_read_agree_with_whole_graphs(steps in steps()) {
        let observe = Observe { ignore_final_values: true, ..Observe::default() };
        naive::check_outcomes(&complete(&steps), &observe);
    }

    #[test]
    fn find_agrees_with_whole_graphs(steps in steps()) {
        let trace = complete(&steps);
        naive::check_rf_between_threads(&trace, 0, 1);
        naive::check_rf_between_threads(&trace, 1, 1);
        naive::check_find(&trace, "write line 1 > 0 or not fence", |graph| {
            let fits = |e: &Event| e.kind.is_write() && e.source.line == 1 && e.value == Value::number(1);
            graph.events().any(fits) || graph.events().all(|e| e.kind != Kind::Fence)
        });
    }

    #[test]
    fn a_cut_run_of_any_shape_has_all_its_leaves_counted(steps in steps()) {
        let mut trace = trace_of(&steps, |_, _| {});
        trace.run.end = None;
        let leaves = trace.tree.steps().skip(1).filter(|&step| trace.tree.is_leaf(step)).count();
        prop_assert_eq!(profile(&trace).total.executions, leaves as u64);
        prop_assert_eq!(find(&trace, &"unfinished".parse()?)?.steps.len(), leaves);
        prop_assert_eq!(outcomes(&trace, &Observe::default())?.executions, 0);
        prop_assert_eq!(diff(&trace, &trace, &[])?.common, 0);
    }
}

#[test]
fn witnesses_and_halted_executions_are_told_from_the_rest() {
    let steps = vec![(1, StepKind::Whole, Vec::new()); 3];
    let trace = trace_of(&steps, |tree, step| {
        let leaf = Leaf {
            end: End::Complete,
            witness: step.0 == 2,
            halted: step.0 == 3,
        };
        tree.set_leaf(step, leaf);
    });
    let matches = |query: &str| find(&trace, &query.parse().unwrap()).unwrap().steps;
    assert_eq!(matches("witness"), [StepId(2)]);
    assert_eq!(matches("complete and not witness"), [StepId(1)]);
    assert_eq!(matches("unfinished"), [StepId(3)]);
    assert_eq!(outcomes(&trace, &Observe::default()).unwrap().executions, 2);
}

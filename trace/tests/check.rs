//! `check` looks only at what each step changes; `check_graph` reads the whole graph.

use genmc_trace_model::*;
use proptest::prelude::*;

/// A tree whose steps each put these events, below the step before it or, by the number given, an
/// earlier one.
fn trace_of(steps: &[(usize, Vec<Event>)], last: Leaf) -> Trace {
    let mut builder = TreeBuilder::default();
    let mut latest = StepId::ROOT;
    for (index, (parent, events)) in steps.iter().enumerate() {
        let put = |event: &Event| {
            let location = builder.tables.intern_name("x");
            Change::Put(builder.tables.intern_event(Event { location, ..*event }))
        };
        let delta = Delta {
            changes: events.iter().map(put).collect(),
            ..Delta::new(StepKind::Extension, Pos::new(0, 0))
        };
        let delta = builder.tables.intern_delta(&delta);
        let parent = StepId(index.saturating_sub(*parent) as u32);
        latest = builder.push(parent, delta).unwrap();
    }
    builder.set_leaf(latest, last);
    Trace::new(
        builder.finish().unwrap(),
        Run::from_origin(Origin::Recorded),
    )
}

fn access(index: u32, kind: Kind, link: Link, value: u64) -> Event {
    Event {
        link,
        value: Value::Unsigned(value),
        ..Event::new(Pos::new(0, index), kind)
    }
}

#[test]
fn a_read_may_lack_its_rf_only_where_an_error_halted_its_worker() {
    let steps = [(0, vec![access(1, Kind::Read, Link::None, 0)])];
    for halted in [false, true] {
        let trace = trace_of(
            &steps,
            Leaf {
                halted,
                ..End::Blocked.into()
            },
        );
        assert_eq!(check(&trace, 5).is_empty(), halted);
    }
}

fn any_access() -> impl Strategy<Value = Event> {
    let kind = prop_oneof![3 => Just(Kind::Write), 2 => Just(Kind::Read), 1 => Just(Kind::Fence)];
    (1..4u32, kind, 0..4u32, 0..8u64).prop_map(|(index, kind, source, value)| {
        let link = match source {
            0 => Link::Init,
            _ => Link::Event(Pos::new(0, source)),
        };
        access(index, kind, link, value / 7)
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn the_first_fault_is_at_the_first_graph_that_is_not_well_formed(
        edits in prop::collection::vec((0..2usize, prop::collection::vec(any_access(), 1..3)), 1..30),
    ) {
        // Few random steps are sound, so the tree grows by those that are, and then by one more.
        let mut steps = Vec::new();
        for edit in edits {
            steps.push(edit);
            let trace = trace_of(&steps, End::Complete.into());
            let mut cursor = Cursor::default();
            let mut all = trace.tree.steps();
            let first = all.find(|&step| check_graph(&trace, step, cursor.seek(&trace.tree, step)).is_err());
            prop_assert_eq!(check(&trace, 1).first().map(|fault| fault.step), first);
            steps.pop_if(|_| first.is_some());
        }
    }
}

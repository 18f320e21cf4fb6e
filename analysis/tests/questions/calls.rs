//! The questions on a program whose accesses go through a helper and a wrapper.

use genmc_trace_analysis::questions::{Observe, find, outcomes, profile_run};
use trace::{
    Change, Delta, End, Event, Facts, Frame, Kind, Link, Origin, Pos, Run, StackId, StepId,
    StepKind, Trace, TreeBuilder, Value, Wrappers,
};

/// `worker` calls `peek` on lines 11 and 12 of main.c. That reads `top` on line 5 of stack.h,
/// through a wrapper. The first read has 2 writes to choose from, and the second 10.
fn peeking() -> Trace {
    let mut builder = TreeBuilder::default();
    let mut read = |parent, call: u32, value| {
        let tables = &mut builder.tables;
        let frames = [
            ("main.c", 10 + call, "worker", Facts::empty()),
            ("stack.h", 5, "peek", Facts::empty()),
            ("atomic.h", 70, "load", Facts::ONE_GIVEN_LOCATION),
        ];
        let stack = frames
            .iter()
            .fold(StackId::EMPTY, |caller, &(file, line, function, facts)| {
                let frame = Frame::new(
                    tables.intern_name(file),
                    line,
                    3,
                    tables.intern_name(function),
                );
                tables.intern_stack(caller, frame.with_facts(facts))
            });
        let event = Event {
            location: tables.intern_name("top"),
            value: Value::number(value),
            link: Link::Init,
            ..Event::new(Pos::new(1, call), Kind::Read)
        };
        let kind = if value == 0 {
            StepKind::Extension
        } else {
            StepKind::ForwardRead
        };
        let mut delta = Delta::new(kind, event.pos);
        delta
            .changes
            .push(Change::Put(tables.intern_event_at(event, stack.into())));
        let delta = tables.intern_delta(&delta);
        let step = builder.push(parent, delta).unwrap();
        if call == 2 {
            builder.set_leaf(step, End::Complete);
        }
        step
    };
    for first in 0..2 {
        let step = read(StepId::ROOT, 1, first);
        for second in 0..10 {
            read(step, 2, second);
        }
    }
    Trace::new(
        builder.finish().unwrap(),
        Run::from_origin(Origin::Recorded),
    )
}

#[test]
fn the_call_tree_says_which_call_multiplies_the_run() {
    let trace = peeking();
    let profile = profile_run(&trace, &Default::default()).unwrap();
    let calls = &profile.calls;
    assert_eq!(profile.lines.len(), 1);
    assert_eq!(profile.lines[0].line.to_string(), "stack.h:5");
    let table = calls.table(usize::MAX, |number| number.to_string());
    let rows: Vec<_> = (0..table.row_count)
        .map(|index| table.row(index).cells)
        .map(|cells| format!("{} {} {}", cells[2], cells[3], cells[5]))
        .collect();
    assert_eq!(
        rows,
        [
            "×20 95.0% worker",
            "×10 67.5%   peek() at main.c:12",
            "×10 67.5%     top at stack.h:5",
            "×2.0 27.5%   peek() at main.c:11",
            "×2.0 27.5%     top at stack.h:5",
        ]
    );
    assert_eq!(calls.heaviest(1), [0, 1, 2]);
}

#[test]
fn the_choice_of_wrappers_moves_the_sites() {
    let (mut trace, mut wrappers) = (peeking(), Wrappers::default());
    wrappers.add("peek", true).unwrap();
    trace.tree.set_wrappers(&wrappers);
    let profile = profile_run(&trace, &Default::default()).unwrap();
    let calls = &profile.calls;
    let lines: Vec<_> = profile
        .lines
        .iter()
        .map(|row| row.line.to_string())
        .collect();
    assert_eq!(lines, ["main.c:12", "main.c:11"]);
    assert!(!calls.has_calls());
}

#[test]
fn each_call_of_a_helper_has_its_own_column() {
    let found = outcomes(&peeking(), &Observe::default()).unwrap();
    let names: Vec<_> = found.columns().iter().map(|column| &*column.name).collect();
    assert_eq!(
        names,
        [
            "T1 stack.h:5 top from main.c:11",
            "T1 stack.h:5 top from main.c:12"
        ]
    );
    assert_eq!(found.outcomes.len(), 20);
}

#[test]
fn a_query_matches_any_frame() {
    let trace = peeking();
    let count = |query: &str| find(&trace, &query.parse()?).map(|found| found.steps.len());
    for (query, expected) in [
        ("line stack.h:5 = 1", 11),
        ("line atomic.h:70 = 1", 11),
        ("line 11 = 1", 10),
        ("line stack.h:5 in main.c:12 = 1", 2),
        ("read in load in peek in 11 = 1", 10),
        ("in 11 in 12", 0),
    ] {
        assert_eq!(count(query), Ok(expected), "{query}");
    }
    assert!(
        count("read in peak")
            .unwrap_err()
            .message
            .contains("`peek`")
    );
    assert!(
        count("read in = 1")
            .unwrap_err()
            .message
            .contains("no variable is named `in`")
    );
}

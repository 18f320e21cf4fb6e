//! A large failing execution, to put the search for fixes under load.

use trace::{
    Change, Delta, End, Event, Kind, Link, Ordering, Origin, Pos, Report, Run, Source, StepId,
    StepKind, Trace, TreeBuilder,
};

/// The first thread writes `data` and the last reads it, which races. Between them each thread
/// waits for the one before, counts up a shared relaxed counter, and signals the next. The first
/// `weak_hops` signals lack release. With `own_lines`, no two operations have one site.
pub fn relay(events: u32, threads: u32, own_lines: bool, weak_hops: u32) -> Trace {
    use {Kind::*, Ordering::*};
    let (mut builder, mut delta) = (
        TreeBuilder::default(),
        Delta::new(StepKind::Whole, Pos::new(0, 0)),
    );
    let (mut last, mut signal, mut count) = (Pos::new(0, 0), Link::Init, Link::Init);
    for thread in 0..threads {
        let mut index = 0;
        let mut add = |kind, ordering, location: &str, link, line| {
            let (tables, pos) = (&mut builder.tables, Pos::new(thread, index));
            let source = Source {
                file: tables.intern_name("relay.c"),
                line: if own_lines {
                    delta.changes.len() as u32 + 1
                } else {
                    line
                },
                ..Source::default()
            };
            let location = tables.intern_name(location);
            let event = Event {
                ordering,
                location,
                link,
                source,
                ..Event::new(pos, kind)
            };
            delta.changes.push(Change::Put(tables.intern_event(event)));
            index += 1;
            pos
        };
        match thread {
            0 => add(Write, NotAtomic, "data", Link::Init, 1),
            _ => add(Read, Acquire, &format!("flag{}", thread - 1), signal, 2),
        };
        for _ in 1..events / threads / 2 {
            add(RmwRead, Relaxed, "counter", count, 3);
            count = Link::Event(add(RmwWrite, Relaxed, "counter", count, 3));
        }
        last = match if thread < weak_hops { Relaxed } else { Release } {
            _ if thread + 1 == threads => add(Read, NotAtomic, "data", Link::None, 4),
            ordering => add(Write, ordering, &format!("flag{thread}"), Link::Init, 5),
        };
        signal = Link::Event(last);
    }
    let delta = builder.tables.intern_delta(&delta);
    let step = builder.push(StepId::ROOT, delta).expect("one step fits");
    builder.set_leaf(step, End::Complete);
    let report = Report {
        is_error: true,
        kind: "Non-atomic race".into(),
        event: Some(last),
        conflicting: Some(Pos::new(0, 0)),
        ..Report::default()
    };
    builder.report(step, report);
    Trace::new(
        builder.finish().expect("a sound tree"),
        Run::from_origin(Origin::Recorded),
    )
}

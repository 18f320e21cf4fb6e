//! Shading, the hb, sw and fr overlays, and a read's other choices.

use std::collections::BTreeSet;

use figure::Relation;
use genmc_trace_viewer::InspectorMessage;
use genmc_trace_viewer::findings::FindingsMessage;
use genmc_trace_viewer::stepping::SteppingMessage;
use trace::relations::Relations;
use trace::{Link, Pos};

use crate::session::{Session, click, example, window};
use crate::support::{
    arrows, click_containing, click_event, debugger, execution, fixture, legend, next_complete,
    with_rf,
};

const FLAG_WRITE: Pos = Pos::new(1, 2);
const FLAG_READ: Pos = Pos::new(2, 1);

#[test]
fn a_click_on_an_event_shades_what_happens_before_and_after() {
    let mut window = window(with_rf(example("mp"), FLAG_WRITE, FLAG_READ));
    click_event(&mut window, FLAG_WRITE);
    let execution = execution(&window.state().state);
    assert!(
        execution.before.contains(&Pos::new(1, 1)) && execution.after.contains(&Pos::new(2, 2))
    );
    assert!(
        legend(&window)
            .windows(2)
            .any(|pair| pair == ["happens before", "happens after"])
    );
}

#[test]
fn an_rf_edge_that_does_not_synchronise_orders_nothing() {
    let mut state = example("stale-read");
    state.send(FindingsMessage::Pick(0));
    state.send(SteppingMessage::SelectEvent(Some(FLAG_WRITE)));
    state.send(InspectorMessage::ToggleOverlay(Relation::Sw));
    assert!(
        execution(&state)
            .after
            .iter()
            .all(|event| event.thread != 2)
    );
    assert_eq!(arrows(&state, Relation::Sw), []);
}

#[test]
fn each_overlay_has_a_switch() {
    let mut window = window(with_rf(example("mp"), FLAG_WRITE, FLAG_READ));
    click(&mut window, "Arrows");
    for (name, relation) in [("hb", Relation::Hb), ("sw", Relation::Sw)] {
        click(&mut window, name);
        assert!(arrows(&window, relation).contains(&(FLAG_WRITE, FLAG_READ)));
        assert!(legend(&window).contains(&name));
        click(&mut window, name);
        assert_eq!(arrows(&window, relation), []);
    }
    click(&mut window, "fr");
    assert_eq!(arrows(&window, Relation::Fr), []);
    click(&mut window, "Arrows");
    click_event(&mut window, FLAG_READ);
    click_containing(&mut window, "0 from INIT, step");
    let graph = execution(&window.state().state).graph(&window.document().trace.tree);
    assert_eq!(graph.get(FLAG_READ).unwrap().link, Link::Init);
    assert_eq!(debugger(&window).event(), Some(FLAG_READ));
    assert_eq!(arrows(&window, Relation::Fr), [(FLAG_READ, FLAG_WRITE)]);
    assert!(legend(&window).contains(&"other choices"));
}

#[test]
fn po_and_the_hb_arrows_give_exactly_hb() {
    for mut state in [
        example("stack"),
        example("ticket-lock"),
        fixture("relay"),
        fixture("barrier"),
    ] {
        state.send(InspectorMessage::ToggleOverlay(Relation::Hb));
        next_complete(&mut state);
        let document = state.document();
        let graph = execution(&state).graph(&document.trace.tree);
        let relations = Relations::of(graph, document.trace.run.model());
        let shown: Vec<Pos> = document
            .inspector
            .arranged
            .as_ref()
            .unwrap()
            .events()
            .map(|(pos, _)| pos)
            .collect();
        let mut edges = arrows(&state, Relation::Hb);
        assert!(!edges.is_empty());
        edges.extend(
            shown
                .windows(2)
                .map(|pair| (pair[0], pair[1]))
                .filter(|(a, b)| a.thread == b.thread),
        );
        for &start in &shown {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(at) = pending.pop() {
                pending.extend(
                    edges
                        .iter()
                        .filter(|&&(from, to)| from == at && reached.insert(to))
                        .map(|edge| edge.1),
                );
            }
            let after = shown
                .iter()
                .copied()
                .filter(|&other| relations.happens_before(start, other));
            assert_eq!(reached, after.collect(), "from {start}");
        }
    }
}

//! Pictures of the interleavings of MPI programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use analysis::findings::explain;
use genmc_trace_figure::{
    Drawing, ExecutionView, Focus, Form, GraphStyle, Ink, Picture, Shape, Subject,
};
use trace::{Cursor, Pos, StepId, Trace};

type Edge = ((u32, u32), (u32, u32));

fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests")
}

fn load(path: impl AsRef<Path>) -> Trace {
    trace::load(&tests_folder().join(path), &Default::default()).unwrap()
}

fn first_leaf(trace: &Trace) -> StepId {
    let tree = &trace.tree;
    tree.steps().find(|&step| tree.is_leaf(step)).unwrap()
}

fn picture(trace: &Trace, step: StepId, focus: &Focus, form: Form) -> Picture {
    let (mut view, mut cursor) = (ExecutionView::default(), Cursor::default());
    view.form = form;
    view.show_other_matches(&trace.tree, step);
    Picture::new(trace, cursor.seek(&trace.tree, step), focus, &view)
}

fn edges(drawing: &Drawing, ink: Ink) -> BTreeSet<Edge> {
    let call = |node: usize| match drawing.nodes[node].subject {
        Subject::Event(Pos { thread, index }) => (thread, index),
        ref other => panic!("an arrow ends at {other:?}"),
    };
    let has_ink = |line| matches!(drawing.scene.shapes[line], Shape::Line { stroke, .. } if stroke.ink == ink);
    let edges = drawing.edges.iter().filter(|edge| has_ink(edge.line));
    edges.map(|edge| (call(edge.from), call(edge.to))).collect()
}

#[test]
fn only_what_matches_before_gets_an_arrow_in_a_picture_or_a_box() {
    let trace = load("programs/mpi/overtake.log");
    let step = first_leaf(&trace);
    let whole = picture(&trace, step, &Focus::default(), Form::Graph).drawing();
    let in_box = genmc_trace_figure::step_drawing(&trace.tree, step, &GraphStyle::default());
    for drawing in [&whole, &in_box] {
        let order = edges(drawing, Ink::Po);
        assert!(order.contains(&((1, 1), (1, 2))), "a barrier and a wait");
        assert!(!order.contains(&((0, 0), (0, 1))), "Isend and a barrier");
        let requests = [((0, 0), (0, 2)), ((1, 0), (1, 2)), ((2, 1), (2, 2))];
        assert_eq!(edges(drawing, Ink::Co), requests.into());
        let matches = [((0, 0), (1, 0)), ((2, 1), (1, 3))];
        assert_eq!(edges(drawing, Ink::Rf), matches.into());
        assert!(!drawing.scene.texts().any(|text| text == "INIT"));
    }
    assert_eq!(edges(&whole, Ink::Revisit), [((2, 1), (1, 0))].into());
}

#[test]
fn a_deadlock_has_an_arrow_from_each_rank_to_the_one_that_it_waits_for() {
    let trace = load("programs/mpi/ring-unbuffered.log");
    let finding = &explain(&trace)[0];
    let focus = Focus::of(&trace, finding);
    let drawing = picture(&trace, first_leaf(&trace), &focus, Form::Graph).figure("");
    let ring = (0..4).map(|rank| ((rank, 1), ((rank + 1) % 4, 1)));
    assert_eq!(edges(&drawing, Ink::Error), ring.collect());
    let texts: Vec<_> = drawing.scene.texts().collect();
    assert!(texts.contains(&"waits for") && texts.contains(&"Send to 0, tag 0 (unmatched)"));
}

#[test]
fn every_step_of_every_log_shows_all_calls_apart_and_each_collective_level() {
    let folders = ["fixtures/isp", "programs/mpi"].map(|name| tests_folder().join(name));
    let files = folders.iter().flat_map(|it| it.read_dir().unwrap());
    let logs = files.map(|file| file.unwrap().path());
    let mut collectives = 0;
    for log in logs.filter(|path| path.extension().is_some_and(|it| it == "log")) {
        let (trace, mut cursor) = (load(&log), Cursor::default());
        for step in trace.tree.steps() {
            let graph = cursor.seek(&trace.tree, step);
            let list = picture(&trace, step, &Focus::default(), Form::List);
            assert_eq!(list.events().count(), graph.ids().count());
            let picture = picture(&trace, step, &Focus::default(), Form::Graph);
            let calls: Vec<_> = picture.events().collect();
            assert_eq!(calls.len(), graph.ids().count());
            for pair in calls
                .windows(2)
                .filter(|it| it[0].0.thread == it[1].0.thread)
            {
                assert!(pair[0].1.max.y < pair[1].1.min.y, "{log:?}: {pair:?}");
            }
            for members in graph.groups() {
                let rects = members.iter().map(|&it| picture.rect_of(it).unwrap());
                let frame = rects.reduce(|a, b| a.union(b)).unwrap();
                let inside = calls.iter().filter(|(_, rect)| rect.overlaps(frame));
                assert!(inside.map(|(call, _)| call).eq(&members), "{log:?}");
                collectives += 1;
            }
        }
    }
    assert!(collectives > 100);
}

#[test]
fn a_leak_beside_a_barriers_warning_is_not_drawn_as_a_failure() {
    let trace = load("programs/mpi/halo.log");
    let leak = &explain(&trace)[0];
    assert_eq!(leak.kind.name(), "leak");
    assert!(Focus::of(&trace, leak).is_empty());
}

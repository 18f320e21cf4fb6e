//! What the pictures of real and of odd traces hold.

use std::path::{Path, PathBuf};

use genmc_trace_figure::*;
use proptest::prelude::*;
use trace::{Cursor, Delta, End, Input, Pos, StepId, StepKind, Trace, Tree, TreeBuilder};

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/traces")
}

fn example(name: &str) -> Tree {
    trace::load(
        &examples().join(format!("{name}.gtrace")),
        &Default::default(),
    )
    .unwrap()
    .tree
}

fn lay_out(tree: &Tree, folding: &Folding) -> Layout {
    TreeLayouter::default().layout(tree, folding, &TreeStyle::default())
}

fn whole(tree: &Tree) -> Folding {
    Folding::all_below(tree, StepId::ROOT)
}

fn diagram(tree: &Tree, step: StepId, style: &GraphStyle) -> Diagram {
    Diagram::new(
        tree,
        &mut Cursor::default(),
        Span::up_to(tree, step, false),
        style,
    )
}

/// A log of one graph below the root.
fn log_of(events: &str) -> Tree {
    let log = format!("ExecutionGraph:\n{events}Hash: 2\nParentHash: 0\n");
    Trace::read(Input::from_reader(log.as_bytes()))
        .unwrap()
        .tree
}

/// Each step lies in exactly one box or summary, and no two nodes overlap.
fn assert_sound(tree: &Tree, folding: &Folding) {
    let nodes = lay_out(tree, folding).nodes;
    let mut next = folding.root().0;
    for (index, node) in nodes.iter().enumerate() {
        assert_eq!(node.span.first.0, next);
        next = node.summarised.end.max(node.span.last.0 + 1);
        assert!(
            nodes[..index]
                .iter()
                .all(|other| !other.extent.overlaps(node.extent))
        );
    }
    assert_eq!(next, tree.subtree(folding.root()).end);
}

#[test]
fn load_buffering_has_the_nine_graphs_of_its_text_log() {
    let tree = example("lb");
    let parents: Vec<_> = lay_out(&tree, &whole(&tree))
        .nodes
        .iter()
        .filter_map(|node| node.parent)
        .collect();
    assert_eq!(parents, [0, 1, 2, 3, 2, 5, 5, 7]);
    let scene = tree_scene(&tree, &whole(&tree), &TreeStyle::default());
    let count = |wanted| scene.texts().filter(|&text| text == wanted).count();
    assert_eq!(
        [
            "INIT",
            "● complete",
            "forward revisit",
            "backward revisit",
            "rf (2, 2) → (1, 1)"
        ]
        .map(count),
        [9, 3, 1, 1, 1]
    );
}

#[test]
fn a_backward_revisit_shows_its_write_its_read_and_ghosts() {
    let tree = example("lb");
    let step = tree
        .steps()
        .find(|&step| tree.delta(step).kind == StepKind::Backward)
        .unwrap();
    let diagram = diagram(&tree, step, &GraphStyle::default());
    let marks: Vec<_> = diagram
        .rows()
        .filter_map(|(row, _)| match *row {
            Row::Event { pos, mark, .. } => Some(((pos.thread, pos.index), mark?)),
            Row::Gap { .. } => None,
        })
        .collect();
    assert_eq!(
        marks,
        [
            ((1, 1), EventChange::Repointed),
            ((1, 2), EventChange::Deleted),
            ((2, 2), EventChange::Added)
        ]
    );
    // The read of INIT has no arrow, and its label says so.
    assert_eq!(
        diagram.arrows,
        [(Relation::NewRf, Pos::new(2, 2), Pos::new(1, 1))]
    );
    assert!(
        diagram
            .scene(&tree)
            .texts()
            .any(|text| text == "Racq (x, 0) [INIT]")
    );
}

#[test]
fn every_deleted_access_has_a_ghost_even_where_a_block_took_its_place() {
    let tree = example("deadlock");
    let mut checked = 0;
    for step in tree
        .steps()
        .filter(|&step| tree.delta(step).kind == StepKind::Backward)
    {
        let accesses = |step| {
            Cursor::default()
                .seek(&tree, step)
                .events()
                .filter(|event| !event.kind.is_bookkeeping())
                .count()
        };
        let deleted = accesses(tree.parent(step).unwrap()) + 1 - accesses(step);
        let diagram = diagram(&tree, step, &GraphStyle::default());
        assert_eq!(
            diagram.rows().filter(|(row, _)| row.is_ghost()).count(),
            deleted
        );
        checked += deleted;
    }
    assert!(checked > 0);
}

#[test]
fn co_joins_neighbours_and_a_hidden_source_is_named_in_the_label() {
    let tree = log_of(
        "(1, 1): Wsc (x, 1)\n(2, 1): Wsc (x, 2)\n(3, 1): Wsc (x, 3)\n(3, 2): Rsc (x, 2) [(2, 1)]\n\
         Coherence:\nx: [ (3, 1) (2, 1) (1, 1) ]\n",
    );
    let [a, b, c] = [1, 2, 3].map(|thread| Pos::new(thread, 1));
    let mut style = GraphStyle::default();
    let all = diagram(&tree, StepId(1), &style);
    assert_eq!(
        all.arrows,
        [
            (Relation::Co, b, a),
            (Relation::Co, c, b),
            (Relation::Rf, b, Pos::new(3, 2))
        ]
    );
    style.hidden_threads.insert(2);
    assert_eq!(
        diagram(&tree, StepId(1), &style).arrows,
        [(Relation::Co, c, a)]
    );
    assert!(
        step_scene(&tree, StepId(1), &style)
            .texts()
            .any(|text| text == "Rsc (x, 2) [(2, 1)]")
    );
}

#[test]
fn a_long_thread_is_abridged_and_says_by_how_much() {
    let tree = log_of(
        &(1..=500)
            .map(|index| format!("(1, {index}): Rna (x, 0) [INIT]\n"))
            .collect::<String>(),
    );
    let rows = diagram(&tree, StepId(1), &TreeStyle::default().graph)
        .columns
        .remove(0)
        .rows;
    assert!(rows.len() < 10);
    assert_eq!(
        rows.iter()
            .map(|row| if let Row::Gap { events, .. } = row {
                *events
            } else {
                1
            })
            .sum::<usize>(),
        500
    );
    assert!(matches!(rows.last(), Some(Row::Event { pos, .. }) if pos.index == 500));
}

#[test]
fn in_every_example_shapes_stay_in_their_box_and_arrows_clear_all_text() {
    for entry in std::fs::read_dir(examples()).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_none_or(|extension| extension != "gtrace")
        {
            continue;
        }
        let tree = trace::load(&path, &Default::default()).unwrap().tree;
        let mut folding = Folding::readable(&tree);
        for bookkeeping in [false, true] {
            folding.bookkeeping = bookkeeping;
            let mut layouter = TreeLayouter::default();
            for node in layouter
                .layout(&tree, &folding, &TreeStyle::default())
                .nodes
                .iter()
                .rev()
                .take(25)
            {
                let card = layouter.card(&tree, node);
                let scene = card.scene(&tree);
                assert!(
                    Rect::new(Point::default(), card.size)
                        .expand(2.0)
                        .encloses(scene.bounds()),
                    "{path:?}"
                );
                let texts: Vec<_> = scene
                    .shapes
                    .iter()
                    .filter(|shape| matches!(shape, Shape::Text { .. }))
                    .map(Shape::bounds)
                    .collect();
                for shape in &scene.shapes {
                    // The one muted line strikes out a ghost.
                    if let Shape::Line { points, stroke } = shape
                        && stroke.ink != Ink::Muted
                    {
                        let crosses = |text: &Rect| {
                            points
                                .windows(2)
                                .any(|pair| text.clip(pair[0], pair[1]).is_some())
                        };
                        assert!(!texts.iter().any(crosses), "{path:?} {:?}", node.span);
                    }
                }
            }
        }
    }
}

#[test]
fn a_collapsed_box_sums_up_its_subtree() {
    let tree = example("stack");
    let mut folding = whole(&tree);
    folding.toggle_children(&tree, folding.span(&tree, StepId::ROOT));
    let scene = tree_scene(&tree, &folding, &TreeStyle::default());
    let below = tree.step_count() as u64 - u64::from(folding.span(&tree, StepId::ROOT).last.0) - 1;
    for line in [
        &text::counted(below, "step"),
        "● 10 complete",
        "■ 6 blocked",
    ] {
        assert!(scene.texts().any(|text| text == line), "{line}");
    }
}

#[test]
fn an_error_has_a_box_that_names_it_and_marks_its_event() {
    let tree = example("stale-read");
    let scene = step_scene(&tree, tree.failing_steps()[0], &GraphStyle::default());
    let texts: Vec<_> = scene.texts().collect();
    assert!(texts.contains(&"▲ Safety violation") && texts.contains(&"!"));
    assert!(!texts.contains(&"● complete"));
}

#[test]
fn thousands_of_siblings_come_a_page_at_a_time() {
    let mut builder = TreeBuilder::default();
    let delta = builder
        .tables
        .intern_delta(&Delta::new(StepKind::Whole, Pos::new(0, 0)));
    for _ in 0..5000 {
        let step = builder.push(StepId::ROOT, delta).unwrap();
        builder.set_leaf(step, End::Complete);
    }
    let tree = builder.finish().unwrap();
    let mut folding = Folding::readable(&tree);
    for step in [1, 2500, 5000].map(StepId) {
        folding.reveal(&tree, step);
        let layout = lay_out(&tree, &folding);
        assert!(layout.box_of(step).is_some() && layout.nodes.len() < 110);
        assert_sound(&tree, &folding);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_folding_accounts_for_every_step_without_overlap(
        actions in prop::collection::vec((0..8, any::<prop::sample::Index>()), 1..10),
    ) {
        let tree = example("stack");
        let mut folding = Folding::readable(&tree);
        for (action, index) in actions {
            let span = index.get(&lay_out(&tree, &folding).nodes).span;
            match action {
                0 | 1 => folding.toggle_children(&tree, span),
                2 => folding.toggle_focus(span),
                3 => folding.toggle_hidden(tree.subtree(span.first)),
                4 => folding.compact ^= true,
                5 => folding.bookkeeping ^= true,
                6 => folding.expand_below(&tree, span, 10),
                _ => {
                    let step = StepId(index.index(tree.step_count()) as u32);
                    folding.reveal(&tree, step);
                    prop_assert!(lay_out(&tree, &folding).box_of(step).is_some());
                }
            }
            assert_sound(&tree, &folding);
        }
    }
}

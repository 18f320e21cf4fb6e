//! The tree, the edges and the order that a log gives.

use crate::{all_logs, read, text};
use genmc_trace_tests::{gathering_log, load};
use std::collections::BTreeSet;
use trace::relations::Relations;
use trace::{Cursor, Graph, MemoryModel, Pos, StepId, Trace};

fn leaves(trace: &Trace, mut visit: impl FnMut(Graph)) {
    let tree = &trace.tree;
    tree.for_each_graph(|step| tree.is_leaf(step), |_, graph| visit(graph));
}

fn first_leaf(name: &str, visit: impl FnOnce(Graph, Relations)) {
    let mut visit = Some(visit);
    leaves(&read(text(name)).unwrap(), |graph| {
        if let Some(visit) = visit.take() {
            visit(graph, Relations::of(graph, MemoryModel::default()));
        }
    });
}

const fn at(rank: u32, index: u32) -> Pos {
    Pos::new(rank, index)
}

#[test]
fn the_tree_branches_only_at_wildcards() {
    for path in all_logs() {
        let trace = load(&path);
        let (tree, mut cursor) = (&trace.tree, Cursor::default());
        assert_eq!(trace::check(&trace, 1), [], "{path:?}");
        for step in tree.steps().filter(|&step| tree.children(step).count() > 1) {
            for child in tree.children(step) {
                let operation = cursor.seek(tree, child).operation(tree.delta(child).event);
                assert!(operation.unwrap().is_choice, "{path:?}, step {child:?}");
            }
        }
    }
    let tree = read(text("wildcard")).unwrap().tree;
    let widths = tree
        .children(StepId::ROOT)
        .map(|first| tree.children(first).count());
    assert_eq!(Vec::from_iter(widths), [2, 2, 2]);
}

#[test]
fn interleavings_with_the_same_matches_keep_their_own_leaves() {
    let whole = text("mismatch");
    let first: Vec<_> = whole
        .lines()
        .filter(|line| line.starts_with("1 "))
        .collect();
    let again = first.iter().map(|line| format!("2{}\n", &line[1..]));
    let trace = read(format!(
        "3\n{}\n{}",
        first.join("\n"),
        String::from_iter(again)
    ))
    .unwrap();
    assert_eq!(
        (trace.tree.total().complete, trace::check(&trace, 1)),
        (2, vec![])
    );
}

#[test]
fn the_benchmark_s_log_is_like_a_real_one() {
    let hashes = |log: &str| {
        let mut hashes = Vec::new();
        let tree = read(log).unwrap().tree;
        tree.for_each_graph(
            |_| true,
            |step, graph| hashes.push((tree.parent(step), graph.hash())),
        );
        hashes
    };
    assert_eq!(hashes(&gathering_log(3, 6)), hashes(&text("wildcard")));
}

#[test]
fn a_receive_may_match_after_a_later_barrier() {
    first_leaf("assertion", |_, order| {
        let (receive, barrier, wait) = (at(1, 0), at(1, 1), at(1, 2));
        assert!(!order.happens_before(receive, barrier) && !order.happens_before(barrier, receive));
        assert!(order.happens_before(receive, wait) && order.happens_before(barrier, wait));
        // Across ranks, the order goes through collectives and matches.
        assert!(order.happens_before(at(0, 1), at(2, 1)));
        assert!(order.after(at(0, 0)).contains(&wait));
    });
}

#[test]
fn the_order_has_no_cycle_and_before_mirrors_after() {
    for path in all_logs() {
        leaves(&load(&path), |graph| {
            let order = Relations::of(graph, MemoryModel::default());
            let calls = || graph.events().map(|event| event.pos);
            let pairs =
                |of: &dyn Fn(Pos) -> Vec<(Pos, Pos)>| BTreeSet::from_iter(calls().flat_map(of));
            let before = pairs(&|call| order.before(call).iter().map(|&b| (b, call)).collect());
            let after = pairs(&|call| order.after(call).iter().map(|&a| (call, a)).collect());
            assert_eq!(before, after, "{path:?}");
            assert!(
                before.iter().all(|(first, second)| first != second),
                "{path:?}"
            );
            assert!(
                order.order_edges().iter().all(|edge| before.contains(edge)),
                "{path:?}"
            );
        });
    }
}

#[test]
fn the_edges_across_ranks_are_those_that_isp_lists() {
    let mut listed = BTreeSet::new();
    for line in text("barriers").lines().filter(|line| line.contains('{')) {
        let number = |text: &str, index| text.split(' ').nth(index).unwrap().parse().unwrap();
        let from = at(number(line, 1), number(line, 2));
        let targets = line.split("[ ").skip(1);
        listed.extend(targets.map(|to| (from, at(number(to, 0), number(to, 1)))));
    }
    first_leaf("barriers", |_, order| {
        let across = order.order_edges().into_iter();
        let across = across.filter(|(from, to)| from.thread != to.thread);
        assert_eq!(BTreeSet::from_iter(across), listed);
    });
}

#[test]
fn collectives_requests_and_probes_are_joined() {
    first_leaf("collectives", |graph, _| {
        assert_eq!(graph.partners(at(0, 0)), [at(1, 0), at(2, 0), at(3, 0)]);
        assert_eq!(graph.partners(at(3, 2)), [at(1, 2)]);
        assert_eq!(graph.groups().len(), 9);
        assert_eq!(
            graph.tables().label(graph.id_at(at(0, 3)).unwrap()),
            "Recv from 2, tag 5, on {2, 0} [(2, 3)]"
        );
    });
    first_leaf("nonblocking", |graph, order| {
        let of_rank_0 = graph
            .requests()
            .into_iter()
            .filter(|(from, _)| from.thread == 0);
        let indices = of_rank_0.map(|(from, to)| (from.index, to.index));
        assert_eq!(Vec::from_iter(indices), [(0, 2), (1, 2), (3, 4), (3, 6)]);
        // The first test fails, and so does not come after its request.
        assert!(!order.happens_before(at(0, 3), at(0, 4)));
        assert_eq!(graph.partners(at(1, 2)), [at(0, 5)]);
        assert_eq!(graph.partners(at(0, 5)), [at(1, 3)]);
        assert_eq!(graph.issue_order()[..3], [at(1, 1), at(2, 1), at(1, 0)]);
        assert_eq!(
            graph.seen_order()[..4],
            [at(0, 0), at(1, 0), at(2, 0), at(0, 1)]
        );
    });
}

#[test]
fn a_start_takes_its_direction_from_its_match() {
    let log = text("deadlock")
        .replace("Recv 2", "Start 2")
        .replace("Send", "Start");
    let mut labels = Vec::new();
    leaves(&read(log).unwrap(), |graph| {
        labels.extend(
            [at(0, 1), at(2, 0)].map(|pos| graph.tables().title(graph.id_at(pos).unwrap())),
        );
    });
    assert_eq!(
        labels[..3],
        [
            "Start from 2, tag 0",
            "Start to 0, tag 0",
            "Start with 2, tag 0"
        ]
    );
}

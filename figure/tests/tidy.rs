use genmc_trace_figure::{TidyNode, point, tidy};
use proptest::prelude::*;

/// Each node climbs some levels from the one before it, and hangs there.
fn preorder(moves: &[(usize, f64, f64)]) -> Vec<TidyNode> {
    let mut path: Vec<usize> = Vec::new();
    let nodes = moves
        .iter()
        .enumerate()
        .map(|(index, &(climb, width, height))| {
            path.truncate(path.len().saturating_sub(climb).max(1));
            let parent = path.last().copied().unwrap_or(0);
            path.push(index);
            TidyNode {
                parent,
                size: point(width, height),
            }
        });
    nodes.collect()
}

fn trees() -> impl Strategy<Value = Vec<TidyNode>> {
    let climb = prop_oneof![4 => Just(0), 3 => Just(1), 2 => 2..7_usize];
    // Round widths make sides coincide, which is the contour walk's special case.
    let side = || prop_oneof![1.0..300.0, (1..4_u32).prop_map(|n| f64::from(n) * 50.0)];
    prop::collection::vec((climb, side(), side()), 1..120).prop_map(|moves| preorder(&moves))
}

proptest! {
    #[test]
    fn boxes_never_overlap(nodes in trees()) {
        let placed = tidy(&nodes);
        for (index, a) in placed.iter().enumerate() {
            for b in &placed[..index] {
                prop_assert!(!a.expand(-1e-6).overlaps(*b), "{a:?} overlaps {b:?}");
            }
        }
    }

    #[test]
    fn children_keep_their_order_beside_a_centred_parent(nodes in trees()) {
        let placed = tidy(&nodes);
        for (index, parent) in placed.iter().enumerate() {
            let children: Vec<_> = (1..nodes.len()).filter(|&n| nodes[n].parent == index).map(|n| placed[n]).collect();
            prop_assert!(children.iter().all(|child| child.min.x == parent.max.x));
            prop_assert!(children.is_sorted_by_key(|child| child.min.y));
            if let (Some(first), Some(last)) = (children.first(), children.last()) {
                prop_assert!((first.center().y + last.center().y - 2.0 * parent.center().y).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn a_small_subtree_sits_evenly_between_two_large_ones() {
    let small = |climb| (climb, 10.0, 10.0);
    let placed = tidy(&preorder(&[
        small(0),
        small(0),
        (0, 10.0, 100.0),
        small(2),
        small(1),
        (0, 10.0, 100.0),
    ]));
    assert_eq!(
        [1, 3, 4].map(|node| placed[node].center().y),
        [-50.0, 0.0, 50.0]
    );
}

#[test]
fn a_very_deep_tree_does_not_overflow_the_stack() {
    let placed = tidy(&preorder(&vec![(0, 2.0, 1.0); 300_000]));
    assert_eq!(placed[299_999].max, point(600_000.0, 0.5));
}

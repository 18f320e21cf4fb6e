//! The flame graph of a profile's call tree.

use std::path::Path;

use analysis::questions::{CallTree, profile_run};
use genmc_trace_figure::{Flame, Rect};

fn calls() -> CallTree {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/stacks/mcs-3.gtrace");
    let trace = trace::load(&path, &Default::default()).unwrap();
    profile_run(&trace, &Default::default()).unwrap().calls
}

#[test]
fn each_bar_is_as_wide_as_its_weight_and_lies_below_its_caller() {
    let calls = calls();
    let flame = Flame::new(&calls, None, 1000.0);
    let bar = |node| flame.nodes().find(|bar| bar.0 == node).unwrap().1;
    for (index, node) in calls.nodes.iter().enumerate() {
        let own = bar(index);
        assert!((own.width() - 1000.0 * node.weight / calls.nodes[0].weight).abs() < 1e-6);
        assert_eq!(flame.node_at(own.center()), Some(index));
        if let Some(Rect { min, max }) = node.parent.map(bar) {
            assert!(own.min.y == max.y && min.x <= own.min.x && own.max.x <= max.x + 1e-6);
        }
    }
}

#[test]
fn a_chosen_call_takes_the_whole_width() {
    let calls = calls();
    let unlock = calls
        .nodes
        .iter()
        .position(|node| node.function == "mcs_unlock");
    let flame = Flame::new(&calls, unlock, 500.0);
    assert!(
        flame
            .nodes()
            .all(|(_, bar)| (bar.width() - 500.0).abs() < 1e-6)
    );
    assert_eq!(
        Vec::from_iter(flame.drawing().scene.texts()),
        [
            "worker ×53",
            "mcs_unlock() at mcs_client.c:17 ×3.5",
            "lock.tail at mcs_lock.h:35 ×3.5"
        ]
    );
}

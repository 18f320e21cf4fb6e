//! Reduces traces to what two equal explorations have in common.

use std::path::Path;
use trace::{Cursor, End, Graph, Progress, Trace, Tree};

pub fn load(path: &Path) -> Trace {
    trace::load(path, &Progress::default())
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A graph's lines and coherence orders, sorted.
pub fn sorted_lines(graph: Graph) -> Vec<String> {
    let events = graph.ids().map(|id| graph.tables().line(id).to_owned());
    let orders = graph
        .coherence()
        .into_iter()
        .map(|(location, order)| format!("{} {order:?}", graph.tables().name(location)));
    let mut lines: Vec<_> = events.chain(orders).collect();
    lines.sort();
    lines
}

/// Each step's parent's hash, its own, whether it is a revisit, and its end; sorted, so that the
/// order of siblings does not count.
pub fn edges(tree: &Tree) -> Vec<(u64, u64, bool, Option<End>)> {
    let (mut cursor, mut hashes, mut edges) = (Cursor::default(), Vec::new(), Vec::new());
    for step in tree.steps() {
        hashes.push(cursor.seek(tree, step).hash_of_all_events());
        let parent = tree.parent(step).map_or(0, |parent| hashes[parent.index()]);
        edges.push((
            parent,
            hashes[step.index()],
            tree.delta(step).kind.is_revisit(),
            tree.end(step),
        ));
    }
    edges.sort_unstable();
    edges
}

/// The hashes of the complete executions, sorted.
pub fn executions(tree: &Tree) -> Vec<u64> {
    let mut hashes = Vec::new();
    tree.for_each_graph(
        |step| tree.ran_to_completion(step),
        |_, graph| hashes.push(graph.hash()),
    );
    hashes.sort_unstable();
    hashes
}

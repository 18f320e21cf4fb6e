//! The documented rules, applied to one whole graph at a time.

use genmc_trace_analysis::questions::{Observe, diff, find, outcomes, profile_run};
use std::collections::{BTreeMap, BTreeSet};
use trace::{Cursor, End, Event, Graph, Link, StepId, StepKind, Trace};

fn behaviour(graph: Graph) -> BTreeSet<String> {
    let tables = graph.tables();
    let accesses = || {
        graph
            .events()
            .filter(|e| e.kind.is_read() || e.kind.is_write())
    };
    let (mut ranks, mut identities) = (BTreeMap::new(), BTreeMap::new());
    for event in accesses() {
        let series = (
            event.pos.thread,
            event.kind.is_write(),
            tables.name(event.location),
        );
        let rank = ranks.entry(series).or_insert(0);
        *rank += 1;
        identities.insert(event.pos, (series, *rank));
    }
    let describe = |event: &Event| {
        let write = event.link.pos().and_then(|pos| identities.get(&pos));
        let write = write.filter(|((_, is_write, _), _)| *is_write);
        let (value, is_initial) = (tables.value_text(event.value), event.link == Link::Init);
        format!(
            "{:?} {value} {is_initial} {write:?}",
            identities[&event.pos]
        )
    };
    accesses().map(describe).collect()
}

/// The complete executions by `key`: the first of each group, and its size.
fn grouped<K: Ord>(trace: &Trace, key: impl Fn(Graph) -> K) -> BTreeMap<K, (StepId, u64)> {
    let mut groups = BTreeMap::new();
    trace.tree.for_each_graph(
        |step| trace.tree.ran_to_completion(step),
        |step, graph| groups.entry(key(graph)).or_insert((step, 0)).1 += 1,
    );
    groups
}

pub fn check_diff(a: &Trace, b: &Trace) {
    let (of_a, of_b) = (grouped(a, behaviour), grouped(b, behaviour));
    let [only_a, only_b] = [(&of_a, &of_b), (&of_b, &of_a)].map(|(own, other)| {
        let only = own.iter().filter(|(key, _)| !other.contains_key(*key));
        Vec::from_iter(only.map(|(_, &(step, _))| step).collect::<BTreeSet<_>>())
    });
    let found = diff(a, b, &[]).unwrap();
    assert_eq!(found.common as usize, of_a.len() - only_a.len());
    assert_eq!((found.a.only, found.b.only), (only_a, only_b));
}

pub fn check_outcomes(trace: &Trace, observe: &Observe) {
    let found = outcomes(trace, observe).unwrap();
    let expected = grouped(trace, |graph| found.values(graph));
    let actual = found.outcomes.iter().map(|o| (o.step, o.executions));
    assert_eq!(
        BTreeSet::from_iter(actual),
        expected.into_values().collect()
    );
}

pub fn check_find(trace: &Trace, query: &str, fits: impl Fn(Graph) -> bool) {
    let (tree, mut expected) = (&trace.tree, Vec::new());
    tree.for_each_graph(
        |step| step.0 > 0 && tree.is_leaf(step) && tree.end(step) != Some(End::Inconsistent),
        |step, graph| expected.extend(fits(graph).then_some(step)),
    );
    let found = find(trace, &query.parse().unwrap()).unwrap();
    assert_eq!(found.steps, expected, "{query}");
}

pub fn check_rf_between_threads(trace: &Trace, reader: u32, writer: u32) {
    let query = format!("thread {reader} from thread {writer}");
    check_find(trace, &query, |graph| {
        let mut writes = graph
            .thread(reader)
            .filter_map(|read| graph.get(read.rf()?));
        writes.any(|write| write.kind.is_write() && write.pos.thread == writer)
    });
}

pub fn check_profile(trace: &Trace) {
    let (tree, mut cursor) = (&trace.tree, Cursor::default());
    let mut choices = BTreeMap::new();
    let mut expected = BTreeMap::<_, [u64; 4]>::new();
    for step in tree.steps() {
        let (graph, delta) = (cursor.seek(tree, step), tree.delta(step));
        if delta.kind.is_revisit() {
            let event = graph.get(delta.event).unwrap();
            let line = (tree.tables().name(event.source.file), event.source.line);
            choices.insert(step, (line, delta.kind));
        }
        if tree.is_leaf(step) {
            let made: Vec<_> = cursor.path().filter_map(|at| choices.get(&at)).collect();
            for line in BTreeSet::from_iter(made.iter().map(|(line, _)| *line)) {
                let has = |kind| made.contains(&&(line, kind));
                let [all, rf, co, last] = expected.entry(line).or_default();
                *all += 1;
                *rf += u64::from(has(StepKind::ForwardRead) || has(StepKind::Backward));
                *co += u64::from(has(StepKind::ForwardWrite));
                *last += u64::from(made.last().unwrap().0 == line);
            }
        }
    }
    expected.retain(|(_, line), _| *line != 0);
    let found = profile_run(trace, &Default::default()).unwrap();
    let calls = &found.calls;
    for node in calls.nodes.iter().filter(|node| !node.children.is_empty()) {
        let children = || node.children.iter().map(|&child| &calls.nodes[child]);
        assert!((children().map(|child| child.weight).sum::<f64>() - node.weight).abs() < 1e-3);
        assert!(children().all(|child| child.cost.all.executions <= node.cost.all.executions));
    }
    let actual = found.lines.iter().map(|entry| {
        let counts = [
            entry.cost.all,
            entry.cost.rf,
            entry.cost.co,
            entry.cost.last,
        ];
        (
            (&*entry.line.file, entry.line.line),
            counts.map(|c| c.executions),
        )
    });
    assert_eq!(BTreeMap::from_iter(actual), expected);
    assert_eq!(found.total.blocked, tree.total().blocked);
    assert_eq!(found.total.inconsistent, tree.total().inconsistent);
}

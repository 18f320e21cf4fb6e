//! Heap memory that a complete execution does not free.

use super::blocked::{Site, site};
use super::census::is_free;
use super::{Explanation, FindingKind, MarkRole, words};
use rustc_hash::FxHashSet;
use trace::{Graph, Kind, Value};

pub fn finding(graph: Graph, step: u64, at: Site) -> Explanation {
    let frees = graph.events().filter(|event| is_free(event));
    let freed: FxHashSet<_> = frees.map(|free| free.object).collect();
    let mut finding = Explanation::new(FindingKind::Leak, step, "memory is never freed".into());
    let allocations = graph.events().filter(|event| event.kind == Kind::Malloc);
    for leaked in allocations.filter(|event| site(event) == at && !freed.contains(&event.object)) {
        let size = match leaked.value {
            Value::Unsigned(bytes) => format!(" ({})", words::count(bytes, "byte")),
            _ => String::new(),
        };
        let label = words::clause(graph, leaked) + &size;
        finding.mark(graph, leaked, MarkRole::Allocation, label);
    }
    finding
}

//! Finds the last round of the loop in which a thread is blocked.

use super::words;
use trace::{Event, Graph, Kind, Ordering, SpinLoop};

pub struct Round<'a> {
    /// In program order.
    pub reads: Vec<&'a Event>,
    /// If not, the trace does not say where the round began, and earlier reads are included.
    pub is_exact: bool,
}

pub fn loop_of(graph: Graph, event: &Event) -> SpinLoop {
    (graph.id_at(event.pos)).map_or(SpinLoop::Unknown, |id| graph.tables().spin_loop(id))
}

pub fn last_round<'a>(graph: Graph<'a>, block: &'a Event) -> Round<'a> {
    let previous = |event: &&'a Event| words::previous(graph, event);
    let is_start = |event: &&Event| event.kind == Kind::SpinStart;
    // Where GenMC decides at run time, it blocks a thread when the next round has begun.
    let end = previous(&block).filter(is_start).unwrap_or(block);
    let earlier = || std::iter::successors(previous(&end), previous);
    let (length, is_exact) = if let SpinLoop::Inside { id, depth } = loop_of(graph, end) {
        let is_in_round = |event: &&Event| match loop_of(graph, event) {
            SpinLoop::Inside { id: other, .. } if other == id => !is_start(event),
            SpinLoop::Inside { depth: other, .. } => other > depth,
            _ => false,
        };
        (earlier().take_while(is_in_round).count(), true)
    } else if let Some(length) = earlier().position(|event| is_start(&event)) {
        let began = earlier().take(length).all(|event| !ends_any_loop(event));
        (length, began || end.kind == Kind::SpinStart)
    } else {
        (
            earlier().take_while(|event| !ends_any_loop(event)).count(),
            false,
        )
    };
    let mut reads: Vec<_> = earlier()
        .take(length)
        .filter(|event| event.kind.is_read())
        .collect();
    reads.reverse();
    Round { reads, is_exact }
}

/// GenMC's compiler pass only cuts loops short that do nothing of this kind.
fn ends_any_loop(event: &Event) -> bool {
    matches!(event.kind, Kind::ThreadCreate | Kind::ThreadJoin)
        || (event.kind.is_write() && event.ordering != Ordering::NotAtomic)
}

/// An earlier read whose value the loop may have carried into the round of `read`, if that has seen
/// another. The next round would then start from the new value, and may well leave the loop, as in
/// `old = load(x); while (!compare_exchange(x, &old, new));`.
pub fn outdated_value<'a>(graph: Graph<'a>, read: &'a Event) -> Option<&'a Event> {
    let provenance = graph.tables().provenance(graph.id_at(read.pos)?);
    if !provenance.loop_carries_value && provenance.spin_loop != SpinLoop::Unknown {
        return None;
    }
    let earlier = std::iter::successors(words::previous(graph, read), |event| {
        words::previous(graph, event)
    });
    for access in earlier.filter(|event| event.location == read.location) {
        match access.kind {
            Kind::Read | Kind::CasRead if access.value != read.value => return Some(access),
            Kind::CasRead | Kind::CasWrite => {}
            kind if kind.is_access() => break,
            _ => {}
        }
    }
    None
}

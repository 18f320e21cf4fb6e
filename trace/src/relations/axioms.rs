//! The axioms by which the models differ, and the atomicity that they share.
//!
//! Each model has one relation that must have no cycle. Such a relation is a regular expression
//! over po, rf, co, fr and hb, so a search through pairs of an event and a place in that
//! expression finds a cycle in linear time. The search runs against the edges.

use super::Execution;
use crate::{Kind, MemoryModel, Ordering};

/// A place in a model's expression. Each says what is known of the event that the search is at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumCount)]
enum Place {
    /// It is a node of the relation itself: any event under SC and TSO, an SC one under RC11.
    Node,
    /// The search goes on with every earlier node of its thread, and with itself if it is one.
    Po,
    /// TSO: like `Po`, for what a read waits for.
    BeforeRead,
    /// TSO: like `Po`, for SC writes.
    BeforeScRead,
    /// RC11: it is, or happens before, an SC fence.
    BeforeFence,
    /// RC11: eco leads from it to an event that is, or happens before, an SC fence.
    Eco,
    /// RC11: the search goes on with every SC fence that it is, or that happens before it.
    AfterFence,
    /// RC11: an scb edge ends here.
    ScbEnd,
    /// RC11: an scb edge starts here.
    ScbStart,
    /// RC11: it has the location of the event that `po|≠loc; hb; po|≠loc` ends at.
    BeforeEnd,
    /// RC11: it is within the hb of `po|≠loc; hb; po|≠loc`.
    Across,
    /// RC11: it is within `hb|loc`.
    SameLocation,
    /// RC11: it is within `co ∪ fr`.
    Overwritten,
}

type State = (usize, Place);

impl MemoryModel {
    /// The events of a cycle that this model's own axiom forbids, in the direction of its edges.
    /// The graph must be coherent, which for RA is all that it takes.
    ///
    /// IMM and ARMv8 forbid what RC11's axiom does, and more for the dependencies between events.
    /// A graph lacks those, so they may forbid more than is found here.
    pub fn forbidden_cycle<G: Execution>(self, graph: &G) -> Option<Vec<usize>> {
        let all = graph.events();
        match self {
            Self::Ra => None,
            Self::Sc => find_cycle(graph, all, sc_edges),
            Self::Tso => find_cycle(graph, all, tso_edges),
            Self::Rc11 | Self::Imm | Self::Arm8 => {
                find_cycle(graph, all.filter(|&at| is_sc(graph, at)), psc_edges)
            }
        }
    }
}

/// Whether this is the write of a read-modify-write that does not come right after the write that
/// it read. It must have a place in coherence.
pub fn breaks_atomicity<G: Execution>(graph: &G, write: usize) -> bool {
    let read = graph.rmw_read(write);
    read.is_some_and(|read| graph.overwritten(write).all(|other| other != read))
}

fn is_sc<G: Execution>(graph: &G, event: usize) -> bool {
    graph.ordering(event) == Ordering::SeqCst
}

fn push_all(out: &mut Vec<State>, events: impl IntoIterator<Item = usize>, place: Place) {
    out.extend(events.into_iter().map(|event| (event, place)));
}

/// po ∪ rf ∪ co ∪ fr.
fn sc_edges<G: Execution>(graph: &G, (at, _): State, out: &mut Vec<State>) {
    push_all(out, graph.previous(at), Place::Node);
    push_all(out, graph.source(at), Place::Node);
    push_all(out, graph.overwritten(at), Place::Node);
}

/// ppo ∪ rfe ∪ co ∪ fr. In ppo, a read may pass a write, unless that is an RMW's or both are SC.
fn tso_edges<G: Execution>(graph: &G, (at, place): State, out: &mut Vec<State>) {
    use Place::*;
    let (kind, previous) = (graph.kind(at), graph.previous(at));
    let is_fence = kind == Kind::Fence && !graph.is_placeholder(at);
    let is_node = match place {
        Node => {
            let drains_buffer =
                kind.is_write() || is_fence || matches!(kind, Kind::ThreadCreate | Kind::ThreadEnd);
            push_all(out, previous, if drains_buffer { Po } else { BeforeRead });
            let is_sc_read = kind.is_read() && is_sc(graph, at);
            push_all(out, previous.filter(|_| is_sc_read), BeforeScRead);
            let source = graph.source(at);
            push_all(out, source.filter(|&s| !graph.share_thread(s, at)), Node);
            return push_all(out, graph.overwritten(at), Node);
        }
        BeforeRead => {
            kind.is_read()
                || kind.is_rmw_write()
                || is_fence
                || matches!(kind, Kind::ThreadStart | Kind::ThreadJoin)
        }
        BeforeScRead => kind.is_write() && is_sc(graph, at),
        _ => true,
    };
    push_all(out, is_node.then_some(at), Node);
    push_all(out, previous, place);
}

/// RC11's psc, as in the paper:
///
/// ```text
/// scb = po ∪ po|≠loc; hb; po|≠loc ∪ hb|loc ∪ co ∪ fr
/// psc = ([SC] ∪ [SC fence]; hb?); scb; ([SC] ∪ hb?; [SC fence])
///     ∪ [SC fence]; (hb ∪ hb; eco; hb); [SC fence]
/// ```
///
/// GenMC's has po where this has po|≠loc, so it forbids all that this one does.
fn psc_edges<G: Execution>(graph: &G, (at, place): State, out: &mut Vec<State>) {
    use Place::*;
    let is_sc_fence = graph.kind(at) == Kind::Fence && is_sc(graph, at);
    let happens_before = |out: &mut Vec<State>, later: usize, place| {
        push_all(out, graph.previous(later), place);
        push_all(out, graph.newly_before(later), place);
    };
    let eco_before = |out: &mut Vec<State>| {
        push_all(out, graph.rf(at), Eco);
        push_all(out, graph.overwritten(at), Eco);
    };
    match place {
        Node if is_sc_fence => out.push((at, BeforeFence)),
        Node => out.push((at, ScbEnd)),
        BeforeFence => {
            push_all(out, (!graph.is_placeholder(at)).then_some(at), ScbEnd);
            happens_before(out, at, BeforeFence);
            happens_before(out, at, AfterFence);
            eco_before(out);
        }
        Eco => {
            out.push((at, AfterFence));
            eco_before(out);
        }
        ScbEnd => {
            push_all(out, graph.previous(at), Po);
            push_all(out, graph.previous(at), AfterFence);
            out.push((at, BeforeEnd));
            push_all(out, graph.accesses_before(at), SameLocation);
            push_all(out, graph.overwritten(at), Overwritten);
        }
        BeforeEnd => match previous_event(graph, at) {
            Some(earlier) if graph.share_location(earlier, at) => out.push((earlier, BeforeEnd)),
            Some(earlier) => happens_before(out, earlier, Across),
            None => {}
        },
        Across => {
            let earlier = previous_event(graph, at).filter(|_| !graph.is_placeholder(at));
            push_all(out, earlier.filter(|&e| !graph.share_location(e, at)), Po);
            happens_before(out, at, Across);
        }
        SameLocation => {
            out.push((at, ScbStart));
            push_all(out, graph.accesses_before(at), SameLocation);
        }
        Overwritten => {
            out.push((at, ScbStart));
            push_all(out, graph.overwritten(at), Overwritten);
        }
        ScbStart => {
            push_all(out, is_sc(graph, at).then_some(at), Node);
            out.push((at, AfterFence));
        }
        AfterFence if is_sc_fence => out.push((at, Node)),
        AfterFence => happens_before(out, at, AfterFence),
        _ if is_sc(graph, at) => out.push((at, Node)),
        _ => push_all(out, graph.previous(at), Po),
    }
}

fn previous_event<G: Execution>(graph: &G, event: usize) -> Option<usize> {
    std::iter::successors(graph.previous(event), |&at| graph.previous(at))
        .find(|&at| !graph.is_placeholder(at))
}

/// Depth-first search, with a stack of its own since a thread may be long.
fn find_cycle<G: Execution>(
    graph: &G,
    nodes: impl Iterator<Item = usize>,
    edges: impl Fn(&G, State, &mut Vec<State>),
) -> Option<Vec<usize>> {
    const _: () = assert!(<Place as strum::EnumCount>::COUNT <= u16::BITS as usize);
    let bit = |place: Place| 1u16 << place as u16;
    let mut pending: Vec<State> = nodes.map(|node| (node, Place::Node)).collect();
    if pending.is_empty() {
        return None;
    }
    // For each event, the places at which it was entered, and those at which it was left again.
    let mut marks = vec![(0u16, 0u16); graph.number_limit()];
    // Each state on the path, with the length of `pending` before its edges were added.
    let mut path: Vec<(State, usize)> = Vec::new();
    loop {
        while let Some(((event, place), _)) = path.pop_if(|(_, below)| *below == pending.len()) {
            marks[event].1 |= bit(place);
        }
        let state @ (event, place) = pending.pop()?;
        let (entered, left) = marks[event];
        if entered & bit(place) == 0 {
            marks[event].0 |= bit(place);
            path.push((state, pending.len()));
            edges(graph, state, &mut pending);
        } else if left & bit(place) == 0 {
            let start = path.iter().position(|&(other, _)| other == state)?;
            let events = path[start..].iter().rev().map(|&((event, _), _)| event);
            let mut cycle: Vec<_> = events.collect();
            cycle.dedup();
            return Some(cycle);
        }
    }
}

//! The rules for one graph: rf and co lead to writes of the right location, and co is a chain.

use crate::{Event, Graph, Link, OperationRole, TieKind, printable};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy)]
pub struct Leniency {
    /// An error or the end of the run can come between adding an event and choosing its edge.
    pub is_halted: bool,
    /// Older releases of GenMC print no coherence order.
    pub lacks_coherence: bool,
}

pub fn check_whole(graph: Graph, leniency: Leniency) -> Result<(), String> {
    let mut co_links = FxHashSet::default();
    let mut placed = Vec::new();
    for event in graph.events() {
        check_link(graph, event, leniency)?;
        if event.kind.is_write() && event.link != Link::None {
            if !co_links.insert((event.location, event.link)) {
                return Err(format!(
                    "two writes come right after {} in coherence",
                    event.link
                ));
            }
            placed.push(event);
        }
    }
    // No two writes share a predecessor, so the writes form chains and cycles. Going back from
    // the last write of each chain meets all but those on cycles.
    let last_writes = placed
        .iter()
        .filter(|write| !co_links.contains(&(write.location, Link::Event(write.pos))));
    let predecessor = |write: &&Event| graph.get(write.co_predecessor()?);
    let chains = last_writes.map(|&last| std::iter::successors(Some(last), predecessor).count());
    if chains.sum::<usize>() < placed.len() {
        return Err("coherence has a cycle".into());
    }
    Ok(())
}

/// An operation links only to a send, which in turn names the receive that took its message.
fn check_match(graph: Graph, event: &Event) -> Result<(), String> {
    let pos = event.pos;
    let Some((target, own)) = event
        .link
        .pos()
        .and_then(|to| Some((to, graph.operation(pos)?)))
    else {
        return Ok(());
    };
    match graph.operation(target) {
        Some(send) if send.role == OperationRole::Send => {
            let is_mutual = send.tied(TieKind::Match).eq([pos]);
            match is_mutual || own.role != OperationRole::Receive {
                true => Ok(()),
                false => Err(format!("{pos} matches {target}, which does not match it")),
            }
        }
        _ => Err(format!("{pos} matches {target}, which is no send")),
    }
}

pub fn check_link(graph: Graph, event: &Event, leniency: Leniency) -> Result<(), String> {
    let (pos, is_read) = (event.pos, event.kind.is_read());
    if !is_read && !event.kind.is_write() {
        return check_match(graph, event);
    }
    let relation = if is_read {
        "reads from"
    } else {
        "follows, in coherence,"
    };
    let target = match event.link {
        Link::None if leniency.is_halted || leniency.lacks_coherence && !is_read => return Ok(()),
        Link::None => return Err(format!("{pos} {relation} nothing")),
        Link::Init => return Ok(()),
        Link::Event(target) => target,
    };
    let location = || printable(graph.tables().name(event.location));
    match graph.get(target) {
        Some(write) if write.kind.is_write() && write.location == event.location => {
            // Accesses of mixed sizes, which GenMC reports, may disagree on the value.
            if is_read && write.value != event.value && !leniency.is_halted {
                return Err(format!(
                    "{pos} reads from {target}, which wrote another value"
                ));
            }
            Ok(())
        }
        _ => Err(format!(
            "{pos} {relation} {target}, which is no write to {}",
            location()
        )),
    }
}

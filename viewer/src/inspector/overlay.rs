//! The events and arrows that the debugger adds to the inspector's diagram.

use std::collections::BTreeMap;

use analysis::findings::Finding;
use figure::{GraphStyle, Overlay, Relation};
use trace::relations::Relations;
use trace::{Event, Graph, Pos};

use crate::stepping::Execution;

pub const OVERLAYS: [(Relation, &str); 3] = [
    (Relation::Hb, "hb"),
    (Relation::Sw, "sw"),
    (Relation::Fr, "fr"),
];

pub fn overlay(
    graph: Graph,
    execution: &Execution,
    finding: Option<&Finding>,
    switched_on: &[Relation],
    style: &GraphStyle,
) -> Overlay {
    let is_bookkeeping = |pos: &Pos| {
        graph
            .get(*pos)
            .is_some_and(|event| event.kind.is_bookkeeping())
    };
    let marked = finding
        .iter()
        .flat_map(|finding| &finding.marks)
        .filter_map(|mark| mark.event);
    let weak = finding
        .iter()
        .flat_map(|finding| &finding.chain)
        .filter(|edge| style.rf && edge.is_weak());
    let mut overlay = Overlay {
        events: marked
            .chain(execution.event)
            .filter(is_bookkeeping)
            .collect(),
        arrows: weak
            .map(|edge| (Relation::WeakRf, edge.from, edge.to))
            .collect(),
    };
    let is_shown = |event: &&Event| {
        !style.hidden_threads.contains(&event.pos.thread)
            && (style.bookkeeping
                || !event.kind.is_bookkeeping()
                || overlay.events.contains(&event.pos))
    };
    let shown: Vec<Pos> = graph
        .events()
        .filter(is_shown)
        .map(|event| event.pos)
        .collect();
    let relations = &execution.relations;
    for &relation in switched_on {
        let edges = match relation {
            Relation::Hb => hb_edges(relations, &shown),
            Relation::Sw => relations.sw_edges(),
            Relation::Fr => relations.fr_edges(),
            _ => continue,
        };
        overlay
            .arrows
            .extend(edges.into_iter().map(|(from, to)| (relation, from, to)));
    }
    overlay
}

/// The fewest edges that, with po, give hb among `events`, which are sorted.
fn hb_edges(relations: &Relations, events: &[Pos]) -> Vec<(Pos, Pos)> {
    let threads: BTreeMap<u32, &[Pos]> = events
        .chunk_by(|a, b| a.thread == b.thread)
        .map(|thread| (thread[0].thread, thread))
        .collect();
    let mut edges = Vec::new();
    for own in threads.values() {
        for (rank, &event) in own.iter().enumerate() {
            let latest_before = |(&thread, others): (&u32, &&[Pos])| {
                let clock = relations
                    .clock(event, thread)
                    .filter(|_| thread != event.thread)?;
                others[..others.partition_point(|other| other.index <= clock)]
                    .last()
                    .copied()
            };
            let is_news =
                |&source: &Pos| rank == 0 || !relations.happens_before(source, own[rank - 1]);
            let sources: Vec<Pos> = threads
                .iter()
                .filter_map(latest_before)
                .filter(is_news)
                .collect();
            let is_direct = |&&source: &&Pos| {
                !sources
                    .iter()
                    .any(|&other| relations.happens_before(source, other))
            };
            edges.extend(
                sources
                    .iter()
                    .filter(is_direct)
                    .map(|&source| (source, event)),
            );
        }
    }
    edges
}

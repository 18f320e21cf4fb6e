//! The events and arrows that are added to the inspector's picture.

use std::collections::BTreeMap;

use analysis::findings::Explanation;
use figure::{Overlay, Relation, order_across};
use trace::relations::Relations;
use trace::{Graph, Pos};

pub const OVERLAYS: [(Relation, &str); 3] = [
    (Relation::Hb, "hb"),
    (Relation::Sw, "sw"),
    (Relation::Fr, "fr"),
];

/// A finding's marked events and its weak rf edges.
pub fn of_finding(finding: Option<&Explanation>, shows_rf: bool) -> Overlay {
    let marks = finding.iter().flat_map(|finding| &finding.marks);
    let chain = finding.iter().flat_map(|finding| &finding.chain);
    let weak = chain.filter(|edge| shows_rf && edge.is_weak());
    Overlay {
        events: marks.filter_map(|mark| mark.event).collect(),
        arrows: (weak.map(|edge| (Relation::WeakRf, edge.from, edge.to))).collect(),
    }
}

/// `shown` is sorted.
pub fn arrows(
    wanted: &[Relation],
    graph: Graph,
    relations: &Relations,
    shown: &[Pos],
) -> Vec<(Relation, Pos, Pos)> {
    if !graph.tables().vocabulary().has_program_order {
        let across = wanted
            .contains(&Relation::Hb)
            .then(|| order_across(graph, relations));
        return across.unwrap_or_default();
    }
    let arrows = wanted.iter().flat_map(|&relation| {
        let edges = match relation {
            Relation::Hb => hb_edges(relations, shown),
            Relation::Sw => relations.sw_edges(),
            Relation::Fr => relations.fr_edges(),
            _ => Vec::new(),
        };
        (edges.into_iter()).map(move |(from, to)| (relation, from, to))
    });
    arrows.collect()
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

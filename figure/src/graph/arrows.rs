//! Chooses the arrows of a diagram.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use trace::{Graph, Pos, Tree};

use super::changes::{Changes, EventChange};
use super::columns::Column;
use super::routing::Slot;
use super::rows::Row;
use super::style::GraphStyle;
use super::ties::source_of;
use crate::scene::Stroke;
use crate::span::Span;
use crate::theme::Ink;

/// With more events than this, long arrows merge into bundles that nobody can follow.
pub const CROWDED_EVENTS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Rf,
    /// An rf edge that the step re-pointed.
    NewRf,
    /// An rf edge that fails to synchronise.
    WeakRf,
    Co,
    Fr,
    Sw,
    Hb,
}

/// What a diagram shows on top of its style.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    /// Bookkeeping events to show all the same.
    pub events: BTreeSet<Pos>,
    /// Drawn where both ends are shown. A weak rf edge takes the place of the plain one.
    pub arrows: Vec<(Relation, Pos, Pos)>,
}

impl Relation {
    pub fn stroke(self) -> Stroke {
        match self {
            Relation::Rf => Stroke::solid(Ink::Rf, 1.3),
            Relation::NewRf => Stroke::solid(Ink::Rf, 2.5),
            Relation::Co => Stroke::dashed(Ink::Co, 1.3),
            Relation::WeakRf => Stroke::solid(Ink::Error, 3.0),
            Relation::Fr => Stroke {
                dash: Some((1.6, 2.2)),
                ..Stroke::solid(Ink::Fr, 1.6)
            },
            Relation::Sw => Stroke::solid(Ink::Sw, 2.2),
            Relation::Hb => Stroke {
                dash: Some((10.0, 3.0)),
                ..Stroke::solid(Ink::Hb, 1.6)
            },
        }
    }

    /// Each relation meets a label at its own height, so that arrows stay apart.
    pub(crate) fn ports(self) -> (f64, f64) {
        match self {
            Relation::Co => (6.0, -5.0),
            Relation::Fr => (-7.5, 8.0),
            _ => (1.5 + self.shift(), -1.5 + self.shift()),
        }
    }

    /// hb and sw often join the same events as rf, so they run beside it.
    pub(crate) fn shift(self) -> f64 {
        match self {
            Relation::Sw => -5.5,
            Relation::Hb => 5.5,
            _ => 0.0,
        }
    }
}

impl Overlay {
    pub(crate) fn add_to(
        &self,
        arrows: &mut Vec<(Relation, Pos, Pos)>,
        slots: &FxHashMap<Pos, Slot>,
    ) {
        for &(relation, from, to) in &self.arrows {
            if from == to || !slots.contains_key(&from) || !slots.contains_key(&to) {
                continue;
            }
            if relation == Relation::WeakRf {
                arrows.retain(|&(_, write, read)| (write, read) != (from, to));
            }
            arrows.push((relation, from, to));
        }
    }
}

/// The place of each event that is shown and not deleted.
pub fn slots(columns: &[Column]) -> FxHashMap<Pos, Slot> {
    let mut slots = FxHashMap::default();
    for (column, Column { rows, .. }) in columns.iter().enumerate() {
        for (row, entry) in rows
            .iter()
            .enumerate()
            .filter(|(_, entry)| !entry.is_ghost())
        {
            if let Row::Event { pos, .. } = entry {
                slots.insert(*pos, Slot { column, row });
            }
        }
    }
    slots
}

/// The rf and co arrows between the events shown. A read that gets an arrow no longer names its
/// write in its label.
pub fn arrows(
    tree: &Tree,
    graph: Graph,
    span: Span,
    changes: &Changes,
    slots: &FxHashMap<Pos, Slot>,
    columns: &mut [Column],
    style: &GraphStyle,
) -> Vec<(Relation, Pos, Pos)> {
    let is_crowded = slots.len() > CROWDED_EVENTS;
    let is_drawn = |from: Pos, to: Pos| {
        let (a, b) = (slots[&from], slots[&to]);
        let is_near = a.column.abs_diff(b.column) <= 1 && a.row.abs_diff(b.row) <= 4;
        let is_marked =
            |pos: Pos| changes.by_event.contains_key(&pos) || is_reported(tree, span, pos);
        style.far_arrows || !is_crowded || is_near || is_marked(from) || is_marked(to)
    };
    let mut arrows = Vec::new();
    for row in columns
        .iter_mut()
        .flat_map(|column| &mut column.rows)
        .filter(|row| !row.is_ghost())
    {
        let Row::Event {
            id,
            pos,
            mark,
            names_rf,
            ..
        } = row
        else {
            continue;
        };
        let event = tree.tables().event(*id);
        let source =
            source_of(tree.tables(), *id).filter(|write| style.rf && slots.contains_key(write));
        if let Some(write) = source.filter(|&write| is_drawn(write, *pos)) {
            *names_rf = false;
            let is_new = *mark == Some(EventChange::Repointed);
            arrows.push((
                if is_new {
                    Relation::NewRf
                } else {
                    Relation::Rf
                },
                write,
                *pos,
            ));
        }
        let mut earlier = std::iter::successors(event.co_predecessor(), |&write| {
            graph.get(write)?.co_predecessor()
        })
        // A damaged trace can have a cycle.
        .take(if style.co { 4096 } else { 0 });
        let neighbour = earlier.find(|write| slots.contains_key(write));
        arrows.extend(
            neighbour
                .filter(|&write| write != *pos && is_drawn(write, *pos))
                .map(|write| (Relation::Co, write, *pos)),
        );
    }

    arrows
}

fn is_reported(tree: &Tree, span: Span, pos: Pos) -> bool {
    tree.reports_at(span.first)
        .any(|report| [report.event, report.conflicting].contains(&Some(pos)))
}

//! What both forms of a picture are made from, besides their rows.

use trace::{Graph, Pos};

use super::arrows::Arrow;
use super::detail::Detail;
use super::focus::Focus;
use super::rows::RowText;
use super::view::ExecutionView;

pub struct Contents<'a> {
    pub graph: Graph<'a>,
    /// All events, in an order that agrees with po.
    pub order: &'a [Pos],
    pub detail: Detail,
    pub focus: &'a Focus,
    pub view: &'a ExecutionView,
    pub arrows: Vec<Arrow>,
}

impl Contents<'_> {
    /// The edges of the focus that stay in one thread and go with po.
    pub fn po_edges(&self) -> impl Iterator<Item = (Pos, Pos)> + '_ {
        let edges = self.focus.edges.iter();
        edges.filter_map(|&(kind, from, to)| kind.is_po(from, to).then_some((from, to)))
    }

    /// For each of one thread's rows, whether a po edge of the focus leads to it or through it.
    pub fn stressed_po(&self, rows: &[RowText]) -> Vec<bool> {
        let mut latest = None;
        let is_stressed = |row: &RowText| {
            let within = |at: Pos| self.po_edges().any(|(from, to)| from <= at && at < to);
            let is_stressed = latest.is_some_and(within);
            latest = row.events().last().map(|(event, _)| event).or(latest);
            is_stressed
        };
        rows.iter().map(is_stressed).collect()
    }
}

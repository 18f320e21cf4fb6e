//! One execution with its source lines, whole or cut down to a finding.
//!
//! `folding` turns events into items, `rows` finds their words, and one of the two forms places them.

mod arrows;
mod filter;
mod focus;
mod folding;
mod graph_form;
mod list_form;
mod picture;
mod rows;
mod tile;
mod view;

pub use arrows::CONFLICT;
pub use filter::Filter;
pub use focus::Focus;
pub use picture::Picture;
pub use tile::TileKind;
pub use view::{ExecutionView, Form, Item};

use trace::relations::{Model, Relations};
use trace::{Graph, Pos, Trace};

use crate::graph::diagram::PO;
use crate::scene::Stroke;
use crate::text;
use arrows::{Arrow, ArrowKind};
use folding::Folder;
use rows::{Row, RowWriter};

/// Above the first row.
const HEADING_HEIGHT: f64 = 26.0;

/// What both forms need besides their rows.
struct Contents<'a> {
    graph: Graph<'a>,
    relations: &'a Relations,
    focus: &'a Focus,
    view: &'a ExecutionView,
    arrows: Vec<Arrow>,
}

impl Contents<'_> {
    /// The po edges of the focus.
    fn po_edges(&self) -> impl Iterator<Item = (Pos, Pos)> + '_ {
        let edges = self.focus.edges.iter();
        edges.filter_map(|&(kind, from, to)| (kind == ArrowKind::Po).then_some((from, to)))
    }

    /// For each of one thread's rows, whether a po edge of the focus leads to it or through it.
    fn stressed_po(&self, rows: &[Row]) -> Vec<bool> {
        let mut latest = None;
        let is_stressed = |row: &Row| {
            let within = |at: Pos| self.po_edges().any(|(from, to)| from <= at && at < to);
            let is_stressed = latest.is_some_and(within);
            latest = row.events().last().map(|(event, _)| event).or(latest);
            is_stressed
        };
        rows.iter().map(is_stressed).collect()
    }
}

fn po_stroke(is_stressed: bool) -> Stroke {
    match is_stressed {
        true => PO.scaled(arrows::STRESSED / PO.width),
        false => PO,
    }
}

impl Picture {
    /// `graph` is one of `trace`'s, and the one that `focus` is about.
    pub fn new(trace: &Trace, graph: Graph, focus: &Focus, view: &ExecutionView) -> Picture {
        let relations = Relations::new(graph, Model::named(&trace.run.header.model));
        let folder = Folder::new(graph, &relations, focus, view);
        let mut remarks = Vec::new();
        // Each sequence with its thread, if it has only one.
        let sequences: Vec<_> = match view.form {
            Form::Graph => {
                let events = |thread| graph.thread(thread).map(|event| event.pos);
                let fold = |thread| (Some(thread), folder.fold(events(thread)));
                graph.threads().map(fold).collect()
            }
            Form::List => {
                let order = relations.causal_order();
                remarks.extend((!relations.is_interleaving()).then(|| NO_INTERLEAVING.into()));
                vec![(None, folder.fold(order))]
            }
        };
        if folder.filtered_out > 0 {
            let count = text::counted(folder.filtered_out as u64, "event");
            remarks.push(format!("The filter hides {count}."));
        }

        let items: Vec<_> = sequences.iter().flat_map(|(_, items)| items).collect();
        let arrows = arrows::choose(graph, &items, focus, view, folder.has_gaps());
        let reads_with_arrows = arrows::reads_with_arrows(&arrows);
        let mut writer = RowWriter::new(trace, graph, focus, &folder);
        let failure = focus.failure.as_ref();
        let failure = failure.filter(|at| !view.style.hidden_threads.contains(&at.thread));
        let rows = sequences.iter().map(|(thread, items)| {
            let mut rows = writer.rows(items, |read| reads_with_arrows.contains(&read));
            let failure = failure.filter(|at| thread.is_none_or(|thread| thread == at.thread));
            rows.extend(failure.map(|failure| writer.failure_row(failure)));
            rows
        });
        let rows: Vec<_> = rows.filter(|rows| !rows.is_empty()).collect();
        if items.is_empty() && folder.filtered_out == 0 {
            remarks.push("There are no events to show.".into());
        }

        let contents = Contents {
            graph,
            relations: &relations,
            focus,
            view,
            arrows,
        };
        let picture = match view.form {
            Form::Graph => graph_form::arrange(&contents, rows),
            Form::List => list_form::arrange(&contents, rows.into_iter().flatten().collect()),
        };
        picture.finished(&contents.arrows, &remarks)
    }
}

const NO_INTERLEAVING: &str = "No interleaving gives this execution: in any order, some read does \
    not see the latest write above it.";

//! One execution with its source lines, whole or cut down to a finding.
//!
//! `folding` turns events into items, `rows` finds their words, and one of the two forms places them.

mod arrow_kind;
mod arrows;
mod contents;
mod detail;
mod filter;
mod focus;
mod folding;
mod graph_form;
mod levels;
mod list_form;
mod picture;
mod rows;
mod tile;
mod tile_kind;
mod view;

pub use arrow_kind::{CONFLICT, WAITS_FOR};
pub use filter::Filter;
pub use focus::Focus;
pub use picture::{LEAST_TEXT_WIDTH, Picture};
pub use tile_kind::TileKind;
pub use view::{ExecutionView, Form, Item, Words};

use trace::relations::{Model, Relations};
use trace::{Graph, Pos, Trace};

use crate::text;
use contents::Contents;
use detail::Detail;
use folding::Folder;
use rows::RowWriter;

impl Picture {
    /// `graph` is one of `trace`'s, and the one that `focus` is about.
    pub fn new(trace: &Trace, graph: Graph, focus: &Focus, view: &ExecutionView) -> Picture {
        let relations = Relations::new(graph, Model::named(&trace.run.header.model));
        // The search for few switches between threads is only worth it where the order shows.
        let shows_order = view.form == Form::List || !focus.order.is_empty();
        let order = match graph.tables().vocabulary().has_program_order {
            true => shows_order.then(|| relations.interleaving(focus.last)),
            false => Some(Some(graph.seen_order())),
        };
        let execution = Execution {
            trace,
            graph,
            focus,
            order: order.flatten().unwrap_or_else(|| relations.causal_order()),
            relations,
        };
        if focus.is_empty() || !view.only_focus {
            return execution.picture(view, Detail::Full);
        }
        // Opening a gap must not take words away from the other rows.
        let mut closed = view.clone();
        closed.close_all();
        let fits = |&detail: &Detail| execution.picture(&closed, detail).size().y <= view.height;
        let detail = Detail::ALL.into_iter().find(fits);
        execution.picture(view, detail.unwrap_or(Detail::Least))
    }
}

/// What stays the same however much a picture says.
struct Execution<'a> {
    trace: &'a Trace,
    graph: Graph<'a>,
    focus: &'a Focus,
    relations: Relations,
    /// All events, in an order that agrees with po, and with rf where there is memory.
    order: Vec<Pos>,
}

impl Execution<'_> {
    fn picture(&self, view: &ExecutionView, detail: Detail) -> Picture {
        let Execution {
            trace,
            graph,
            focus,
            ref relations,
            ref order,
        } = *self;
        let mut folder = Folder::new(graph, relations, focus, view, detail);
        folder.limit_to_stretch(order);
        let (vocabulary, mut remarks) = (graph.tables().vocabulary(), Vec::new());
        // Each sequence with its thread, if it has only one.
        let sequences: Vec<_> = match view.form {
            Form::Graph => {
                let events = |thread| graph.thread(thread).map(|event| event.pos);
                let fold = |thread| (Some(thread), folder.fold(events(thread)));
                graph.threads().map(fold).collect()
            }
            Form::List => {
                let is_weak = vocabulary.has_memory && !relations.is_interleaving();
                remarks.extend(is_weak.then(|| NO_INTERLEAVING.into()));
                vec![(None, folder.fold(order.iter().copied()))]
            }
        };
        if view.form == Form::Graph && focus.order.len() > 1 {
            remarks.push("A plain interleaving gives this execution. Time runs downwards.".into());
        }
        if folder.filtered_out > 0 {
            let count = text::counted(folder.filtered_out as u64, vocabulary.event);
            remarks.push(format!("The filter hides {count}."));
        }

        let items: Vec<_> = sequences.iter().flat_map(|(_, items)| items).collect();
        let arrows = arrows::choose(graph, &items, focus, view, folder.has_gaps());
        let reads_with_arrows = arrows::reads_with_arrows(&arrows);
        let mut writer = RowWriter::new(trace, graph, focus, &folder, detail);
        let failure = focus.failure.as_ref();
        let failure = failure.filter(|at| !view.style.hidden_threads.contains(&at.thread));
        let rows = sequences.iter().map(|(thread, items)| {
            let mut rows = writer.rows(items, |read| reads_with_arrows.contains(&read));
            let failure = failure.filter(|at| thread.is_none_or(|thread| thread == at.thread));
            rows.extend(failure.map(|failure| writer.failure_row(failure)));
            rows.iter_mut().for_each(|row| row.keep_only(view.words));
            rows
        });
        let rows: Vec<_> = rows.filter(|rows| !rows.is_empty()).collect();
        if items.is_empty() && folder.filtered_out == 0 {
            remarks.push(format!("There are no {}s to show.", vocabulary.event));
        }

        let contents = Contents {
            graph,
            order,
            detail,
            focus,
            view,
            arrows,
        };
        let mut picture = match view.form {
            Form::Graph => graph_form::arrange(&contents, rows),
            Form::List => list_form::arrange(&contents, rows.into_iter().flatten().collect()),
        };
        picture.drawing.vocabulary = Some(vocabulary);
        picture.is_stretch = folder.stretch.is_some();
        picture.finished(&contents.arrows, &remarks)
    }
}

const NO_INTERLEAVING: &str = "No interleaving gives this execution: in any order, some read does \
    not see the latest write above it.";

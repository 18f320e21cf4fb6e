//! Lays out executions, trees and profiles as scenes of shapes. It knows no window and no file format.
//!
//! - A [`Picture`] shows one execution with its source lines, or only what a finding is about.
//! - A [`Diagram`] shows what a step changed in a graph, and a [`Card`] is the box around it.
//! - A [`Folding`] says which steps are shown, and which [`Span`] of them each box stands for.
//! - A [`TreeLayouter`] places the boxes as a tidy tree, a [`Layout`].
//! - A [`Flame`] is a profile's call tree.
//! - Each of them draws into a [`Scene`], whose [`Ink`]s a [`Theme`] turns into colours. A
//!   [`Drawing`] is a scene that also knows which shapes are nodes, and which arrows join them.
//!
//! [`step_drawing`] and [`tree_scene`] do all of that in one call.

mod compat;
mod drawing;
mod execution;
mod flame;
mod geometry;
mod graph;
mod legend;
mod outcome;
mod scene;
mod span;
pub mod text;
mod theme;
mod titled;
mod tree;

use analysis::findings::{MarkRole, explain_step};
pub use compat::*;
pub use drawing::{Drawing, DrawnEdge, DrawnNode, Subject};
pub use execution::{ExecutionView, Filter, Focus, Form, Item, Picture, Words};
pub use flame::Flame;
pub use geometry::{Point, Rect, Transform, point};
pub use graph::arrows::{Overlay, Relation};
pub use graph::card::{Card, HEADER_HEIGHT};
pub use graph::changes::EventChange;
pub use graph::columns::{Column, heading, short_heading};
pub use graph::diagram::Diagram;
pub use graph::rows::Row;
pub use graph::style::GraphStyle;
pub use graph::ties::order_across;
pub use legend::{legend, legend_entries, legend_in, wrap_legend};
pub use outcome::Outcome;
pub use scene::{Scene, Shape, Stroke, rounded};
pub use span::Span;
pub use theme::{Ink, Theme};
use trace::{Cursor, StepId, Trace, Tree};
pub use tree::edges::{edge_stroke, revisit_caption};
pub use tree::folding::Folding;
pub use tree::layout::{Layout, Node, TreeStyle};
pub use tree::layouter::TreeLayouter;
pub use tree::tidy::{TidyNode, tidy};

/// One step's graph in its box.
pub fn step_drawing(tree: &Tree, step: StepId, style: &GraphStyle) -> Drawing {
    let span = Span::up_to(tree, step, style.bookkeeping);
    Card::new(tree, &mut Cursor::default(), span, style).drawing(tree)
}

/// [`step_drawing`], but with every event that the step's findings mark, such as a `free`.
pub fn step_drawing_with_findings(trace: &Trace, step: StepId, style: &GraphStyle) -> Drawing {
    let (tree, findings) = (&trace.tree, explain_step(trace, step));
    let marks = || findings.iter().flat_map(|finding| &finding.marks);
    let overlay = Overlay {
        events: marks().filter_map(|mark| mark.event).collect(),
        arrows: Vec::new(),
    };
    let span = Span::up_to(tree, step, style.bookkeeping);
    let mut card = Card::with_overlay(tree, &mut Cursor::default(), span, style, &overlay);
    // GenMC does not always name the other event of its report.
    if let Some(report) = tree.reports_at(step).last() {
        let conflicting = marks().filter(|mark| mark.role == MarkRole::Conflicting);
        for event in conflicting.filter_map(|mark| mark.event) {
            card.show_as_reported(event, Outcome::of_report(report));
        }
    }
    card.drawing(tree)
}

/// The shapes of [`step_drawing`].
pub fn step_scene(tree: &Tree, step: StepId, style: &GraphStyle) -> Scene {
    step_drawing(tree, step, style).scene
}

/// All that `folding` shows. For a subtree, use [`Folding::all_below`].
pub fn tree_scene(tree: &Tree, folding: &Folding, style: &TreeStyle) -> Scene {
    let mut layouter = TreeLayouter::default();
    let layout = layouter.layout(tree, folding, style);
    let drawing = layouter.whole_tree(tree, &layout, usize::MAX);
    drawing.unwrap_or_default().scene
}

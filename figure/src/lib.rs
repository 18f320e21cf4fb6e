//! Lays out graphs and trees as scenes of shapes. It knows no window and no file format.
//!
//! - A [`Folding`] says which steps are shown, and which [`Span`] of them each box stands for.
//! - A [`Diagram`] arranges one graph, and a [`Card`] is the box around it.
//! - A [`Drafter`] places the boxes as a tidy tree, a [`Layout`].
//! - Each of them draws into a [`Scene`], whose [`Ink`]s a [`Theme`] turns into colours.
//!
//! [`step_scene`] and [`tree_scene`] do all of that in one call.

mod arrows;
mod card;
mod changes;
mod columns;
mod diagram;
mod drafter;
mod excerpt;
mod folding;
mod geometry;
mod layout;
mod legend;
mod links;
mod outcome;
mod routing;
mod rows;
mod scene;
mod step_set;
pub mod text;
mod theme;
mod tidy;

pub use arrows::{Overlay, Relation};
pub use card::{Card, HEADER_HEIGHT};
pub use changes::Mark;
pub use columns::{Column, heading};
pub use diagram::{Diagram, GraphStyle};
pub use drafter::Drafter;
pub use folding::{Folding, Span};
pub use geometry::{Point, Rect, Transform, point};
pub use layout::{Layout, Node, TreeStyle};
pub use legend::legend;
pub use links::{edge_stroke, revisit_caption};
pub use outcome::Outcome;
pub use rows::Row;
pub use scene::{Scene, Shape, Stroke, rounded};
pub use theme::{Ink, Theme};
pub use tidy::{TidyNode, tidy};
use trace::{Cursor, StepId, Tree};

/// One step's graph in its box.
pub fn step_scene(tree: &Tree, step: StepId, style: &GraphStyle) -> Scene {
    let span = Span::up_to(tree, step, style.bookkeeping);
    Card::new(tree, &mut Cursor::default(), span, style).scene(tree)
}

/// All that `folding` shows. For a subtree, use [`Folding::all_below`].
pub fn tree_scene(tree: &Tree, folding: &Folding, style: &TreeStyle) -> Scene {
    let mut drafter = Drafter::default();
    let layout = drafter.layout(tree, folding, style);
    let mut scene = Scene::default();
    for node in &layout.nodes {
        scene.append(layout.edge(node), Transform::IDENTITY);
    }
    for node in &layout.nodes {
        scene.append(drafter.scene(tree, node), layout.placement(node));
    }
    scene
}

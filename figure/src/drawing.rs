//! A scene together with the graph that it shows, for the formats that name nodes and edges.

use std::ops::Range;

use trace::{Pos, Vocabulary};

use crate::geometry::{Point, Transform};
use crate::scene::{Scene, Stroke};

/// What a node stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    Event(Pos),
    /// A node of a profile's call tree, by its index.
    Call(usize),
    /// A box, a heading, INIT or the like.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnNode {
    pub subject: Subject,
    /// Indices into the scene's shapes. The first is its outline, or its text if it has none.
    pub shapes: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnEdge {
    /// Indices into [`Drawing::nodes`].
    pub from: usize,
    pub to: usize,
    /// The index of its line among the scene's shapes. Its head comes next.
    pub line: usize,
}

/// Shapes that belong to no node or edge are decoration. More can be added to `scene` at its end.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    pub scene: Scene,
    /// In the order of their shapes.
    pub nodes: Vec<DrawnNode>,
    /// In the order of their shapes.
    pub edges: Vec<DrawnEdge>,
    /// That of the graphs in it, if it has any.
    pub(crate) vocabulary: Option<&'static Vocabulary>,
}

impl From<Scene> for Drawing {
    fn from(scene: Scene) -> Drawing {
        Drawing {
            scene,
            ..Drawing::default()
        }
    }
}

impl Drawing {
    /// The words for its key.
    pub fn vocabulary(&self) -> &'static Vocabulary {
        self.vocabulary.unwrap_or(&Vocabulary::SHARED_MEMORY)
    }

    /// Makes a node of the shapes that `draw` adds, and returns its index.
    pub fn node(&mut self, subject: Subject, draw: impl FnOnce(&mut Scene)) -> usize {
        let first = self.scene.shapes.len();
        draw(&mut self.scene);
        let shapes = first..self.scene.shapes.len();
        self.nodes.push(DrawnNode { subject, shapes });
        self.nodes.len() - 1
    }

    /// Draws an arrow along `points`, from one node to another.
    pub fn edge(&mut self, [from, to]: [usize; 2], points: Vec<Point>, stroke: Stroke) {
        let line = self.scene.shapes.len();
        self.edges.push(DrawnEdge { from, to, line });
        self.scene.arrow(points, stroke);
    }

    pub fn append(&mut self, other: Drawing, by: Transform) {
        let (shapes, nodes) = (self.scene.shapes.len(), self.nodes.len());
        self.vocabulary = self.vocabulary.or(other.vocabulary);
        self.scene.append(other.scene, by);
        self.nodes
            .extend(other.nodes.into_iter().map(|node| DrawnNode {
                shapes: shapes + node.shapes.start..shapes + node.shapes.end,
                ..node
            }));
        self.edges.extend(other.edges.iter().map(|edge| DrawnEdge {
            from: nodes + edge.from,
            to: nodes + edge.to,
            line: shapes + edge.line,
        }));
    }
}

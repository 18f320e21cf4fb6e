//! One execution graph: INIT on top, a column for each thread, and arrows for po, rf and co.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use trace::{Cursor, Pos, Tree};

use super::arrows::{CROWDED_EVENTS, Overlay, Relation, arrows, slots};
use super::changes::Changes;
use super::columns::{Column, columns};
use super::excerpt::excerpt;
use super::routing::{Grid, Slot, Wire};
use super::rows::Row;
use super::style::GraphStyle;
use super::ties::{Tie, UNORDERED, ties};
use crate::drawing::{Drawing, Subject};
use crate::geometry::{Point, Rect, Transform, point};
use crate::scene::{Scene, Shape, Stroke, rounded};
use crate::span::Span;
use crate::text::{self, CAPTION};
use crate::theme::Ink;

const INIT_SIZE: Point = point(44.0, 17.0);
/// From the top of INIT to that of the headings.
const INIT_ROOM: f64 = 38.0;
const HEADING_HEIGHT: f64 = 17.0;
const HEADING_MIDDLE: f64 = 8.0;
pub const PO: Stroke = Stroke::solid(Ink::Po, 1.0);

/// A graph, arranged. Its top left corner is the origin.
#[derive(Clone, Debug)]
pub struct Diagram {
    pub columns: Vec<Column>,
    /// The arrows besides po. Where writes are left out, co joins those that remain.
    pub arrows: Vec<(Relation, Pos, Pos)>,
    /// Whether [`GraphStyle::far_arrows`] makes a difference.
    pub is_crowded: bool,
    grid: Grid,
    po: bool,
    /// Without memory there are no initial writes.
    has_init: bool,
    /// The ties between neighbours in a column, and the others, whose wires follow the arrows'.
    near_ties: BTreeMap<(Pos, Pos), Tie>,
    far_ties: BTreeMap<(Pos, Pos), Tie>,
    /// The events that a revisit itself added, as against the extensions after it.
    revisited: Vec<Pos>,
}

impl Diagram {
    /// The graph of the span's last step, marked with what the span changed.
    pub fn new(tree: &Tree, cursor: &mut Cursor, span: Span, style: &GraphStyle) -> Diagram {
        Diagram::with_overlay(tree, cursor, span, style, &Overlay::default())
    }

    pub fn with_overlay(
        tree: &Tree,
        cursor: &mut Cursor,
        span: Span,
        style: &GraphStyle,
        overlay: &Overlay,
    ) -> Diagram {
        let changes = Changes::new(tree, cursor, span);
        let (graph, tables) = (cursor.graph(tree), tree.tables());
        let mut columns = columns(tree, graph, span, &changes, style, &overlay.events);
        if style.excerpt {
            excerpt(tree, graph, span, &changes, &mut columns);
        }

        let slots = slots(&columns);
        let mut arrows = arrows(tree, graph, span, &changes, &slots, &mut columns, style);
        overlay.add_to(&mut arrows, &slots);
        let extent = |column: &Column| {
            let widths = column
                .rows
                .iter()
                .map(|row| row.width(tables, column.index_digits));
            (
                widths.fold(text::width(&column.heading, CAPTION), f64::max),
                column.rows.len(),
            )
        };
        let wires = arrows.iter().map(|(relation, from, to)| Wire {
            from: slots[from],
            to: slots[to],
            lines: (0.0, 0.0),
            ports: relation.ports(),
            shift: relation.shift(),
            gathers: false,
        });
        let (near_ties, far_ties): (BTreeMap<_, _>, _) =
            (ties(graph, style, |event| slots.contains_key(&event)).into_iter())
                .partition(|((from, to), _)| slots[from].row + 1 == slots[to].row);
        let wires = wires.chain(far_ties.iter().map(|((from, to), tie)| Wire {
            from: slots[from],
            to: slots[to],
            lines: (0.0, 0.0),
            ports: tie.ports(),
            shift: 0.0,
            gathers: *tie == Tie::Request,
        }));
        let grid = Grid::new(&columns.iter().map(extent).collect::<Vec<_>>(), wires);
        let first = tree.delta(span.first);
        let revisited = first
            .puts()
            .filter(|_| first.kind.is_revisit())
            .map(|id| tables.event(id).pos)
            .collect();
        Diagram {
            columns,
            arrows,
            is_crowded: slots.len() > CROWDED_EVENTS,
            grid,
            po: style.po,
            has_init: tables.vocabulary().has_memory,
            near_ties,
            far_ties,
            revisited,
        }
    }

    pub fn size(&self) -> Point {
        if self.columns.is_empty() {
            INIT_SIZE
        } else {
            self.grid.size + point(0.0, self.grid_top())
        }
    }

    /// Every row with its place.
    pub fn rows(&self) -> impl Iterator<Item = (&Row, Rect)> {
        self.columns
            .iter()
            .enumerate()
            .flat_map(move |(column, Column { rows, .. })| {
                rows.iter()
                    .enumerate()
                    .map(move |(row, entry)| (entry, self.rect(column, row)))
            })
    }

    /// The events that are shown and not deleted, by position, with their places.
    pub fn events(&self) -> impl Iterator<Item = (Pos, Rect)> {
        self.rows().filter_map(|(row, rect)| match row {
            Row::Event { pos, .. } if !row.is_ghost() => Some((*pos, rect)),
            _ => None,
        })
    }

    /// Where an event is, if it is shown.
    pub fn rect_of(&self, event: Pos) -> Option<Rect> {
        self.rows()
            .find(|(row, _)| matches!(row, Row::Event { pos, .. } if *pos == event))
            .map(|(_, rect)| rect)
    }

    /// Each column's heading, and how far right its middle is.
    pub fn headings(&self) -> impl Iterator<Item = (&str, f64)> {
        self.columns
            .iter()
            .enumerate()
            .map(|(index, column)| (column.heading.as_str(), self.rect(index, 0).center().x))
    }

    pub fn scene(&self, tree: &Tree) -> Scene {
        self.scene_so_far(tree, |_| true)
    }

    /// The events that have not run yet are faint, and have no arrows but po.
    pub fn scene_so_far(&self, tree: &Tree, has_run: impl Fn(Pos) -> bool) -> Scene {
        self.drawing_so_far(tree, has_run).scene
    }

    /// [`scene_so_far`](Self::scene_so_far), with its nodes and edges.
    pub fn drawing_so_far(&self, tree: &Tree, has_run: impl Fn(Pos) -> bool) -> Drawing {
        let vocabulary = tree.tables().vocabulary();
        let mut drawing = Drawing {
            vocabulary: Some(vocabulary),
            ..Drawing::default()
        };
        let init = (self.has_init || self.columns.is_empty()).then(|| {
            let name = if self.has_init { "INIT" } else { "start" };
            drawing.node(Subject::Other, |scene| {
                scene.rect(self.init(), INIT_SIZE.y / 2.0, Some(Ink::Event), None);
                scene.centered_text(self.init().center(), name, CAPTION, Ink::Text);
            })
        });
        let mut event_nodes = FxHashMap::default();
        for (index, (heading, x)) in self.headings().enumerate() {
            let heading = drawing.node(Subject::Other, |scene| {
                scene.centered_text(
                    point(x, self.heading_middle()),
                    heading,
                    CAPTION,
                    Ink::Muted,
                )
            });
            if let Some(init) = init.filter(|_| self.po) {
                drawing.edge([init, heading], self.route_from_init(x), PO);
            }
            for (rank, row) in self.columns[index].rows.iter().enumerate() {
                let node = self.draw_row(tree, index, rank, &has_run, &mut drawing);
                if let Subject::Event(pos) = drawing.nodes[node].subject {
                    event_nodes.insert(pos, node);
                }
                if self.po && rank > 0 {
                    let line = vec![
                        point(x, self.rect(index, rank - 1).max.y + 1.0),
                        point(x, self.rect(index, rank).min.y - 1.0),
                    ];
                    let ink = if row.is_ghost() { Ink::Border } else { PO.ink };
                    let ends = self.columns[index].rows[rank - 1].pos().zip(row.pos());
                    let tie = ends.and_then(|ends| self.near_ties.get(&ends));
                    let po = (vocabulary.has_program_order).then_some(Stroke { ink, ..PO });
                    match po.or(tie.map(|tie| tie.stroke())) {
                        Some(stroke) => drawing.edge([node - 1, node], line, stroke),
                        None if ends.is_some() => drawing.scene.line(line, UNORDERED),
                        None => {}
                    }
                }
            }
        }
        let lowered = Transform::shift(point(0.0, self.grid_top()));
        let arrows =
            (self.arrows.iter()).map(|&(relation, from, to)| (relation.stroke(), from, to));
        let ties = (self.far_ties.iter()).map(|(&(from, to), tie)| (tie.stroke(), from, to));
        for ((stroke, from, to), line) in arrows.chain(ties).zip(self.grid.lines()) {
            if let Some((&tail, &head)) = event_nodes.get(&from).zip(event_nodes.get(&to))
                && has_run(from)
                && has_run(to)
            {
                let line = line.into_iter().map(|at| lowered.point(at)).collect();
                drawing.edge([tail, head], line, stroke);
            }
        }
        drawing
    }

    /// Returns the row's node.
    fn draw_row(
        &self,
        tree: &Tree,
        column: usize,
        rank: usize,
        has_run: impl Fn(Pos) -> bool,
        drawing: &mut Drawing,
    ) -> usize {
        let (rect, column) = (self.rect(column, rank), &self.columns[column]);
        let row = &column.rows[rank];
        let pos = row.pos();
        let subject = pos.filter(|_| !row.is_ghost());
        drawing.node(subject.map_or(Subject::Other, Subject::Event), |scene| {
            let in_revisit = pos.is_some_and(|pos| self.revisited.contains(&pos));
            let first_shape = scene.shapes.len();
            row.draw(tree.tables(), rect, column.index_digits, in_revisit, scene);
            if pos.is_some_and(|pos| !has_run(pos)) {
                scene.shapes[first_shape..].iter_mut().for_each(Shape::fade);
            }
        })
    }

    fn grid_top(&self) -> f64 {
        HEADING_HEIGHT + if self.has_init { INIT_ROOM } else { 0.0 }
    }

    fn heading_middle(&self) -> f64 {
        self.grid_top() - HEADING_HEIGHT + HEADING_MIDDLE
    }

    fn rect(&self, column: usize, row: usize) -> Rect {
        Transform::shift(point(0.0, self.grid_top())).rect(self.grid.rect(Slot { column, row }))
    }

    /// INIT stands midway between the first column and the last.
    fn init(&self) -> Rect {
        let middle = |column| self.rect(column, 0).center().x;
        let last = self.columns.len().checked_sub(1);
        let center = last.map_or(INIT_SIZE.x / 2.0, |last| (middle(0) + middle(last)) / 2.0);
        Rect::new(point(center - INIT_SIZE.x / 2.0, 0.0), INIT_SIZE)
    }

    /// To the heading whose middle is at `x`.
    fn route_from_init(&self, x: f64) -> Vec<Point> {
        let (init, tip) = (self.init(), point(x, self.heading_middle() - 8.0));
        if (x - init.center().x).abs() < INIT_SIZE.x / 2.0 + 3.0 {
            return vec![point(x, init.max.y), tip];
        }
        let side = point(x.clamp(init.min.x, init.max.x), init.center().y);
        rounded(&[side, point(x, side.y), tip], 10.0)
    }
}

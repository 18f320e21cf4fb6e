//! One execution graph: INIT on top, a column for each thread, and arrows for po, rf and co.

use std::collections::BTreeSet;

use trace::{Cursor, Pos, Tree};

use crate::arrows::{CROWD, Overlay, Relation, arrows, cells};
use crate::changes::Changes;
use crate::columns::{Column, columns};
use crate::excerpt::excerpt;
use crate::folding::Span;
use crate::geometry::{Point, Rect, Transform, point};
use crate::routing::{Cell, Grid, Wire};
use crate::rows::Row;
use crate::scene::{Scene, Shape, Stroke, rounded};
use crate::text::{self, CAPTION};
use crate::theme::Ink;

const INIT_SIZE: Point = point(44.0, 17.0);
/// From the top of INIT to the first row of events.
const GRID_TOP: f64 = 55.0;
const HEADING_MIDDLE: f64 = 46.0;
const PO: Stroke = Stroke::solid(Ink::Po, 1.0);

/// What a diagram shows.
#[derive(Clone, Debug, PartialEq)]
pub struct GraphStyle {
    pub po: bool,
    pub rf: bool,
    pub co: bool,
    pub bookkeeping: bool,
    /// Without these, a crowded graph has arrows only between nearby events and at marked ones.
    pub far_arrows: bool,
    pub hidden_threads: BTreeSet<u32>,
    /// Of a large graph, show only the part that changed or was reported.
    pub excerpt: bool,
}

impl Default for GraphStyle {
    fn default() -> GraphStyle {
        GraphStyle {
            po: true,
            rf: true,
            co: true,
            bookkeeping: false,
            far_arrows: true,
            hidden_threads: BTreeSet::new(),
            excerpt: false,
        }
    }
}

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

        let cells = cells(&columns);
        let mut arrows = arrows(tree, graph, span, &changes, &cells, &mut columns, style);
        overlay.add_to(&mut arrows, &cells);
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
            from: cells[from],
            to: cells[to],
            ports: relation.ports(),
            shift: relation.shift(),
        });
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
            is_crowded: cells.len() > CROWD,
            grid,
            po: style.po,
            revisited,
        }
    }

    pub fn size(&self) -> Point {
        if self.columns.is_empty() {
            INIT_SIZE
        } else {
            self.grid.size + point(0.0, GRID_TOP)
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
        let mut scene = Scene::default();
        self.draw_program_order(&mut scene);
        for (&(relation, from, to), line) in self.arrows.iter().zip(self.grid.lines()) {
            if !has_run(from) || !has_run(to) {
                continue;
            }
            let lowered = Transform::shift(point(0.0, GRID_TOP));
            scene.arrow(
                line.into_iter().map(|at| lowered.point(at)).collect(),
                relation.stroke(),
            );
        }
        for (heading, middle) in self.headings() {
            scene.centered_text(point(middle, HEADING_MIDDLE), heading, CAPTION, Ink::Muted);
        }
        for (index, column) in self.columns.iter().enumerate() {
            for (rank, row) in column.rows.iter().enumerate() {
                let in_revisit =
                    matches!(row, Row::Event { pos, .. } if self.revisited.contains(pos));
                let first_shape = scene.shapes.len();
                row.draw(
                    tree.tables(),
                    self.rect(index, rank),
                    column.index_digits,
                    in_revisit,
                    &mut scene,
                );
                if matches!(row, Row::Event { pos, .. } if !has_run(*pos)) {
                    scene.shapes[first_shape..].iter_mut().for_each(Shape::fade);
                }
            }
        }
        scene
    }

    fn rect(&self, column: usize, row: usize) -> Rect {
        Transform::shift(point(0.0, GRID_TOP)).rect(self.grid.rect(Cell { column, row }))
    }

    fn draw_program_order(&self, scene: &mut Scene) {
        let middles: Vec<f64> = (0..self.columns.len())
            .map(|column| self.rect(column, 0).center().x)
            .collect();
        let center = middles
            .first()
            .zip(middles.last())
            .map_or(INIT_SIZE.x / 2.0, |(left, right)| (left + right) / 2.0);
        let init = Rect::new(point(center - INIT_SIZE.x / 2.0, 0.0), INIT_SIZE);
        scene.rect(init, INIT_SIZE.y / 2.0, Some(Ink::Event), None);
        scene.centered_text(init.center(), "INIT", CAPTION, Ink::Text);
        for (index, (column, &x)) in self
            .columns
            .iter()
            .zip(&middles)
            .enumerate()
            .filter(|_| self.po)
        {
            let tip = point(x, HEADING_MIDDLE - 8.0);
            let route = if (x - center).abs() < INIT_SIZE.x / 2.0 + 3.0 {
                vec![point(x, init.max.y), tip]
            } else {
                let side = point(x.clamp(init.min.x, init.max.x), init.center().y);
                rounded(&[side, point(x, side.y), tip], 10.0)
            };
            scene.arrow(route, PO);
            for (row, entry) in column.rows.iter().enumerate().skip(1) {
                let line = vec![
                    point(x, self.rect(index, row - 1).max.y + 1.0),
                    point(x, self.rect(index, row).min.y - 1.0),
                ];
                scene.arrow(
                    line,
                    if entry.is_ghost() {
                        Stroke {
                            ink: Ink::Border,
                            ..PO
                        }
                    } else {
                        PO
                    },
                );
            }
        }
    }
}

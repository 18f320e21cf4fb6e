//! One execution graph: INIT on top, a column for each thread, and arrows for po, rf and co.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use trace::{Cursor, End, Event, EventId, Graph, Kind, Pos, Tree};

use crate::changes::{Changes, Mark, changes};
use crate::folding::Span;
use crate::geometry::{Point, Rect, Transform, point};
use crate::outcome::Outcome;
use crate::routing::{Cell, Grid, Wire};
use crate::rows::{Row, abridge};
use crate::scene::{Scene, Stroke, rounded};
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
    pub hidden_threads: BTreeSet<u32>,
    /// A longer thread shows only what changed and its latest events.
    pub max_rows: usize,
}

impl Default for GraphStyle {
    fn default() -> GraphStyle {
        GraphStyle {
            po: true,
            rf: true,
            co: true,
            bookkeeping: false,
            hidden_threads: BTreeSet::new(),
            max_rows: usize::MAX,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Rf,
    /// An rf edge that the step re-pointed.
    NewRf,
    Co,
}

impl Relation {
    pub fn stroke(self) -> Stroke {
        match self {
            Relation::Rf => Stroke::solid(Ink::Rf, 1.3),
            Relation::NewRf => Stroke::solid(Ink::Rf, 2.5),
            Relation::Co => Stroke::dashed(Ink::Co, 1.3),
        }
    }

    /// Each relation meets a label at its own height, so that arrows stay apart.
    fn ports(self) -> (f64, f64) {
        if self == Relation::Co {
            (6.0, -5.0)
        } else {
            (1.5, -1.5)
        }
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub thread: u32,
    pub heading: String,
    pub rows: Vec<Row>,
    index_digits: usize,
}

/// A graph, arranged. Its top left corner is the origin.
#[derive(Clone, Debug)]
pub struct Diagram {
    pub columns: Vec<Column>,
    /// The arrows besides po. Where writes are left out, co joins those that remain.
    pub arrows: Vec<(Relation, Pos, Pos)>,
    grid: Grid,
    po: bool,
    /// The events that a revisit itself added, as against the extensions after it.
    revisited: Vec<Pos>,
}

impl Diagram {
    /// The graph of the span's last step, marked with what the span changed.
    pub fn new(tree: &Tree, cursor: &mut Cursor, span: Span, style: &GraphStyle) -> Diagram {
        let changes = changes(tree, cursor, span);
        let (graph, tables) = (cursor.graph(tree), tree.tables());
        let mut columns = columns(tree, graph, span, &changes, style);

        let mut cells = FxHashMap::default();
        for (column, Column { rows, .. }) in columns.iter().enumerate() {
            for (row, entry) in rows
                .iter()
                .enumerate()
                .filter(|(_, entry)| !entry.is_ghost())
            {
                if let Row::Event { pos, .. } = entry {
                    cells.insert(*pos, Cell { column, row });
                }
            }
        }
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
            let event = tables.event(*id);
            if let Some(write) = event
                .rf()
                .filter(|write| style.rf && cells.contains_key(write))
            {
                *names_rf = false;
                arrows.push((
                    if *mark == Some(Mark::Repointed) {
                        Relation::NewRf
                    } else {
                        Relation::Rf
                    },
                    write,
                    *pos,
                ));
            }
            // The bound stops at a cycle, which a text log can state.
            let earlier = std::iter::successors(event.co_predecessor(), |&write| {
                graph.get(write)?.co_predecessor()
            });
            if style.co
                && let Some(write) = earlier.take(4096).find(|write| cells.contains_key(write))
            {
                arrows.push((Relation::Co, write, *pos));
            }
        }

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
        let mut scene = Scene::default();
        self.draw_program_order(&mut scene);
        for ((relation, ..), line) in self.arrows.iter().zip(self.grid.lines()) {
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
                row.draw(
                    tree.tables(),
                    self.rect(index, rank),
                    column.index_digits,
                    in_revisit,
                    &mut scene,
                );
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

fn columns(
    tree: &Tree,
    graph: Graph,
    span: Span,
    changes: &Changes,
    style: &GraphStyle,
) -> Vec<Column> {
    let tables = tree.tables();
    let mut reported = Vec::new();
    for report in tree.reports_at(span.first) {
        reported.extend(
            [report.event, report.conflicting]
                .into_iter()
                .flatten()
                .map(|pos| (pos, Outcome::of_report(report))),
        );
    }
    let report_of = |pos: Pos| {
        reported
            .iter()
            .rfind(|(at, _)| *at == pos)
            .map(|&(_, outcome)| outcome)
    };
    // Where a blocked execution stopped is the point of its box.
    let is_blocked = matches!(tree.end(span.last), Some(End::Blocked | End::Superseded));
    let is_shown = |event: &Event| {
        style.bookkeeping
            || !event.kind.is_bookkeeping()
            || (is_blocked && event.kind.is_block() && event.kind != Kind::BlockJoin)
            || report_of(event.pos).is_some()
    };
    let row = |id: EventId, mark: Option<Mark>| {
        let event = tables.event(id);
        is_shown(event).then(|| Row::Event {
            id,
            pos: event.pos,
            mark,
            reported: report_of(event.pos),
            names_rf: true,
        })
    };

    // Abridging keeps the events that the first step or a report is about, and what those read.
    let mut subjects: Vec<Pos> = reported.iter().map(|&(pos, _)| pos).collect();
    subjects.extend(
        changes
            .iter()
            .filter(|(_, (mark, _))| *mark == Mark::Repointed)
            .map(|(&pos, _)| pos),
    );
    subjects.extend(
        tree.parent(span.first)
            .map(|_| tree.delta(span.first).event),
    );
    subjects.extend(
        subjects
            .iter()
            .filter_map(|&pos| graph.get(pos)?.link.pos())
            .collect::<Vec<_>>(),
    );

    let ghosts = || {
        changes
            .iter()
            .filter(|(_, (mark, _))| *mark == Mark::Deleted)
    };
    let threads: BTreeSet<u32> = graph
        .threads()
        .chain(ghosts().map(|(pos, _)| pos.thread))
        .collect();
    let column = |&thread: &u32| {
        let mark_of = |id: EventId| changes.get(&tables.event(id).pos).map(|&(mark, _)| mark);
        let mut rows: Vec<Row> = graph
            .thread_ids(thread)
            .filter_map(|id| row(id, mark_of(id)))
            .collect();
        let own = changes.range(Pos::new(thread, 0)..=Pos::new(thread, u32::MAX));
        rows.extend(
            own.filter(|(_, (mark, _))| *mark == Mark::Deleted)
                .filter_map(|(_, &(mark, id))| row(id, Some(mark))),
        );
        let index = |row: &Row| {
            if let Row::Event { pos, .. } = row {
                pos.index
            } else {
                0
            }
        };
        rows.sort_by_key(index);
        let index_digits = index(rows.last()?).max(1).ilog10() as usize + 1;
        let rows = abridge(
            rows,
            style.max_rows,
            |row| matches!(row, Row::Event { pos, .. } if subjects.contains(pos)),
        );
        Some(Column {
            thread,
            heading: heading(graph, thread),
            rows,
            index_digits,
        })
    };
    threads
        .difference(&style.hidden_threads)
        .filter_map(column)
        .collect()
}

/// `thread 1`, or `T1 producer` where the trace names the thread's function.
pub fn heading(graph: Graph, thread: u32) -> String {
    match graph.thread_name(thread) {
        Some(name) => format!("T{thread} {}", text::one_line(name, 20)),
        None => format!("thread {thread}"),
    }
}

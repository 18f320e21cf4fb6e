//! DOT: boxes and events are nodes and arrows are edges, pinned where the window has them.

use crate::page::{Page, Short};
use figure::{Ink, Point, Rect, Shape, Stroke, point};
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Formatter};

const POINTS_PER_INCH: f64 = 72.0;
/// The length of an arrow's head where `arrowsize` is 1.
const HEAD: f64 = 10.0;
/// An arrow may stop this far short of its node.
const REACH: f64 = 4.0;
/// The side of the squares by which nodes are looked up.
const CELL: f64 = 128.0;

struct Node<'a> {
    shape: &'a Shape,
    /// A text in the middle of a rectangle's height.
    label: Option<&'a Shape>,
}

struct Edge<'a> {
    points: &'a [Point],
    stroke: Stroke,
    tip: Option<Point>,
}

pub struct Dot<'a> {
    page: &'a Page,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge<'a>>,
    cells: FxHashMap<(i64, i64), Vec<usize>>,
}

fn cell(at: Point) -> (i64, i64) {
    ((at.x / CELL) as i64, (at.y / CELL) as i64)
}

impl<'a> Dot<'a> {
    pub fn new(page: &'a Page) -> Self {
        let mut dot = Self {
            page,
            nodes: Vec::new(),
            edges: Vec::new(),
            cells: FxHashMap::default(),
        };
        let mut shapes = page.shapes.iter().peekable();
        while let Some(shape) = shapes.next() {
            match *shape {
                Shape::Line { ref points, stroke } if points.len() > 1 => {
                    let tip_of = |shape: &Shape| match *shape {
                        Shape::Triangle { corners, fill } if fill == stroke.ink => Some(corners[0]),
                        _ => None,
                    };
                    let tip = shapes
                        .next_if(|next| tip_of(next).is_some())
                        .and_then(tip_of);
                    dot.edges.push(Edge {
                        points,
                        stroke,
                        tip,
                    });
                }
                Shape::Line { .. } => {}
                Shape::Text { .. } => dot.add_text(shape),
                _ => dot.add_node(shape),
            }
        }
        dot
    }

    fn add_node(&mut self, shape: &'a Shape) {
        let Rect { min, max } = shape.bounds().expand(REACH);
        let ((left, top), (right, bottom)) = (cell(min), cell(max));
        for key in (left..=right).flat_map(|x| (top..=bottom).map(move |y| (x, y))) {
            self.cells.entry(key).or_default().push(self.nodes.len());
        }
        self.nodes.push(Node { shape, label: None });
    }

    /// The widest text in a rectangle is its label; any other is a node of its own.
    fn add_text(&mut self, text: &'a Shape) {
        let bounds = text.bounds();
        let holds = |node: &Node| {
            matches!(node.shape, Shape::Rect { rect, .. }
                if rect.encloses(bounds) && (rect.center().y - bounds.center().y).abs() < 1.0)
        };
        let holder = self.smallest_at(bounds.center(), holds);
        let mut loose = Some(text);
        if let Some(label) = holder.map(|index| &mut self.nodes[index].label)
            && label.is_none_or(|label| label.bounds().width() < bounds.width())
        {
            loose = label.replace(text);
        }
        loose.into_iter().for_each(|text| self.add_node(text));
    }

    fn smallest_at(&self, at: Point, wanted: impl Fn(&Node) -> bool) -> Option<usize> {
        let bounds = |index: usize| self.nodes[index].shape.bounds();
        let area = |index: &usize| bounds(*index).width() * bounds(*index).height();
        let near = self.cells.get(&cell(at))?.iter().copied();
        near.filter(|&index| bounds(index).expand(REACH).contains(at) && wanted(&self.nodes[index]))
            .min_by(|a, b| area(a).total_cmp(&area(b)))
    }

    /// The node that an arrow's end touches. A text within a rectangle, such as an event's index,
    /// is never meant.
    fn end_at(&self, at: Point) -> Option<usize> {
        let on_border = |node: &Node| matches!(node.shape, Shape::Rect { rect, .. } if !rect.expand(-REACH).contains(at));
        let is_text = |node: &Node| matches!(node.shape, Shape::Text { .. });
        self.smallest_at(at, on_border)
            .or_else(|| self.smallest_at(at, is_text))
    }

    /// DOT's y axis points up.
    fn pair(&self, at: Point) -> String {
        format!("{},{}", Short(at.x), Short(self.page.size.y - at.y))
    }

    fn color(&self, ink: Option<Ink>) -> String {
        ink.map_or("transparent".into(), |ink| {
            format!("\"#{}\"", self.page.hex(ink))
        })
    }

    fn node(&self, f: &mut Formatter, node: &Node) -> fmt::Result {
        let rect = match *node.shape {
            Shape::Rect { rect, .. } => rect,
            _ => node.shape.bounds(),
        };
        let [width, height] = [rect.width(), rect.height()].map(|side| side / POINTS_PER_INCH);
        let center = self.pair(rect.center());
        write!(f, "pos=\"{center}\", width={width:.3}, height={height:.3}")?;
        match *node.shape {
            Shape::Rect {
                radius,
                fill,
                stroke,
                ..
            } => {
                let rounded = if radius > 0.0 { ",rounded" } else { "" };
                let dashed = stroke
                    .and_then(|stroke| stroke.dash)
                    .map_or("", |_| ",dashed");
                let [fill, border] = [fill, stroke.map(|at| at.ink)].map(|ink| self.color(ink));
                let pen = Short(stroke.map_or(0.0, |stroke| stroke.width));
                write!(
                    f,
                    ", style=\"filled{rounded}{dashed}\", fillcolor={fill}, color={border}, penwidth={pen}"
                )?;
            }
            Shape::Triangle { fill, .. } => {
                let fill = self.color(Some(fill));
                write!(
                    f,
                    ", shape=triangle, orientation=90, style=filled, fillcolor={fill}, penwidth=0"
                )?;
            }
            _ => write!(f, ", shape=plaintext")?,
        }
        let label = node.label.unwrap_or(node.shape);
        if let Shape::Text {
            text, size, ink, ..
        } = label
        {
            // Graphviz reads `\N` and `&lt;` even in a quoted label.
            let text = text
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;");
            let left = label.bounds().min.x - rect.min.x;
            let right = rect.max.x - label.bounds().max.x;
            let side = match left - right {
                1.0.. => "\\r",
                ..-1.0 => "\\l",
                _ => "",
            };
            let margin = left.min(right).max(0.0) / POINTS_PER_INCH;
            let (size, color) = (Short(*size), self.color(Some(*ink)));
            write!(
                f,
                ", label=\"{text}{side}\", margin=\"{margin:.3},0\", fontsize={size}, fontcolor={color}"
            )?;
        }
        Ok(())
    }

    fn edge(&self, f: &mut Formatter, number: usize, edge: &Edge) -> fmt::Result {
        let (start, last) = (edge.points[0], edge.points[edge.points.len() - 1]);
        let mut names = Vec::new();
        for (end, at) in [("from", start), ("to", edge.tip.unwrap_or(last))] {
            names.push(match self.end_at(at) {
                Some(index) => format!("n{index}"),
                None => {
                    let at = self.pair(at);
                    writeln!(
                        f,
                        "  {end}{number} [pos=\"{at}\", shape=point, style=invis];"
                    )?;
                    format!("{end}{number}")
                }
            });
        }
        let Stroke { ink, width, dash } = edge.stroke;
        let class = format!("{ink:?}").to_lowercase();
        let (color, width) = (self.color(Some(ink)), Short(width));
        write!(
            f,
            "  {} [class={class}, color={color}, penwidth={width}",
            names.join(" -> ")
        )?;
        if dash.is_some() {
            write!(f, ", style=dashed")?;
        }
        match edge.tip {
            Some(tip) => {
                let size = Short((tip - last).length() / HEAD);
                write!(f, ", arrowsize={size}, pos=\"e,{} ", self.pair(tip))?;
            }
            None => write!(f, ", dir=none, pos=\"")?,
        }
        // Each straight piece is a cubic curve.
        write!(f, "{}", self.pair(start))?;
        for piece in edge.points.windows(2) {
            let [from, to] = [piece[0], piece[1]].map(|at| self.pair(at));
            write!(f, " {from} {to} {to}")?;
        }
        writeln!(f, "\"];")
    }
}

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let background = self.color(self.page.background);
        let corner = self.pair(point(self.page.size.x, 0.0));
        writeln!(f, "digraph figure {{")?;
        writeln!(
            f,
            "  graph [layout=nop2, outputorder=nodesfirst, bb=\"0,0,{corner}\", bgcolor={background}];"
        )?;
        writeln!(
            f,
            "  node [shape=box, fixedsize=shape, label=\"\", fontname=\"DejaVu Sans Mono\"];"
        )?;
        for (index, node) in self.nodes.iter().enumerate() {
            write!(f, "  n{index} [")?;
            self.node(f, node)?;
            writeln!(f, "];")?;
        }
        for (number, edge) in self.edges.iter().enumerate() {
            self.edge(f, number, edge)?;
        }
        writeln!(f, "}}")
    }
}

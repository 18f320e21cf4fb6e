//! DOT: boxes and events are nodes and arrows are edges, pinned where the window has them.

use crate::page::{Page, Short};
use figure::{DrawnNode, Ink, Point, Shape, Stroke, point};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::{self, Display, Formatter};

const POINTS_PER_INCH: f64 = 72.0;
/// The length of an arrow's head where `arrowsize` is 1.
const HEAD: f64 = 10.0;

pub struct Dot<'a>(pub &'a Page);

impl Dot<'_> {
    /// The index of a node's label: the largest text in its rectangle.
    fn label_of(&self, node: &DrawnNode) -> Option<usize> {
        let shapes = &self.0.shapes;
        let size = |&index: &usize| {
            (
                shapes[index].bounds().height(),
                shapes[index].bounds().width(),
            )
        };
        let has_outline = matches!(shapes.get(node.shapes.start), Some(Shape::Rect { .. }));
        (node.shapes.clone())
            .filter(|&index| has_outline && matches!(shapes[index], Shape::Text { .. }))
            .reduce(|a, b| if size(&b) > size(&a) { b } else { a })
    }

    /// DOT's y axis points up.
    fn pair(&self, at: Point) -> String {
        format!("{},{}", Short(at.x), Short(self.0.size.y - at.y))
    }

    fn color(&self, ink: Option<Ink>) -> String {
        ink.map_or("transparent".into(), |ink| {
            format!("\"#{}\"", self.0.hex(ink))
        })
    }

    fn node(&self, f: &mut Formatter, shape: &Shape, label: Option<&Shape>) -> fmt::Result {
        let rect = match *shape {
            Shape::Rect { rect, .. } => rect,
            _ => shape.bounds(),
        };
        let [width, height] = [rect.width(), rect.height()].map(|side| side / POINTS_PER_INCH);
        let center = self.pair(rect.center());
        write!(f, "pos=\"{center}\", width={width:.3}, height={height:.3}")?;
        match *shape {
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
        let label = label.unwrap_or(shape);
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
            if label.bounds().center().y < rect.center().y - 1.0 {
                write!(f, ", labelloc=t")?;
            }
            let (size, color) = (Short(*size), self.color(Some(*ink)));
            write!(
                f,
                ", label=\"{text}{side}\", margin=\"{margin:.3},0\", fontsize={size}, fontcolor={color}"
            )?;
        }
        Ok(())
    }

    /// Writes the line that is shape `number`. One that joins no nodes gets invisible ends.
    fn edge(
        &self,
        f: &mut Formatter,
        number: usize,
        nodes: Option<[usize; 2]>,
        tip: Option<Point>,
    ) -> fmt::Result {
        let Shape::Line { points, stroke } = &self.0.shapes[number] else {
            return Ok(());
        };
        let &[start, .., last] = &points[..] else {
            return Ok(());
        };
        let names = match nodes {
            Some(nodes) => nodes.map(|node| format!("n{node}")),
            None => ["from", "to"].map(|end| format!("{end}{number}")),
        };
        for (name, at) in names
            .iter()
            .zip([start, tip.unwrap_or(last)])
            .filter(|_| nodes.is_none())
        {
            let at = self.pair(at);
            writeln!(f, "  {name} [pos=\"{at}\", shape=point, style=invis];")?;
        }
        let Stroke { ink, width, dash } = *stroke;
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
        match tip {
            Some(tip) => {
                let size = Short((tip - last).length() / HEAD);
                write!(f, ", arrowsize={size}, pos=\"e,{} ", self.pair(tip))?;
            }
            None => write!(f, ", dir=none, pos=\"")?,
        }
        // Each straight piece is a cubic curve.
        write!(f, "{}", self.pair(start))?;
        for piece in points.windows(2) {
            let [from, to] = [piece[0], piece[1]].map(|at| self.pair(at));
            write!(f, " {from} {to} {to}")?;
        }
        writeln!(f, "\"];")
    }
}

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let background = self.color(self.0.background);
        let corner = self.pair(point(self.0.size.x, 0.0));
        writeln!(f, "digraph figure {{")?;
        writeln!(
            f,
            "  graph [layout=nop2, outputorder=nodesfirst, bb=\"0,0,{corner}\", bgcolor={background}];"
        )?;
        writeln!(
            f,
            "  node [shape=box, fixedsize=shape, label=\"\", fontname=\"DejaVu Sans Mono\"];"
        )?;
        // A node is named after its first shape. Every other shape is a node too, without edges.
        let Page {
            shapes,
            nodes,
            edges,
            ..
        } = self.0;
        let labelled = |node: &DrawnNode| Some((node.shapes.start, self.label_of(node)?));
        let labels: FxHashMap<_, _> = nodes.iter().filter_map(labelled).collect();
        let mut skipped: FxHashSet<_> = labels.values().copied().collect();
        let ends: FxHashMap<_, _> = (edges.iter())
            .map(|edge| {
                (
                    edge.line,
                    [edge.from, edge.to].map(|node| nodes[node].shapes.start),
                )
            })
            .collect();
        let mut lines = Vec::new();
        for (index, shape) in shapes.iter().enumerate() {
            match (shape, shapes.get(index + 1)) {
                (Shape::Line { stroke, .. }, Some(Shape::Triangle { corners, fill }))
                    if *fill == stroke.ink =>
                {
                    lines.push((index, Some(corners[0])));
                    skipped.insert(index + 1);
                }
                (Shape::Line { .. }, _) => lines.push((index, None)),
                _ if skipped.contains(&index) => {}
                _ => {
                    write!(f, "  n{index} [")?;
                    self.node(f, shape, labels.get(&index).map(|&label| &shapes[label]))?;
                    writeln!(f, "];")?;
                }
            }
        }
        for (index, tip) in lines {
            self.edge(f, index, ends.get(&index).copied(), tip)?;
        }
        writeln!(f, "}}")
    }
}

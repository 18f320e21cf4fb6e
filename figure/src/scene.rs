//! Shapes, which the window paints and the exporters write.

use crate::geometry::{Point, Rect, Transform, point};
use crate::text;
use crate::theme::Ink;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub ink: Ink,
    pub width: f64,
    /// The lengths of a dash and of the gap after it.
    pub dash: Option<(f64, f64)>,
}

impl Stroke {
    pub const fn solid(ink: Ink, width: f64) -> Stroke {
        Stroke {
            ink,
            width,
            dash: None,
        }
    }

    pub const fn dashed(ink: Ink, width: f64) -> Stroke {
        Stroke {
            ink,
            width,
            dash: Some((3.5 * width, 2.0 * width)),
        }
    }

    pub fn scaled(self, by: f64) -> Stroke {
        Stroke {
            ink: self.ink,
            width: self.width * by,
            dash: self.dash.map(|(on, off)| (on * by, off * by)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// The stroke is centred on the border.
    Rect {
        rect: Rect,
        radius: f64,
        fill: Option<Ink>,
        stroke: Option<Stroke>,
    },
    /// An open polyline. Curves are already flattened.
    Line { points: Vec<Point>, stroke: Stroke },
    /// A filled triangle, such as an arrow's head.
    Triangle { corners: [Point; 3], fill: Ink },
    /// One line of monospace text. `at` is the middle of its left end; see [`crate::text`].
    Text {
        at: Point,
        text: String,
        size: f64,
        ink: Ink,
    },
}

impl Shape {
    pub fn bounds(&self) -> Rect {
        match self {
            Shape::Rect { rect, stroke, .. } => {
                rect.expand(stroke.map_or(0.0, |stroke| stroke.width / 2.0))
            }
            Shape::Line { points, stroke } => Rect::holding(points).expand(stroke.width / 2.0),
            Shape::Triangle { corners, .. } => Rect::holding(corners),
            Shape::Text { at, text, size, .. } => Rect::new(
                point(at.x, at.y - size / 2.0),
                point(text::width(text, *size), *size),
            ),
        }
    }

    /// Leaves a pale outline.
    pub(crate) fn fade(&mut self) {
        match self {
            Shape::Rect { fill, stroke, .. } => {
                (*fill, *stroke) = (None, Some(Stroke::solid(Ink::Subtree, 1.0)))
            }
            Shape::Line { stroke, .. } => stroke.ink = Ink::Border,
            Shape::Triangle { fill: ink, .. } | Shape::Text { ink, .. } => *ink = Ink::Border,
        }
    }

    pub fn transformed(mut self, by: Transform) -> Shape {
        match &mut self {
            Shape::Rect {
                rect,
                radius,
                stroke,
                ..
            } => {
                *rect = by.rect(*rect);
                *radius *= by.scale;
                *stroke = stroke.map(|stroke| stroke.scaled(by.scale));
            }
            Shape::Line { points, stroke } => {
                points.iter_mut().for_each(|at| *at = by.point(*at));
                *stroke = stroke.scaled(by.scale);
            }
            Shape::Triangle { corners, .. } => *corners = corners.map(|at| by.point(at)),
            Shape::Text { at, size, .. } => {
                *at = by.point(*at);
                *size *= by.scale;
            }
        }
        self
    }
}

/// Shapes from back to front. One unit is one pixel at a zoom of 100%.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub shapes: Vec<Shape>,
}

impl Scene {
    pub fn bounds(&self) -> Rect {
        self.shapes
            .iter()
            .map(Shape::bounds)
            .reduce(Rect::union)
            .unwrap_or_default()
    }

    pub fn append(&mut self, other: Scene, by: Transform) {
        self.shapes
            .extend(other.shapes.into_iter().map(|shape| shape.transformed(by)));
    }

    /// All the text, in the order in which it is drawn.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.shapes.iter().filter_map(|shape| match shape {
            Shape::Text { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn rect(&mut self, rect: Rect, radius: f64, fill: Option<Ink>, stroke: Option<Stroke>) {
        self.shapes.push(Shape::Rect {
            rect,
            radius,
            fill,
            stroke,
        });
    }

    pub fn line(&mut self, points: Vec<Point>, stroke: Stroke) {
        self.shapes.push(Shape::Line { points, stroke });
    }

    pub fn text(&mut self, at: Point, text: impl Into<String>, size: f64, ink: Ink) {
        self.shapes.push(Shape::Text {
            at,
            text: text.into(),
            size,
            ink,
        });
    }

    pub fn centered_text(&mut self, center: Point, text: impl Into<String>, size: f64, ink: Ink) {
        let text = text.into();
        self.text(
            center - point(text::width(&text, size) / 2.0, 0.0),
            text,
            size,
            ink,
        );
    }

    /// A line with a head at its last point. The last segment should be longer than the head.
    pub fn arrow(&mut self, mut points: Vec<Point>, stroke: Stroke) {
        let [.., before, tip] = &mut points[..] else {
            return;
        };
        let length = 3.5 + 2.0 * stroke.width;
        let back = (*before - *tip) * (length / (*before - *tip).length().max(f64::EPSILON));
        let side = point(-back.y, back.x) * 0.48;
        let corners = [*tip, *tip + back + side, *tip + back - side];
        *tip = *tip + back * 0.8;
        self.line(points, stroke);
        self.shapes.push(Shape::Triangle {
            corners,
            fill: stroke.ink,
        });
    }
}

/// The polyline with each corner rounded, by less than `radius` where segments are short.
pub fn rounded(corners: &[Point], radius: f64) -> Vec<Point> {
    let mut corners = corners.to_vec();
    corners.dedup();
    let mut points = Vec::with_capacity(corners.len() * 5);
    points.extend(corners.first());
    for turn in corners.windows(3) {
        let (before, corner, after) = (turn[0], turn[1], turn[2]);
        let (into, out) = (corner - before, after - corner);
        if into.x * out.y == into.y * out.x {
            continue;
        }
        let cut = radius.min(into.length() / 2.0).min(out.length() / 2.0);
        let (start, end) = (
            corner - into * (cut / into.length()),
            corner + out * (cut / out.length()),
        );
        for t in [0.0, 0.25, 0.5, 0.75, 1.0] {
            points.push(start.towards(corner, t).towards(corner.towards(end, t), t));
        }
    }
    points.extend(corners.last());
    points.dedup_by(|a, b| (*a - *b).length() < 1e-6);
    points
}

/// An S from `from` to `to` that leaves and arrives horizontally.
pub fn s_curve(from: Point, to: Point) -> Vec<Point> {
    const SEGMENTS: u32 = 20;
    if (from.y - to.y).abs() < 1e-6 {
        return vec![from, to];
    }
    let at = |t: f64| {
        let across = t * (1.5 - 1.5 * t + t * t);
        point(
            from.x + (to.x - from.x) * across,
            from.y + (to.y - from.y) * smooth(t),
        )
    };
    // Sample more densely at the ends, where a tall S bends most.
    (0..=SEGMENTS)
        .map(|sample| at(smooth(f64::from(sample) / f64::from(SEGMENTS))))
        .collect()
}

fn smooth(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

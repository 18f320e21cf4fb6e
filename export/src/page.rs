//! A drawing with a margin around it and its top left corner at the origin.

use crate::Options;
use figure::{Drawing, DrawnEdge, DrawnNode, Ink, Point, Shape, Theme, Transform, point};
use std::fmt;

const MARGIN: f64 = 12.0;
const LEAST_LEGEND_WIDTH: f64 = 320.0;

pub struct Page {
    /// Their text holds no character that a format or a terminal would act on.
    pub shapes: Vec<Shape>,
    pub nodes: Vec<DrawnNode>,
    pub edges: Vec<DrawnEdge>,
    pub size: Point,
    pub background: Option<Ink>,
    pub theme: Theme,
}

impl Page {
    pub fn new(drawing: Drawing, options: &Options) -> Self {
        let (vocabulary, mut scene) = (drawing.vocabulary(), drawing.scene);
        if options.legend {
            let bounds = scene.bounds();
            let legend = figure::legend_in(vocabulary, bounds.width().max(LEAST_LEGEND_WIDTH));
            let below = point(bounds.min.x, bounds.max.y + MARGIN);
            scene.append(legend, Transform::shift(below));
        }
        let bounds = scene.bounds().expand(MARGIN);
        let to_origin = Transform::shift(point(-bounds.min.x, -bounds.min.y));
        let place = |mut shape: Shape| {
            if let Shape::Text { text, .. } = &mut shape {
                // XML forbids U+FFFE and U+FFFF as well as control characters.
                let is_forbidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
                *text = text.replace(is_forbidden, "\u{fffd}");
            }
            shape.transformed(to_origin)
        };
        Self {
            shapes: scene.shapes.into_iter().map(place).collect(),
            nodes: drawing.nodes,
            edges: drawing.edges,
            size: point(bounds.width().ceil(), bounds.height().ceil()),
            background: (!options.transparent).then_some(Ink::Canvas),
            theme: options.theme,
        }
    }

    pub fn hex(&self, ink: Ink) -> String {
        hex(self.theme, ink)
    }
}

/// Six hexadecimal digits.
pub fn hex(theme: Theme, ink: Ink) -> String {
    let [red, green, blue] = theme.color(ink);
    format!("{red:02X}{green:02X}{blue:02X}")
}

/// A length to two decimals, without trailing zeros.
pub struct Short(pub f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Adding zero turns -0 into 0.
        ((self.0 * 100.0).round() / 100.0 + 0.0).fmt(f)
    }
}

/// The left end of the baseline of a [`Shape::Text`].
pub fn baseline(at: Point, size: f64) -> Point {
    at + point(0.0, size * figure::text::BASELINE)
}

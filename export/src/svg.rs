//! SVG, with text that can be searched and edited.

use crate::page::{Page, Short, baseline, hex};
use figure::{Ink, Point, Shape, Stroke, Theme, text};
use std::fmt::{self, Display, Formatter};

pub struct Svg<'a>(pub &'a Page);

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Point { x, y } = self.0.size;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{x}" height="{y}" viewBox="0 0 {x} {y}" font-family="Hack, 'DejaVu Sans Mono', Menlo, monospace" stroke-linejoin="round">"#
        )?;
        let shapes = Shapes {
            shapes: &self.0.shapes,
            colours: Colours::Of(self.0.theme),
        };
        if self.0.background.is_some() {
            let paint = shapes.paint(self.0.background, None);
            writeln!(f, r#"<rect width="{x}" height="{y}" {paint}/>"#)?;
        }
        writeln!(f, "{shapes}</svg>")
    }
}

#[derive(Clone, Copy)]
pub enum Colours {
    Of(Theme),
    /// Named after the inks. The page around the drawing defines them.
    CssVariables,
}

/// Some of a [`Page`]'s shapes, as the elements inside an `<svg>`.
pub struct Shapes<'a> {
    pub shapes: &'a [Shape],
    pub colours: Colours,
}

impl Display for Shapes<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.shapes
            .iter()
            .try_for_each(|shape| self.shape(f, shape))
    }
}

impl Shapes<'_> {
    fn shape(&self, f: &mut Formatter, shape: &Shape) -> fmt::Result {
        match *shape {
            Shape::Rect {
                rect,
                radius,
                fill,
                stroke,
            } => {
                let [x, y, width, height, radius] =
                    [rect.min.x, rect.min.y, rect.width(), rect.height(), radius].map(Short);
                let paint = self.paint(fill, stroke);
                writeln!(
                    f,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {paint}/>"#
                )
            }
            Shape::Line { ref points, stroke } => {
                let (points, paint) = (list(points), self.paint(None, Some(stroke)));
                writeln!(f, r#"<polyline points="{points}" {paint}/>"#)
            }
            Shape::Triangle { corners, fill } => {
                let (points, paint) = (list(&corners), self.paint(Some(fill), None));
                writeln!(f, r#"<polygon points="{points}" {paint}/>"#)
            }
            Shape::Text {
                at,
                ref text,
                size,
                ink,
            } => {
                let at = baseline(at, size);
                // The length keeps the text in its box whichever font a reader has.
                let [x, y, length, size] = [at.x, at.y, text::width(text, size), size].map(Short);
                let paint = self.paint(Some(ink), None);
                let text = text
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                writeln!(
                    f,
                    r#"<text x="{x}" y="{y}" font-size="{size}" textLength="{length}" {paint} xml:space="preserve">{text}</text>"#
                )
            }
        }
    }

    fn paint(&self, fill: Option<Ink>, stroke: Option<Stroke>) -> String {
        let colour = |ink| match self.colours {
            Colours::Of(theme) => format!("#{}", hex(theme, ink)),
            Colours::CssVariables => format!("var(--{ink:?})"),
        };
        let mut paint = format!(r#"fill="{}""#, fill.map_or("none".into(), colour));
        if let Some(Stroke { ink, width, dash }) = stroke {
            let (colour, width) = (colour(ink), Short(width));
            paint += &format!(r#" stroke="{colour}" stroke-width="{width}""#);
            if let Some((on, off)) = dash {
                paint += &format!(r#" stroke-dasharray="{} {}""#, Short(on), Short(off));
            }
        }
        paint
    }
}

fn list(points: &[Point]) -> String {
    let pair = |at: &Point| format!("{},{}", Short(at.x), Short(at.y));
    points.iter().map(pair).collect::<Vec<_>>().join(" ")
}

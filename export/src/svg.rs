//! SVG, with text that can be searched and edited.

use crate::page::{Page, Short, baseline};
use figure::{Ink, Point, Shape, Stroke, text};
use std::fmt::{self, Display, Formatter};

pub struct Svg<'a>(pub &'a Page);

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Point { x, y } = self.0.size;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{x}" height="{y}" viewBox="0 0 {x} {y}" font-family="Hack, 'DejaVu Sans Mono', Menlo, monospace" stroke-linejoin="round">"#
        )?;
        if self.0.background.is_some() {
            let paint = self.paint(self.0.background, None);
            writeln!(f, r#"<rect width="{x}" height="{y}" {paint}/>"#)?;
        }
        for shape in &self.0.shapes {
            self.shape(f, shape)?;
        }
        writeln!(f, "</svg>")
    }
}

impl Svg<'_> {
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
        let mut paint = match fill {
            Some(ink) => format!(r##"fill="#{}""##, self.0.hex(ink)),
            None => r#"fill="none""#.into(),
        };
        if let Some(Stroke { ink, width, dash }) = stroke {
            let (color, width) = (self.0.hex(ink), Short(width));
            paint += &format!(r##" stroke="#{color}" stroke-width="{width}""##);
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

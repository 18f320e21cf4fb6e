//! TikZ that needs no other package, and looks the same whatever the document's fonts are.

use crate::page::{Page, Short, baseline};
use crate::{Error, font};
use figure::text::{ADVANCE, grouped};
use figure::{Ink, Point, Shape, Stroke, point};
use std::collections::BTreeSet;
use tiny_skia::PathSegment;

/// A scene's unit in PostScript points, as in CSS.
const UNIT: f64 = 0.75;
/// A PDF page ends at 14,400 points, and TeX's lengths soon after.
const MAX_SIDE: u64 = 19_000;
/// With more shapes on a page, pdfTeX runs out of its default memory.
const MAX_SHAPES: u64 = 10_000;
/// A drawn character has many curves, so it counts as this many shapes.
const OUTLINE_SHAPES: u64 = 8;
/// The width of a character of cmtt10, over the font size.
const TYPEWRITER_ADVANCE: f64 = 0.525;

pub fn document(page: &Page) -> Result<String, Error> {
    let [width, height] = [page.size.x, page.size.y].map(|side| Short(side * UNIT));
    Ok(format!(
        "\\documentclass{{article}}\n\
         \\usepackage[paperwidth={width}bp,paperheight={height}bp,margin=0pt]{{geometry}}\n\
         \\usepackage{{tikz}}\n\
         \\pagestyle{{empty}}\n\
         \\begin{{document}}\n\
         \\noindent\\vbox to 0pt{{\\kern-\\topskip\\hbox to 0pt{{%\n{}\\hss}}\\vss}}\n\
         \\end{{document}}\n",
        picture(page)?
    ))
}

pub fn picture(page: &Page) -> Result<String, Error> {
    let weight = |shape: &Shape| match shape {
        Shape::Text { text, .. } => {
            1 + OUTLINE_SHAPES * text.chars().filter(|c| !c.is_ascii()).count() as u64
        }
        _ => 1,
    };
    let shapes: u64 = page.shapes.iter().map(weight).sum();
    if page.size.x.max(page.size.y) as u64 > MAX_SIDE || shapes > MAX_SHAPES {
        let [shapes, side] = [MAX_SHAPES, MAX_SIDE].map(grouped);
        return Err(Error::TooLargeFor {
            format: "TeX",
            limit: format!("{shapes} shapes and {side} pixels a side"),
        });
    }
    let mut picture = Picture::default();
    let sheet = format!("(0,0) rectangle {}", pair(page.size));
    picture.path(page.background, None, &["use as bounding box"], &sheet);
    page.shapes.iter().for_each(|shape| picture.draw(shape));
    let define = |&ink| {
        format!(
            "\\definecolor{{{}}}{{HTML}}{{{}}}\n",
            name(ink),
            page.hex(ink)
        )
    };
    Ok(format!(
        "\\begin{{tikzpicture}}[x={UNIT}bp,y=-{UNIT}bp,line join=round,\n  \
         every node/.style={{anchor=base west,inner sep=0pt,outer sep=0pt}}]\n\
         \\def\\gtsize#1{{\\font\\gtfont=cmtt10 at #1bp\\gtfont}}\n\
         {}{}\\end{{tikzpicture}}%\n",
        picture.inks.iter().map(define).collect::<String>(),
        picture.commands
    ))
}

#[derive(Default)]
struct Picture {
    commands: String,
    inks: BTreeSet<Ink>,
}

impl Picture {
    fn draw(&mut self, shape: &Shape) {
        match *shape {
            Shape::Rect {
                rect,
                radius,
                fill,
                stroke,
            } => {
                let corners = format!("rounded corners={}", length(radius));
                let outline = format!("{} rectangle {}", pair(rect.min), pair(rect.max));
                self.path(fill, stroke, &[&corners], &outline);
            }
            Shape::Line { ref points, stroke } => {
                self.path(None, Some(stroke), &[], &polyline(points))
            }
            Shape::Triangle { corners, fill } => {
                self.path(Some(fill), None, &[], &(polyline(&corners) + " -- cycle"));
            }
            Shape::Text {
                at,
                ref text,
                size,
                ink,
            } => self.text(baseline(at, size), text, size, ink),
        }
    }

    fn path(&mut self, fill: Option<Ink>, stroke: Option<Stroke>, more: &[&str], route: &str) {
        self.inks
            .extend(fill.into_iter().chain(stroke.map(|stroke| stroke.ink)));
        let mut options: Vec<_> = more.iter().map(ToString::to_string).collect();
        options.extend(fill.map(|ink| format!("fill={}", name(ink))));
        if let Some(Stroke { ink, width, dash }) = stroke {
            options.push(format!("draw={},line width={}", name(ink), length(width)));
            let pattern = |(on, off)| format!("dash pattern=on {} off {}", length(on), length(off));
            options.extend(dash.map(pattern));
        }
        self.commands += &format!("\\path[{}] {route};\n", options.join(","));
    }

    /// TeX sets the ASCII characters. Its fonts lack most others, so those are drawn.
    fn text(&mut self, start: Point, text: &str, size: f64, ink: Ink) {
        self.inks.insert(ink);
        if text.contains(|c: char| c.is_ascii_graphic()) {
            self.commands += &format!(
                "\\node[text={}] at {} {{\\gtsize{{{}}}{}}};\n",
                name(ink),
                pair(start),
                Short(size * UNIT * ADVANCE / TYPEWRITER_ADVANCE),
                text.chars().map(escaped).collect::<String>()
            );
        }
        for (pen, character) in font::pens(start, text, size).filter(|(_, c)| !c.is_ascii()) {
            if let Some(outline) = font::outline(character) {
                self.path(Some(ink), None, &[], &curves(&outline, pen, size));
            }
        }
    }
}

/// Writes a character by its code, since packages such as babel give even `:` and `"` a meaning.
fn escaped(character: char) -> String {
    match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '(' | ')' | ',' | '.' | '[' | ']' => character.into(),
        // cmtt10 has its upright quotes here.
        '\'' => "{\\char13}".into(),
        '`' => "{\\char18}".into(),
        '!'..='~' => format!("{{\\char{}}}", character as u32),
        _ => "\\ ".into(),
    }
}

fn curves(outline: &tiny_skia::Path, pen: Point, size: f64) -> String {
    let place = |at: tiny_skia::Point| pen + point(at.x.into(), at.y.into()) * size;
    let curve = |controls: [Point; 3]| {
        let [first, second, end] = controls.map(pair);
        format!(".. controls {first} and {second} .. {end}")
    };
    let mut last = pen;
    let pieces = outline.segments().map(|segment| {
        let piece;
        (piece, last) = match segment {
            PathSegment::MoveTo(to) => (pair(place(to)), place(to)),
            PathSegment::LineTo(to) => (format!("-- {}", pair(place(to))), place(to)),
            PathSegment::QuadTo(control, to) => {
                let [first, second] =
                    [last, place(to)].map(|end| end.towards(place(control), 2.0 / 3.0));
                (curve([first, second, place(to)]), place(to))
            }
            PathSegment::CubicTo(first, second, to) => {
                (curve([first, second, to].map(place)), place(to))
            }
            PathSegment::Close => ("-- cycle".into(), last),
        };
        piece
    });
    pieces.collect::<Vec<_>>().join(" ")
}

fn name(ink: Ink) -> String {
    format!("gt{ink:?}")
}

fn length(units: f64) -> String {
    format!("{}bp", Short(units * UNIT))
}

fn pair(at: Point) -> String {
    format!("({},{})", Short(at.x), Short(at.y))
}

fn polyline(points: &[Point]) -> String {
    points
        .iter()
        .copied()
        .map(pair)
        .collect::<Vec<_>>()
        .join(" -- ")
}

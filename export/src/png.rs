//! PNG, drawn on the CPU.

use crate::page::{Page, baseline};
use crate::{Error, font};
use figure::{Ink, Point, Rect, Shape, Stroke, point, text::grouped};
use rustc_hash::FxHashMap;
use tiny_skia::{
    Color, FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, StrokeDash, Transform,
};

const MAX_PIXELS: u64 = 64_000_000;
/// Browsers refuse an image with a longer side.
const MAX_SIDE: u64 = 32_767;

pub fn render(page: &Page, scale: f64) -> Result<Vec<u8>, Error> {
    let [width, height] = [page.size.x, page.size.y].map(|side| (side * scale).ceil() as u64);
    if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        let [side, pixels, width, height] = [MAX_SIDE, MAX_PIXELS, width, height].map(grouped);
        return Err(Error::TooLargeFor {
            format: "PNG",
            limit: format!("{pixels} pixels and {side} a side, with {width} by {height}"),
        });
    }
    let pixmap = Pixmap::new(width as u32, height as u32);
    let mut canvas = Canvas {
        page,
        pixmap: pixmap.ok_or_else(|| Error::Png("the scale must be above 0".into()))?,
        to_pixels: Transform::from_scale(scale as f32, scale as f32),
        glyphs: FxHashMap::default(),
    };
    if let Some(ink) = page.background {
        canvas.pixmap.fill(color(page, ink));
    }
    page.shapes.iter().for_each(|shape| canvas.draw(shape));
    let bytes = canvas.pixmap.encode_png();
    bytes.map_err(|error| Error::Png(error.to_string()))
}

struct Canvas<'a> {
    page: &'a Page,
    pixmap: Pixmap,
    to_pixels: Transform,
    glyphs: FxHashMap<char, Option<Path>>,
}

impl Canvas<'_> {
    fn draw(&mut self, shape: &Shape) {
        match *shape {
            Shape::Rect {
                rect,
                radius,
                fill,
                stroke,
            } => self.path(rounded(rect, radius), fill, stroke),
            Shape::Line { ref points, stroke } => self.path(polyline(points), None, Some(stroke)),
            Shape::Triangle { corners, fill } => self.path(polyline(&corners), Some(fill), None),
            Shape::Text {
                at,
                ref text,
                size,
                ink,
            } => {
                let paint = paint(self.page, ink);
                for (pen, character) in font::pens(baseline(at, size), text, size) {
                    let glyph = self.glyphs.entry(character);
                    if let Some(glyph) = glyph.or_insert_with(|| font::outline(character)) {
                        let place = (self.to_pixels)
                            .pre_translate(pen.x as f32, pen.y as f32)
                            .pre_scale(size as f32, size as f32);
                        self.pixmap
                            .fill_path(glyph, &paint, FillRule::Winding, place, None);
                    }
                }
            }
        }
    }

    fn path(&mut self, path: Option<Path>, fill: Option<Ink>, stroke: Option<Stroke>) {
        let Some(path) = path else { return };
        if let Some(ink) = fill {
            let paint = paint(self.page, ink);
            self.pixmap
                .fill_path(&path, &paint, FillRule::Winding, self.to_pixels, None);
        }
        if let Some(Stroke { ink, width, dash }) = stroke {
            let pen = tiny_skia::Stroke {
                width: width as f32,
                line_join: LineJoin::Round,
                dash: dash.and_then(|(on, off)| StrokeDash::new(vec![on as f32, off as f32], 0.0)),
                ..Default::default()
            };
            let paint = paint(self.page, ink);
            self.pixmap
                .stroke_path(&path, &paint, &pen, self.to_pixels, None);
        }
    }
}

fn color(page: &Page, ink: Ink) -> Color {
    let [red, green, blue] = page.theme.color(ink);
    Color::from_rgba8(red, green, blue, u8::MAX)
}

fn paint(page: &Page, ink: Ink) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(color(page, ink));
    paint
}

fn polyline(points: &[Point]) -> Option<Path> {
    let (first, rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(first.x as f32, first.y as f32);
    rest.iter()
        .for_each(|at| path.line_to(at.x as f32, at.y as f32));
    path.finish()
}

fn rounded(rect: Rect, radius: f64) -> Option<Path> {
    let Rect { min, max } = rect;
    let radius = radius.min(rect.width() / 2.0).min(rect.height() / 2.0);
    let (right, down) = (point(radius, 0.0), point(0.0, radius));
    let (top_right, bottom_left) = (point(max.x, min.y), point(min.x, max.y));
    let turns = [
        [min + down, min, min + right],
        [top_right - right, top_right, top_right + down],
        [max - down, max, max - right],
        [bottom_left + right, bottom_left, bottom_left - down],
    ];
    let mut path = PathBuilder::new();
    for turn in turns {
        let [start, corner, end] = turn.map(|at| (at.x as f32, at.y as f32));
        if path.is_empty() {
            path.move_to(start.0, start.1);
        }
        path.line_to(start.0, start.1);
        path.quad_to(corner.0, corner.1, end.0, end.1);
    }
    path.close();
    path.finish()
}

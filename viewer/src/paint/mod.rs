//! Paints scenes into one mesh, leaving out what is off the screen or too small to see.
//!
//! Coordinates stay `f64` until they are on the screen, so nothing jitters far from the origin.

mod glyphs;
mod lines;

use eframe::egui::epaint::tessellator::Path;
use eframe::egui::epaint::{RectShape, TessellationOptions, Tessellator, WHITE_UV};
use eframe::egui::{self, Color32, Mesh, Pos2, StrokeKind, Ui, pos2, vec2};
use figure::{Ink, Point, Rect, Scene, Shape, Stroke, Theme, Transform, point, text};
pub use glyphs::Glyphs;
use lines::shows_dashes;

/// Text under this size, in pixels, is drawn as a bar.
const SMALLEST_TEXT: f64 = 4.6;
/// Below this scale a scene is only its rectangles.
pub const LINE_SCALE: f64 = 0.15;

pub fn color(theme: Theme, ink: Ink) -> Color32 {
    let [red, green, blue] = theme.color(ink);
    Color32::from_rgb(red, green, blue)
}

pub fn to_pos(at: Point) -> Pos2 {
    pos2(at.x as f32, at.y as f32)
}

pub fn to_rect(rect: Rect) -> egui::Rect {
    egui::Rect::from_min_max(to_pos(rect.min), to_pos(rect.max))
}

pub fn from_vec(offset: egui::Vec2) -> Point {
    point(offset.x.into(), offset.y.into())
}

pub fn from_rect(rect: egui::Rect) -> Rect {
    Rect::new(from_vec(rect.min.to_vec2()), from_vec(rect.size()))
}

/// Collects shapes for one area of the window; [`Brush::finish`] shows them.
pub struct Brush<'a> {
    glyphs: &'a mut Glyphs,
    theme: Theme,
    area: egui::Rect,
    /// A little more than `area`, so that the ends of cut shapes stay out of sight.
    clip: Rect,
    pixels_per_point: f32,
    shapes: Mesh,
    /// Drawn over the shapes. Its texture coordinates are in texels until the end.
    letters: Mesh,
    tessellator: Tessellator,
    path: Path,
    points: Vec<Pos2>,
}

impl<'a> Brush<'a> {
    pub fn new(ui: &Ui, area: egui::Rect, theme: Theme, glyphs: &'a mut Glyphs) -> Brush<'a> {
        let pixels_per_point = ui.pixels_per_point();
        let options = TessellationOptions {
            prerasterized_discs: false,
            round_rects_to_pixels: false,
            ..Default::default()
        };
        Brush {
            glyphs,
            theme,
            area,
            clip: from_rect(area).expand(64.0),
            pixels_per_point,
            shapes: Mesh::default(),
            letters: Mesh::default(),
            tessellator: Tessellator::new(pixels_per_point, options, [1, 1], Vec::new()),
            path: Path::default(),
            points: Vec::new(),
        }
    }

    pub fn scene(&mut self, scene: &Scene, to_screen: Transform) {
        let scale = to_screen.scale;
        for shape in &scene.shapes {
            match shape {
                Shape::Rect {
                    rect,
                    radius,
                    fill,
                    stroke,
                } => {
                    self.rect(
                        to_screen.rect(*rect),
                        radius * scale,
                        *fill,
                        stroke.map(|stroke| stroke.scaled(scale)),
                    );
                }
                _ if scale < LINE_SCALE => {}
                Shape::Line { points, stroke } => {
                    self.line(points, to_screen, stroke.scaled(scale))
                }
                Shape::Triangle { corners, fill } => {
                    self.triangle(corners.map(|at| to_screen.point(at)), *fill)
                }
                Shape::Text {
                    at,
                    text,
                    size,
                    ink,
                } => self.text(to_screen.point(*at), text, size * scale, *ink),
            }
        }
    }

    /// The cheapest rectangle: four vertices, no smoothing, at least a pixel each way.
    pub fn block(&mut self, rect: Rect, ink: Ink) {
        self.tinted_block(rect, color(self.theme, ink));
    }

    pub fn tinted_block(&mut self, rect: Rect, color: Color32) {
        if let Some(rect) = self.cut(rect) {
            let pixel = egui::Vec2::splat(1.0 / self.pixels_per_point);
            self.shapes.add_colored_rect(
                egui::Rect::from_center_size(rect.center(), rect.size().max(pixel)),
                color,
            );
        }
    }

    pub fn rect(&mut self, rect: Rect, radius: f64, fill: Option<Ink>, stroke: Option<Stroke>) {
        if rect.height() < 6.0 {
            if let Some(ink) = stroke.map(|stroke| stroke.ink).or(fill) {
                self.block(rect, ink);
            }
            return;
        }
        let radius = if radius < 2.5 { 0.0 } else { radius };
        if let (Some(ink), None, 0.0) = (fill, stroke, radius) {
            return self.block(rect, ink);
        }
        self.smooth_rect(rect, radius, fill, stroke);
    }

    /// Keeps every detail, however small the rectangle is.
    pub fn smooth_rect(
        &mut self,
        rect: Rect,
        radius: f64,
        fill: Option<Ink>,
        stroke: Option<Stroke>,
    ) {
        let Some(visible) = self.cut(rect) else {
            return;
        };
        let fill = fill.map_or(Color32::TRANSPARENT, |ink| color(self.theme, ink));
        let solid = stroke.filter(|stroke| !shows_dashes(stroke));
        let outline = solid.map_or(egui::Stroke::NONE, |stroke| self.pen(stroke));
        let shape = RectShape::new(
            visible,
            radius.min(60.0) as f32,
            fill,
            outline,
            StrokeKind::Middle,
        );
        self.tessellator.tessellate_rect(&shape, &mut self.shapes);
        if let Some(dashed) = stroke.filter(shows_dashes) {
            let (Rect { min, max }, top) = (rect, point(rect.center().x, rect.min.y));
            let border = [top, point(max.x, min.y), max, point(min.x, max.y), min, top];
            self.line(
                &figure::rounded(&border, radius),
                Transform::IDENTITY,
                dashed,
            );
        }
    }

    pub fn text(&mut self, at: Point, line: &str, size: f64, ink: Ink) {
        // The length in bytes is never too short, and is good enough for culling.
        let reach = Rect::new(
            point(at.x, at.y - size),
            point(line.len() as f64 * size * text::ADVANCE, 2.0 * size),
        );
        if !reach.overlaps(self.clip) {
            return;
        }
        let color = color(self.theme, ink);
        let pixels = size as f32 * self.pixels_per_point;
        if f64::from(pixels) < SMALLEST_TEXT {
            let bar = Rect::new(
                point(at.x, at.y - size * 0.2),
                point(text::width(line, size), size * 0.4),
            );
            return self.tinted_block(bar, color.gamma_multiply(0.4));
        }
        let (raster, stretch) = Glyphs::raster_size(pixels);
        let pixels_per_point = self.pixels_per_point;
        let snap = |points: f64| (points as f32 * pixels_per_point).round() / pixels_per_point;
        let baseline = snap(at.y + size * text::BASELINE);
        // Letters are snapped relative to the line's start, so that they move together in a pan.
        let left = snap(at.x);
        for (index, character) in line
            .chars()
            .enumerate()
            .filter(|&(_, character)| character != ' ')
        {
            let glyph = self.glyphs.get(raster, character);
            let pen = vec2(left + snap(index as f64 * size * text::ADVANCE), baseline);
            let quad = (glyph.quad * (stretch / pixels_per_point)).translate(pen);
            self.letters.add_rect_with_uv(quad, glyph.uv, color);
        }
    }

    pub fn finish(mut self, ui: &Ui) {
        let (texture, texels) = self.glyphs.upload();
        for vertex in &mut self.letters.vertices {
            vertex.uv = WHITE_UV + vertex.uv.to_vec2() / texels;
        }
        self.letters.texture_id = texture;
        ui.painter_at(self.area)
            .extend([self.shapes, self.letters].map(egui::Shape::mesh));
    }

    fn triangle(&mut self, corners: [Point; 3], fill: Ink) {
        if self.clip.contains(corners[0]) {
            self.path.clear();
            self.path.add_line_loop(&corners.map(to_pos));
            self.path.fill(
                1.0 / self.pixels_per_point,
                color(self.theme, fill),
                &mut self.shapes,
            );
        }
    }

    /// Thin lines keep some width, or they would fade away as one zooms out.
    fn pen(&self, stroke: Stroke) -> egui::Stroke {
        egui::Stroke::new(stroke.width.max(0.8) as f32, color(self.theme, stroke.ink))
    }

    fn cut(&self, rect: Rect) -> Option<egui::Rect> {
        rect.overlaps(self.clip)
            .then(|| to_rect(rect).intersect(to_rect(self.clip)))
    }
}

//! Paints scenes into one mesh, leaving out what is off the screen or too small to see.
//!
//! Coordinates stay `f64` until they are on the screen, so nothing jitters far from the origin.

mod glyphs;

use eframe::egui::epaint::tessellator::Path;
use eframe::egui::epaint::{PathStroke, RectShape, TessellationOptions, Tessellator, WHITE_UV};
use eframe::egui::{self, Color32, Mesh, Pos2, StrokeKind, Ui, pos2, vec2};
use figure::{Ink, Point, Rect, Scene, Shape, Stroke, Theme, Transform, point, text};
pub use glyphs::Glyphs;

/// Text under this size, in pixels, is drawn as a bar.
const SMALLEST_TEXT: f64 = 4.6;
/// Below this scale a scene is only its rectangles.
const LINE_SCALE: f64 = 0.25;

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

    /// The cheapest line.
    pub fn hairline(&mut self, from: Point, to: Point, ink: Ink) {
        if let Some((enter, leave)) = self
            .clip
            .clip(from, to)
            .filter(|_| (to - from).length() > 0.5)
        {
            let ends = [enter, leave].map(|t| to_pos(from.towards(to, t)));
            self.tessellator.tessellate_line_segment(
                ends,
                (0.6, color(self.theme, ink)),
                &mut self.shapes,
            );
        }
    }

    /// `stroke` is already in screen units.
    pub fn line(&mut self, points: &[Point], to_screen: Transform, stroke: Stroke) {
        let bounds = to_screen.rect(Rect::holding(points));
        if !bounds.expand(1.0).overlaps(self.clip) {
            return;
        }
        let pen = PathStroke::from(self.pen(stroke));
        let dash = stroke.dash.filter(|_| shows_dashes(&stroke));
        let mut travelled = 0.0;
        let mut from = to_screen.point(points[0]);
        for (index, &next) in points.iter().enumerate().skip(1) {
            let to = to_screen.point(next);
            let length = (to - from).length();
            if length < 1.5 && index + 1 < points.len() {
                continue;
            }
            match (self.clip.clip(from, to), dash) {
                (None, _) => self.end_run(&pen),
                (Some((enter, leave)), None) => {
                    self.extend_run(from.towards(to, enter), from.towards(to, leave), &pen)
                }
                (Some((enter, leave)), Some((on, off))) => {
                    let (enter, leave) = (travelled + enter * length, travelled + leave * length);
                    let at = |distance: f64| from.towards(to, (distance - travelled) / length);
                    let mut start = (enter / (on + off)).floor() * (on + off);
                    while start < leave {
                        if start + on > enter {
                            self.extend_run(
                                at(start.max(enter)),
                                at((start + on).min(leave)),
                                &pen,
                            );
                        }
                        start += on + off;
                    }
                }
            }
            travelled += length;
            from = to;
        }
        self.end_run(&pen);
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
        let raster = Glyphs::raster_size(pixels);
        let stretch = size as f32 / f32::from(raster);
        let baseline = ((at.y + size * text::BASELINE) as f32 * self.pixels_per_point).round()
            / self.pixels_per_point;
        let mut pen = vec2(at.x as f32, baseline);
        for character in line.chars() {
            if character != ' ' {
                let glyph = self.glyphs.get(raster, character);
                self.letters.add_rect_with_uv(
                    (glyph.quad * stretch).translate(pen),
                    glyph.uv,
                    color,
                );
            }
            pen.x += (size * text::ADVANCE) as f32;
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

    /// Adds a segment to the run of joined segments, or starts a new run with it.
    fn extend_run(&mut self, from: Point, to: Point, pen: &PathStroke) {
        let (from, to) = (to_pos(from), to_pos(to));
        if self
            .points
            .last()
            .is_none_or(|last| last.distance_sq(from) > 0.01)
        {
            self.end_run(pen);
            self.points.push(from);
        }
        if from.distance_sq(to) > 0.001 {
            self.points.push(to);
        }
    }

    fn end_run(&mut self, pen: &PathStroke) {
        if self.points.len() >= 2 {
            self.path.clear();
            self.path.add_open_points(&self.points);
            self.path
                .stroke_open(1.0 / self.pixels_per_point, pen, &mut self.shapes);
        }
        self.points.clear();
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

fn shows_dashes(stroke: &Stroke) -> bool {
    stroke.dash.is_some_and(|(_, gap)| gap >= 1.4)
}

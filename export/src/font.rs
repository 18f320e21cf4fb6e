//! The outlines of the window's font, so that no figure depends on the system's.

use figure::{Point, point, text};
use std::sync::LazyLock;
use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, OutlineBuilder};

/// Hack, and what the window falls back on.
static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
    [
        epaint_default_fonts::HACK_REGULAR,
        epaint_default_fonts::UBUNTU_LIGHT,
    ]
    .map(|bytes| Face::parse(bytes, 0).expect("a bundled font"))
});

/// A character at size 1, from the left end of its baseline, with y downwards. `None` for a space.
pub fn outline(character: char) -> Option<Path> {
    let glyph_in = |face| Some((face, Face::glyph_index(face, character)?));
    let missing = (&FACES[0], ttf_parser::GlyphId(0));
    let (face, glyph) = FACES.iter().find_map(glyph_in).unwrap_or(missing);
    let mut pen = Pen(PathBuilder::new());
    face.outline_glyph(glyph, &mut pen)?;
    let scale = 1.0 / f32::from(face.units_per_em());
    let flip = tiny_skia::Transform::from_scale(scale, -scale);
    pen.0.finish()?.transform(flip)
}

/// Each character of a line, with the left end of its baseline.
pub fn pens(start: Point, line: &str, size: f64) -> impl Iterator<Item = (Point, char)> {
    let pen = move |index| start + point(index as f64 * size * text::ADVANCE, 0.0);
    (0_usize..).map(pen).zip(line.chars())
}

struct Pen(PathBuilder);

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

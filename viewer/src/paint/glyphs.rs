//! A glyph atlas for scenes.
//!
//! Laying text out again at every zoom is most of the cost of drawing naively. Scene text is
//! monospace, so it needs no layout: each character is one quad from a nearby rasterised size.
//! The atlas is apart from egui's, which may grow after our mesh is made.

use eframe::egui::epaint::text::{Fonts, LayoutJob};
use eframe::egui::epaint::{ColorImage, TextOptions};
use eframe::egui::{
    Color32, Context, FontDefinitions, FontId, Rect, TextureHandle, TextureId, Vec2, pos2, vec2,
};
use rustc_hash::FxHashMap;

/// Text that is larger, in pixels, is stretched.
const LARGEST: f32 = 96.0;

#[derive(Clone, Copy)]
pub struct Glyph {
    /// In pixels, from the left end of the baseline.
    pub quad: Rect,
    /// In texels.
    pub uv: Rect,
}

pub struct Glyphs {
    fonts: Fonts,
    texture: TextureHandle,
    known: FxHashMap<(u8, char), Glyph>,
}

impl Glyphs {
    pub fn new(ctx: &Context) -> Glyphs {
        let blank = ColorImage::filled([1, 1], Color32::WHITE);
        Glyphs {
            fonts: Fonts::new(options(ctx), FontDefinitions::default()),
            texture: ctx.load_texture("scene glyphs", blank, Default::default()),
            known: FxHashMap::default(),
        }
    }

    /// Starts afresh if the atlas is filling up or the theme wants glyphs of another weight.
    pub fn begin_frame(&mut self, ctx: &Context) {
        if self.fonts.font_atlas_fill_ratio() > 0.7 || *self.fonts.options() != options(ctx) {
            *self = Glyphs::new(ctx);
        }
    }

    /// The rasterised size that stands in for `pixels`, and how much to stretch it. Small text is
    /// sharper if it is not stretched.
    pub fn raster_size(pixels: f32) -> (u8, f32) {
        if pixels <= 20.0 {
            return (pixels.round() as u8, 1.0);
        }
        let grain = if pixels <= 48.0 { 4.0 } else { 24.0 };
        let size = ((pixels / grain).ceil() * grain).min(LARGEST);
        (size as u8, pixels / size)
    }

    pub fn get(&mut self, size: u8, character: char) -> Glyph {
        *self.known.entry((size, character)).or_insert_with(|| {
            let job = LayoutJob::simple_singleline(
                character.into(),
                FontId::monospace(size.into()),
                Color32::WHITE,
            );
            let galley = self.fonts.layout_uncached(1.0, job.into());
            let drawn = galley.rows.iter().find_map(|row| row.glyphs.first());
            let uv = drawn.map(|glyph| glyph.uv_rect).unwrap_or_default();
            let texel = |[x, y]: [u16; 2]| pos2(x.into(), y.into());
            Glyph {
                quad: Rect::from_min_size(uv.offset.to_pos2(), uv.size),
                uv: Rect::from_min_max(texel(uv.min), texel(uv.max)),
            }
        })
    }

    /// Sends new glyphs to the GPU. Returns the texture and its size in texels.
    pub fn upload(&mut self) -> (TextureId, Vec2) {
        if let Some(delta) = self.fonts.font_image_delta() {
            match delta.pos {
                Some(at) => self.texture.set_partial(at, delta.image, delta.options),
                None => self.texture.set(delta.image, delta.options),
            }
        }
        let [width, height] = self.fonts.font_image_size();
        (self.texture.id(), vec2(width as f32, height as f32))
    }
}

fn options(ctx: &Context) -> TextOptions {
    TextOptions {
        max_texture_side: 2048,

        ..ctx.global_style().visuals.text_options
    }
}

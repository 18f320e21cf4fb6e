//! `--screenshot`: saves the window once its picture has settled, then closes it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use anyhow::{Error, Result};
use eframe::egui::{ColorImage, Context};

/// Panels find their sizes, and the camera its area, over the first frames.
const SETTLING_FRAMES: u32 = 4;

pub struct Screenshot {
    path: PathBuf,
    settled_frames: u32,
    saved: Option<Receiver<Result<()>>>,
}

impl Screenshot {
    pub fn new(path: PathBuf) -> Screenshot {
        Screenshot {
            path,
            settled_frames: 0,
            saved: None,
        }
    }

    /// Call once a frame. Returns the outcome when there is one.
    pub fn poll(&mut self, ctx: &Context, settled: bool) -> Option<Result<()>> {
        ctx.request_repaint();
        if let Some(saved) = &self.saved {
            return saved.try_recv().ok();
        }
        self.settled_frames = if settled { self.settled_frames + 1 } else { 0 };
        if self.settled_frames > SETTLING_FRAMES {
            let (sender, saved) = mpsc::channel();
            let path = self.path.clone();
            ctx.request_screenshot(move |image| {
                // The window may have been closed meanwhile.
                let _ = sender.send(save(&image, &path));
            });
            self.saved = Some(saved);
        }
        None
    }
}

fn save(image: &ColorImage, path: &Path) -> Result<()> {
    let (width, height) = (image.width().try_into()?, image.height().try_into()?);
    let pixels: Vec<u8> = image
        .pixels
        .iter()
        .flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()])
        .collect();
    let written = crate::files::write(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&pixels)?;
        Ok(writer.finish()?)
    });
    written.map_err(Error::msg)
}

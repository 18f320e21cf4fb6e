//! `--screenshot`: saves the window once its picture has settled, then closes it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};

use anyhow::{Context as _, Result};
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
                let _ = sender.send(
                    save(&image, &path).with_context(|| format!("cannot write {}", path.display())),
                );
            });
            self.saved = Some(saved);
        }
        None
    }
}

/// Writes beside `path` and renames, so that a failure leaves an existing file as it was.
fn save(image: &ColorImage, path: &Path) -> Result<()> {
    let path = std::path::absolute(path)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    let mut encoder = png::Encoder::new(
        &mut file,
        image.width().try_into()?,
        image.height().try_into()?,
    );
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> = image
        .pixels()
        .iter()
        .flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()])
        .collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    file.persist(&path)?;
    Ok(())
}

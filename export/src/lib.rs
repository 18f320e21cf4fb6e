//! Writes figures and reports (docs/export.md), JSON Lines (docs/json-lines.md) and
//! call trees (docs/profile.md).
//!
//! A figure is a [`Drawing`], which [`render_drawing`] turns into a file's bytes. One graph's comes
//! from [`figure::step_drawing`], a subtree's from [`subtree_drawing`], and a window's from
//! [`layout_drawing`].

mod compat;
mod dot;
mod font;
mod jsonl;
mod page;
mod png;
mod report;
mod speedscope;
mod svg;
mod tikz;
mod trees;

pub use compat::{render, subtree, visible_tree};
pub use jsonl::{write_jsonl, write_run_as_jsonl};
pub use report::html_report;
pub use speedscope::write_speedscope;
pub use trees::{MAX_BOXES, Subtree, layout_drawing, load_subtree, subtree_drawing};

use figure::{Drawing, Theme, text::grouped};
use page::Page;
use std::path::Path;

pub const MAX_SHAPES: usize = 500_000;
const TOO_MANY_SHAPES: Error = Error::TooLarge {
    limit: MAX_SHAPES,
    unit: "shapes",
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    /// A LaTeX document that holds the picture.
    Tex,
    /// The picture alone, for `\input`.
    Tikz,
    Dot,
}

impl Format {
    pub const ALL: [Self; 5] = [Self::Svg, Self::Png, Self::Tex, Self::Tikz, Self::Dot];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Tex => "tex",
            Self::Tikz => "tikz",
            Self::Dot => "dot",
        }
    }

    pub fn from_path(path: &Path) -> Result<Self, Error> {
        path.extension()
            .unwrap_or_default()
            .to_string_lossy()
            .parse()
    }
}

impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(extension: &str) -> Result<Self, Error> {
        let is_named = |format: &Self| extension.eq_ignore_ascii_case(format.extension());
        let format = Self::ALL.into_iter().find(is_named);
        format.ok_or(Error::UnknownFormat)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    pub theme: Theme,
    /// Adds the key below the figure.
    pub legend: bool,
    /// Leaves out the background.
    pub transparent: bool,
    /// A PNG's pixels for each of the window's.
    pub scale: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            theme: Theme::Light,
            legend: false,
            transparent: false,
            scale: 2.0,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the formats for figures are svg, png, tex, tikz and dot")]
    UnknownFormat,
    /// No format takes it; the caller knows how to show less.
    #[error("the figure is past the limit of {} {unit}", grouped(*limit as u64))]
    TooLarge { limit: usize, unit: &'static str },
    #[error("the figure is past the limit for {format}, {limit}; SVG takes larger ones")]
    TooLargeFor { format: &'static str, limit: String },
    #[error("cannot make the PNG: {0}")]
    Png(String),
}

pub fn render_drawing(
    drawing: Drawing,
    format: Format,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    if drawing.scene.shapes.len() > MAX_SHAPES {
        return Err(TOO_MANY_SHAPES);
    }
    let page = Page::new(drawing, options);
    Ok(match format {
        Format::Svg => svg::Svg(&page).to_string().into(),
        Format::Png => png::render(&page, options.scale)?,
        Format::Tex => tikz::document(&page)?.into(),
        Format::Tikz => tikz::picture(&page)?.into(),
        Format::Dot => dot::Dot(&page).to_string().into(),
    })
}

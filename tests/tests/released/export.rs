//! What release 0.1.0 of `export` offers.

use export::{
    Error, Format, MAX_BOXES, MAX_SHAPES, Options, Subtree, render, subtree, visible_tree,
    write_jsonl,
};
use std::fmt::{Debug, Display};
use std::path::Path;

structs! {
    Subtree {
        root: trace::StepId, depth: Option<usize>, compact: bool, hide_graphs: bool,
        style: figure::TreeStyle,
    }
    Options { theme: figure::Theme, legend: bool, transparent: bool, scale: f64 }
}

enums! {
    Format { Svg, Png, Tex, Tikz, Dot }
    Error {
        UnknownFormat, TooLarge { limit: usize, unit: &str }, TooLargeFor { format: &str, limit: String },
        Png(String),
    }
}

methods! {
    Format { extension(Format) -> &'static str, from_path(&Path) -> Result<Format, Error> }
}

functions! {
    write_jsonl(&trace::Tree, bool, &mut dyn std::io::Write) -> std::io::Result<()>,
    subtree(&trace::Tree, &Subtree) -> Result<figure::Scene, Error>,
    visible_tree(&trace::Tree, &mut figure::Drafter, &figure::Layout) -> Result<figure::Scene, Error>,
    render(figure::Scene, Format, &Options) -> Result<Vec<u8>, Error>,
}

constants! {
    MAX_BOXES: usize,
    MAX_SHAPES: usize,
    Format::ALL: [Format; 5],
}

traits! {
    Subtree: Send, Sync, Debug, Clone, Default;
    Format: Send, Sync, Debug, Clone, Copy, PartialEq, Eq, std::str::FromStr;
    Options: Send, Sync, Debug, Clone, Copy, PartialEq, Default;
    Error: Send, Sync, Debug, std::error::Error, Display;
}

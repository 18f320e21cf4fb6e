//! Drawings inside the page, whose colours follow the reader's choice of light or dark.

use crate::Options;
use crate::page::Page;
use crate::svg::{Colours, Shapes};
use askama::Template;
use figure::{Drawing, Ink, Shape, Subject, Theme};
use std::collections::BTreeSet;
use std::ops::Range;

/// The inks that the style sheet itself uses.
const PAGE_INKS: [Ink; 14] = [
    Ink::Canvas,
    Ink::Paper,
    Ink::Border,
    Ink::Text,
    Ink::Muted,
    Ink::Event,
    Ink::Complete,
    Ink::CompleteTint,
    Ink::Blocked,
    Ink::BlockedTint,
    Ink::Error,
    Ink::ErrorTint,
    Ink::Selection,
    Ink::SelectionTint,
];

/// The inks of the page's drawings. Each becomes a CSS variable of the same name.
#[derive(Default)]
pub struct Palette(BTreeSet<Ink>);

impl Palette {
    pub fn variables(&self, theme: Theme) -> String {
        let inks: BTreeSet<_> = self.0.iter().chain(&PAGE_INKS).collect();
        let variable = |&ink: &Ink| format!("--{ink:?}:#{};", crate::page::hex(theme, ink));
        inks.into_iter().map(variable).collect()
    }

    fn add(&mut self, shape: &Shape) {
        let (fill, stroke) = match *shape {
            Shape::Rect { fill, stroke, .. } => (fill, stroke),
            Shape::Line { stroke, .. } => (None, Some(stroke)),
            Shape::Triangle { fill: ink, .. } | Shape::Text { ink, .. } => (Some(ink), None),
        };
        self.0
            .extend(fill.into_iter().chain(stroke.map(|stroke| stroke.ink)));
    }
}

/// What pointing at a node shows.
pub struct Pointed {
    pub tooltip: String,
    /// Its line among the finding's marked ones.
    pub marked_line: Option<usize>,
}

#[derive(Template)]
#[template(path = "inline_svg.html")]
pub struct InlineSvg {
    page: Page,
    /// All the shapes, in order.
    groups: Vec<(Range<usize>, Option<Pointed>)>,
    description: String,
}

impl InlineSvg {
    /// `None` for a drawing of more than `max_shapes`.
    pub fn new(
        drawing: Drawing,
        description: &str,
        max_shapes: usize,
        palette: &mut Palette,
        pointed: impl Fn(&Subject) -> Option<Pointed>,
    ) -> Option<Self> {
        if drawing.scene.shapes.len() > max_shapes {
            return None;
        }
        let page = Page::new(drawing, &Options::default());
        page.shapes.iter().for_each(|shape| palette.add(shape));
        let (mut groups, mut end) = (Vec::new(), 0);
        for node in &page.nodes {
            groups.push((end..node.shapes.start, None));
            groups.push((node.shapes.clone(), pointed(&node.subject)));
            end = node.shapes.end;
        }
        groups.push((end..page.shapes.len(), None));
        Some(Self {
            page,
            groups,
            description: description.into(),
        })
    }

    fn shapes(&self, range: &Range<usize>) -> Shapes<'_> {
        Shapes {
            shapes: &self.page.shapes[range.clone()],
            colours: Colours::CssVariables,
        }
    }
}

//! The key to what is on the screen. It has a strip of its own, so it covers nothing.

use eframe::egui::{Sense, Ui, vec2};
use figure::{Scene, Shape, Transform};
use trace::Vocabulary;

use crate::paint::from_vec;
use crate::widgets::{View, picture};

/// What the panes have in sight in one frame.
#[derive(Debug, PartialEq)]
pub struct LegendEntries(Vec<Scene>, &'static Vocabulary);

impl Default for LegendEntries {
    fn default() -> Self {
        Self::new(&Vocabulary::SHARED_MEMORY)
    }
}

impl LegendEntries {
    pub fn new(vocabulary: &'static Vocabulary) -> Self {
        Self(Vec::new(), vocabulary)
    }

    pub fn explain<'a>(&mut self, shapes: impl IntoIterator<Item = &'a Shape>) {
        self.add(figure::legend_entries(self.1, shapes));
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = Scene>) {
        for entry in entries {
            if !self.0.contains(&entry) {
                self.0.push(entry);
            }
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(|entry| entry.texts().max_by_key(|text| text.chars().count()))
    }
}

#[derive(Default)]
pub struct Legend {
    pub entries: LegendEntries,
    /// The strip only grows, until the window's width changes. If it shrank too, it would bring
    /// more into sight, which could make it grow again without end.
    size: (f32, f32),
}

impl Legend {
    const LEAST_HEIGHT: f32 = 18.0;

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let width = ui.available_width();
        let scene = figure::wrap_legend(self.entries.0.iter().cloned(), width.into());
        let least = match self.size {
            (known, height) if known == width => height,
            _ => Legend::LEAST_HEIGHT,
        };
        self.size = (width, least.max(scene.bounds().max.y.ceil() as f32));
        let size = vec2(width, self.size.1);
        let area = picture(ui, size, Sense::hover(), "Key to the picture").rect;
        let mut brush = view.brush(ui, area.expand(2.0));
        brush.scene(&scene, Transform::shift(from_vec(area.min.to_vec2())));
        brush.finish(ui);
    }
}

/// Gathering the entries takes a look at every shape, so it waits while a picture is being moved.
pub fn is_due(ui: &Ui) -> bool {
    ui.input(|input| {
        !input.pointer.any_down() && !input.is_scrolling() && input.zoom_delta() == 1.0
    })
}

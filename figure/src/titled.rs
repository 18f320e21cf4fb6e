//! A picture that stands alone, with a title and a key.

use crate::drawing::Drawing;
use crate::execution::{LEAST_TEXT_WIDTH, Picture};
use crate::geometry::{Transform, point};
use crate::legend::{legend_entries, wrap_legend};
use crate::scene::Stroke;
use crate::text;
use crate::theme::Ink;

const TITLE_SIZE: f64 = 15.0;

impl Picture {
    /// The picture above the key to what it shows, which is wrapped to `width`.
    pub fn with_key(&self, width: f64) -> Drawing {
        let mut drawing = self.drawing();
        let key = wrap_legend(
            legend_entries(drawing.vocabulary(), &drawing.scene.shapes),
            width,
        );
        (drawing.scene).append(key, Transform::shift(point(0.0, self.size().y + 8.0)));
        drawing
    }

    /// The picture for a page of its own: below `title`, and above its key.
    pub fn figure(&self, title: &str) -> Drawing {
        let width = self.size().x.max(LEAST_TEXT_WIDTH);
        let mut drawing = self.with_key(width);
        let scene = &mut drawing.scene;
        let lines = text::wrapped(title, TITLE_SIZE, width, 3).into_iter();
        for (line, rank) in lines.filter(|line| !line.is_empty()).rev().zip(1..) {
            let at = point(0.0, -20.0 * f64::from(rank));
            scene.text(at, line, TITLE_SIZE, Ink::Text);
        }
        let (mut page, outline) = (Drawing::default(), scene.bounds().expand(12.0));
        let border = Stroke::solid(Ink::Border, 1.0);
        (page.scene).rect(outline, 8.0, Some(Ink::Paper), Some(border));
        page.append(drawing, Transform::IDENTITY);
        page
    }
}

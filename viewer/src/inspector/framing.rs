//! Which part of the inspector's picture is in sight, and how large.

use figure::{Item, Point, Rect};

use super::{Arranged, Form, Inspector};
use crate::camera::{self, Motion};

/// A picture that would have to shrink more is scrolled instead.
pub const READABLE_ZOOM: f64 = 0.72;
/// A picture shrinks to this before it says less about its events.
const SHRINKING: f64 = 0.85;
/// A picture is arranged anew when the pane's size has changed by this much.
const SIZE_GRAIN: f64 = 20.0;

impl Inspector {
    pub(super) fn open(&mut self, item: &Item) {
        self.view.open(item);
        self.opened = item.events().first().and_then(|&event| {
            let rect = self.arranged.as_ref()?.rect_of(event)?;
            Some((event, self.camera.to_screen().point(top_center(rect))))
        });
    }

    pub(super) fn move_camera(&mut self, motion: Motion) {
        let bounds = self.bounds();
        match motion {
            Motion::Fit => self.is_moved = false,
            Motion::Resize(_) => {}
            _ => self.is_moved = true,
        }
        self.camera.apply(motion, bounds);
        self.camera.stay_over(bounds);
        self.is_outdated |= self.form() != Form::Changes && self.room() != self.arranged_for;
        self.frame();
    }

    /// The width and the height that a picture should keep within.
    pub(super) fn room(&self) -> (f64, f64) {
        let room = self.camera.area.expand(-camera::BORDER);
        let rounded = |length: f64| (length / SIZE_GRAIN).floor() * SIZE_GRAIN;
        (rounded(room.width()), rounded(room.height() / SHRINKING))
    }

    /// A gap that has opened stays where it was clicked, unless all still fits.
    pub(super) fn frame_new_picture(&mut self) {
        let opened = self.opened.take();
        let opened =
            opened.and_then(|(event, at)| Some((self.arranged.as_ref()?.rect_of(event)?, at)));
        let fits = !self.is_moved && self.camera.fitting_zoom(self.bounds()) >= READABLE_ZOOM;
        match opened.filter(|_| !fits) {
            Some((rect, on_screen)) => {
                self.camera.pin(top_center(rect), on_screen);
                self.is_moved = true;
            }
            None => self.frame(),
        }
    }

    pub fn bounds(&self) -> Rect {
        let size = self.arranged.as_ref().map(Arranged::size);
        Rect::new(Point::default(), size.unwrap_or(figure::point(1.0, 1.0)))
    }

    /// A picture too large to read whole is shown at the watched event, or else at its news.
    fn frame(&mut self) {
        let Some(arranged) = self.arranged.as_ref().filter(|_| !self.is_moved) else {
            return;
        };
        let bounds = self.bounds();
        let place = self.watched.and_then(|event| arranged.rect_of(event));
        let place = place.or_else(|| arranged.news()).unwrap_or_default();
        // If it has to be scrolled anyway, it may as well be as large as its width allows.
        let zoom = match self.camera.fitting_zoom(bounds) >= READABLE_ZOOM {
            true => READABLE_ZOOM,
            false => (self.room().0 / bounds.width()).clamp(READABLE_ZOOM, 1.0),
        };
        self.camera.frame(bounds, place, zoom);
    }
}

fn top_center(rect: Rect) -> Point {
    figure::point(rect.center().x, rect.min.y)
}

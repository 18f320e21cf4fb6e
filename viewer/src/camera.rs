//! What part of a picture an area of the window shows.

use figure::{Point, Rect, Transform, point};

pub const MIN_ZOOM: f64 = 1e-5;
pub const MAX_ZOOM: f64 = 8.0;
/// The space that fitting leaves around a picture, in points.
pub const BORDER: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the picture in the middle of the area.
    pub center: Point,
    pub zoom: f64,
    /// Where the picture is shown in the window.
    pub area: Rect,
}

/// What a user does to a camera. Points and offsets are the window's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Pan(Point),
    /// Multiplies the zoom, keeping the picture still at a point.
    ZoomAbout(Point, f64),
    ZoomBy(f64),
    ZoomTo(f64),
    Fit,
    Resize(Rect),
}

impl Default for Camera {
    fn default() -> Camera {
        Camera {
            center: Point::default(),
            zoom: 1.0,
            area: Rect::new(Point::default(), point(1280.0, 720.0)),
        }
    }
}

impl Camera {
    pub fn to_screen(&self) -> Transform {
        Transform {
            scale: self.zoom,
            offset: self.area.center() - self.center * self.zoom,
        }
    }

    /// The part of the picture that is in sight.
    pub fn sight(&self) -> Rect {
        Rect::around(self.center, self.area.size() * (1.0 / self.zoom))
    }

    pub fn apply(&mut self, motion: Motion, picture: Rect) {
        match motion {
            Motion::Pan(by) => self.center = self.center - by * (1.0 / self.zoom),
            Motion::ZoomAbout(pivot, factor) => {
                let still = self.to_screen().inverse().point(pivot);
                self.apply(Motion::ZoomBy(factor), picture);
                self.pin(still, pivot);
            }
            Motion::ZoomBy(factor) => self.apply(Motion::ZoomTo(self.zoom * factor), picture),
            Motion::ZoomTo(zoom) => self.zoom = zoom.clamp(MIN_ZOOM, MAX_ZOOM),
            Motion::Fit => {
                (self.center, self.zoom) = (picture.center(), self.fitting_zoom(picture))
            }
            Motion::Resize(area) => {
                // The picture stays still when a panel opens beside it.
                self.center = self.to_screen().inverse().point(area.center());
                self.area = area;
            }
        }
    }

    /// Moves so that `at`, in the picture, is shown at `on_screen`.
    pub fn pin(&mut self, at: Point, on_screen: Point) {
        self.center = at - (on_screen - self.area.center()) * (1.0 / self.zoom);
    }

    /// Keeps the middle of the area over the picture, so that scrolling cannot lose it.
    pub fn stay_over(&mut self, picture: Rect) {
        self.center.x = self.center.x.clamp(picture.min.x, picture.max.x);
        self.center.y = self.center.y.clamp(picture.min.y, picture.max.y);
    }

    pub fn fitting_zoom(&self, picture: Rect) -> f64 {
        let room = self.area.expand(-BORDER);
        (room.width() / picture.width())
            .min(room.height() / picture.height())
            .clamp(MIN_ZOOM, 1.5)
    }

    /// Fits `picture` if that leaves a zoom of at least `readable`. Otherwise shows `focus` at that
    /// zoom, with as much of the picture around it as there is room for.
    pub fn frame(&mut self, picture: Rect, focus: Rect, readable: f64) {
        self.zoom = self.fitting_zoom(picture).max(readable);
        let half = self.area.expand(-BORDER).size() * (0.5 / self.zoom);
        let within = |wanted: f64, min: f64, max: f64, half: f64| {
            if min + half < max - half {
                wanted.clamp(min + half, max - half)
            } else {
                (min + max) / 2.0
            }
        };
        self.center.x = within(focus.center().x, picture.min.x, picture.max.x, half.x);
        self.center.y = within(focus.center().y, picture.min.y, picture.max.y, half.y);
    }

    /// Moves as little as brings `target` into sight, or centres it if it is far away or too big.
    pub fn show(&mut self, target: Rect) {
        let sight = self.sight().expand(-BORDER / self.zoom);
        if !sight.expand(sight.width() / 3.0).overlaps(target) {
            self.center = target.center();
            return;
        }
        let shift = |before: f64, after: f64| {
            if before < after {
                (before + after) / 2.0
            } else {
                before.min(0.0) + after.max(0.0)
            }
        };
        let (before, after) = (target.min - sight.min, target.max - sight.max);
        self.center = self.center + point(shift(before.x, after.x), shift(before.y, after.y));
    }
}
